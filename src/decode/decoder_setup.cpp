// What a Decoder works out before the first record.

#include "common/text.h"
#include "decode/decoder.h"
#include "decode/number_text.h"
#include "decode/words.h"
#include "spec/keys.h"

namespace fixedwidth {

namespace {

Error does_not_apply(std::string_view key, const ValueType& type, std::string_view place,
                     std::string hint = {}) {
  return spec_error(place, concat(quote(key), " does not apply to the type ", type.name), std::move(hint));
}

}  // namespace

Decoder::Decoder(const Field& field, ValueType type, const Locale& locale, std::string_view place)
    : length_(field.length_varies() ? 0 : field.length),
      markers_(field.value),
      field_(&field),
      format_(&field.value),
      type_(type_for(field, std::move(type))),
      utf8_server_(locale.utf8),
      pattern_(locale.patterns->compile(field.value.pattern, place)) {
  const ValueFormat& format = field.value;
  reads_ = choose_reading(place);
  check_keys(place);
  refuses_high_values_ = field.positioned() && reads_ != Reads::Bytes && format.storage < Storage::Binary;
  has_fill_ = (reads_ == Reads::Text || reads_ == Reads::Code) && !format.fill.empty() && format.fill != " ";
  if (!format.encoding.empty() && reads_ != Reads::Bytes) charset_ = locale.charset(format.encoding);
  if (type_.kind == Kind::TimestampTz || (date_format_ && date_format_->is_epoch()))
    zone_ = locale.zone(format.time_zone);
  if (format.decimal_mark.size() == 1 && (!is_integer(type_.kind) || format.decimals))
    point_ = format.decimal_mark[0];
  if (field.fallback)
    fallback_ =
        constant(field.source == Source::Constant ? "constant" : "default", *field.fallback, locale, place);
  if (!format.map.empty()) prepare_codes(locale, place);
  if (type_.kind == Kind::Bool) prepare_booleans();
  choose_shortcut();
  choose_fast_path();
}

ValueType Decoder::type_for(const Field& field, ValueType type) {
  if (type.resembles == Kind::Bytes && field.positioned() && field.value.map.empty() &&
      (field.counts_bytes || field.value.storage == Storage::Binary))
    type.kind = Kind::Bytes;
  return type;
}

Decoder::Reads Decoder::choose_reading(std::string_view place) {
  const Kind kind = type_.kind;
  const ValueFormat& format = *format_;
  if (!format.format.empty()) {
    date_format_.emplace(format.format, format.first_year, place);
    if (!is_date_time(kind) && !is_text(kind) && kind != Kind::Other)
      throw does_not_apply("format", type_, place);
    if (is_date_time(kind) && !(kind == Kind::Time ? date_format_->has_time() : date_format_->has_date())) {
      throw spec_error(place, concat(R"("format" )", quote(format.format), " does not give a ", type_.name));
    }
    return date_format_->is_epoch() || format.storage != Storage::Text ? Reads::Number : Reads::Formatted;
  }
  if (kind == Kind::Bytes) return Reads::Bytes;
  if (!format.map.empty()) return format.is_number() ? Reads::Number : Reads::Code;
  if (is_number(kind) || format.is_number() || (format.has_marks() && type_.resembles == Kind::Numeric)) {
    if (!is_date_time(kind)) return Reads::Number;
    throw does_not_apply(format.picture    ? "picture"
                         : format.decimals ? "decimals"
                                           : "storage",
                         type_, place, R"(Give a "format", such as YYYYMMDD.)");
  }
  return is_text(kind) || type_.resembles == Kind::Text ? Reads::Text
         : is_date_time(kind)                           ? Reads::DateTime
         : kind == Kind::Bool                           ? Reads::Bool
         : kind == Kind::Uuid                           ? Reads::Uuid
                                                        : Reads::Other;
}

// Whether these keys make sense depends on the column's type.
void Decoder::check_keys(std::string_view place) const {
  const ValueFormat& format = *format_;
  if (type_.kind != Kind::Bool && !(format.trues.empty() && format.falses.empty()))
    throw does_not_apply(format.trues.empty() ? "false" : "true", type_, place);
  if (reads_ != Reads::Number) return;
  if (format.storage == Storage::Binary && !format.signed_given)
    throw spec_error(place, R"(binary storage needs "signed")", R"(Add "signed": true or "signed": false.)");
  if (format.storage == Storage::Binary && (length_ == 0 || length_ > 16))
    throw spec_error(place, "a binary number has a fixed length of 1 to 16 bytes");
  if (format.fill.find_first_of("123456789+-") != std::string::npos)
    throw spec_error(place, R"(the "fill" of a number cannot be a sign, or a digit other than 0)");
}

OwnedValue Decoder::constant(std::string_view key, const std::string& text, const Locale& locale,
                             std::string_view place) const {
  OwnedValue value = literal(text, *field_, type_, locale);
  if (!is_fault(value.outcome)) return value;
  throw spec_error(place, concat(quote(key), " ", quote(text), " is no value of the type ", type_.name),
                   "Write it as SQL would, whatever the field's own format.");
}

// A field that is read as a number has no spelling to compare, so its codes match by value.
void Decoder::prepare_codes(const Locale& locale, std::string_view place) {
  std::map<std::string, OwnedValue, std::less<>> codes;
  for (const auto& [code, value] : format_->map) {
    Decimal number;
    const bool by_value =
        reads_ == Reads::Number && !code.empty() && parse_plain_number(Buffer(code).view(), '.', 0, number);
    if (!codes
             .emplace(by_value ? to_string(reduced(number)) : code,
                      value ? constant("map", *value, locale, place) : OwnedValue())
             .second)
      throw spec_error(place, concat(R"("map" has the code )", quote(code), " twice"));
  }
  codes_ = std::make_shared<const decltype(codes)>(std::move(codes));
}

OwnedValue Decoder::literal(std::string_view text, const Field& field, const ValueType& type,
                            const Locale& locale) {
  OwnedValue kept;
  if (type.kind == Kind::Bytes) {
    Buffer bytes;
    const bool is_read = parse_bytea(text, bytes);
    kept.keep(is_read ? Outcome::Value : Outcome::Deferred, {0, is_read ? bytes.view() : text});
    return kept;
  }
  Field plain;
  plain.value.trim = Trim::None;
  plain.value.blank = Blank::Keep;
  plain.value.time_zone = field.value.time_zone;
  plain.value.trues = field.value.trues;
  plain.value.falses = field.value.falses;
  const Buffer padded(text);
  Scratch scratch;
  Value value;
  kept.keep(Decoder(plain, type, locale, "").decode(padded.view(), scratch, value), value);
  return kept;
}

void Decoder::prepare_booleans() {
  letters_.fill(-1);
  std::array<int8_t, 128> letters{};
  for (size_t i = 0; i < letters.size(); ++i) {
    const auto letter = static_cast<char>(i);
    Value value;
    letters[i] = static_cast<int8_t>(to_bool({&letter, 1}, value) == Outcome::Value ? value.word : -1);
  }
  letters_ = letters;
}

void Decoder::choose_shortcut() {
  blank_is_null_ = !field_->required && !field_->fallback && !blank_is_value();
  if (pattern_ || !field_->positioned() || format_->is_binary() || charset_ || codes_ || has_fill_) return;

  if (reads_ == Reads::Text && type_.kind == Kind::Text && format_->trim != Trim::Left &&
      format_->trim != Trim::None) {
    shortcut_ = Shortcut::PlainText;
    span_ = type_.precision < 0 ? UINT64_MAX : type_.precision;
    wary_ = format_->trim == Trim::Both || !markers_.empty();
  } else if (is_integer(type_.kind) && format_->decimals.value_or(0) == 0 && length_ > 0 && length_ <= 8) {
    int64_t highest = type_.kind == Kind::Int2 ? INT16_MAX : INT32_MAX;
    int64_t lowest = format_->is_signed ? -highest : 0;
    // Markers such as 9999 and -1 are left outside the range.
    markers_.exclude(lowest, highest);
    if (lowest > highest) return;
    shortcut_ = Shortcut::SmallInteger;
    field_bytes_ = last_bytes(length_);
    lowest_ = lowest;
    span_ = highest - lowest;
  }
}

bool Decoder::needs_its_end() const {
  if (reads_ == Reads::Bytes || reads_ == Reads::Code) return false;
  if (format_->is_binary()) return true;
  if (field_->align_left || (reads_ == Reads::Formatted && date_format_->width() > 0 &&
                             date_format_->leading_blanks() == 0 && !date_format_->is_flexible()))
    return false;
  return reads_ == Reads::Number || reads_ == Reads::Formatted || reads_ == Reads::DateTime ||
         type_.resembles == Kind::Numeric || type_.resembles == Kind::Time;
}

}  // namespace fixedwidth
