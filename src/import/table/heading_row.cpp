#include "import/table/heading_row.h"

#include <re2/re2.h>

#include <algorithm>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kMostHeadings = 100;
constexpr size_t kMostWordsInHeading = 4;

bool states_types(Role role) { return role == Role::Type || role == Role::Format; }

// Whether more words stand before the next number than there are cells for them.
bool starts_later(const std::vector<Role>& roles, const std::vector<Phrase>& words, size_t word,
                  size_t cell) {
  const auto position = std::find_if(roles.begin() + cell, roles.end(), places_fields);
  const size_t due = word + (position - roles.begin()) - cell - 1;
  return position != roles.end() && due < words.size() && !range_in(words[due].text);
}

// Text that is copied from a PDF keeps its order but loses its alignment.
Cells in_order(const std::vector<Role>& roles, std::vector<Phrase> words) {
  Cells cells(roles.size());
  // A description may hold numbers of its own, so a position that follows it is the last word.
  std::string position;
  if (roles.size() > 1 && places_fields(roles.back()) && roles[roles.size() - 2] == Role::Description) {
    position = std::move(words.back().text);
    words.pop_back();
    cells.pop_back();
  }
  size_t cell = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_number = range_in(words[i].text).has_value();
    if (!cells[cell].empty() && cell + 1 < cells.size()) {
      const bool takes_more =
          names_fields(roles[cell]) && !range_in(cells[cell]) &&
          (places_fields(roles[cell + 1]) ? !is_number : starts_later(roles, words, i, cell));
      if (!takes_more || i >= kMostHeadings) ++cell;
    }
    cells[cell].append(cells[cell].empty() ? "" : " ").append(words[i].text);
  }
  if (!position.empty()) cells.push_back(std::move(position));
  return cells;
}

// A name may have run on from the word before it, which stands under a heading of no meaning.
void recover_name(const std::vector<Role>& roles, Cells& cells) {
  static const RE2 kRunOn(R"((\S+(?: \d+)?) (\pL.*))");
  const size_t name = std::ranges::find_if(roles, names_fields) - roles.begin();
  if (name == 0 || name == roles.size() || roles[name - 1] != Role::Unknown || !cells[name].empty()) return;
  RE2::FullMatch(std::string(cells[name - 1]), kRunOn, &cells[name - 1], &cells[name]);
}

// A length may touch the type before it, as in AN0004. The result is whether one did.
bool part_type_from_length(const std::vector<Role>& roles, std::vector<Phrase>& words) {
  static const RE2 kTouching(R"(([A-Z]{1,2})(\d+))");
  const size_t type = std::ranges::find(roles, Role::Type) - roles.begin();
  Phrase letters;
  if (type + 1 >= roles.size() || roles[type + 1] != Role::Length || type >= words.size() ||
      !RE2::FullMatch(std::string(words[type].text), kTouching, &letters.text, &words[type].text))
    return false;
  letters.from = words[type].from;
  letters.to = words[type].from += letters.text.size();
  words.insert(words.begin() + type, letters);
  return true;
}

bool is_last_or_padded(const std::vector<Phrase>& words, size_t i) {
  return i + 1 == words.size() || words[i + 1].from > words[i].to + 1;
}

// "Start End" and "Type Format" are known as single cells, but between blanks they are two.
bool is_one_heading(const std::string& whole, const std::string& last_word, const std::string& start,
                    const Vocabulary& vocabulary) {
  if (vocabulary.role_of(whole) <= Role::Ignored) return false;
  const Role first = vocabulary.role_of(start);
  const Role last = vocabulary.role_of(last_word);
  const bool are_two = (first == Role::Start && last == Role::End) ||
                       (first == Role::Type && last == Role::Format) ||
                       (first == Role::Position && last == Role::Length) ||
                       (first == Role::Length && last == Role::Position) ||
                       (first == Role::Description && last > Role::Ignored) ||
                       (names_fields(first) && first != Role::Field && places_fields(last));
  return !are_two;
}

// One blank may part two headings or the words of one, so the longest known heading is taken each time.
std::vector<Phrase> aligned_headings(const std::vector<Phrase>& words, const Vocabulary& vocabulary) {
  std::vector<Phrase> headings;
  bool after_unknown = false;
  for (size_t first = 0; first < words.size();) {
    Phrase phrase = words[first];
    Phrase best = phrase;
    size_t count = 1;
    bool known = vocabulary.role_of(phrase.text) > Role::Ignored;
    for (size_t i = first + 1; i < std::min(words.size(), first + kMostWordsInHeading); ++i) {
      if (words[i].from != phrase.to + 1) break;
      phrase.append(words[i]);
      if (!is_one_heading(phrase.text, words[i].text, best.text, vocabulary)) continue;
      best = phrase;
      count = i + 1 - first;
      known = true;
    }
    if (!known && after_unknown && best.from == headings.back().to + 1 && is_last_or_padded(words, first)) {
      headings.back().append(best);
    } else {
      headings.push_back(best);
    }
    after_unknown = !known;
    first += count;
  }
  return headings;
}

