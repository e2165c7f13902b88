#include "import/copybook/entries.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

constexpr int kDeepestLevel = 49;
constexpr int kRenames = 66;
constexpr int kIndependent = 77;
constexpr int kConstant = 78;
constexpr int kCondition = 88;
constexpr size_t kLongestName = 255;

using Kind = Usage::Kind;

// Sizes are those of IBM's compiler for z/OS, and GnuCOBOL's for the usages that it lacks.
const std::map<std::string, Usage> kUsages{{"binary", {Kind::Binary}},
                                           {"binary-char", {Kind::Binary, 1, true}},
                                           {"binary-double", {Kind::Binary, 8, true}},
                                           {"binary-long", {Kind::Binary, 4, true}},
                                           {"binary-short", {Kind::Binary, 2, true}},
                                           {"comp", {Kind::Binary}},
                                           {"comp-0", {Kind::Binary}},
                                           {"comp-1", {Kind::Float, 4, true}},
                                           {"comp-2", {Kind::Float, 8, true}},
                                           {"comp-3", {Kind::Packed}},
                                           {"comp-4", {Kind::Binary}},
                                           {"comp-5", {Kind::Binary, 0, true}},
                                           {"comp-6", {Kind::UnsignedPacked}},
                                           {"comp-n", {Kind::CompactBinary, 0, true}},
                                           {"comp-x", {Kind::CompactBinary}},
                                           {"display", {Kind::Display}},
                                           {"display-1", {Kind::Dbcs}},
                                           {"float-long", {Kind::IeeeFloat, 8, true}},
                                           {"float-short", {Kind::IeeeFloat, 4, true}},
                                           {"function-pointer", {Kind::Binary, 4, true, false}},
                                           {"index", {Kind::Binary, 4, true}},
                                           {"national", {Kind::National}},
                                           {"packed-decimal", {Kind::Packed}},
                                           {"pointer", {Kind::Binary, 4, true, false}},
                                           {"pointer-32", {Kind::Binary, 4, true, false}},
                                           {"procedure-pointer", {Kind::Binary, 8, true, false}}};

// Words that begin a clause, honoured or not, and so are not a name.
const std::set<std::string> kClauses{
    "any",       "ascending", "based",  "blank",       "constant",     "depending",    "descending",
    "dynamic",   "external",  "global", "group-usage", "indexed",      "is",           "just",
    "justified", "leading",   "like",   "occurs",      "pic",          "picture",      "redefines",
    "renames",   "same",      "sign",   "sync",        "synchronised", "synchronized", "trailing",
    "typedef",   "usage",     "value",  "values",      "volatile"};

const Usage* find_usage(std::string word) {
  constexpr std::string_view kLongForm = "computational";
  if (word.starts_with(kLongForm)) word.replace(0, kLongForm.size(), "comp");
  const auto found = kUsages.find(word);
  return found == kUsages.end() ? nullptr : &found->second;
}

std::string upper_quote(std::string word) {
  for (char& c : word) c = is_letter(c) ? static_cast<char>(to_lower(c) - ('a' - 'A')) : c;
  return quote(word);
}

class Parser {
 public:
  Parser(std::vector<Word> words, const std::string& decimal_mark)
      : words_(std::move(words)), decimal_mark_(decimal_mark) {}

  std::vector<Item> records() {
    std::vector<Item> records;
    std::vector<Item> independent;
    size_t entries = 0;
    std::vector<Item*> open;  // the latest item, and the groups that hold it
    while (at_ < words_.size()) {
      if (accept({"."}) || skip_embedded_sql()) continue;
      Item item = entry();
      if (item.level != kCondition && ++entries > limits::kFields) {
        too_large(item.line, concat("copybook has more entries than the limit of ", limits::kFields));
      }
      if (item.level == kIndependent) {
        independent.push_back(std::move(item));
      } else if (item.level == 1) {
        open = {&records.emplace_back(std::move(item))};
      } else if (item.level <= kDeepestLevel) {
        if (open.empty()) open = {&records.emplace_back()};
        while (open.back()->level >= item.level) open.pop_back();
        open.push_back(&open.back()->members.emplace_back(std::move(item)));
      }
    }
    // Items of level 77 are a program's variables, and no part of a record beside them.
    if (records.empty()) records = std::move(independent);
    if (records.empty()) invalid(1, "the copybook describes no fields");
    return records;
  }

