#include "decode/numeric.h"

namespace fixedwidth {
namespace {

constexpr uint16_t kBase = 10000;
constexpr uint16_t kShort = 0x8000;
constexpr uint16_t kShortNegative = 0x2000;
constexpr uint16_t kLongNegative = 0x4000;
constexpr int kShortScaleShift = 7;
constexpr int kShortWeightMask = 0x7F;
constexpr int kShortLimit = 63;

// Writes groups of four digits backwards, leaving out those that trail and are zero. Returns how many there
// are in all.
template <typename Unsigned>
int write_groups(Unsigned digits, char*& at) {
  int groups = 0;
  for (; digits % kBase == 0; digits /= kBase) ++groups;
  for (; digits != 0; digits /= kBase, ++groups) store<uint16_t>(at -= 2, digits % kBase);
  return groups;
}

struct Parts {
  int sign;
  int weight;
  std::string_view groups;
};

Parts parts_of(std::string_view bytes) {
  const auto header = load<uint16_t>(bytes.data());
  const bool is_short = (header & kShort) != 0;
  const int weight = is_short ? static_cast<int8_t>(header << 1) >> 1 : load<int16_t>(bytes.data() + 2);
  bytes.remove_prefix(is_short ? 2 : 4);
  return {bytes.empty()                                                 ? 0
          : (header & (is_short ? kShortNegative : kLongNegative)) != 0 ? -1
                                                                        : 1,
          weight, bytes};
}

}  // namespace

Outcome to_numeric(Decimal number, const ValueType& type, Buffer& scratch, Value& out) {
  int shown = number.scale;
  if (type.precision >= 0) {
    if (number.scale > type.scale) round_to(number, type.scale);
    const int room = type.precision - type.scale + number.scale;
    if (room <= kWideDigits && number.digits >= kPowersOfTen[std::max(room, 0)]) return Outcome::OutOfRange;
    shown = type.scale;
  }
  shown = std::max(shown, 0);

  constexpr size_t kLongest = 32;
  char* const end = scratch.resize(kLongest) + kLongest;
  char* at = end;
  int weight = 0;
  if (number.digits != 0) {
    // The point must fall between two groups.
    const int fill = -number.scale & 3;
    int groups = 0;
    if (number.digits < kPowersOfTen[16]) {
      groups = write_groups(static_cast<uint64_t>(number.digits) * power_of_ten(fill), at);
    } else {
      const Wide unit = kPowersOfTen[4 - fill];
      Wide rest = number.digits / unit;
      auto group = static_cast<uint16_t>(number.digits % unit * kPowersOfTen[fill]);
      for (; group != 0 || rest != 0; group = rest % kBase, rest /= kBase, ++groups) {
        if (group != 0 || at != end) store<uint16_t>(at -= 2, group);
      }
    }
    weight = groups - (number.scale + fill) / 4 - 1;
  }

  const bool negative = number.negative && number.digits != 0;
  if (shown <= kShortLimit && weight <= kShortLimit && weight >= -kShortLimit - 1) {
    store<uint16_t>(at -= 2, kShort | (negative ? kShortNegative : 0) | shown << kShortScaleShift |
                                 (weight & kShortWeightMask));
  } else {
    store<int16_t>(at -= 2, static_cast<int16_t>(weight));
    store<uint16_t>(at -= 2, (negative ? kLongNegative : 0) | shown);
  }
  out.bytes = {at, static_cast<size_t>(end - at)};
  return Outcome::Value;
}

Decimal from_numeric(std::string_view bytes) {
  const Parts parts = parts_of(bytes);
  const int count = static_cast<int>(parts.groups.size() / 2);
  Decimal number{0, 4 * (count - 1 - parts.weight), parts.sign < 0};
  for (int i = 0; i < count; ++i) {
    unsigned group = load<uint16_t>(&parts.groups[2 * static_cast<size_t>(i)]);
    unsigned base = kBase;
    // The zeros that fill the last group may be more than a Decimal holds.
    for (; i == count - 1 && group % 10 == 0; group /= 10, base /= 10) --number.scale;
    number.digits = number.digits * base + group;
  }
  if (count == 0) number.scale = 0;
  return number;
}

int compare_numerics(std::string_view a, std::string_view b) {
  const Parts x = parts_of(a);
  const Parts y = parts_of(b);
  if (x.sign != y.sign || x.sign == 0) return x.sign - y.sign;
  if (x.weight != y.weight) return (x.weight - y.weight) * x.sign;
  for (size_t at = 0; at < x.groups.size() && at < y.groups.size(); at += 2) {
    if (const int order = load<int16_t>(&x.groups[at]) - load<int16_t>(&y.groups[at])) return order * x.sign;
  }
  return (static_cast<int>(x.groups.size()) - static_cast<int>(y.groups.size())) * x.sign;
}

}  // namespace fixedwidth
