#include "import/starlake/types.h"

#include <re2/re2.h>
#include <unicode/dcfmtsym.h>

#include <memory>

#include "import/source.h"
#include "import/starlake/java_date.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kLongestPattern = 4096;
constexpr int64_t kPatternMemory = 256 << 10;
constexpr int kJavaFirstYear = 2000;

// A byte is one character.
const std::map<std::string, std::string> kSqlTypes{{"boolean", "boolean"},
                                                   {"byte", "text"},
                                                   {"date", "date"},
                                                   {"decimal", "numeric"},
                                                   {"double", "double precision"},
                                                   {"int", "integer"},
                                                   {"long", "bigint"},
                                                   {"short", "smallint"},
                                                   {"string", "text"},
                                                   {"timestamp", "timestamptz"},
                                                   {"variant", "jsonb"}};

// Refuses what is Java's alone, such as a look-ahead. The cap on memory keeps many patterns quick to check.
std::unique_ptr<RE2> compile(const std::string& pattern, size_t line) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kPatternMemory);
  auto compiled = std::make_unique<RE2>(pattern, options);
  if (!compiled->ok())
    untranslatable(line, concat("the pattern ", quote(pattern), ": ", printable(compiled->error())));
  return compiled;
}

// The words that a pattern such as (?i)yes|[y1] matches.
Json spellings(std::string pattern, size_t line) {
  Json words = Json::array();
  static const RE2 kWrapped(R"(^(?:\(\?i\))?(?:\((?:\?:)?(.*)\)|(.*))$)");
  static const RE2 kLetters(R"(\[\w+\])");
  static const RE2 kWord(R"([\pL\w -]+)");
  const std::string written = pattern;
  RE2::Replace(&pattern, kWrapped, R"(\1\2)");
  for (const std::string_view part : split(pattern, '|')) {
    const std::string choice(part);
    if (RE2::FullMatch(choice, kLetters)) {
      for (const char c : part.substr(1, part.size() - 2)) words.push_back(std::string(1, c));
    } else if (RE2::FullMatch(choice, kWord)) {
      words.push_back(choice);
    } else {
      untranslatable(line, "the boolean pattern " + quote(written),
                     "List the spellings, as in YES|Y<-TF->NO|N.");
    }
  }
  return words;
}

void add_spellings(const std::string& pattern, size_t line, Json& keys) {
  std::string yes;
  std::string no;
  if (!RE2::FullMatch(pattern, "(.*)<-TF->(.*)", &yes, &no))
    invalid(line, "boolean pattern " + quote(pattern) + " lacks <-TF->");
  keys["true"] = spellings(yes, line);
  keys["false"] = spellings(no, line);
  keys["pattern"] = concat("(?:", yes, ")|(?:", no, ")");
  if (keys.contains("default")) {
    const std::string value = keys["default"];
    if (RE2::FullMatch(value, *compile(yes, line))) keys["default"] = "true";
    if (RE2::FullMatch(value, *compile(no, line))) keys["default"] = "false";
  }
}

void add_marks(const std::string& locale, size_t line, Json& keys) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale named(locale.c_str());
  const icu::DecimalFormatSymbols symbols(named, status);
  if (U_FAILURE(status) || *named.getISO3Language() == '\0')
    untranslatable(line, "the locale " + quote(locale));
  std::string point;
  std::string group;
  symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol).toUTF8String(point);
  symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol).toUTF8String(group);
  keys["decimal_mark"] = point;
  if (group.size() == 1) keys["group_mark"] = group;
  if (keys.contains("default")) {
    std::string value = keys["default"];
    RE2::Replace(&value, RE2::QuoteMeta(point), ".");
    keys["default"] = value;
  }
}

// A default in the file's own pattern, as ISO 8601: the server might read its day as the month.
std::string iso_default(const std::string& value, const std::string& pattern, size_t line) {
  if (RE2::PartialMatch(value, R"(^\d{4}-\d\d-\d\d)") && !pattern.starts_with("yyyy-dd")) return value;
  const auto part = [&](std::string_view letters, const char* otherwise) {
    const size_t at = pattern.find(letters);
    return at == std::string::npos || value.size() != pattern.size() ? otherwise
                                                                     : value.substr(at, letters.size());
  };
  std::string iso = concat(part("yyyy", "?"), '-', part("MM", "?"), '-', part("dd", "?"), ' ',
                           part("HH", "00"), ':', part("mm", "00"), ':', part("ss", "00"));
  if (!RE2::FullMatch(iso, R"([\d :-]+)") || !RE2::FullMatch(pattern, R"([yMdHms\W]+)")) {
    untranslatable(line, "the default " + quote(value), "Write it as in 2031-12-31.");
  }
  return iso;
}

