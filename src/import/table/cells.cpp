#include "import/table/cells.h"

#include <re2/re2.h>
#include <unicode/normalizer2.h>

#include <algorithm>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kTabStop = 8;

// U+FFFD is what a wrong encoding leaves of a dash.
constexpr std::string_view kDash = R"((?:--?|[–—‐−\x{FFFD}]))";

// Without line ends, doubled blanks, Markdown's emphasis and links, or the marks that keep a spreadsheet's
// cell as text.
std::string tidy(std::string cell) {
  static const RE2 kUntidy(R"([^ -%'-)+-;>-Z^_a-~]|  |^')");
  static const RE2 kBlanks(R"((?:[\s\pZ]|<br ?/?>|&nbsp;)+)");
  static const RE2 kFullWidth(R"([ -~]*[！-～][ -~！-～]*)");
  static const RE2 kLink(R"(\[([^\[\]]*)\]\([^()]*\))");
  static const RE2 kWrapped(R"re(^ ?(?:\*\*?([^*]+)\*?\*|`+([^`]*)`+|="(.*)"|'([\d -]+)) ?$)re");
  if (RE2::PartialMatch(cell, kUntidy)) {
    RE2::GlobalReplace(&cell, kBlanks, " ");
    if (RE2::FullMatch(cell, kFullWidth)) cell = decomposed(cell);
    RE2::GlobalReplace(&cell, kLink, R"(\1)");
    RE2::Replace(&cell, kWrapped, R"(\1\2\3\4)");
  }
  return std::string(strip(cell));
}

// Nothing unless a whole cell is in quotes: text pasted from a document may begin with a quotation.
std::optional<std::string> take_quoted(std::string_view& text, std::string_view ends) {
  size_t at = text.find_first_not_of(' ');
  if (at == std::string_view::npos || text[at] != '"') return std::nullopt;
  std::string cell;
  do {
    const size_t close = text.find('"', at + 1);
    if (close == std::string_view::npos) return std::nullopt;
    cell += text.substr(at + 1, close - at);
    at = close + 1;
  } while (text.substr(at).starts_with('"'));
  cell.pop_back();
  at = std::min(text.find_first_not_of(' ', at), text.size());
  if (at < text.size() && ends.find(text[at]) == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at);
  return cell;
}

std::string take_bare(std::string_view& text, std::string_view ends) {
  size_t end = text.find_first_of(ends);
  // Markdown writes \| for a bar within a cell.
  while (end != std::string_view::npos && end > 0 && text.substr(end - 1, 2) == "\\|")
    end = text.find_first_of(ends, end + 1);
  const std::string_view cell = text.substr(0, end);
  text.remove_prefix(cell.size());
  return std::string(cell);
}

// Negative where they overlap.
int64_t distance(const Phrase& a, const Phrase& b) {
  return static_cast<int64_t>(std::max(a.from, b.from)) - static_cast<int64_t>(std::min(a.to, b.to));
}

// The first heading that the phrase touches, or else the nearest.
size_t heading_over(const Phrase& phrase, const std::vector<Phrase>& headings) {
  return std::ranges::min_element(
             headings, {},
             [&](const Phrase& heading) { return std::max<int64_t>(distance(phrase, heading), -1); }) -
         headings.begin();
}

}  // namespace

std::string decomposed(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKDInstance(status);
  if (U_FAILURE(status)) throw std::bad_alloc();
  std::string result;
  return normalizer->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(result);
}

