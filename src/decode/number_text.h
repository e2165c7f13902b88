#pragma once

// Numbers that are written out in characters.

#include "decode/decimal.h"
#include "spec/layout.h"

namespace fixedwidth {

// The common forms of trimmed, padded text: up to kWordDigits digits, with a point and a sign at either end.
// `point` is 0 where none is allowed. `width` is no less than its size; branches depend on that rather than
// on the text.
[[gnu::always_inline]] inline bool parse_plain_number(std::string_view text, size_t width, char point,
                                                      int implied, Decimal& out) {
  // Signs come at random, so nothing branches on one. Of "+" and "-", only the latter has this bit.
  constexpr unsigned kMinusBit = 4;
  const auto is_sign = [](char c) { return static_cast<unsigned>(((c - '+') & ~('-' - '+')) == 0); };
  const unsigned leads = is_sign(text.front());
  const unsigned trails = is_sign(text.back()) & ~leads;
  out.negative = ((leads * text.front() | trails * text.back()) & kMinusBit) != 0;
  const size_t size = text.size() - leads - trails;
  const char* const digits = text.data() + leads;
  if (size - 1 > kWordDigits) return false;
  const uint64_t others = ~bits_of({digits, std::min(width, kWordDigits + 1)}, [](Block block) {
    return block.digit();
  }) & ((1U << size) - 1);
  if (others == 0) {
    if (size > kWordDigits) return false;
    out.digits = value_of_digits(digits, size, width);
    out.scale = implied;
    return true;
  }
  const size_t whole = std::countr_zero(others);
  const size_t fraction = size - whole - 1;
  if ((others & (others - 1)) != 0 || digits[whole] != point || point == 0 || size == 1) return false;
  out.digits = size <= Block::kSize ? value_around_point(digits + size, size, fraction)
                                    : value_of_digits(digits, whole, width) * power_of_ten(fraction) +
                                          value_of_digits(digits + whole + 1, fraction);
  out.scale = static_cast<int>(fraction);
  return true;
}

inline bool parse_plain_number(std::string_view text, char point, int implied, Decimal& out) {
  return parse_plain_number(text, text.size(), point, implied, out);
}

// Removes CR, DB or DR from the end of the text. Returns the sign that it stands for, or 0 if there is none.
char strip_ledger_mark(std::string_view& text, const ValueFormat& format, LedgerMark* found = nullptr);

// Every form of trimmed, padded text. What a Decimal cannot hold is deferred, in the server's spelling in
// `deferred`. With `whole`, only digits are allowed between the signs. `mark` is told which one the text has.
Outcome parse_number(std::string_view text, const ValueFormat& format, bool whole, Decimal& out,
                     Buffer& deferred, LedgerMark* mark = nullptr);

}  // namespace fixedwidth
