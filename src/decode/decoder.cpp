#include "decode/decoder.h"

#include <charconv>
#include <cmath>

#include "common/text.h"
#include "decode/double_byte.h"
#include "decode/number_text.h"
#include "decode/storage.h"
#include "decode/words.h"
#include "input/translate.h"
#include "spec/picture.h"

namespace fixedwidth {
namespace {

Outcome defer(std::string_view text, Value& out) {
  out.bytes = text;
  return text.find('\0') == std::string_view::npos ? Outcome::Deferred : Outcome::Nul;
}

bool matches(const Pattern& pattern, std::string_view text) { return re2::RE2::FullMatch(text, *pattern); }

LedgerMark mark_in_picture(const ValueFormat& format) {
  const std::string_view symbols = format.picture ? format.picture->symbols : std::string_view();
  return symbols.ends_with("cc")   ? LedgerMark::Credit
         : symbols.ends_with("dd") ? LedgerMark::Debit
                                   : LedgerMark::None;
}

// Spells an amount with a ledger mark so that the input function of money reads it under any lc_monetary.
std::string_view without_ledger_mark(std::string_view text, const ValueFormat& format, Buffer& scratch) {
  std::string_view amount = text;
  const char sign = strip_ledger_mark(amount, format);
  if (sign == 0 || std::ranges::none_of(amount, is_digit) ||
      amount.find_first_of("+-(") != std::string_view::npos)
    return text;
  return sign == '+' ? amount : scratch.assign(concat("(", amount, ")"));
}

}  // namespace

void note_mark(std::vector<MarkUse>& uses, const MarkUse& use) {
  const auto is_same = [&](const MarkUse& other) {
    return other.field == use.field && other.mark == use.mark;
  };
  if (std::ranges::none_of(uses, is_same)) uses.push_back(use);
}

Outcome Decoder::decode(const Slice& slice, Scratch& scratch, Value& out) const {
  const bool may_be_high = slice.bytes.starts_with('\xFF') || slice.was_ebcdic;
  if (may_be_high && (format_->null_if_high_values || refuses_high_values_) && is_high_values(slice))
      [[unlikely]] {
    if (format_->null_if_high_values) return for_null(out);
    if (slice.charset->ebcdic || slice.was_ebcdic) return Outcome::HighValues;
  }
  const Outcome outcome =
      charset_ ? from_other_charset(slice, scratch, out) : from_slice(slice, scratch, out);
  return outcome == Outcome::Null ? for_null(out) : outcome;
}

inline Outcome Decoder::from_slice(const Slice& slice, Scratch& scratch, Value& out) const {
  if (slice.missing > 0 && !slice.image.empty() && needs_its_end()) {
    if (format_->is_binary() || slice.image.back() != ' ') return Outcome::CutValue;
  }
  if (reads_ == Reads::Bytes) return from_bytes(slice, scratch, out);
  if (format_->is_binary()) return slice.missing == 0 ? from_binary(slice, scratch, out) : Outcome::Null;
  return format_->storage == Storage::Zoned ? from_zoned(slice, scratch, out)
                                            : from_characters(slice, scratch, out);
}

Outcome Decoder::from_other_charset(const Slice& slice, Scratch& scratch, Value& out) const {
  Slice own{slice.bytes, slice.bytes, charset_.get(), slice.missing};
  // A record that was cleared as a whole has the file's blanks in every field.
  if (slice.bytes.size() > 1 &&
      slice.bytes.find_first_not_of(slice.charset->blank()) == std::string_view::npos)
    own = slice;
  if (!own.charset->ascii_compatible) {
    translate(own.bytes, own.charset->ascii, scratch.image.resize(own.bytes.size()));
    own.image = scratch.image.view();
  }
  return from_slice(own, scratch, out);
}

Outcome Decoder::from_bytes(const Slice& slice, Scratch& scratch, Value& out) const {
  if ((slice.bytes.empty() && slice.missing > 0) ||
      (!markers_.empty() && markers_.match(trim_both(slice.image))))
    return Outcome::Null;
  out.bytes = slice.bytes;
  if (slice.missing == 0) return Outcome::Value;
  scratch.value.assign(slice.bytes);
  std::fill_n(scratch.value.extend(slice.missing), slice.missing, slice.charset->blank());
  out.bytes = scratch.value.view();
  return Outcome::Value;
}

Outcome Decoder::from_zoned(const Slice& slice, Scratch& scratch, Value& out) const {
  const std::string_view digits = trim_both(slice.image);
  if (digits.empty() || markers_.match(digits)) return from_characters(slice, scratch, out);
  // The place of the last digit is fixed, so a blank there has replaced a digit or its sign.
  if (digits.end() != slice.image.end() && !field_->align_left) return Outcome::BadDigits;
  if (slice.image.size() != slice.bytes.size() ||
      !unpunch(slice.image, slice.bytes, slice.charset->ebcdic, format_->sign == SignPlace::Leading,
               scratch.converted)) {
    const Outcome outcome = from_characters(slice, scratch, out);
    return outcome == Outcome::BadEncoding ? Outcome::BadDigits : outcome;
  }
  const std::string_view text = scratch.converted.view();
  return is_ascii(text) ? from_text(text, 0, scratch, out) : Outcome::BadDigits;
}

inline Outcome Decoder::from_characters(const Slice& slice, Scratch& scratch, Value& out) const {
  if (is_ascii(slice.image)) return from_text(slice.image, slice.missing, scratch, out);
  if (slice.is_utf8) return from_text(slice.bytes, slice.missing, scratch, out);
  scratch.converted.clear();
  // In a number or a date, a replacement could make another value.
  if (format_->invalid && (reads_ == Reads::Text || reads_ == Reads::Other)) {
    scratch.converter.append_replacing(
        *slice.charset, slice.bytes, scratch.converted,
        [&](std::string_view) -> std::string_view { return *format_->invalid; });
  } else if (!scratch.converter.append_utf8(*slice.charset, slice.bytes, scratch.converted).empty()) {
    return Outcome::BadEncoding;
  }
  return from_text(scratch.converted.view(), slice.missing, scratch, out);
}

Outcome Decoder::from_binary(const Slice& slice, Scratch& scratch, Value& out) const {
  if (format_->double_byte != DoubleByte::None) return from_double_byte(slice, scratch, out);
  if (format_->is_float()) return from_float(read_float(slice.bytes, *format_), scratch, out);
  Decimal number;
  number.scale = format_->decimals.value_or(0);
  if (format_->storage == Storage::Binary) {
    read_binary(slice.bytes, *format_, number);
  } else if (const Outcome outcome =
                 read_packed(slice.bytes, slice.charset->ebcdic, format_->sign != SignPlace::None, number);
             outcome != Outcome::Value) {
    if (outcome != Outcome::Null || !blank_is_value()) return outcome;
    return codes_ && codes_->contains("") ? from_code("", out) : from_decimal(number, scratch, out);
  }
  if (markers_.match_stored(number)) return Outcome::Null;
  if (pattern_ && !matches(pattern_, to_string(number))) return Outcome::Mismatch;
  return from_decimal(number, scratch, out);
}

Outcome Decoder::from_double_byte(const Slice& slice, Scratch& scratch, Value& out) const {
  out.bytes = read_double_byte(slice.bytes, *slice.charset, *format_, scratch.converter, scratch.converted);
  return out.bytes.empty() ? from_text(scratch.converted.view(), 0, scratch, out) : Outcome::BadEncoding;
}

Outcome Decoder::from_float(double number, Scratch& scratch, Value& out) const {
  const auto narrow = static_cast<float>(number);
  const bool needs_text = !markers_.empty() || pattern_;
  if (type_.kind == Kind::Float8 && !needs_text) {
    out.word = std::bit_cast<uint64_t>(number);
    return Outcome::Value;
  }

  std::string_view text;
  if (needs_text || type_.kind != Kind::Float4) {
    constexpr size_t kLongest = 32;
    char* const begin = scratch.converted.resize(kLongest);
    const bool single = format_->storage == Storage::IeeeFloat && length_ == 4;
    text = {begin, (single ? std::to_chars(begin, begin + kLongest, narrow)
                           : std::to_chars(begin, begin + kLongest, number))
                       .ptr};
    if (std::isnan(number)) text = scratch.converted.assign("NaN");
  }
  Decimal exact;
  const Outcome outcome =
      text.empty() ? Outcome::Deferred : parse_number(text, ValueFormat(), false, exact, scratch.text);
  if (needs_text && (markers_.match(text) || (outcome == Outcome::Value && markers_.match(exact))))
    return Outcome::Null;
  if (pattern_ && !matches(pattern_, text)) return Outcome::Mismatch;

  if (type_.kind == Kind::Float4) {
    out.word = std::bit_cast<int32_t>(narrow);
    const bool lost = std::isinf(narrow) != std::isinf(number) || (narrow == 0 && number != 0);
    return lost ? Outcome::OutOfRange : Outcome::Value;
  }
  if (type_.kind == Kind::Float8) {
    out.word = std::bit_cast<uint64_t>(number);
    return Outcome::Value;
  }
  if (outcome == Outcome::Value) return from_decimal(exact, scratch, out);
  return date_format_ ? Outcome::NoSuchDate : defer(text, out);
}

Outcome Decoder::from_text(std::string_view text, size_t missing, Scratch& scratch, Value& out) const {
  std::string_view trimmed = trim_blanks(text);
  if (markers_.match(trimmed)) return Outcome::Null;
  if (has_fill_) {
    text = trim_fill(text, *format_);
    trimmed = trim_blanks(text);
    if (markers_.match(trimmed)) return Outcome::Null;
  }
  if (trimmed.empty()) {
    if (!blank_is_value()) return Outcome::Null;
    if (codes_ && codes_->contains("")) return from_code(trimmed, out);
  } else if (reads_ == Reads::Number && markers_.has_numbers() &&
             markers_.match_number_text(trimmed, *format_, scratch.text)) {
    return Outcome::Null;
  }
  if (reads_ == Reads::Text) text = shape_text(text, trimmed, missing, *format_, scratch.text);
  if (pattern_ && !matches(pattern_, reads_ == Reads::Text ? text : trimmed)) return Outcome::Mismatch;

  switch (reads_) {
    case Reads::Text: return to_text(text, scratch, out);
    case Reads::Number:
      return trimmed.empty() ? from_decimal({}, scratch, out) : from_number_text(trimmed, scratch, out);
    case Reads::Formatted: {
      // A value that reaches the end of its field stands at the right, however narrow the field is.
      const bool at_right = trimmed.end() == text.end() && missing == 0;
      return from_formatted(trimmed, at_right ? SIZE_MAX : trimmed.begin() - text.begin(), scratch, out);
    }
    case Reads::Code: return from_code(trimmed, out);
    default: return from_spelling(trimmed, scratch, out);
  }
}

Outcome Decoder::from_code(std::string_view code, Value& out) const {
  const auto found = codes_->find(code);
  return found == codes_->end() ? Outcome::NoCode : found->second.give(out);
}

inline Outcome Decoder::from_number_text(std::string_view text, Scratch& scratch, Value& out) const {
  Decimal number;
  if (!parse_plain_number(text, point_, format_->decimals.value_or(0), number)) {
    const bool whole = is_integer(type_.kind) && !format_->decimals && !format_->picture;
    LedgerMark mark = LedgerMark::None;
    const Outcome outcome = parse_number(text, *format_, whole, number, scratch.text, &mark);
    if (mark != LedgerMark::None && format_->minus_mark == LedgerMark::None && outcome != Outcome::Invalid) {
      const LedgerMark pictured = mark_in_picture(*format_);
      if (pictured == LedgerMark::None) note_mark(scratch.marks, {field_, mark, scratch.line});
      if (pictured != LedgerMark::None && pictured != mark) return Outcome::Invalid;
    }
    if (outcome != Outcome::Value && codes_) return from_code(text, out);
    if (outcome == Outcome::Invalid || (outcome == Outcome::Deferred && date_format_)) {
      return format_->storage == Storage::Zoned ? Outcome::BadDigits : Outcome::Invalid;
    }
    if (outcome == Outcome::Deferred) {
      if (!format_->is_signed && number.negative) return Outcome::Negative;
      return type_.kind == Kind::Float4 || type_.kind == Kind::Float8
                 ? parse_float(scratch.text.view(), type_.kind, out)
                 : defer(scratch.text.view(), out);
    }
  }
  return from_decimal(number, scratch, out);
}

Outcome Decoder::from_decimal(const Decimal& number, Scratch& scratch, Value& out) const {
  if (codes_) return from_code(to_string(reduced(number)), out);
  if (is_number(type_.kind)) return to_number(number, scratch, out);
  if (refuses_sign_of(number)) return Outcome::Negative;

  if (date_format_ && date_format_->is_epoch()) {
    DateTime date_time;
    const Outcome outcome = date_format_->from_epoch(number, *zone_, date_time);
    return outcome == Outcome::Value ? from_date_time(date_time, scratch, out) : outcome;
  }
  // Digits that stand for a date, or for a code in a text column, keep their leading zeros.
  const std::string digits = to_string(number);
  size_t width = date_format_ ? date_format_->width() : 0;
  if (!date_format_ && is_text(type_.kind) && format_->storage == Storage::Zoned && !format_->decimals &&
      !number.negative) {
    width = format_->is_signed ? 0 : length_;
  }
  scratch.text.clear();
  if (digits.size() < width)
    std::fill_n(scratch.text.extend(width - digits.size()), width - digits.size(), '0');
  scratch.text.append(digits);
  const std::string_view text = scratch.text.view();
  if (date_format_) return from_formatted(text, 0, scratch, out);
  return is_text(type_.kind) ? to_text(text, scratch, out) : from_spelling(text, scratch, out);
}

Outcome Decoder::from_formatted(std::string_view text, size_t room, Scratch& scratch, Value& out) const {
  DateTime date_time;
  const Outcome outcome = date_format_->parse(text, date_time, room);
  if (outcome == Outcome::Value) return from_date_time(date_time, scratch, out);
  const bool is_zero = is_zero_date(text) || (text == "0" && date_format_->leading_blanks() > 0);
  return date_format_->has_date() && is_zero ? Outcome::Null : outcome;
}

inline Outcome Decoder::from_date_time(const DateTime& date_time, Scratch& scratch, Value& out) const {
  if (is_date_time(type_.kind)) {
    out.word = to_word(date_time, type_, zone_.get());
    return Outcome::Value;
  }
  const std::string_view text =
      scratch.text.assign(to_iso(date_time, date_format_->has_date(), date_format_->has_time()));
  return is_text(type_.kind) ? to_text(text, scratch, out) : defer(text, out);
}

// A value in one of the spellings that its type itself reads.
Outcome Decoder::from_spelling(std::string_view text, Scratch& scratch, Value& out) const {
  if (type_.kind == Kind::Bool) return to_bool(text, out);
  if (type_.kind == Kind::Uuid && parse_uuid(text, scratch.value)) {
    out.bytes = scratch.value.view();
    return Outcome::Value;
  }
  if (is_date_time(type_.kind)) {
    if (DateTime date_time; parse_iso(text, type_.kind, date_time))
      return from_date_time(date_time, scratch, out);
    if (type_.kind != Kind::Time && is_zero_date(text)) return Outcome::Null;
    if (type_.kind != Kind::Time && is_ambiguous_date(text)) return Outcome::NeedsFormat;
  }
  if (type_.resembles == Kind::Numeric && format_->minus_mark != LedgerMark::None)
    text = without_ledger_mark(text, *format_, scratch.text);
  return defer(format_->nul ? shape_text(text, text, 0, *format_, scratch.value) : text, out);
}

Outcome Decoder::to_text(std::string_view text, Scratch& scratch, Value& out) const {
  const bool plain = is_plain(text);
  if (type_.kind == Kind::Other) return defer(text, out);
  if (!plain && (!utf8_server_ || text.find('\0') != std::string_view::npos)) return defer(text, out);
  out.bytes = text;
  return type_.precision < 0 || fit_text(out.bytes, plain, type_, scratch.value) ? Outcome::Value
                                                                                 : Outcome::TooLong;
}

Outcome Decoder::to_bool(std::string_view text, Value& out) const {
  const int known = text.size() == 1 ? letters_[text[0] & 0x7F] : -1;
  const std::optional<bool> value = known >= 0 ? known == 1 : parse_bool(text, *format_);
  out.word = value.value_or(false) ? 1 : 0;
  return value ? Outcome::Value : Outcome::Invalid;
}

}  // namespace fixedwidth
