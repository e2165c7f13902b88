#include "decode/markers.h"

#include "decode/number_text.h"
#include "decode/words.h"

namespace fixedwidth {

NullMarkers::NullMarkers(const ValueFormat& format) {
  if (format.null_if.empty()) return;
  auto marks = std::make_shared<ValueFormat>();
  marks->decimal_mark = format.decimal_mark;
  marks->group_mark = format.group_mark;
  marks->minus_mark = format.minus_mark;
  marks->currency = format.currency;
  marks->fill = format.fill;
  marks_ = marks;

  Buffer scratch;
  for (const std::string& given : format.null_if) {
    if (equal_ignoring_case(given, kSpecialMissing)) {
      has_special_missing_ = true;
      sizes_ |= uint64_t{1} << 2;
      continue;
    }
    const Buffer padded(given);
    const std::string_view text = trim_blanks(padded.view());
    texts_.emplace_back(text);
    sizes_ |= uint64_t{1} << (text.size() & 63);
    // A marker may be spelt as the file has it, or as JSON has a number.
    Decimal number;
    if (parse_number(text, *marks_, false, number, scratch) == Outcome::Value ||
        parse_number(text, ValueFormat(), false, number, scratch) == Outcome::Value)
      numbers_.push_back({reduced(number), number.scale > 0});
  }
}

bool NullMarkers::match_number_text(std::string_view text, const ValueFormat& format, Buffer& scratch) const {
  Decimal written;
  if (!parse_plain_number(text, 0, 0, written))
    return parse_number(text, *marks_, false, written, scratch) == Outcome::Value && match(written);
  if (format.storage != Storage::Zoned) return match(written);
  written.scale = format.decimals.value_or(0);
  return match_stored(written);
}

void NullMarkers::exclude(int64_t& lowest, int64_t& highest) const {
  for (const Number& marker : numbers_) {
    Value value;
    if (to_integer(marker.value, Kind::Int4, value) != Outcome::Value) continue;
    const auto integer = static_cast<int64_t>(value.word);
    if (integer <= 0) {
      lowest = std::max(lowest, integer + 1);
    } else {
      highest = std::min(highest, integer - 1);
    }
  }
}

}  // namespace fixedwidth
