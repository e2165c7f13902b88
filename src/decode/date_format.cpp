#include "decode/date_format.h"

#include "common/text.h"
#include "spec/keys.h"

namespace fixedwidth {
namespace {

bool take_ignoring_case(std::string_view& text, std::string_view word) {
  if (!equal_ignoring_case(text.substr(0, word.size()), word)) return false;
  text.remove_prefix(word.size());
  return true;
}

// to_char pads a full name with blanks to nine letters.
bool take_name(std::string_view& text, std::string_view name, bool full, bool blank_follows) {
  if (!take_ignoring_case(text, full ? name : name.substr(0, 3))) return false;
  for (size_t size = name.size(); full && size < 9 && text.starts_with(blank_follows ? "  " : " "); ++size) {
    text.remove_prefix(1);
  }
  return true;
}

bool is_date_separator(char c) { return c >= ' ' && c <= '~' && !is_digit(c) && !is_letter(c); }

DateFormat::Case case_of(std::string_view word) {
  if (lower(word) == word) return DateFormat::Case::Lower;
  return lower(word.substr(1)) == word.substr(1) ? DateFormat::Case::Capital : DateFormat::Case::Upper;
}

}  // namespace

DateFormat::DateFormat(std::string_view pattern, std::optional<int> first_year, std::string_view place)
    : first_year_(first_year.value_or(0)) {
  if (equal_ignoring_case(pattern, "epoch") || equal_ignoring_case(pattern, "epoch_ms")) {
    epoch_scale_ = pattern.size() == 5 ? 0 : 3;
    return;
  }
  std::string_view parts = strip(pattern);
  is_flexible_ = take_ignoring_case(parts, "FL");
  read_pattern(parts, place);
  check_parts(pattern, first_year.has_value(), place);
  find_widths();
  find_columns();
}

void DateFormat::read_pattern(std::string_view pattern, std::string_view place) {
  static constexpr std::pair<std::string_view, Token> kWords[] = {{"YYYY", {kYear, 4}},
                                                                  {"YY", {kShortYear, 2}},
                                                                  {"MONTH", {kMonthName}},
                                                                  {"MON", {kShortMonthName, 3}},
                                                                  {"MM", {kMonth, 2}},
                                                                  {"DDD", {kDayOfYear, 3}},
                                                                  {"DD", {kDay, 2}},
                                                                  {"DAY", {kDayName}},
                                                                  {"DY", {kShortDayName, 3}},
                                                                  {"HH24", {kHour, 2}},
                                                                  {"HH12", {kHour12, 2}},
                                                                  {"HH", {kHour12, 2}},
                                                                  {"MI", {kMinute, 2}},
                                                                  {"SS", {kSecond, 2}},
                                                                  {"MS", {kFraction, 3}},
                                                                  {"US", {kFraction, 6}},
                                                                  {"FF1", {kFraction, 1}},
                                                                  {"FF2", {kFraction, 2}},
                                                                  {"FF3", {kFraction, 3}},
                                                                  {"FF4", {kFraction, 4}},
                                                                  {"FF5", {kFraction, 5}},
                                                                  {"FF6", {kFraction, 6}},
                                                                  {"FF7", {kFraction, 7}},
                                                                  {"FF8", {kFraction, 8}},
                                                                  {"FF9", {kFraction, 9}},
                                                                  {"AM", {kMeridiem, 2}},
                                                                  {"PM", {kMeridiem, 2}},
                                                                  {"A.M.", {kMeridiem, 4}},
                                                                  {"P.M.", {kMeridiem, 4}},
                                                                  {"TZH", {kOffsetHours, 3}},
                                                                  {"TZM", {kOffsetMinutes, 2}},
                                                                  {"OF", {kOffset}},
                                                                  {"C", {kCentury, 1}}};

  bool quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (take_ignoring_case(rest, "\"")) {
      quoted = !quoted;
      continue;
    }
    if (!quoted && take_ignoring_case(rest, "FX")) continue;
    Token token{kLiteral, 1, false, rest.front()};
    const bool unpadded = !quoted && take_ignoring_case(rest, "FM");
    const std::string_view spelt = rest;
    const auto* word = std::find_if(std::begin(kWords), std::end(kWords), [&](auto& one) {
      return !quoted && take_ignoring_case(rest, one.first);
    });
    if (word != std::end(kWords)) {
      token = word->second;
      token.unpadded = unpadded;
      token.spelling = case_of(spelt.substr(0, word->first.size()));
      const Part part = token.part == kMonthName || token.part == kShortMonthName ? kMonth : token.part;
      if (has(part)) {
        throw spec_error(place, concat(R"("format" )", quote(pattern), " has ", word->first, " twice"),
                         "MM is the month, and MI the minute.");
      }
      parts_ |= 1U << part;
    } else if (unpadded || (!quoted && is_letter(token.literal) && token.literal != 'T')) {
      throw spec_error(
          place, concat(R"("format" )", quote(pattern), " cannot be read from ", quote(rest), " on"),
          "It takes YYYY, YY, C, MM, MON, MONTH, DD, DDD, DY, DAY, HH24, HH12, AM, MI, SS, MS, US, FF1 to "
          "FF9, TZH, TZM, OF, FM and a leading FL. Other letters go in double quotes.");
    } else {
      rest.remove_prefix(1);
    }
    tokens_.push_back(token);
  }
}

