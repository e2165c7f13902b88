#include "import/starlake/java_date.h"

#include <algorithm>
#include <map>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

const std::map<std::string_view, std::string_view> kPredefined{{"BASIC_ISO_DATE", "YYYYMMDD"},
                                                               {"ISO_DATE", ""},
                                                               {"ISO_DATE_TIME", ""},
                                                               {"ISO_INSTANT", ""},
                                                               {"ISO_LOCAL_DATE", "YYYY-MM-DD"},
                                                               {"ISO_LOCAL_DATE_TIME", ""},
                                                               {"ISO_OFFSET_DATE", ""},
                                                               {"ISO_OFFSET_DATE_TIME", ""},
                                                               {"ISO_ORDINAL_DATE", "YYYY-DDD"},
                                                               {"ISO_ZONED_DATE_TIME", ""},
                                                               {"RFC_1123_DATE_TIME", ""},
                                                               {"epoch_milli", "epoch_ms"},
                                                               {"epoch_second", "epoch"}};

const std::map<std::string_view, std::string_view> kLetters{
    {"yyyy", "YYYY"}, {"uuuu", "YYYY"},  {"y", "YYYY"},     {"u", "YYYY"},   {"yy", "YY"},
    {"uu", "YY"},     {"M", "FMMM"},     {"MM", "MM"},      {"MMM", "MON"},  {"MMMM", "FMMONTH"},
    {"d", "FMDD"},    {"dd", "DD"},      {"D", "FMDDD"},    {"DDD", "DDD"},  {"E", "DY"},
    {"EE", "DY"},     {"EEE", "DY"},     {"EEEE", "FMDAY"}, {"H", "FMHH24"}, {"HH", "HH24"},
    {"h", "FMHH12"},  {"hh", "HH12"},    {"a", "AM"},       {"m", "FMMI"},   {"mm", "MI"},
    {"s", "FMSS"},    {"ss", "SS"},      {"S", "FF1"},      {"SS", "FF2"},   {"SSS", "MS"},
    {"SSSS", "FF4"},  {"SSSSS", "FF5"},  {"SSSSSS", "US"},  {"X", "OF"},     {"XX", "TZHTZM"},
    {"XXX", "OF"},    {"x", "OF"},       {"xx", "TZHTZM"},  {"xxx", "OF"},   {"Z", "TZHTZM"},
    {"ZZ", "TZHTZM"}, {"ZZZ", "TZHTZM"}, {"ZZZZZ", "OF"}};

}  // namespace

JavaDate translate_java_date(std::string_view pattern, size_t line) {
  if (kPredefined.contains(pattern)) return {std::string(kPredefined.at(pattern))};
  JavaDate date;
  for (size_t at = 0, end = 0; at < pattern.size(); at = end) {
    const char c = pattern[at];
    end = at + 1;
    if (is_letter(c)) end = std::min(pattern.find_first_not_of(c, at), pattern.size());
    if (c == '\'') end = pattern.find(c, at + 1) + 1;
    const std::string_view part = pattern.substr(at, end > at ? end - at : 1);
    const bool known =
        is_letter(c) ? kLetters.contains(part) : part.find_first_of("[]{}#\"\\") == std::string_view::npos;
    if (!known || end <= at) {
      untranslatable(line, quote(part) + " in the date pattern " + quote(pattern),
                     c == 'Y' ? "In Java, Y is the week-based year; the calendar year is y." : "");
    }
    if (is_letter(c)) {
      date.format += kLetters.at(part);
      date.has_short_year |= kLetters.at(part) == "YY";
      date.has_names |= c == 'E' || c == 'a' || part.starts_with("MMM");
    } else if (c == '\'') {
      date.format += part == "''" ? "'" : concat('"', part.substr(1, part.size() - 2), '"');
    } else {
      date.format += is_digit(c) ? concat('"', c, '"') : std::string(part);
    }
  }
  return date;
}

}  // namespace fixedwidth::importing
