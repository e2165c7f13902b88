#include "decode/number_text.h"

#include <charconv>

#include "common/limits.h"
#include "common/text.h"

namespace fixedwidth {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (prefix.empty() || text.empty() || text.front() != prefix.front() || !text.starts_with(prefix))
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, count_digits(text));
  text.remove_prefix(digits.size());
  return digits;
}

// Removes one sign, the currency and blanks from the two ends. True for a negative number.
bool strip_ornaments(std::string_view& text, std::string_view currency) {
  const auto strip_either_end = [&](std::string_view ornament, bool may_lead) {
    if (!(may_lead && take(text, ornament))) {
      if (ornament.empty() || text.empty() || text.back() != ornament.back() || !text.ends_with(ornament))
        return false;
      text.remove_suffix(ornament.size());
    }
    text = trim_both(text);
    return true;
  };
  text = strip(text);
  const bool had_currency = strip_either_end(currency, true);
  const bool negative =
      strip_either_end("-", true) || strip_either_end("CR", false) || strip_either_end("DB", false);
  if (!negative) strip_either_end("+", true);
  if (!had_currency) strip_either_end(currency, true);
  return negative;
}

// Removes what stands for leading zeros. False when that is all there is, as in ***.**.
bool strip_fill(std::string_view& text, const ValueFormat& format) {
  if (!take(text, format.fill)) return true;
  while (take(text, format.fill)) {
  }
  return text.find_first_not_of(format.fill + format.decimal_mark) != std::string_view::npos;
}

// NaN and infinity, and the forms that newer servers read: 0x1F and 1_000.
bool only_the_server_reads(std::string_view text, const ValueFormat& format) {
  if (equal_ignoring_case(text, "nan") || equal_ignoring_case(text, "inf") ||
      equal_ignoring_case(text, "infinity")) {
    return true;
  }
  if (format.decimals || format.decimal_mark != "." || !format.group_mark.empty() || text.size() < 3 ||
      !is_plain(text))
    return false;
  const bool based =
      text[0] == '0' && std::string_view("xob").find(to_lower(text[1])) != std::string_view::npos;
  return based || (is_digit(text[0]) && text.find('_') != std::string_view::npos);
}

// Groups of three, or of two before the last as in India. A mark elsewhere is more likely a decimal point.
bool copy_whole_part(std::string_view& text, const ValueFormat& format, Buffer& digits) {
  const std::string_view group_mark = format.group_mark;
  std::string_view group = take_digits(text);
  digits.append(group);
  if (!take(text, group_mark)) return true;
  if (group.empty() || group.size() > 3) return false;
  for (bool more = true; more;) {
    group = take_digits(text);
    digits.append(group);
    more = take(text, group_mark);
    // Implied decimals run on from the last group, as in COBOL's Z,ZZ9V99.
    const bool runs_on =
        !more && text.empty() && std::ssize(group) == 3 + std::max(format.decimals.value_or(0), 0);
    if (group.size() != 3 && !(more && group.size() == 2) && !runs_on) return false;
  }
  return true;
}

bool take_exponent(std::string_view& text, int& exponent) {
  if (!take(text, "e") && !take(text, "E")) return true;
  const bool negative = take(text, "-");
  if (!negative) take(text, "+");
  const std::string_view digits = take_digits(text);
  if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return false;
  if (negative) exponent = -exponent;
  return true;
}

}  // namespace

Outcome parse_number(std::string_view text, const ValueFormat& format, bool whole, Decimal& out,
                     Buffer& deferred) {
  out.negative = strip_ornaments(text, format.currency);
  if (!format.fill.empty() && !strip_fill(text, format)) {
    out = {};
    return format.blank == Blank::Zero ? Outcome::Value : Outcome::Invalid;
  }
  const std::string_view body = text;
  deferred.assign(out.negative ? "-" : "");
  const size_t sign_size = deferred.size();

  bool valid = copy_whole_part(text, format, deferred);
  int64_t scale = format.decimals.value_or(0);
  if (!whole && take(text, format.decimal_mark)) {
    const std::string_view fraction = take_digits(text);
    deferred.append(fraction);
    scale = static_cast<int64_t>(fraction.size());
  }
  int exponent = 0;
  valid = valid && (whole || take_exponent(text, exponent)) && text.empty() && deferred.size() > sign_size;
  if (!valid) {
    if (!only_the_server_reads(body, format)) return Outcome::Invalid;
    deferred.resize(sign_size);
    deferred.append(body);
    return Outcome::Deferred;
  }

  scale -= exponent;
  std::string_view digits = deferred.view().substr(sign_size);
  digits.remove_prefix(find_first(digits, [](Block block) { return block.equal('0') ^ 0xFFFFU; }));
  if (digits.size() > kWideDigits || std::abs(scale) > limits::kDecimals) {
    if (scale != 0) deferred.append("e" + std::to_string(-scale));
    return Outcome::Deferred;
  }
  const size_t low = std::min(digits.size(), kWordDigits);
  const size_t high = digits.size() - low;
  out.digits =
      value_of_digits(digits.data(), high) * kPowersOfTen[low] + value_of_digits(digits.data() + high, low);
  out.scale = static_cast<int>(scale);
  return Outcome::Value;
}

}  // namespace fixedwidth
