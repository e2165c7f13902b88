#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/date_time.h"
#include "decode/decimal.h"

namespace fixedwidth {

// A `to_char` pattern, read strictly unless it starts with FL; or `epoch` or `epoch_ms`.
class DateFormat {
 public:
  enum Part : uint8_t {
    kYear,
    kShortYear,
    kMonth,
    kDay,
    kDayOfYear,
    kCentury,  // since 1900
    kHour,
    kHour12,
    kMinute,
    kSecond,
    kOffsetMinutes,
    kFraction,  // this and the parts above are numbers
    kShortMonthName,
    kMonthName,
    kShortDayName,
    kDayName,
    kMeridiem,
    kOffsetHours,
    kOffset,
    kLiteral,
  };

  // How a name is spelt in the pattern: MON, Mon or mon.
  enum class Case : uint8_t { Upper, Capital, Lower };

  struct Token {
    Part part;
    uint8_t digits = 0;
    bool unpadded = false;  // under FM
    char literal = 0;
    // Under FM and next to another number. It keeps its width, with blanks or zeros before its digits.
    bool positional = false;
    Case spelling = Case::Upper;
  };

  static constexpr uint32_t kDateParts = 1U << kYear | 1U << kMonth | 1U << kDay;
  static constexpr uint32_t kTimestampParts = kDateParts | 1U << kHour | 1U << kMinute | 1U << kSecond;

  // `place` names the column in errors.
  DateFormat(std::string_view pattern, std::optional<int> first_year, std::string_view place);

  // `text` is trimmed and padded. Up to `room` blanks before it may stand for leading zeros.
  Outcome parse(std::string_view text, DateTime& out, size_t room = 0) const;

  // A bit for each part, where the pattern is only padded numbers and literals; else 0.
  uint32_t parts_in_columns() const { return words_.empty() ? 0 : parts_; }

  // Reads the strict form of such a pattern. A constant for its `parts` lets the compiler drop the others.
  bool parse_columns(std::string_view text, uint32_t parts, DateTime& out) const;

  // The local time in `zone`.
  Outcome from_epoch(Decimal number, const Zone& zone, DateTime& out) const;

  bool is_epoch() const { return epoch_scale_ >= 0; }
  bool has_date() const { return is_epoch() || has(kYear) || has(kShortYear); }
  bool has_time() const { return is_epoch() || has(kHour) || has(kHour12); }
  bool has_offset() const { return is_epoch() || has(kOffset) || has(kOffsetHours); }

  bool is_flexible() const { return is_flexible_; }

  // The characters that every value has in its strict form; 0 when that varies.
  size_t width() const { return width_; }

  // The most blanks that may stand for zeros at the start of a value.
  size_t leading_blanks() const { return leading_blanks_; }

  bool has(Part part) const { return (parts_ >> part & 1) != 0; }
  const std::vector<Token>& tokens() const { return tokens_; }
  int first_year() const { return first_year_; }
  int epoch_scale() const { return epoch_scale_; }

 private:
  using Numbers = std::array<int, kLiteral>;
  static constexpr Numbers kDefaults = {0, 0, 1, 1};
  static_assert(kMonth == 2 && kDay == 3);

  void read_pattern(std::string_view pattern, std::string_view place);
  void check_parts(std::string_view pattern, bool has_first_year, std::string_view place) const;
  void find_widths();
  void find_columns();
  bool read_loosely(std::string_view text, size_t room, Numbers& numbers) const;
  Outcome parse_flexibly(std::string_view text, DateTime& out) const;
  size_t year_digits(const Token& year, size_t digits) const;
  bool take_flexibly(const Token& token, std::string_view& text, bool follows_digit, Numbers& numbers) const;
  bool read_tokens(std::string_view text, size_t blanks, Numbers& numbers) const;
  static bool take_number(const Token& token, std::string_view& text, size_t& blanks, Numbers& numbers);
  bool take_word(const Token& token, std::string_view& text, Numbers& numbers) const;
  int whole_year(int short_year) const { return first_year_ + (short_year + 100 - first_year_ % 100) % 100; }
  Outcome assemble(const Numbers& numbers, uint32_t parts, DateTime& out) const;

  // Where a pattern is only padded numbers and literals, all of it is checked a word at a time.
  struct Word {
    uint64_t shape = 0;
    uint64_t literals = 0;
    uint64_t used = 0;
  };
  struct Column {
    uint8_t start = 0;
    uint8_t digits = 0;
  };
  std::vector<Word> words_;
  std::array<Column, kFraction + 1> columns_;

  std::vector<Token> tokens_;
  uint32_t parts_ = 0;
  size_t width_ = 0;
  size_t leading_blanks_ = 0;
  int first_year_ = 0;
  int epoch_scale_ = -1;
  bool is_flexible_ = false;
};

}  // namespace fixedwidth