void add_format(const std::string& pattern, const std::string& zone, size_t line, Json& keys) {
  const JavaDate date = translate_java_date(pattern, line);
  if (!date.format.empty()) keys["format"] = date.format;
  if (date.has_short_year) keys["first_year"] = kJavaFirstYear;
  if (keys["type"] != "date") {
    keys["time_zone"] = zone.empty() ? "UTC" : zone;
  } else if (date.has_names && !zone.empty() && !zone.starts_with("en")) {
    untranslatable(line, "names of months or days in the locale " + quote(zone));
  }
  if (!keys.contains("default")) return;
  std::string value = iso_default(keys["default"], pattern, line);
  if (keys.contains("time_zone") && RE2::FullMatch(value, R"([\d-]{10}([ T][\d:.]+)?)")) {
    value += ' ' + keys["time_zone"].get<std::string>();
  }
  keys["default"] = value;
}

}  // namespace

StarlakeTypes::StarlakeTypes() {
  for (const auto& [primitive, sql_type] : kSqlTypes) types_[primitive] = {primitive};
  types_["int"] = types_["integer"] = {"long"};
  types_["date"].pattern = "yyyy-MM-dd";
  types_["timestamp"].pattern = "yyyy-MM-dd HH:mm:ss";
  for (const char* name :
       {"BASIC_ISO_DATE", "ISO_DATE", "ISO_DATE_TIME", "ISO_INSTANT", "ISO_LOCAL_DATE", "ISO_LOCAL_DATE_TIME",
        "ISO_OFFSET_DATE", "ISO_OFFSET_DATE_TIME", "ISO_ORDINAL_DATE", "ISO_WEEK_DATE", "ISO_ZONED_DATE_TIME",
        "RFC_1123_DATE_TIME"}) {
    types_[lower(name)] = {"timestamp", name};
  }
}

void StarlakeTypes::define(const Yaml& list) {
  for (const Yaml& type : list.items()) {
    type.allow_only({"name", "primitiveType", "pattern", "zone", "sample", "comment", "ddlMapping"});
    const Type defined{lower(type["primitiveType"].text("string")), type["pattern"].text(),
                       type["zone"].text()};
    if (defined.pattern.size() + defined.zone.size() > kLongestPattern) {
      too_large(type.line(), concat("pattern is longer than the limit of ", kLongestPattern, " bytes"));
    }
    types_[lower(type["name"].required_text())] = defined;
  }
}

const StarlakeTypes::Type& StarlakeTypes::find(const Yaml& name) const {
  const auto found = types_.find(lower(name.text("string")));
  if (found == types_.end()) {
    invalid(name.line(), "unknown type " + quote(name.text()),
            "Pass the YAML that defines it as \"types\" in the overrides.");
  }
  if (!kSqlTypes.contains(found->second.primitive))
    untranslatable(name.line(), "the primitive type " + quote(found->second.primitive));
  return found->second;
}

Json StarlakeTypes::column_keys(const Yaml& attribute) const {
  const size_t line = attribute["type"].line();
  const auto& [primitive, pattern, zone] = find(attribute["type"]);
  Json keys{{"type", kSqlTypes.at(primitive)}};
  if (attribute["default"]) keys["default"] = attribute["default"].text();
  if (primitive == "date" || primitive == "timestamp") {
    add_format(pattern, zone, line, keys);
  } else if (primitive == "boolean") {
    if (!pattern.empty()) add_spellings(pattern, line, keys);
  } else if (primitive == "double") {
    if (!zone.empty()) add_marks(zone, line, keys);
  } else if (!pattern.empty() && pattern != ".*" && pattern != ".+") {
    compile(pattern, line);
    keys["pattern"] = pattern;
  }
  if (primitive == "decimal" && RE2::FullMatch(zone, R"(\d{1,2},\d{1,2})"))
    keys["type"] = "numeric(" + zone + ")";
  return keys;
}

}  // namespace fixedwidth::importing