void DateFormat::check_parts(std::string_view pattern, bool has_first_year, std::string_view place) const {
  const auto refuse_if = [&](bool wrong, std::string_view problem, std::string hint = {}) {
    if (wrong) throw spec_error(place, concat(R"("format" )", quote(pattern), " ", problem), std::move(hint));
  };
  refuse_if(has(kCentury) && !has(kShortYear), "has C but no YY",
            "C is the centuries since 1900, as in CYYMMDD.");
  refuse_if(has(kShortYear) && !has(kCentury) && !has_first_year,
            R"(has a two-digit year, but no "first_year" is given)",
            R"(With "first_year": 1950, the years are 1950 to 2049.)");
  refuse_if(has(kHour12) != has(kMeridiem), "needs both HH12 and AM, or neither",
            "HH24 is the hour of the day.");
  refuse_if(!has_date() && (has(kMonth) || has(kDay) || has(kDayOfYear)), "has no year",
            "MM is the month, and MI the minute.");
  refuse_if(has(kDay) && !has(kMonth), "has a day but no month",
            "MM is the month, and DDD the day of the year.");
  refuse_if(
      (has(kMinute) && !has_time()) || (has(kSecond) && !has(kMinute)) || (has(kFraction) && !has(kSecond)),
      "leaves out a larger part of the time");
  refuse_if((has(kYear) && has(kShortYear)) || (has(kHour) && has(kHour12)) ||
                (has(kDayOfYear) && has(kMonth)) || (has(kOffset) && has(kOffsetHours)) ||
                (has(kOffsetMinutes) && !has(kOffsetHours)) || (has(kCentury) && is_flexible_),
            "has parts that do not go together");
  refuse_if(!has_date() && !has_time(), "has neither a year nor an hour");
}

bool DateFormat::take_word(const Token& token, std::string_view& text, Numbers& numbers) const {
  const bool blank_follows = &token != &tokens_.back() && (&token + 1)->literal == ' ';
  int& number = numbers[token.part];
  switch (token.part) {
    case kShortMonthName:
    case kMonthName:
      numbers[kMonth] = static_cast<int>(month_named(text));
      return numbers[kMonth] != 0 &&
             take_name(text, name_of_month(numbers[kMonth]), token.part == kMonthName, blank_follows);
    case kShortDayName:
    case kDayName:
      for (int& day = numbers[kDayName]; day < 7; ++day) {
        if (take_name(text, name_of_weekday(day), token.part == kDayName, blank_follows)) return true;
      }
      return false;
    case kMeridiem:
      number = take_ignoring_case(text, token.digits == 2 ? "pm" : "p.m.") ? 12 : 0;
      return number == 12 || take_ignoring_case(text, token.digits == 2 ? "am" : "a.m.");
    default: {
      // The sign is kept apart, since -00:30 has no negative hours.
      numbers[kOffsetHours] = text.starts_with('-') ? -1 : 1;
      std::string_view rest = token.part == kOffset ? text : text.substr(0, token.digits);
      const auto offset = take_offset(rest);
      text.remove_prefix(rest.data() - text.data());
      numbers[kOffset] = offset.value_or(0);
      return offset.has_value();
    }
  }
}

