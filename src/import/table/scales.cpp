#include "import/table/scales.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/text.h"
#include "import/table/cells.h"

namespace fixedwidth::importing {
namespace {

constexpr std::string_view kCountOfDecimals = R"(\b(\d{1,2}|one|two|three|four|five|six))";
constexpr std::string_view kDecimalsWord = "(?:(?:casas? |para )?d[eé]cima|dec\\.? pl|nachkomma)";

// The count that the pattern captures, in digits or as a word.
std::optional<int64_t> count_matching(const std::string& prose, const RE2& pattern) {
  constexpr std::string_view kWords[] = {"one", "two", "three", "four", "five", "six"};
  std::string count;
  if (!RE2::PartialMatch(prose, pattern, &count)) return std::nullopt;
  return is_digit(count[0]) ? std::stoll(count) : std::ranges::find(kWords, count) - kWords + 1;
}

// "Divided by 100" could say what was done to the value before it was written, but an order cannot.
std::optional<int64_t> decimals_by_divisor(const std::string& prose) {
  static const RE2 kDivide(
      R"(\b(?:divide|dividir|diviser)(?: (?:it|this|the value))? (?:by|por|par) 1(0{1,9}|0{0,2},000)(?:$|[^\d,]|, ))");
  std::string zeros;
  // A percentage that is to be divided is right as it stands.
  if (!RE2::PartialMatch(prose, kDivide, &zeros) || prose.find("percent") != std::string::npos)
    return std::nullopt;
  return std::ranges::count(zeros, '0');
}

// As in "001250 = 12.5" and "$12.50 is written as 1250". Codes such as 250.01 lose their point too, so the
// digits must be nines or padded, and fill the field, or the amount must be money.
std::optional<int64_t> decimals_by_example(const std::string& prose, int64_t length) {
  static const RE2 kAmount(R"((\$?)(\d[\d,]*)\.(\d+))");
  static const RE2 kWholeNumber(R"((?:^|[^\d.,$])(\d{3,})(?:$|[^\d.,]|[.,](?:\D|$)))");
  static const RE2 kPadding("^[0,]+|,");
  std::string currency;
  std::string whole;
  std::string fraction;
  std::string written;
  if (!RE2::PartialMatch(prose, kAmount, &currency, &whole, &fraction) ||
      !RE2::PartialMatch(prose, kWholeNumber, &written) ||
      (currency.empty() && (std::ssize(written) != length ||
                            (written.front() != '0' && written.find_first_not_of('9') != std::string::npos))))
    return std::nullopt;
  std::string meant = whole + fraction;
  RE2::GlobalReplace(&meant, kPadding, "");
  RE2::GlobalReplace(&written, kPadding, "");
  if (meant.empty() || !written.starts_with(meant) ||
      written.find_first_not_of('0', meant.size()) != std::string::npos)
    return std::nullopt;
  return std::ssize(fraction) + std::ssize(written) - std::ssize(meant);
}

}  // namespace

std::string with_standard_pictures(std::string text) {
  static const RE2 kBareCount(R"((^|[^\w)])n?(\(\d+\)v[(\d]))");
  static const RE2 kCountedDecimals(R"((\d\)v)(?:\((\d{1,2})\)|(0\d|1\d|[1-8])\b))");
  RE2::GlobalReplace(&text, kBareCount, R"(\19\2)");
  RE2::GlobalReplace(&text, kCountedDecimals, R"(\19(\2\3))");
  return text;
}

std::optional<int64_t> stated_decimals(const std::string& prose, int64_t length) {
  static const RE2 kPicture(R"(\bs?9[9()\d]*v(?:9\((\d{1,2})\)|(9+))|\$\$(c+\b|¢+))");
  static const RE2 kBothParts(
      concat(R"(\b(\d{1,2})(?:(?: \pL+){1,3}(?:,| and| e| y| et| \+) | ?\+ ?)(\d{1,2}) )", kDecimalsWord));
  static const RE2 kLastDigits(
      concat("(?:last|right-?most) ", kCountOfDecimals,
             " (?:digits |positions )?(?:of the field )?(?:are|being|represent) (?:the )?(?:decimal|cents)"));
  static const RE2 kCents("implied cents|dollars (?:and|&) cents|includ(?:e|es|ing) cents");
  static const RE2 kNoCents(R"(whole dollar|round|\b(?:not|no|omit|drop)\b[^.;]*cents)");
  static const RE2 kPlaces(concat(kCountOfDecimals, " (?:implied|assumed) places"));
  static const RE2 kPointed(R"(\b(9+)\.(9+)\b)");
  static const RE2 kUnit(R"(; \(\.(0*1)\))");
  std::string count;
  std::string nines;
  std::string cents;
  if (RE2::PartialMatch(with_standard_pictures(prose), kPicture, &count, &nines, &cents))
    return count.empty() ? static_cast<int64_t>(count_characters(nines + cents)) : std::stoll(count);
  // "7 digits and 2 decimals" leave no room for a point in a field of 9.
  int64_t whole = 0;
  int64_t decimals = 0;
  if (RE2::PartialMatch(prose, kBothParts, &whole, &decimals) && whole + decimals == length) return decimals;
  if (const auto last = count_matching(prose, kLastDigits)) return last;
  if (const auto divided = decimals_by_divisor(prose)) return divided;
  if (const auto shown = decimals_by_example(prose, length)) return shown;
  if (RE2::PartialMatch(prose, kCents) && !RE2::PartialMatch(prose, kNoCents)) return 2;
  if (const auto places = count_matching(prose, kPlaces)) return places;
  if (RE2::PartialMatch(prose, kUnit, &nines)) return std::ssize(nines);
  if (!says_point_is_implied(prose)) return std::nullopt;
  if (RE2::PartialMatch(prose, kPointed, &count, &nines) && std::ssize(count + nines) == length)
    return std::ssize(nines);
  return mentioned_decimals(prose);
}

std::optional<int64_t> mentioned_decimals(const std::string& prose) {
  static const RE2 kMention(
      concat(kCountOfDecimals, R"(\)? (?:implied |assumed |implicit )?)", kDecimalsWord));
  return count_matching(prose, kMention);
}

std::optional<int64_t> remarked_decimals(const std::string& prose) {
  static const RE2 kRemark(concat("(?:^|[;(] ?)(?:with |com |con |mit |avec )?", kCountOfDecimals, " ",
                                  kDecimalsWord, R"(\pL*(?: places?| digits?| positions?)?\.?(?:$|[;)]))"));
  return count_matching(prose, kRemark);
}

bool says_point_is_implied(const std::string& prose) {
  static const RE2 kImplied(concat("(?:implied|assumed|implicit) (?:", kCountOfDecimals,
                                   R"( )?dec|decimal[a-z ]* (?:implied|assumed)|d[eé]cima\w+ impl[ií]cit)"));
  static const RE2 kDenied(R"(\bnot? (?:impl|assumed))");
  return RE2::PartialMatch(prose, kImplied) && !RE2::PartialMatch(prose, kDenied);
}

bool speaks_of_codes(const std::string& prose) {
  static const RE2 kCode(R"(\b(?:codes?|icd|diagnos))");
  return RE2::PartialMatch(prose, kCode);
}

std::map<int64_t, size_t> find_stated_scales(std::string_view source, const std::set<size_t>& field_lines) {
  static const RE2 kKeyword("(?i)implied|assumed|implicit|represent cents");
  static const RE2 kBlanks(R"(\s+)");
  std::map<int64_t, size_t> scales;
  std::string_view above;
  for (size_t number = 1; !source.empty(); ++number) {
    const std::string_view line = take_line(source);
    // A sentence may be wrapped.
    const std::string_view before = std::exchange(above, line);
    if (field_lines.contains(number) || !RE2::PartialMatch({line.data(), line.size()}, kKeyword)) continue;
    for (std::string prose :
         {lower(line), lower(concat(before, ' ', line, ' ', source.substr(0, source.find('\n'))))}) {
      RE2::GlobalReplace(&prose, kBlanks, " ");
      const std::optional<int64_t> decimals = stated_decimals(prose, 0);
      if (decimals > 0 && !speaks_of_codes(prose)) scales.emplace(*decimals, number);
      if (decimals) break;
    }
  }
  return scales;
}

bool names_a_scale(const std::string& name) {
  static const RE2 kScale(concat(R"(^(?:number of|n[uú]mero de|nombre de) )", kDecimalsWord));
  return RE2::PartialMatch(name, kScale);
}

}  // namespace fixedwidth::importing
