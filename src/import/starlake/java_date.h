#pragma once

#include <string>
#include <string_view>

namespace fixedwidth::importing {

struct JavaDate {
  std::string format;  // a spec's `format`; empty where the type's own input reads it
  bool has_short_year = false;
  bool has_names = false;  // of months or days, which depend on the language
};

// Translates a DateTimeFormatter pattern, or the name of a predefined formatter.
JavaDate translate_java_date(std::string_view pattern, size_t line);

}  // namespace fixedwidth::importing