 private:
  const Word& peek() const {
    if (at_ == words_.size()) invalid(words_.back().line, "the last entry has no full stop");
    return words_[at_];
  }

  bool accept(std::initializer_list<std::string_view> choices) {
    const bool found = std::find(choices.begin(), choices.end(), peek().text) != choices.end();
    if (found) ++at_;
    return found;
  }

  [[noreturn]] void expected(const std::string& what) const {
    invalid(peek().line, "expected " + what + ", found " + upper_quote(peek().text));
  }

  void expect(std::initializer_list<std::string_view> choices) {
    if (!accept(choices)) expected(upper_quote(std::string(*choices.begin())));
  }

  bool at_number() const { return std::all_of(peek().text.begin(), peek().text.end(), is_digit); }

  int64_t number(const char* what) {
    if (!at_number()) expected(what);
    const Word& word = words_[at_++];
    return whole_number(word.text, word.line, what);
  }

  // The colons are those of a :TAG: that COPY would replace.
  bool at_name() const {
    static const RE2 kName(R"([\pL\w:#@$][\pL\w:#@$-]*)");
    const std::string& word = peek().text;
    return word.size() <= kLongestName && RE2::FullMatch(word, kName) && !at_number() &&
           !kClauses.contains(word) && find_usage(word) == nullptr;
  }

  std::string name() {
    if (!at_name()) expected("a name");
    std::string word = words_[at_++].text;
    std::erase(word, ':');
    return word == "filler" ? "" : column_name(word);
  }

  std::vector<std::string> qualified_name() {
    std::vector<std::string> names{name()};
    while (accept({"of", "in"})) names.push_back(name());
    return names;
  }

