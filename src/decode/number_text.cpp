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

// Removes the currency, blanks, and one sign or a pair of parentheses from the two ends. Returns the sign,
// or 0 for none.
char strip_ornaments(std::string_view& text, const ValueFormat& format, LedgerMark* found) {
  const auto strip_either_end = [&](std::string_view ornament, bool may_lead) {
    if (!(may_lead && take(text, ornament))) {
      if (ornament.empty() || text.empty() || text.back() != ornament.back() || !text.ends_with(ornament))
        return false;
      text.remove_suffix(ornament.size());
    }
    text = trim_both(text);
    return true;
  };
  const auto strip_parentheses = [&] {
    if (!text.starts_with('(') || !text.ends_with(')')) return false;
    text = trim_both(text.substr(1, text.size() - 2));
    return true;
  };
  text = strip(text);
  const bool had_currency = strip_either_end(format.currency, true);
  char sign = strip_either_end("-", true) ? '-' : '\0';
  if (sign == 0) sign = strip_ledger_mark(text, format, found);
  if (sign == 0) sign = strip_parentheses() ? '-' : strip_either_end("+", true) ? '+' : '\0';
  if (!had_currency) strip_either_end(format.currency, true);
  return sign;
}

// A sign after the padding zeros, as in 000-1250.
char take_inner_sign(std::string_view& text) {
  const size_t at = text.find_first_not_of('0');
  if (at == std::string_view::npos || (text[at] != '-' && text[at] != '+')) return 0;
  const char sign = text[at];
  text.remove_prefix(at + 1);
  return sign;
}

// Removes what stands for leading zeros. False when that is all there is, as in ***.**.
bool strip_fill(std::string_view& text, const ValueFormat& format) {
  if (!take(text, format.fill)) return true;
  while (take(text, format.fill)) {
  }
  return text.find_first_not_of(format.fill + format.decimal_mark) != std::string_view::npos;
}

// Where a letter is more likely an overpunched sign or a misplaced column than an exponent or a NaN.
bool has_only_digits(const ValueFormat& format) {
  return format.decimals || format.storage == Storage::Zoned;
}

// NaN and infinity, and the forms that newer servers read: 0x1F and 1_000. They also read 0O17 as octal and
// 0B10 as binary, but in a zero-filled field those letters are mistakes for 0 and 8.
bool only_the_server_reads(std::string_view text, const ValueFormat& format) {
  if (has_only_digits(format)) return false;
  if (equal_ignoring_case(text, "nan") || equal_ignoring_case(text, "inf") ||
      equal_ignoring_case(text, "infinity")) {
    return true;
  }
  if (format.decimal_mark != "." || !format.group_mark.empty() || text.size() < 3 || !is_plain(text))
    return false;
  const bool is_hex = text[0] == '0' && to_lower(text[1]) == 'x';
  return is_hex || (is_digit(text[0]) && text.find('_') != std::string_view::npos);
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

// Fortran writes D for E in double precision, and leaves the letter out to make room for a third digit.
bool take_exponent(std::string_view& text, bool has_point, int& exponent) {
  const char letter = to_lower(text.front());
  const bool is_signed = text.size() > 1 && (text[1] == '+' || text[1] == '-');
  if (letter == 'e' || (letter == 'd' && (has_point || is_signed))) {
    text.remove_prefix(1);
  } else if (!has_point || (letter != '+' && letter != '-') || text.size() != 4 || text[1] == '0') {
    return false;
  }
  const bool negative = take(text, "-");
  if (!negative) take(text, "+");
  const std::string_view digits = take_digits(text);
  if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return false;
  if (negative) exponent = -exponent;
  return true;
}

}  // namespace

char strip_ledger_mark(std::string_view& text, const ValueFormat& format, LedgerMark* found) {
  using enum LedgerMark;
  const bool is_credit = text.ends_with("CR");
  if (!is_credit && !text.ends_with("DB") && !text.ends_with("DR")) return 0;
  text = trim_both(text.substr(0, text.size() - 2));
  if (found != nullptr) *found = is_credit ? Credit : Debit;
  return format.minus_mark == (is_credit ? Debit : Credit) ? '+' : '-';
}

Outcome parse_number(std::string_view text, const ValueFormat& format, bool whole, Decimal& out,
                     Buffer& deferred, LedgerMark* mark) {
  char sign = strip_ornaments(text, format, mark);
  if (!format.fill.empty() && format.fill != "0" && !strip_fill(text, format)) {
    out = {};
    return format.blank == Blank::Zero ? Outcome::Value : Outcome::Invalid;
  }
  if (sign == 0) sign = take_inner_sign(text);
  out.negative = sign == '-';
  const std::string_view body = text;
  deferred.assign(out.negative ? "-" : "");
  const size_t sign_size = deferred.size();

  bool valid = copy_whole_part(text, format, deferred);
  int64_t scale = format.decimals.value_or(0);
  const bool has_point = !whole && take(text, format.decimal_mark);
  if (has_point) {
    const std::string_view fraction = take_digits(text);
    deferred.append(fraction);
    scale = static_cast<int64_t>(fraction.size());
  }
  int exponent = 0;
  if (!text.empty() && !whole && (has_point || !has_only_digits(format)))
    valid = valid && take_exponent(text, has_point, exponent);
  valid = valid && text.empty() && deferred.size() > sign_size;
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