// Narrow columns may have their headings written downwards, with a letter on each line. The last line may
// also hold headings that run across. The result is empty if `text` does not start so.
std::vector<Phrase> take_vertical_headings(std::string_view& text) {
  static const RE2 kLetters(R"(\A *\pL(?: +\pL){2,} *\n *\pL(?: +\pL){2,} *\n)");
  constexpr size_t kMostLetters = 20;
  if (!RE2::PartialMatch({text.data(), text.size()}, kLetters)) return {};
  std::vector<Phrase> words = words_of(take_line(text));
  const size_t columns = words.size();
  if (columns > kMostHeadings) return {};
  for (size_t letters = 1; letters < kMostLetters && words.size() == columns; ++letters) {
    std::string_view rest = text;
    const std::string_view line = take_line(rest);
    const std::vector<Phrase> below = words_of(line);
    if (below.empty() || below.size() > columns || below.front().text.size() > 1 ||
        std::ranges::any_of(line, is_digit))
      break;
    for (const Phrase& word : below) {
      const auto above = std::ranges::find(words, word.from, &Phrase::from);
      if (above != words.end()) {
        above->text += word.text;
      } else if (word.from > words.back().to) {
        words.push_back(word);
      }
    }
    text = rest;
  }
  std::vector<Phrase> headings;
  for (const Phrase& word : words) {
    if (!headings.empty() && word.from == headings.back().to + 1) {
      headings.back().append(word);
    } else {
      headings.push_back(word);
    }
  }
  return headings;
}

HeadingRow take_one_row(std::string_view& text, char separator, const Vocabulary& vocabulary) {
  HeadingRow heading{separator};
  if (separator != kAligned) {
    for (std::string& cell : take_separated(text, separator)) heading.phrases.push_back({std::move(cell)});
  } else if (heading.phrases = take_vertical_headings(text); heading.phrases.empty()) {
    const std::vector<Phrase> words = words_of(take_line(text));
    if (words.size() <= kMostHeadings) heading.phrases = aligned_headings(words, vocabulary);
  }
  heading.phrases.resize(std::min(heading.phrases.size(), kMostHeadings));
  for (const Phrase& phrase : heading.phrases) heading.roles.push_back(vocabulary.role_of(phrase.text));
  return heading;
}

bool has_number_among(const std::vector<Phrase>& phrases) {
  return std::ranges::any_of(phrases, [](const Phrase& phrase) { return range_in(phrase.text).has_value(); });
}

// Whether the row could only be the second of a heading that takes two.
bool is_lower_half(const HeadingRow& row, const HeadingRow& upper) {
  const size_t filled =
      std::ranges::count_if(row.phrases, [](const Phrase& phrase) { return !phrase.text.empty(); });
  // "Column" twice means nothing without the "Start" and "End" above.
  const bool is_lesser =
      !row.is_enough() || (upper.is_enough() && row.known() < upper.known()) ||
      std::ranges::count_if(row.roles, places_fields) < std::ranges::count_if(upper.roles, places_fields);
  return 2 * row.known() > filled && is_lesser && !has_number_among(row.phrases);
}

// Below "End", the words "Column Type" are two headings.
void part_first_word(HeadingRow& row, size_t at, const Vocabulary& vocabulary) {
  Phrase& first = row.phrases[at];
  const size_t blank = first.text.find(' ');
  if (blank == std::string::npos) return;
  const Phrase rest{first.text.substr(blank + 1), first.from + blank + 1, first.to};
  first = {first.text.substr(0, blank), first.from, first.from + blank};
  row.roles[at] = vocabulary.role_of(first.text);
  row.phrases.insert(row.phrases.begin() + at + 1, rest);
  row.roles.insert(row.roles.begin() + at + 1, vocabulary.role_of(rest.text));
}

// A heading may take two rows, as in "Position" over "From" and "To".
HeadingRow stack(const HeadingRow& upper, const HeadingRow& lower, const Vocabulary& vocabulary) {
  HeadingRow both = lower;
  for (size_t i = 0; i < upper.phrases.size(); ++i) {
    const Phrase& above = upper.phrases[i];
    size_t at = i;
    if (upper.separator == kAligned)
      at = std::ranges::find_if(both.phrases, [&](auto& p) { return p.to > above.from; }) -
           both.phrases.begin();
    if (at >= both.phrases.size() || (upper.separator == kAligned && both.phrases[at].from >= above.to)) {
      both.phrases.insert(both.phrases.begin() + at, above);
      both.roles.insert(both.roles.begin() + at, upper.roles[i]);
      continue;
    }
    if (upper.separator == kAligned && places_fields(upper.roles[i]) && !places_fields(both.roles[at]))
      part_first_word(both, at, vocabulary);
    Phrase& below = both.phrases[at];
    const std::string text(strip(above.text + ' ' + below.text));
    if (const Role role = vocabulary.role_of(text); role != Role::Unknown) both.roles[at] = role;
    if (both.roles[at] == Role::Unknown) both.roles[at] = upper.roles[i];
    below.text = text;
  }
  return both;
}