void DateFormat::find_widths() {
  const auto is_number = [&](size_t index) {
    return index < tokens_.size() && tokens_[index].part <= kFraction;
  };
  bool varies = false;
  bool all_numbers = true;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    Token& token = tokens_[i];
    token.positional = token.unpadded && is_number(i) && (is_number(i - 1) || is_number(i + 1));
    varies = varies || (token.unpadded && !token.positional) || token.digits == 0;
    all_numbers = all_numbers && is_number(i);
    width_ += token.digits;
  }
  // FM before nothing but digits makes all of them one number.
  if (tokens_.front().positional) leading_blanks_ = (all_numbers ? width_ : tokens_.front().digits) - 1;
  if (varies) width_ = 0;
}

void DateFormat::find_columns() {
  const auto is_simple = [](const Token& token) {
    return token.part == kLiteral || (token.part <= kFraction && token.digits <= 6);
  };
  if (width_ == 0 || width_ > kStride || !std::ranges::all_of(tokens_, is_simple)) return;
  words_.resize((width_ + 7) / 8);
  uint8_t at = 0;
  for (const Token& token : tokens_) {
    if (token.part != kLiteral) columns_[token.part] = {at, token.digits};
    for (int i = 0; i < token.digits; ++i, ++at) {
      const uint64_t byte = uint64_t{1} << 8 * (at % 8);
      Word& word = words_[at / 8];
      word.shape |= byte * static_cast<uint8_t>(token.part == kLiteral ? token.literal : '0');
      word.literals |= token.part == kLiteral ? byte * 0xFF : 0;
      word.used |= byte * 0xFF;
    }
  }
}

bool DateFormat::parse_columns(std::string_view text, uint32_t parts, DateTime& out) const {
  if (text.size() != width_) return false;
  const char* at = text.data();
  for (const Word& word : words_) {
    uint64_t pairs = 0;
    if (!match_digits(load<uint64_t>(at) & word.used, word.shape, word.literals, pairs)) return false;
    at += 8;
  }
  Numbers numbers = kDefaults;
#pragma GCC unroll 16
  for (int part = 0; part <= kFraction; ++part) {
    if ((parts >> part & 1) == 0) continue;
    const auto [start, digits] = columns_[part];
    const auto pair = [first = text.data() + start](int i) {
      return first[i] * 10 + first[i + 1] - '0' * 11;
    };
    if (part == kDayOfYear || part == kCentury || part == kFraction) {
      const uint64_t value = value_of_digits(text.data() + start, digits, 8);
      numbers[part] = static_cast<int>(part == kFraction ? value * power_of_ten(6 - digits) : value);
    } else {
      numbers[part] = part == kYear ? pair(0) * 100 + pair(2) : pair(0);
    }
  }
  return assemble(numbers, parts, out) == Outcome::Value;
}

[[gnu::noinline, gnu::flatten]] Outcome DateFormat::parse(std::string_view text, DateTime& out,
                                                          size_t room) const {
  if (!words_.empty() && parse_columns(text, parts_, out)) return Outcome::Value;
  Numbers numbers = kDefaults;
  if (read_loosely(text, room, numbers)) return assemble(numbers, parts_, out);
  return is_flexible_ ? parse_flexibly(text, out) : Outcome::Invalid;
}