  bool accept_literal() {
    static const RE2 kLiteral(
        R"(.*['"]|[+-]?[\d.,]*\d(e[+-]?\d+)?|zero(e?s)?|spaces?|(high|low)-values?|quotes?|nulls?)");
    accept({"all"});
    const bool found = RE2::FullMatch(peek().text, kLiteral);
    if (found) ++at_;
    return found;
  }

  void literal() {
    do {
      if (!accept_literal()) expected("a literal");
    } while (accept({"&"}));
  }

  // DCLGEN puts the table's declaration before the record.
  bool skip_embedded_sql() {
    if (!accept({"exec"})) return false;
    expect({"sql"});
    expect({"declare", "begin", "end"});
    while (!accept({"end-exec"})) ++at_;
    return true;
  }

  Item entry() {
    Item item;
    item.line = peek().line;
    if (peek().text == "copy" || peek().text == "replace") {
      untranslatable(item.line, "the statement " + upper_quote(peek().text),
                     "Put the text that it stands for in its place.");
    }
    if (peek().text.size() > 2) expected("a level number");
    item.level = static_cast<int>(number("a level number"));
    if (at_name()) item.name = name();
    if (item.level == kCondition || item.level == kConstant) {
      condition();
    } else if (item.level == kRenames) {
      expect({"renames"});
      qualified_name();
      if (accept({"thru", "through"})) qualified_name();
    } else if (item.level == kIndependent || (item.level >= 1 && item.level <= kDeepestLevel)) {
      while (peek().text != ".") clause(item);
    } else {
      invalid(item.line, concat("invalid level number ", item.level));
    }
    expect({"."});
    return item;
  }

  void condition() {
    expect({"value", "values"});
    accept({"is", "are"});
    literal();
    while (accept({"thru", "through", "when", "set", "to", "false", "is", "&"}) || accept_literal()) {
    }
  }

  template <typename T>
  void set_once(std::optional<T>& clause, T value, const char* what) const {
    if (clause)
      invalid(words_[at_ - 1].line, concat("entry has two ", what, " clauses"),
              "A full stop may be missing.");
    clause = std::move(value);
  }

  void clause(Item& item) {
    if (accept({"pic", "picture"})) {
      set_once(item.picture, picture(), "PICTURE");
    } else if (accept({"usage", "group-usage"}) || find_usage(peek().text) != nullptr) {
      set_once(item.usage, usage(), "USAGE");
    } else if (accept({"sign"}) || peek().text == "leading" || peek().text == "trailing") {
      set_once(item.sign, sign(), "SIGN");
    } else if (accept({"occurs"})) {
      set_once(item.occurs, occurrences(), "OCCURS");
    } else if (accept({"redefines"})) {
      set_once(item.redefines, name(), "REDEFINES");
    } else if (item.occurs && item.counter.empty() && accept({"depending"})) {
      accept({"on"});
      item.counter = qualified_name();
    } else if (accept({"sync", "synchronized", "synchronised"})) {
      accept({"left", "right"});
      item.synchronized = true;
    } else if (accept({"just", "justified"})) {
      accept({"right"});
      item.justified = true;
    } else if (accept({"blank"})) {
      accept({"when"});
      expect({"zero", "zeros", "zeroes"});
      item.blank_when_zero = true;
    } else if (at_number()) {
      invalid(peek().line, "expected a clause or a full stop, found " + quote(peek().text),
              "The entry before may lack its full stop.");
    } else if (!skip_inert_clause()) {
      untranslatable(peek().line, "the clause " + upper_quote(peek().text) + " of " + label(item));
    }
  }

  // Clauses that bear on neither the place nor the form of the data.
  bool skip_inert_clause() {
    if (accept({"value", "values"})) {
      accept({"is", "are"});
      literal();
      return true;
    }
    if (accept({"ascending", "descending", "indexed"})) {
      accept({"key", "by"});
      accept({"is"});
      do {
        qualified_name();
      } while (at_name());
      return true;
    }
    accept({"is"});
    return accept({"external", "global", "volatile"});
  }

  Picture picture() {
    accept({"is"});
    if (peek().text == ".") expected("a picture");
    Word word = words_[at_++];
    while (peek().text.starts_with('(')) word.text += words_[at_++].text;
    return parse_picture(word, decimal_mark_);
  }

  Usage usage() {
    accept({"is"});
    const Usage* const known = find_usage(peek().text);
    if (known == nullptr) untranslatable(peek().line, "the usage " + upper_quote(peek().text));
    ++at_;
    Usage usage = *known;
    if (usage.size > 0 && !accept({"signed"}) && accept({"unsigned"})) usage.is_signed = false;
    return usage;
  }

  Sign sign() {
    accept({"is"});
    Sign sign{.leading = peek().text == "leading"};
    expect({"leading", "trailing"});
    sign.separate = accept({"separate"});
    if (sign.separate) accept({"character"});
    return sign;
  }

  int64_t occurrences() {
    const size_t line = peek().line;
    int64_t most = number("the number of occurrences");
    const bool varies = accept({"to"});
    if (varies) most = number("the most occurrences");
    accept({"times"});
    if (varies && peek().text != "depending") expected("\"DEPENDING\"");
    if (most == 0) invalid(line, "OCCURS must allow at least one occurrence");
    return most;
  }

  std::vector<Word> words_;
  size_t at_ = 0;
  const std::string& decimal_mark_;
};

}  // namespace

// Nothing says whether text past column 72 is code or a card's identification. An identification
// does not parse as COBOL, so whole lines are tried first and no clause is ever cut off.
std::vector<Item> parse_copybook(std::string_view source, const std::string& decimal_mark) {
  try {
    return Parser(read_words(source, Margin::None), decimal_mark).records();
  } catch (const LayoutError& whole) {
    try {
      return Parser(read_words(source, Margin::Column72), decimal_mark).records();
    } catch (const LayoutError& cut) {
      throw LayoutError(cut.line >= whole.line ? cut : whole);
    }
  }
}

std::string label(const Item& item) { return item.name.empty() ? "FILLER" : quote(item.name); }

}  // namespace fixedwidth::importing