std::string without_box_lines(std::string_view text) {
  static const RE2 kUpright("[│┃║]");
  static const RE2 kOther("[─-╿]");
  std::string plain(text);
  RE2::GlobalReplace(&plain, kUpright, "|");
  RE2::GlobalReplace(&plain, kOther, "-");
  return plain;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Cells take_separated(std::string_view& text, char separator) {
  const std::string ends{separator, '\n'};
  Cells cells;
  for (bool more = true; more;) {
    std::optional<std::string> quoted = take_quoted(text, ends);
    cells.push_back(tidy(quoted ? std::move(*quoted) : take_bare(text, ends)));
    more = text.starts_with(separator);
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  return cells;
}

std::vector<Phrase> words_of(std::string_view line) {
  static const RE2 kWord(concat(R"(([\s\pZ]*)(\d+ {0,4})", kDash, R"( {0,4}\d[^\s\pZ]*|[^\s\pZ]+))"));
  std::vector<Phrase> words;
  re2::StringPiece rest(line.data(), line.size());
  std::string gap;
  std::string word;
  size_t column = 0;
  while (RE2::Consume(&rest, kWord, &gap, &word)) {
    for (const char c : gap) column += c == '\t' ? kTabStop - column % kTabStop : count_characters({&c, 1});
    const size_t from = column;
    column += display_width(word);
    words.push_back({word, from, column});
  }
  return words;
}

Cells align(const std::vector<Phrase>& words, const std::vector<Phrase>& headings) {
  Cells cells(headings.size());
  size_t cell = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const Phrase& word = words[i];
    const size_t over = heading_over(word, headings);
    // After a single blank, a word stays with the one before, unless either is a number in its own column or
    // the word starts just where a heading does.
    const bool runs_on = i > 0 && word.from == words[i - 1].to + 1 && !range_in(cells[cell]) &&
                         word.from != headings[over].from &&
                         !(range_in(word.text) && distance(word, headings[over]) < 0);
    if (!runs_on) cell = std::max(cell, over);
    // A number has its cell to itself.
    if (range_in(cells[cell]) && cell + 1 < cells.size() && distance(word, headings[cell]) >= 0) ++cell;
    cells[cell].append(cells[cell].empty() ? "" : " ").append(word.text);
  }
  return cells;
}

std::string_view content(std::string_view cell) {
  static const RE2 kNothing(R"((?i)[-–—=_:+* ]*|n/?a)");
  return RE2::FullMatch({cell.data(), cell.size()}, kNothing) ? std::string_view() : cell;
}

std::optional<int64_t> number_in(std::string_view cell) {
  // 1.000 could be one or a thousand. A star refers to a footnote.
  static const RE2 kNumber(R"((\d{1,9}|[1-9]\d{0,2}(?:[,'’ ]\d{3}){1,2})(?:[.,]00?)?[*†]*)");
  std::string digits;
  if (cell.empty() || !is_digit(cell.front()) ||
      !RE2::FullMatch({cell.data(), cell.size()}, kNumber, &digits))
    return std::nullopt;
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return std::stoll(digits);
}

std::optional<Range> range_in(std::string_view cell) {
  static const RE2 kRange(concat(R"((?i)[(\[+]? *(\d{1,9}) *(?:(?:)", kDash,
                                 R"(|[~:]|\.\.|to|thru|through|a|à|bis) *(\d{1,9}))? *[)\]]?:?)"));
  if (const auto number = number_in(cell)) return Range{*number, {}};
  std::string first;
  std::string last;
  if (!RE2::FullMatch({cell.data(), cell.size()}, kRange, &first, &last)) return std::nullopt;
  return Range{std::stoll(first), last.empty() ? std::nullopt : std::optional<int64_t>(std::stoll(last))};
}

std::optional<TypedLength> typed_length_in(const std::string& cell) {
  static const RE2 kTyped(
      R"((?i)([1-9]\d{0,4}) ?(?:(?:byte|char|character|digit|position)s?|([ansx]{1,3})))");
  TypedLength typed;
  return RE2::FullMatch(cell, kTyped, &typed.length, &typed.type) ? std::optional(typed) : std::nullopt;
}

std::optional<ScaledLength> scaled_length_in(std::string_view cell) {
  static const RE2 kScaled(R"(\(?(\d{1,4})(?:[.:]|, ?)([1-9]\d?)\)?)");
  ScaledLength scaled;
  const bool matches = RE2::FullMatch({cell.data(), cell.size()}, kScaled, &scaled.length, &scaled.decimals);
  return matches ? std::optional(scaled) : std::nullopt;
}

std::optional<int64_t> origin_in(std::string_view text) {
  static const RE2 kZero(R"((?i)\b(?:0|zero)[- ]?(?:based|indexed))");
  static const RE2 kOne(R"((?i)\b(?:1|one)[- ]?(?:based|indexed))");
  const bool says_one = RE2::PartialMatch({text.data(), text.size()}, kOne);
  if (says_one == RE2::PartialMatch({text.data(), text.size()}, kZero)) return std::nullopt;
  return says_one ? 1 : 0;
}

bool is_picture(const std::string& cell) {
  static const RE2 kPicture(R"((?i)(?:pic )?s?[x9]\(\d+\).*)");
  return RE2::FullMatch(cell, kPicture);
}

bool has_number(const Cells& cells) {
  return std::ranges::any_of(cells, [](const std::string& cell) { return range_in(cell).has_value(); });
}

}  // namespace fixedwidth::importing
