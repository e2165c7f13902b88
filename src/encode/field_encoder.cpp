// A FieldEncoder's general path, from a value to the bytes of its field.

#include "encode/field_encoder.h"

#include "common/text.h"
#include "encode/digit_words.h"
#include "encode/number_writer.h"
#include "input/splitter.h"
#include "spec/columns.h"

namespace fixedwidth {
namespace {

// A length or precision would round or cut what is read back, and so could hide a difference.
ValueType unlimited(ValueType type) {
  type.precision = -1;
  return type;
}

std::string_view infinity_text(Kind kind, uint64_t word) {
  const int64_t largest = kind == Kind::Date ? INT32_MAX : INT64_MAX;
  return static_cast<int64_t>(word) == largest        ? "infinity"
         : static_cast<int64_t>(word) == -largest - 1 ? "-infinity"
                                                      : "";
}

Error too_long(size_t needed, std::string_view units, size_t room) {
  return {sqlstate::kStringTooLong, concat("needs ", needed, " ", units, ", but the field has ", room)};
}

Error no_date() { return {sqlstate::kDatetimeOverflow, "is no date or time in the years 1 to 9999"}; }

}  // namespace

FieldEncoder::FieldEncoder(const FieldContext& context, FieldRef ref, ValueType type)
    : length_(context.layout.field(ref).length),
      secret_(context.mask.hides(ref)),
      context_(context),
      field_(context.layout.field(ref)),
      format_(field_.value),
      own_charset_(format_.encoding.empty()
                       ? nullptr
                       : std::make_unique<TargetCharset>(*context.locale.charset(format_.encoding),
                                                         context.charset.unit())),
      charset_(own_charset_ ? *own_charset_ : context.charset),
      decoder_(field_, unlimited(std::move(type)), context.locale,
               place_of(context.layout.types[ref.type], field_)) {
  kind_ = decoder_.type().kind;
  decimals_ = format_.decimals.value_or(0);
  if (kind_ == Kind::Bytes) {
    writes_ = Writes::Bytes;
  } else if (!format_.map.empty()) {
    writes_ = Writes::Code;
  } else if (!format_.format.empty()) {
    writes_ = Writes::Formatted;
    date_format_.emplace(format_.format, format_.first_year, "");
    if (!date_format_->is_epoch()) date_writer_.emplace(*date_format_, charset_);
  } else if (is_number(kind_) || format_.is_number()) {
    writes_ = Writes::Number;
  }
  if (kind_ == Kind::TimestampTz || (date_format_ && date_format_->has_offset()))
    zone_ = context.locale.zone(format_.time_zone);
  prepare_codes(context.locale);
  if (field_.positioned() && !field_.length_varies()) prepare_null();
  choose_fast_path();
}

// Where several codes have one value, the first is written.
void FieldEncoder::prepare_codes(const Locale& locale) {
  for (const Code& code : format_.map) {
    if (!code.value) continue;
    const OwnedValue value = Decoder::literal(*code.value, field_, decoder_.type(), locale);
    codes_.emplace(value.outcome == Outcome::Value ? key_of(value.value()) : std::string(value.bytes.view()),
                   code.code);
  }
}

// The same for equal values.
std::string FieldEncoder::key_of(const Value& value) const {
  return is_number(kind_) ? ExactNumber::of(kind_, value).trimmed().text() : text_of(value);
}

// Takes the first marker that fits and reads back as NULL, since one at the top of the spec need not fit
// every field.
void FieldEncoder::prepare_null() {
  EncoderScratch scratch;
  const auto accept = [&](auto make_bytes) {
    try {
      Value value;
      check_framing(null_bytes_.assign(make_bytes()));
      has_null_ = read_back(null_bytes_.view(), length_, scratch, value) == Outcome::Null;
    } catch (const Error&) {
      has_null_ = false;
    }
    return has_null_;
  };
  const auto accept_code = [&](std::string_view code) {
    return accept([&] { return from_code(code, length_); });
  };
  null_is_marker_ = std::ranges::any_of(format_.null_if, accept_code) ||
                    (format_.null_if_high_values && accept([&] { return std::string(length_, '\xFF'); })) ||
                    std::ranges::any_of(
                        format_.map, [&](const Code& code) { return !code.value && accept_code(code.code); });
  if (!null_is_marker_) accept([&] { return from_text("", length_, false); });
}

void FieldEncoder::fail_null() const {
  if (field_.required && !field_.fallback)
    throw Error(sqlstate::kNullArgument, R"(the value is NULL, but it is "required")");
  if (field_.fallback) {
    throw Error(sqlstate::kNullArgument, R"(NULL would read back as the field's "default")",
                "Use coalesce() in the query, or leave the column out.");
  }
  throw Error(sqlstate::kNullArgument, "the field has no way to hold NULL",
              R"(Give it a "null_if" marker that fits, or use coalesce() in the query.)");
}

char* FieldEncoder::put_slowly(const Value& value, EncoderScratch& scratch, char* out) const {
  const std::string_view bytes = encode(value, length_, scratch);
  return out + bytes.copy(out, bytes.size());
}

std::string_view FieldEncoder::encode(const Value& value, Length length, EncoderScratch& scratch) const {
  std::string_view bytes;
  try {
    bytes = scratch.bytes.assign(bytes_of(value, length));
    check_framing(bytes);
  } catch (Error& error) {
    error.message = concat(show(value), " ", error.message);
    if (secret_) error.detail.clear();
    throw;
  }
  Value read;
  const Outcome outcome = read_back(bytes, length, scratch, read);
  if (!is_same(value, outcome, read)) throw misread(value, outcome, read);
  return bytes;
}

std::string FieldEncoder::bytes_of(const Value& value, Length length) const {
  switch (writes_) {
    case Writes::Number: return from_number(number_of(value), length);
    case Writes::Formatted: return from_formatted(value, length);
    case Writes::Bytes:
      if (value.bytes.size() > room(length)) throw too_long(value.bytes.size(), "bytes", room(length));
      if (value.bytes.size() < length)
        throw Error(sqlstate::kDataException, "is shorter than the field, and a bytea is not padded");
      return std::string(value.bytes);
    case Writes::Code: {
      const auto code = codes_.find(key_of(value));
      if (code == codes_.end()) throw Error(sqlstate::kDataException, R"(has no code in the field's "map")");
      return from_code(code->second, length);
    }
    default:
      return from_text(text_of(value, width(length)), length, format_.align_right,
                       is_text(kind_) && !format_.fill.empty() ? format_.fill : " ");
  }
}

// A NULL marker, or a code of `map`.
std::string FieldEncoder::from_code(std::string_view code, Length length) const {
  std::optional<ExactNumber> number = ExactNumber::parse(strip(code));
  if (number && format_.storage != Storage::Text) {
    // With no point it stands for the field's digits, before its decimals apply.
    if (code.find('.') == std::string_view::npos) number->scale += decimals_;
    return from_number(*number, length);
  }
  if (format_.storage > Storage::Zoned)
    throw Error(sqlstate::kInvalidText, "has a code that is not a number");
  const bool at_right =
      format_.align_right ||
      (!field_.align_left && (writes_ == Writes::Number || (number && writes_ == Writes::Code)));
  return from_text(strip(code), length, at_right);
}

// In characters of ASCII.
size_t FieldEncoder::width(Length length) const {
  return room(length) / (format_.double_byte != DoubleByte::None ? 2 : charset_.working().width);
}

ExactNumber FieldEncoder::number_of(const Value& value) const {
  if (is_number(kind_)) return ExactNumber::of(kind_, value);
  auto number =
      ExactNumber::parse(kind_ == Kind::Bool && (value.word != 0 ? format_.trues : format_.falses).empty()
                             ? std::to_string(value.word)
                             : text_of(value));
  if (!number) throw Error(sqlstate::kInvalidText, "is not a number");
  return std::move(*number);
}

std::string FieldEncoder::text_of(const Value& value, size_t width) const {
  if (is_number(kind_)) return ExactNumber::of(kind_, value).text();
  if (is_date_time(kind_)) {
    if (DateTime date_time; date_time_of(value, date_time)) return write_iso(date_time, kind_, width);
    const std::string_view infinity = infinity_text(kind_, value.word);
    if (infinity.empty()) throw no_date();
    return std::string(infinity);
  }
  switch (kind_) {
    case Kind::Bool: {
      const std::vector<std::string>& spellings = value.word != 0 ? format_.trues : format_.falses;
      return !spellings.empty() ? std::string(strip(spellings.front())) : value.word != 0 ? "t" : "f";
    }
    case Kind::Uuid: {
      std::string text(kUuidLength, ' ');
      put_uuid(value.bytes.data(), text.data());
      if (text.size() > width) std::erase(text, '-');
      return text;
    }
    case Kind::Bytes: return hex(value.bytes);
    case Kind::Char: return std::string(without_trailing_blanks(value.bytes));
    default: return std::string(value.bytes);
  }
}

bool FieldEncoder::date_time_of(const Value& value, DateTime& out) const {
  if (is_date_time(kind_)) return to_date_time(kind_, value.word, zone_.get(), out);
  return parse_iso(trim_right(value.bytes), date_format_->has_date() ? Kind::Timestamp : Kind::Time, out);
}

std::string FieldEncoder::from_formatted(const Value& value, Length length) const {
  DateTime date_time;
  if (!date_time_of(value, date_time)) throw no_date();
  if (zone_ && !date_time.offset && date_format_->has_date()) {
    const auto local = static_cast<int64_t>(to_word(date_time, {Kind::Timestamp}, nullptr));
    const auto utc = static_cast<int64_t>(to_word(date_time, {Kind::TimestampTz}, zone_.get()));
    date_time.offset = (local - utc) / kMicrosPerSecond;
  }
  if (date_format_->is_epoch()) {
    const DateTime utc = in_utc(date_time);
    const int64_t micros = (int64_t{utc.day} + kDaysSince1970) * kMicrosPerDay + utc.micros;
    ExactNumber number = ExactNumber::of(Kind::Int8, {static_cast<uint64_t>(micros), {}});
    number.scale = 6 - date_format_->epoch_scale();
    return from_number(number.trimmed(), length);
  }
  const std::string text = date_writer_->write(date_time);
  if (format_.storage == Storage::Text)
    return from_text(text, length,
                     format_.align_right || (date_format_->leading_blanks() > 0 && !field_.align_left));
  const auto digits = ExactNumber::parse(strip(text));
  if (!digits) throw Error(sqlstate::kDatetimeFormat, R"(has more than digits in its "format")");
  return from_number(*digits, length);
}

std::string FieldEncoder::from_number(const ExactNumber& number, Length length) const {
  if (format_.storage > Storage::Zoned) return write_stored_number(number, format_, length_);
  std::string text = write_number_text(number, field_, width(length), length.has_value());
  if (format_.storage != Storage::Zoned || !format_.is_signed || has_separate_sign(format_))
    return from_text(text, length, true);

  const bool negative = number.negative && !number.digits.empty();
  const size_t at =
      format_.sign == SignPlace::Leading ? text.find_first_not_of(' ') : text.find_last_not_of(' ');
  const bool ebcdic = charset_.working().ebcdic;
  if (!ebcdic) overpunch(text[at], negative, false);
  std::string bytes = from_text(text, length, true);
  if (ebcdic) overpunch(bytes[at], negative, true);
  return bytes;
}

std::string FieldEncoder::from_text(std::string_view text, Length length, bool at_right,
                                    std::string_view fill) const {
  constexpr std::string_view kNextLine = "\u0085";
  if (context_.refuses_line_breaks && (text.find_first_of("\n\r") != std::string_view::npos ||
                                       text.find(kNextLine) != std::string_view::npos))
    throw Error(sqlstate::kDataException, "has a line break");
  const bool may_start_line = context_.refuses_line_breaks && field_.start == 0;
  if (may_start_line &&
      (text.starts_with('\f') || text.starts_with('\x1A') || text.starts_with(kByteOrderMark)))
    throw Error(sqlstate::kDataException, "starts with a character that is dropped at the start of a record");
  if (format_.double_byte != DoubleByte::None) return from_double_byte(text, at_right, fill);

  std::string bytes = charset_.encode(text);
  const size_t used = charset_.positions_in(bytes);
  if (used > room(length))
    throw too_long(used, charset_.counts_bytes() && used != count_characters(text) ? "bytes" : "positions",
                   room(length));
  std::string padding;
  charset_.pad(padding, fill, length.value_or(used) - used);
  if (bytes.size() + padding.size() > charset_.most_bytes(length.value_or(used)))
    throw Error(sqlstate::kStringTooLong, "has too many combining marks");
  return bytes.insert(at_right ? 0 : bytes.size(), padding);
}

std::string FieldEncoder::from_double_byte(std::string_view text, bool at_right,
                                           std::string_view fill) const {
  static const TargetCharset kBig(Charset("UTF-16BE"), Unit::Bytes);
  static const TargetCharset kLittle(Charset("UTF-16LE"), Unit::Bytes);
  const bool utf16 = format_.double_byte == DoubleByte::Utf16;
  const TargetCharset& charset = !utf16 ? charset_ : format_.byte_order == ByteOrder::Big ? kBig : kLittle;
  const auto unshifted = [&](std::string_view utf8) {
    std::string bytes = charset.encode(utf8);
    const bool shifts = charset.file().ebcdic && !bytes.empty();
    if (shifts && (bytes.front() != '\x0E' || bytes.find('\x0F') != bytes.size() - 1))
      throw Error(sqlstate::kUntranslatable, "has a character that does not take two bytes");
    return shifts ? bytes.substr(1, bytes.size() - 2) : bytes;
  };
  std::string bytes = unshifted(text);
  if (bytes.size() > length_) throw too_long(bytes.size(), "bytes", length_);
  const std::string one = unshifted(fill == " " && !utf16 ? "\u3000" : fill);
  std::string padding;
  while (bytes.size() + padding.size() + one.size() <= length_) padding += one;
  padding.resize(length_ - bytes.size(), ' ');
  return bytes.insert(at_right ? 0 : bytes.size(), padding);
}

// The bytes of a binary field may by chance be those of a line end.
void FieldEncoder::check_framing(std::string_view bytes) const {
  if (context_.layout.file.framing != Framing::Lines ||
      !(format_.is_binary() || own_charset_ || writes_ == Writes::Bytes))
    return;
  const LineEnds ends(context_.charset.file());
  // In a file with no line feeds, a load may take NEL for the line end.
  const LineEnd line_end = context_.layout.file.line_end;
  const bool heeds_nel =
      !context_.charset.file().ebcdic && (line_end == LineEnd::Cr || line_end == LineEnd::Nel);
  if (std::ranges::any_of(bytes, [&](uint8_t byte) {
        return ends.is_break(byte) || byte == LineEnds::kReturn || (heeds_nel && byte == LineEnds::kNel);
      })) {
    throw Error(sqlstate::kDataException, "has the byte of a line end in its stored form",
                R"(Set "framing" to "fixed" or "rdw".)");
  }
  // A line of nothing else would be dropped, and a packed zero of one byte is just that.
  if (field_.start == 0 && !bytes.empty() && ends.past_marks(bytes).empty()) {
    throw Error(sqlstate::kDataException, "would start a line with a form feed or Ctrl-Z in its stored form",
                R"(Set "framing" to "fixed" or "rdw".)");
  }
}

}  // namespace fixedwidth
