#pragma once

#include <string>

#include "decode/digits.h"
#include "decode/value.h"

namespace fixedwidth {

// An exact number: `digits` divided by ten to the `scale`.
struct Decimal {
  Wide digits = 0;
  int scale = 0;
  bool negative = false;
};

// "-12.50"
std::string to_string(const Decimal& number);

// False when the sum has more than kWideDigits digits.
bool add(Decimal& sum, Decimal more);

// Rounds half away from zero to a smaller scale.
void round_to(Decimal& number, int scale);

Outcome to_integer(const Decimal& number, Kind kind, Value& out);
Outcome to_float(const Decimal& number, Kind kind, Buffer& scratch, Value& out);

// Reads the whole of `text` as the server would, or defers it.
Outcome parse_float(std::string_view text, Kind kind, Value& out);

}  // namespace fixedwidth
