#pragma once

// ASCII digits in padded text, eight at a time.

#include <array>

#include "common/bytes.h"

namespace fixedwidth {

using Wide = unsigned __int128;

inline constexpr int kWideDigits = 38;
inline constexpr size_t kWordDigits = 19;

inline constexpr auto kPowersOfTen = [] {
  std::array<Wide, kWideDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline uint64_t power_of_ten(size_t exponent) { return static_cast<uint64_t>(kPowersOfTen[exponent]); }

// Each byte is 0 to 9, and the lowest is the most significant.
inline uint64_t combine_digits(uint64_t digits) {
  digits = (digits * (10 * 256 + 1)) >> 8 & 0x00FF00FF00FF00FF;
  digits = (digits * (100 * 65536 + 1)) >> 16 & 0x0000FFFF0000FFFF;
  return (digits * (10000 * (uint64_t{1} << 32) + 1)) >> 32;
}

inline bool all_below_ten(uint64_t bytes) {
  return (((bytes + each_byte(0x76)) | bytes) & each_byte(0x80)) == 0;
}

// The bits of the last 0 to 8 bytes of a word.
inline uint64_t last_bytes(size_t count) { return ~(~uint64_t{0} >> (4 * count) >> (4 * count)); }

// The value of at most kWordDigits digits. There are no more than `most`, on which alone it branches.
[[gnu::always_inline]] inline uint64_t value_of_digits(const char* from, size_t count, size_t most) {
  const auto eight = [&](size_t back) {
    const size_t size = std::min<size_t>(count - std::min(count, back), 8);
    return combine_digits(load<uint64_t>(from + count - back - 8) & each_byte(0x0F) & last_bytes(size));
  };
  if (most <= 8) return eight(0);
  return ((most > 16 ? eight(16) * 100'000'000 : 0) + eight(8)) * 100'000'000 + eight(0);
}

[[gnu::always_inline]] inline uint64_t value_of_digits(const char* from, size_t count) {
  return value_of_digits(from, count, count);
}

// Whether eight bytes are digits wherever `shape` has "0", and its other bytes elsewhere; `literals` has the
// bits of those. Each byte of `pairs` is then the value of the two digits that start there.
[[gnu::always_inline]] inline bool match_digits(uint64_t bytes, uint64_t shape, uint64_t literals,
                                                uint64_t& pairs) {
  const uint64_t digits = bytes ^ shape;
  pairs = digits * 10 + (digits >> 8);
  return all_below_ten(digits) && (digits & literals) == 0;
}

[[gnu::always_inline]] inline size_t count_digits(std::string_view padded) {
  return find_first(padded, [](Block block) { return block.digit() ^ 0xFFFFU; });
}

}  // namespace fixedwidth
