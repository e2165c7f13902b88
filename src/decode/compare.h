#pragma once

#include <cmath>

#include "common/bytes.h"
#include "decode/numeric.h"

namespace fixedwidth {

// Orders two values of a fast type as the server does, with text in the collation "C". Numerics are finite.
inline int compare(Kind kind, const Value& a, const Value& b) {
  const auto order = [](auto x, auto y) { return x < y ? -1 : x > y ? 1 : 0; };
  const auto order_floats = [&](auto x, auto y) {
    return std::isnan(x) || std::isnan(y) ? order(std::isnan(x), std::isnan(y)) : order(x, y);
  };
  switch (kind) {
    case Kind::Numeric: return compare_numerics(a.bytes, b.bytes);
    case Kind::Float4:
      return order_floats(std::bit_cast<float>(static_cast<uint32_t>(a.word)),
                          std::bit_cast<float>(static_cast<uint32_t>(b.word)));
    case Kind::Float8: return order_floats(std::bit_cast<double>(a.word), std::bit_cast<double>(b.word));
    case Kind::Char: return trim_right(a.bytes).compare(trim_right(b.bytes));
    case Kind::Text:
    case Kind::Uuid:
    case Kind::Bytes: return a.bytes.compare(b.bytes);
    default: return order(static_cast<int64_t>(a.word), static_cast<int64_t>(b.word));
  }
}

}  // namespace fixedwidth
