#pragma once

// What the tests of the importers share.

#include <gtest/gtest.h>

#include <string>

#include "common/error.h"
#include "common/text.h"
#include "import/import.h"
#include "import/json.h"

namespace fixedwidth::importing {

struct Import {
  std::string format;
  std::string source;
  std::string overrides = "{}";

  Json spec() const { return Json::parse(import_spec(format, source, overrides)); }

  // The column at that place, without its name and position.
  Json keys(size_t index = 0) const {
    Json column = spec()["columns"].at(index);
    for (const char* key : {"name", "start", "length"}) column.erase(key);
    return column;
  }

  // As in "id 0+3, name 3+20"; a group is in brackets.
  std::string places() const { return places_of(spec()); }

  static std::string places_of(const Json& owner) {
    std::string text;
    for (const Json& column : owner["columns"]) {
      text += text.empty() ? "" : ", ";
      text += column.contains("columns") ? "[" + places_of(column) + "]" : column.value("name", "-");
      if (column.contains("start")) text += concat(' ', column["start"], '+', column["length"]);
    }
    return text;
  }

  // Whether it fails with these words in its SQLSTATE, message or hint.
  testing::AssertionResult fails(std::string_view words) const {
    try {
      return testing::AssertionFailure() << "imported as " << spec();
    } catch (const Error& error) {
      const std::string all = concat(error.code, ' ', error.message, ' ', error.hint);
      return all.find(words) != std::string::npos ? testing::AssertionSuccess()
                                                  : testing::AssertionFailure() << all;
    }
  }
};

inline std::string repeated(std::string_view text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

}  // namespace fixedwidth::importing
