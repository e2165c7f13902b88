#pragma once

// Numbers that are written out in characters.

#include "decode/decimal.h"
#include "layout/layout.h"

namespace fixedwidth {

// The common forms of trimmed, padded text: up to kWordDigits digits, with a point and a sign at either end.
// `point` is 0 where none is allowed.
[[gnu::always_inline]] inline bool parse_plain_number(std::string_view text, char point, int implied,
                                                      Decimal& out) {
  const bool leads = text.front() == '-' || text.front() == '+';
  const bool trails = !leads && (text.back() == '-' || text.back() == '+');
  out.negative = (leads ? text.front() : text.back()) == '-';
  text = {text.data() + (leads ? 1 : 0), text.size() - (leads || trails ? 1 : 0)};

  const size_t whole = count_digits(text);
  if (whole > kWordDigits || whole == 0) return false;
  const uint64_t digits = value_of_digits(text.data(), whole);
  if (whole == text.size()) {
    out.digits = digits;
    out.scale = implied;
    return true;
  }
  const std::string_view fraction(text.data() + whole + 1, text.size() - whole - 1);
  if (text[whole] != point || point == 0 || text.size() > kWordDigits + 1) return false;
  if (count_digits(fraction) != fraction.size()) return false;
  out.digits = digits * power_of_ten(fraction.size()) + value_of_digits(fraction.data(), fraction.size());
  out.scale = static_cast<int>(fraction.size());
  return true;
}

// Every form of trimmed, padded text. What a Decimal cannot hold is deferred, in the server's spelling in
// `deferred`. With `whole`, only digits are allowed between the signs.
Outcome parse_number(std::string_view text, const ValueFormat& format, bool whole, Decimal& out,
                     Buffer& deferred);

}  // namespace fixedwidth
