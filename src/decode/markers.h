#pragma once

#include <string>
#include <vector>

#include "common/text.h"
#include "decode/decimal.h"
#include "spec/layout.h"

namespace fixedwidth {

// The marker for a dot and then a letter or an underscore, as SAS and Stata write special missing values.
inline constexpr const char* kSpecialMissing = ".A-.Z";

// The values of a field that `null_if` lists. Text matches by its spelling, and a number by its value before
// `decimals` apply.
class NullMarkers {
 public:
  explicit NullMarkers(const ValueFormat& format);

  bool empty() const { return sizes_ == 0; }
  bool has_numbers() const { return !numbers_.empty(); }

  // False if no marker is so long; true if one may be.
  bool may_have_size(size_t size) const { return (sizes_ >> (size & 63) & 1) != 0; }

  bool match(std::string_view trimmed) const {
    if (!may_have_size(trimmed.size())) return false;
    if (has_special_missing_ && trimmed.size() == 2 && trimmed[0] == '.' &&
        (is_letter(trimmed[1]) || trimmed[1] == '_'))
      return true;
    return std::ranges::find(texts_, trimmed) != texts_.end();
  }

  // `written` has no implied decimals.
  bool match(const Decimal& written) const {
    return std::ranges::any_of(numbers_, [&](const Number& marker) { return marker.equals(written); });
  }

  // A stored number cannot hold a point, so a marker with one stands for its value after `decimals`.
  bool match_stored(const Decimal& number) const {
    return std::ranges::any_of(numbers_, [&](const Number& marker) {
      return marker.equals({number.digits, 0, number.negative}) ||
             (marker.has_point && marker.equals(number));
    });
  }

  // Of trimmed, padded text that is read as a number.
  bool match_number_text(std::string_view text, const ValueFormat& format, Buffer& scratch) const;

  // Narrows a range of integers around zero until it holds no marker.
  void exclude(int64_t& lowest, int64_t& highest) const;

 private:
  struct Number {
    Decimal value;  // reduced
    bool has_point;

    bool equals(const Decimal& other) const {
      if (value.digits == 0) return other.digits == 0;
      const auto zeros = static_cast<unsigned>(other.scale - value.scale);
      Wide digits = 0;
      return zeros <= kWideDigits && !__builtin_mul_overflow(value.digits, kPowersOfTen[zeros], &digits) &&
             digits == other.digits && value.negative == other.negative;
    }
  };

  uint64_t sizes_ = 0;
  bool has_special_missing_ = false;
  std::vector<std::string> texts_;
  std::vector<Number> numbers_;
  std::shared_ptr<const ValueFormat> marks_;  // the field's format, without its implied decimals
};

}  // namespace fixedwidth
