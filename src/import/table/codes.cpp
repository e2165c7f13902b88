#include "import/table/codes.h"

#include <re2/re2.h>

#include <set>

#include "import/table/cells.h"

namespace fixedwidth::importing {
namespace {

// In a pattern, Q stands for a code in quotes and C for a bare one. Each captures the code.
struct CodePattern : RE2 {
  explicit CodePattern(std::string pattern) : RE2(expanded(std::move(pattern))) {}

  static std::string expanded(std::string pattern) {
    RE2::GlobalReplace(&pattern, "Q", R"(['"`“”‘’]+([\\w@#*$%+-]+) *['"`“”‘’]+)");
    RE2::GlobalReplace(&pattern, "C", R"(\\b([A-Z0-9]+)\\b)");
    return pattern;
  }

  void collect(const std::string& text, std::set<std::string>& codes) const {
    re2::StringPiece rest(text);
    std::string first;
    std::string second;
    const RE2::Arg arguments[] = {&first, &second};
    const RE2::Arg* const pointers[] = {&arguments[0], &arguments[1]};
    if (pattern().starts_with('^')) {
      if (PartialMatchN(rest, *this, pointers, NumberOfCapturingGroups())) codes.insert(first + second);
      return;
    }
    while (FindAndConsumeN(&rest, *this, pointers, NumberOfCapturingGroups())) codes.insert(first + second);
  }
};

const CodePattern& any_quoted() {
  static const CodePattern kQuoted("Q");
  return kQuoted;
}

constexpr std::string_view kCode = R"((?:Q|C(?:$|[.,;)]| [-–(=]| for\b)))";

// The code, if the texts state exactly one, and it fits the field.
std::string only_code(const CodePattern& pattern, const std::vector<std::string>& texts, int64_t length) {
  static const CodePattern kChoice(R"((?:['"`”’]|\b[A-Z0-9]{1,4}) ?(?:/|,? (?:or|ou) ) ?(?:Q|C))");
  std::set<std::string> codes;
  for (const std::string& text : texts) {
    if (!RE2::PartialMatch(text, kChoice)) pattern.collect(text, codes);
  }
  std::erase_if(codes, [&](const std::string& code) { return std::ssize(code) != length; });
  return codes.size() == 1 ? *codes.begin() : "";
}

std::vector<std::string> remarks_on(const FieldRow& row) {
  std::vector<std::string> remarks = row.notes;
  remarks.push_back(row.description + row.continuation);
  if (row.name != row.description) remarks.push_back(row.name);
  remarks.insert(remarks.end(), row.formats.begin(), row.formats.end());
  std::erase_if(remarks, is_picture);
  return remarks;
}

}  // namespace

std::string certain_constant_of(const FieldRow& row, int64_t length) {
  static const CodePattern kWhole(R"(^(?:Q|C)\.?$)");
  static const CodePattern kQuoted(R"(^Q(?:\.?$| (?i:generated|fixed|constant)))");
  static const CodePattern kStated(concat(
      R"((?i:\b(?:(?:always|constante?|literal|fixed|fixo|fijo|must be|set to|hard-?coded|sempre|siempre|toujours|immer)[ :=]*)+(?:value[ :=]*)?))",
      kCode));
  // A codebook gives a constant as a range of one value, as in (2:2).
  const std::optional<Range> range = range_in(row.value);
  const std::string value = range && range->last == range->first ? std::to_string(range->first) : row.value;
  std::vector<std::string> cells = remarks_on(row);
  cells.push_back(row.type);
  for (std::string code : {only_code(kWhole, {value}, length), only_code(kQuoted, cells, length),
                           only_code(kStated, cells, length)}) {
    if (!code.empty()) return code;
  }
  return "";
}

std::string constant_of(const FieldRow& row, int64_t length) {
  static const CodePattern kValue(concat(R"((?i:\bvalue[ :=]*))", kCode));
  const std::string code = certain_constant_of(row, length);
  return code.empty() && listed_codes(row, length).empty() ? only_code(kValue, remarks_on(row), length)
                                                           : code;
}

std::string type_code_of(const FieldRow& row, const std::string& title, int64_t length) {
  static const CodePattern kExplained(R"((?:^|[,;.:] )C(?:\.?$| ?[=(:,]| [-–—] | for ))");
  // A single digit in front is the number of a chapter.
  static const CodePattern kLeading(R"(^([A-Z][A-Z0-9]*|\d\d+)(?: [-–—] |: | (?i:.*record)))");
  static const CodePattern kTitled(R"((?i:type|tipo|code)[ :=]*C|\(C\))");
  std::vector<std::string> cells = remarks_on(row);
  cells.push_back(row.example);
  if (row.value.find(", ") != std::string::npos && !listed_codes(row, length).empty()) return "";
  for (std::string code : {only_code(any_quoted(), cells, length), only_code(kExplained, cells, length),
                           only_code(any_quoted(), {title}, length), only_code(kTitled, {title}, length),
                           only_code(kLeading, {title}, length)}) {
    if (!code.empty()) return code;
  }
  return "";
}

std::string marker_word_of(const FieldRow& row, int64_t length) {
  static const RE2 kMarker("(?i)hdr|head(?:er)?|trl|tail|trailer|footer");
  const std::string code = only_code(any_quoted(), remarks_on(row), length);
  return RE2::FullMatch(code, kMarker) ? code : "";
}

std::vector<std::string> listed_codes(const FieldRow& row, int64_t length) {
  static const CodePattern kListed(R"(C(?:$|[,/.]| ?=| (?:[-–—/]|or|ou|for|when|if) ))");
  std::vector<std::string> cells = remarks_on(row);
  cells.push_back(row.value);
  for (const CodePattern* pattern : {&any_quoted(), &kListed}) {
    std::set<std::string> codes;
    for (const std::string& cell : cells) pattern->collect(cell, codes);
    std::erase_if(codes, [&](const std::string& code) { return std::ssize(code) != length; });
    if (codes.size() > 1) return {codes.begin(), codes.end()};
  }
  return {};
}

std::vector<std::string> numbers_in_title(const std::string& title, int64_t length) {
  static const RE2 kList(R"((?i)\brecords? (\d\d+(?:(?: ?[/,] ?| and | or )\d\d+)*)\b)");
  static const RE2 kNumber(R"((\d+))");
  std::string list;
  RE2::PartialMatch(title, kList, &list);
  std::vector<std::string> codes;
  re2::StringPiece rest(list);
  for (std::string code; RE2::FindAndConsume(&rest, kNumber, &code);) {
    if (std::ssize(code) != length) return {};
    codes.push_back(code);
  }
  return codes;
}

}  // namespace fixedwidth::importing
