#include "import/names.h"

#include <re2/re2.h>
#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include "common/text.h"

namespace fixedwidth::importing {
namespace {

std::string clip(std::string_view name, size_t size) {
  while (size < name.size() && size > 0 && U8_IS_TRAIL(name[size])) --size;
  return std::string(name.substr(0, size));
}

}  // namespace

std::string plain_name(std::string_view text) {
  static const RE2 kPlain("[a-z_][a-z0-9_]*");
  static const RE2 kDropped(R"(^[^\pL\pN\pM]+|[^\pL\pN\pM]+$|['’])");
  static const RE2 kBreak(R"([^\pL\pN\pM]+)");
  std::string name = lower(text);
  if (RE2::FullMatch(name, kPlain)) return name;
  name.clear();
  icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(name);
  RE2::GlobalReplace(&name, kDropped, "");
  RE2::GlobalReplace(&name, kBreak, "_");
  return !name.empty() && is_digit(name.front()) ? '_' + name : name;
}

std::string record_type_name(std::string_view code) {
  const std::string name = plain_name(code);
  return name.empty() ? "record"
                      : name.substr(name.size() > 1 && name[0] == '_' && is_digit(name[1]) ? 1 : 0);
}

std::string DistinctNames::add(std::string_view name) {
  std::string result = clip(name, kLongestName);
  int& number = last_numbers_[result];
  if (number++ == 0) return result;
  for (;; ++number) {
    const std::string suffix = '_' + std::to_string(number);
    result = clip(name, kLongestName - suffix.size()) + suffix;
    if (last_numbers_.emplace(result, 1).second) return result;
  }
}

}  // namespace fixedwidth::importing