[[gnu::noinline]] Outcome DateFormat::parse_flexibly(std::string_view text, DateTime& out) const {
  Numbers numbers = kDefaults;
  numbers[kHour12] = 12;
  const char* const begin = text.data();
  for (const Token& token : tokens_) {
    const bool is_time =
        (token.part >= kHour && token.part <= kSecond) || token.part == kFraction || token.part == kMeridiem;
    if (is_date_separator(token.literal) || (text.empty() && is_time && has_date())) continue;
    // An offset's sign is no separator.
    if (token.part == kOffset || token.part == kOffsetHours) {
      text = trim_left(text);
    } else if (text.data() != begin) {
      while (!text.empty() && is_date_separator(text.front())) text.remove_prefix(1);
    }
    if (!take_flexibly(token, text, text.data() != begin && is_digit(*(text.data() - 1)), numbers))
      return Outcome::Invalid;
  }
  return text.empty() ? assemble(numbers, has_date() ? parts_ | 1U << kYear : parts_, out) : Outcome::Invalid;
}

// How many of so many digits in a row are the year's. Before a time, only the pattern can tell.
size_t DateFormat::year_digits(const Token& year, size_t digits) const {
  const bool is_whole = digits == 2 || digits == 4;
  if (has_time() && (!is_whole || (&year != &tokens_.back() && (&year + 1)->part <= kFraction)))
    return year.digits;
  return is_whole ? digits : digits - (has(kDay) ? 4 : has(kDayOfYear) ? 3 : 2);
}

bool DateFormat::take_flexibly(const Token& token, std::string_view& text, bool follows_digit,
                               Numbers& numbers) const {
  const size_t digits = count_digits(text);
  if (token.part == kLiteral) return take_ignoring_case(text, {&token.literal, 1});
  if (token.part == kShortMonthName || token.part == kMonthName || (token.part == kMonth && digits == 0)) {
    numbers[kMonth] = static_cast<int>(month_named(text));
    if (numbers[kMonth] == 0) return false;
    if (!take_ignoring_case(text, name_of_month(numbers[kMonth]))) text.remove_prefix(3);
    return true;
  }
  if (token.part > kFraction) return take_word(token, text, numbers);

  const bool is_year = token.part == kYear || token.part == kShortYear;
  // A number that touches another needs all its digits, or their boundary would be a guess.
  const size_t width = is_year         ? year_digits(token, digits)
                       : follows_digit ? token.digits
                                       : std::min<size_t>(digits, token.digits);
  if (width == 0 || width > digits || (is_year && width != 4 && (width != 2 || first_year_ == 0)))
    return false;
  const auto value = static_cast<int>(value_of_digits(text.data(), width));
  text.remove_prefix(width);
  if (is_year) {
    numbers[kYear] = width == 4 ? value : whole_year(value);
  } else {
    numbers[token.part] =
        token.part == kFraction ? static_cast<int>(micros_of_fraction(value, width)) : value;
  }
  return true;
}

inline bool DateFormat::read_loosely(std::string_view text, size_t room, Numbers& numbers) const {
  room = std::min(room, leading_blanks_);
  if (room == 0) return read_tokens(text, 0, numbers);
  if (width_ > 0) return width_ - text.size() <= room && read_tokens(text, width_ - text.size(), numbers);
  for (size_t blanks = 0; blanks <= room; ++blanks) {
    numbers[kDayName] = 0;
    if (read_tokens(text, blanks, numbers)) return true;
  }
  return false;
}

// `blanks` were trimmed from before the text; it uses up those that are its own.
[[gnu::always_inline]] inline bool DateFormat::take_number(const Token& token, std::string_view& text,
                                                           size_t& blanks, Numbers& numbers) {
  size_t width = token.digits;
  if (blanks > 0) {
    width -= std::min(width, blanks);
    blanks -= token.digits - width;
  } else if (token.positional) {
    for (; width > 1 && text.starts_with(' '); --width) text.remove_prefix(1);
  } else if (token.unpadded) {
    text = trim_left(text);
  }
  const size_t count = count_digits(text.substr(0, width));
  if (token.unpadded && !token.positional) width = std::max<size_t>(count, 1);
  if (count < width || (token.part == kYear && width < token.digits)) return false;
  const uint64_t value = value_of_digits(text.data(), width);
  // A fraction that has lost digits has lost its first ones where it keeps its position, and else its last.
  const bool keeps_position = token.positional || !token.unpadded;
  numbers[token.part] = static_cast<int>(
      token.part != kFraction ? value : micros_of_fraction(value, keeps_position ? token.digits : width));
  text.remove_prefix(width);
  return true;
}

