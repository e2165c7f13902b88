#pragma once

#include <map>
#include <string>

#include "import/overrides.h"
#include "import/yaml.h"

namespace fixedwidth::importing {

// Starlake's named types: those it ships with, and a project's own.
class StarlakeTypes {
 public:
  StarlakeTypes();

  // Adds the entries of a `types` list, in place of any with the same names.
  void define(const Yaml& list);

  // The column keys that read an attribute's type, with its default if it has one.
  Json column_keys(const Yaml& attribute) const;

 private:
  struct Type {
    std::string primitive;
    std::string pattern{};
    std::string zone{};  // a locale, a time zone, or a precision and scale
  };

  const Type& find(const Yaml& name) const;

  std::map<std::string, Type> types_;
};

}  // namespace fixedwidth::importing
