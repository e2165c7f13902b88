#pragma once

#include <functional>
#include <memory>

#include "decode/date_format.h"
#include "decode/pattern.h"
#include "decode/record.h"

namespace fixedwidth {

// What decoding needs to know about the server.
struct Locale {
  bool utf8 = true;                                                     // the server's encoding
  std::function<std::shared_ptr<const Zone>(const std::string&)> zone;  // by its name; "" is the connection's
};

// A thread's working space. A value's bytes last until the next one is decoded.
struct Scratch {
  Converter converter;
  Buffer converted;
  Buffer text;
  Buffer value;
};

// Reads one field as one type. Immutable, so threads share it.
class Decoder {
 public:
  // `place` names the field in errors. `field` must outlive the decoder.
  Decoder(const Field& field, ValueType type, const Locale& locale, std::string_view place);

  // A decoder for constants in a spec, which are written as SQL has them.
  static Kept literal(std::string_view text, const Field& field, const ValueType& type, const Locale& locale);

  // Tries the commonest forms of a whole field at `image`, a word or a block at a time. False leaves it to
  // decode.
  [[gnu::always_inline]] bool decode_quickly(const char* image, Outcome& outcome, Value& out) const {
    if (shortcut_ == Shortcut::SmallInteger) return small_integer(image, outcome, out);
    return shortcut_ == Shortcut::PlainText && plain_text(image, outcome, out);
  }

  Outcome decode(const Slice& slice, Scratch& scratch, Value& out) const;

  // Of padded UTF-8.
  Outcome decode(std::string_view text, Scratch& scratch, Value& out) const {
    return decode({text, text, &Charset::utf8()}, scratch, out);
  }

  // What stands for NULL: the default, or a fault where a value is required.
  Outcome for_null(Value& out) const {
    return field_->required && !field_->fallback ? Outcome::Missing : absent(out);
  }
  Outcome absent(Value& out) const { return fallback_.give(out); }

  const Field& field() const { return *field_; }
  const ValueType& type() const { return type_; }

  bool has_shortcut() const { return shortcut_ != Shortcut::None; }

  // Whether a value that has lost its end would pass for another.
  bool needs_its_end() const;

 private:
  enum class Shortcut : uint8_t { None, SmallInteger, PlainText };
  enum class Reads : uint8_t { Text, Number, Formatted, Moment, Bool, Uuid, Other };

  [[gnu::always_inline]] bool small_integer(const char* image, Outcome& outcome, Value& out) const {
    // Blanks become zero bytes, and digits 0x10 to 0x19.
    uint64_t bytes = (load<uint64_t>(image + length_ - 8) ^ each_byte(' ')) & field_bytes_;
    if (bytes == 0) {
      outcome = Outcome::Null;
      return blank_is_null_;
    }
    int first = std::countr_zero(bytes) & ~7;
    const uint64_t negative = (bytes >> first & 0xFF) == ('-' ^ ' ') && first < 56 ? 1 : 0;
    bytes ^= negative * ('-' ^ '0') << first;
    bytes ^= each_byte(0x10) << first;
    out.word = (combine_digits(bytes) ^ -negative) + negative;
    outcome = Outcome::Value;
    return all_below_ten(bytes) && out.word - lowest_ <= span_;
  }

  [[gnu::always_inline]] bool plain_text(const char* image, Outcome& outcome, Value& out) const {
    out.bytes = trim_right({image, length_});
    if (out.bytes.empty()) {
      outcome = Outcome::Null;
      return blank_is_null_;
    }
    outcome = Outcome::Value;
    if (out.bytes.size() > span_ || !is_plain(out.bytes)) return false;
    return !wary_ || (out.bytes.front() != ' ' && (marker_sizes_ >> (out.bytes.size() & 63) & 1) == 0);
  }

  void prepare_markers();
  void prepare_booleans();
  void choose_shortcut();

  bool blank_is_value() const {
    return (format_->blank == Blank::Keep && reads_ == Reads::Text) ||
           (format_->blank == Blank::Zero && reads_ == Reads::Number);
  }

  bool is_marker(std::string_view text) const;
  bool is_marker(const Decimal& number) const;
  Outcome from_binary(const Slice& slice, Scratch& scratch, Value& out) const;
  Outcome from_double_byte(const Slice& slice, Scratch& scratch, Value& out) const;
  Outcome from_float(double number, Scratch& scratch, Value& out) const;
  Outcome from_text(std::string_view text, size_t missing, Scratch& scratch, Value& out) const;
  Outcome from_number_text(std::string_view text, Scratch& scratch, Value& out) const;
  Outcome from_decimal(const Decimal& number, Scratch& scratch, Value& out) const;
  Outcome from_formatted(std::string_view text, Scratch& scratch, Value& out) const;
  Outcome from_moment(const Moment& moment, Scratch& scratch, Value& out) const;
  Outcome from_spelling(std::string_view text, Scratch& scratch, Value& out) const;
  Outcome to_text(std::string_view text, Scratch& scratch, Value& out) const;
  Outcome to_bool(std::string_view text, Value& out) const;

  Shortcut shortcut_ = Shortcut::None;
  Reads reads_ = Reads::Other;
  bool blank_is_null_ = false;
  bool wary_ = false;  // of leading blanks and markers
  uint32_t length_ = 0;
  uint64_t field_bytes_ = 0;
  uint64_t lowest_ = 0;  // the shortcut's integers run from here over `span_`; its text is at most that long
  uint64_t span_ = 0;
  uint64_t marker_sizes_ = 0;

  const Field* field_;
  const ValueFormat* format_;
  ValueType type_;
  bool utf8_server_;
  char point_ = 0;
  std::vector<std::string> markers_;
  std::vector<Decimal> marker_numbers_;
  std::array<int8_t, 128> letters_{};  // as booleans: 1, 0, or -1 for neither
  Pattern pattern_;
  std::optional<DateFormat> date_format_;
  std::shared_ptr<const Zone> zone_;
  Kept fallback_;
};

}  // namespace fixedwidth