// "Bank Field" names the fields, if nothing else does.
void find_qualified_name(HeadingRow& heading) {
  static const RE2 kQualified(R"((?i)\S+ (?:field|name|field name))");
  if (heading.separator == kAligned || std::ranges::any_of(heading.roles, [](Role role) {
        return names_fields(role) && role != Role::Description;
      }))
    return;
  for (size_t i = 0; i < heading.roles.size(); ++i) {
    if (heading.roles[i] == Role::Unknown && RE2::FullMatch(heading.phrases[i].text, kQualified))
      heading.roles[i] = Role::Field;
  }
}

// Whether a heading says so, or the first rows of `text` have pictures for types.
bool leads_to_pictures(const HeadingRow& heading, std::string_view text) {
  for (size_t i = 0; i < heading.roles.size(); ++i) {
    if (heading.roles[i] == Role::Format && lower(heading.phrases[i].text).find("pic") != std::string::npos)
      return true;
  }
  const size_t type = std::ranges::find_if(heading.roles, states_types) - heading.roles.begin();
  if (type == heading.roles.size() || heading.separator == kAligned) return false;
  for (size_t seen = 0; seen < 2 && !text.empty(); ++seen) {
    const Cells cells = heading.take_row(text);
    if (type < cells.size() && is_picture(cells[type])) return true;
  }
  return false;
}

}  // namespace

size_t HeadingRow::known() const {
  return std::ranges::count_if(roles, [](Role role) { return role > Role::Ignored; });
}

bool HeadingRow::is_enough() const {
  const auto names = std::ranges::count_if(roles, names_fields);
  const bool has_column = std::ranges::count(roles, Role::NameOrPosition) > 0;
  const bool places = std::ranges::any_of(roles, places_fields) || (has_column && names > 1) || has_pictures;
  // Beside two headings for the place, the names may stand under any heading, or under "Contents".
  const bool may_have_names = std::ranges::count_if(roles, places_fields) > 1 &&
                              (std::ranges::count(roles, Role::Value) > 0 ||
                               (separator != kAligned && std::ranges::count(roles, Role::Unknown) > 0));
  // A sentence may hold a few such words too, and so may a line in a list of codes.
  if (separator == kAligned && (2 * known() <= roles.size() || has_number_among(phrases))) return false;
  return (names > 0 || may_have_names) && places;
}

Cells HeadingRow::take_row(std::string_view& text) const {
  if (separator != kAligned) return take_separated(text, separator);
  std::vector<Phrase> words = words_of(take_line(text));
  Cells cells = align(words, phrases);
  bool is_placed = has_positions(cells);
  if (!is_placed && part_type_from_length(roles, words)) {
    cells = align(words, phrases);
    is_placed = has_positions(cells);
  }
  if (is_placed) recover_name(roles, cells);
  if (is_placed || words.empty() || words.front().from > phrases.front().to) return cells;
  Cells ordered = in_order(roles, words);
  return has_positions(ordered) ? ordered : cells;
}

bool HeadingRow::has_positions(const Cells& cells) const {
  for (size_t i = 0; i < roles.size(); ++i) {
    if (places_fields(roles[i]) && !range_in(cells[i])) return false;
  }
  return true;
}

HeadingRow blank_headings(std::string_view text, char separator) {
  HeadingRow heading{separator};
  if (separator != kAligned) heading.phrases.resize(take_separated(text, separator).size());
  bool after_number = true;
  for (const Phrase& word : words_of(separator == kAligned ? take_line(text) : "")) {
    const bool is_number = range_in(word.text).has_value();
    if (is_number || std::exchange(after_number, false) || word.from > heading.phrases.back().to + 1)
      heading.phrases.push_back({"", word.from});
    heading.phrases.back().to = word.to;
    after_number = is_number;
  }
  heading.phrases.resize(std::min(heading.phrases.size(), kMostHeadings));
  heading.roles.resize(heading.phrases.size());
  return heading;
}

HeadingRow take_headings(std::string_view& text, char separator, const Vocabulary& vocabulary) {
  HeadingRow heading = take_one_row(text, separator, vocabulary);
  if (heading.known() == 0) return heading;
  std::string_view below = text;
  HeadingRow second = take_one_row(below, separator, vocabulary);
  // Where other columns have three tiers of headings, the middle one is empty for these.
  if (separator != kAligned && second.known() == 0 && !second.phrases.empty() &&
      second.phrases.front().text.empty() && !has_number_among(second.phrases))
    second = take_one_row(below, separator, vocabulary);
  if (is_lower_half(second, heading)) {
    heading = stack(heading, second, vocabulary);
    text = below;
  }
  find_qualified_name(heading);
  heading.has_pictures = leads_to_pictures(heading, text);
  return heading;
}

}  // namespace fixedwidth::importing