[[gnu::noinline]] bool DateFormat::read_tokens(std::string_view text, size_t blanks, Numbers& numbers) const {
  for (const Token& token : tokens_) {
    if (token.part == kLiteral) {
      if (!text.starts_with(token.literal)) return false;
      text.remove_prefix(1);
    } else if (!(token.part > kFraction ? take_word(token, text, numbers)
                                        : take_number(token, text, blanks, numbers))) {
      return false;
    }
  }
  return text.empty();
}

Outcome DateFormat::assemble(const Numbers& numbers, uint32_t parts, DateTime& out) const {
  const auto has = [parts](Part part) { return (parts >> part & 1) != 0; };
  if (has(kYear) || has(kShortYear)) {
    const int year = has(kYear)      ? numbers[kYear]
                     : has(kCentury) ? 1900 + 100 * numbers[kCentury] + numbers[kShortYear]
                                     : whole_year(numbers[kShortYear]);
    const auto day = day_of(year, numbers[kMonth], numbers[kDay]);
    if (!day) return Outcome::NoSuchDate;
    out.day = *day;
    if (has(kDayOfYear)) {
      out.day += numbers[kDayOfYear] - 1;
      if (out.day < *day || out.day > day_of(year, 12, 31)) return Outcome::NoSuchDate;
    }
    if ((has(kDayName) || has(kShortDayName)) && (out.day % 7 + 7) % 7 != numbers[kDayName])
      return Outcome::NoSuchDate;
  }
  if (has(kHour) || has(kHour12)) {
    const int hour = has(kHour) ? numbers[kHour] : numbers[kHour12] % 12 + numbers[kMeridiem];
    if (has(kHour12) && (numbers[kHour12] < 1 || numbers[kHour12] > 12)) return Outcome::NoSuchDate;
    // As the server does, a leap second runs into the next minute, and a day may end at 24:00.
    if (numbers[kMinute] > 59 || numbers[kSecond] > 60) return Outcome::NoSuchDate;
    out.micros =
        ((hour * 60 + numbers[kMinute]) * 60 + numbers[kSecond]) * kMicrosPerSecond + numbers[kFraction];
    if (out.micros > kMicrosPerDay) return Outcome::NoSuchDate;
    out.ends_day = out.micros == kMicrosPerDay && numbers[kFraction] == 0;
  }
  if (has(kOffset) || has(kOffsetHours)) {
    if (numbers[kOffsetMinutes] > 59) return Outcome::NoSuchDate;
    out.offset = numbers[kOffset] + numbers[kOffsetHours] * numbers[kOffsetMinutes] * 60;
  }
  return Outcome::Value;
}

Outcome DateFormat::from_epoch(Decimal number, const Zone& zone, DateTime& out) const {
  number.scale += epoch_scale_ - 6;
  if (number.scale > 0) round_to(number, 0);
  Value value;
  if (to_integer(number, Kind::Int8, value) != Outcome::Value) return Outcome::NoSuchDate;

  // Counting from the year 1 keeps every number positive.
  const int32_t first_day = *day_of(1, 1, 1);
  const int64_t to_1970 = (*day_of(1970, 1, 1) - first_day) * kMicrosPerDay;
  const int64_t span = (*day_of(9999, 12, 31) + 1 - first_day) * kMicrosPerDay;
  int64_t micros = static_cast<int64_t>(value.word);
  if (micros < kMicrosPerDay - to_1970 || micros >= span - to_1970) return Outcome::NoSuchDate;
  micros += to_1970;
  out.offset = zone.offset_at(micros / kMicrosPerSecond - to_1970 / kMicrosPerSecond);
  micros += *out.offset * kMicrosPerSecond;
  out.day = first_day + static_cast<int32_t>(micros / kMicrosPerDay);
  out.micros = micros % kMicrosPerDay;
  return Outcome::Value;
}

}  // namespace fixedwidth
