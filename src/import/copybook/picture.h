#pragma once

#include <cstdint>
#include <string>

#include "import/copybook/words.h"

namespace fixedwidth::importing {

// What a PICTURE string says of its field.
struct Picture {
  enum class Kind {
    Text,      // also digits with /, 0 or B among them: a date or a code, not an amount
    WideText,  // N or G: two bytes a character
    Number,    // 9, S, V and P alone
    Edited,
    Floating,  // with an exponent
  };

  Kind kind = Kind::Text;
  int64_t length = 0;  // characters, as DISPLAY
  int64_t digits = 0;
  int64_t scale = 0;       // negative for P on the right
  bool has_s = false;      // an overpunched or separate sign
  bool has_point = false;  // a written one
  bool has_groups = false;
  bool suppresses_zero = false;  // no digit is a 9, so zero is written without digits
  bool has_stars = false;        // in place of leading zeros
  bool has_n = false;
  std::string currency;
};

// `decimal_mark` is the user's word on DECIMAL-POINT IS COMMA, which copybooks do not hold: ".", "," or
// empty.
Picture parse_picture(const Word& picture, const std::string& decimal_mark);

}  // namespace fixedwidth::importing
