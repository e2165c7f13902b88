#include "import/statistics/sas_input.h"

#include <algorithm>

#include "decode/markers.h"
#include "import/informats.h"

namespace fixedwidth::importing {
namespace {

std::optional<SasInformat> take_informat(Tokens& tokens) {
  static const Pattern kInformat(R"((\$?)\s*((?:[a-z_]\w*)?[a-z_]|)(\d{0,9})\.(\d{0,2}))");
  std::string dollar;
  std::string name;
  std::string width;
  std::string decimals;
  if (!RE2::FullMatch(std::string(tokens.take_matching(kInformat).rest()), kInformat, &dollar, &name, &width,
                      &decimals))
    return std::nullopt;
  return SasInformat{dollar + lower(name), width.empty() ? 0 : std::stoll(width), decimals};
}

class InputReader {
 public:
  InputReader(Tokens& tokens, const SasInputRules& rules, SasPointer& pointer, Dataset& data)
      : tokens_(tokens), rules_(rules), pointer_(pointer), data_(data) {}

  void run() {
    if (!std::exchange(pointer_.is_held, false)) move_to_line(pointer_.lines + 1);
    first_line_ = pointer_.line;
    while (!tokens_.done()) {
      if (accept_pointer_control()) continue;
      if (tokens_.at("(")) {
        read_lists();
      } else {
        read_variable();
      }
    }
  }

 private:
  void move_to_line(int64_t line) {
    pointer_.column = 1;
    pointer_.line = line;
    pointer_.lines = std::max(pointer_.lines, line);
  }

  int64_t offset() {
    if (!tokens_.accept("(")) return tokens_.number();
    const int64_t number = tokens_.accept("-") ? -tokens_.number() : tokens_.number();
    tokens_.expect(")");
    return number;
  }

  bool accept_pointer_control() {
    if (tokens_.accept("@")) {
      pointer_.is_held = tokens_.done();
      if (!pointer_.is_held) pointer_.column = std::max<int64_t>(offset(), 1);
    } else if (tokens_.accept("+")) {
      pointer_.column = std::max<int64_t>(pointer_.column + offset(), 1);
    } else if (tokens_.accept("#")) {
      move_to_line(first_line_ - 1 + tokens_.number(1));
    } else if (tokens_.accept("/")) {
      move_to_line(pointer_.line + 1);
    } else {
      return false;
    }
    return true;
  }

  void read_variable() {
    const std::vector<std::string> names = take_sas_names(tokens_, data_);
    while (tokens_.accept("?")) {
    }
    if (names.size() == 1 && (accept_informat(names[0]) || accept_columns(names[0]))) return;
    if (tokens_.at("{|[|(|=")) tokens_.refuse_next();
    tokens_.hint =
        "Without columns or an informat, SAS reads up to the next delimiter. COPY loads delimited files.";
    tokens_.refuse(concat("the list input of ", quote(names.empty() ? "" : names[0])));
  }

  bool accept_columns(const std::string& name) {
    static const Pattern kColumns(R"((\d{1,9})(?:\s*-\s*(\d{1,9}))?(?:\s*\.(\d{1,2}))?)");
    const bool is_text = tokens_.accept("$") || rules_.text_variables.contains(lower(name));
    const size_t line = tokens_.line();
    int64_t start = 0;
    std::string end;
    std::string decimals;
    if (!RE2::FullMatch(std::string(tokens_.take_matching(kColumns).rest()), kColumns, &start, &end,
                        &decimals))
      return false;
    const int64_t length = end.empty() ? 1 : std::stoll(end) - start + 1;
    if (length < 1) invalid(line, concat(quote(name), " ends before it starts"));
    pointer_.column = start;
    add(name, {is_text ? "$" : "", length, decimals}, line);
    return true;
  }

  bool accept_informat(const std::string& name) {
    const size_t line = tokens_.line();
    std::optional<SasInformat> informat = take_informat(tokens_);
    if (!informat) return false;
    if (informat->name.empty() && rules_.text_variables.contains(lower(name))) informat->name = "$";
    if (const auto own = rules_.own_informats.find(informat->name); own != rules_.own_informats.end()) {
      if (informat->decimals.empty() && (informat->width == 0 || informat->width == own->second.width))
        informat = own->second;
    }
    add(name, *informat, line);
    return true;
  }

  void add(const std::string& name, const SasInformat& read, size_t line) {
    const auto& [informat, width, decimals, markers] = read;
    const int64_t scale = decimals.empty() ? 0 : std::stoll(decimals);
    DraftColumn field{line, "", pointer_.column, width};
    if (informat.empty()) field = numeric_field(line, pointer_.column, width, scale);
    if ((!informat.empty() && !apply_informat(informat, scale, field)) || field.length == 0) {
      untranslatable(
          line,
          concat("the informat ",
                 quote(concat(informat, width > 0 ? std::to_string(width) : "", ".", decimals)), " of ",
                 quote(name)),
          R"(Read the field as $CHAR in the program, and give the column's keys in the overrides.)");
    }
    if ((field.keys.contains("null_if") && !field.is_text()) || !markers.empty()) {
      std::vector<std::string> all{"."};
      all.insert(all.end(), markers.begin(), markers.end());
      all.emplace_back(kSpecialMissing);
      all.insert(all.end(), rules_.missing_letters.begin(), rules_.missing_letters.end());
      field.keys["null_if"] = all;
    }
    if (make_date_flexible(field)) field.keys["first_year"] = rules_.first_year;
    pointer_.column = field.end();
    const bool is_text = field.is_text();
    data_.add_field(name, std::move(field), pointer_.line);
    if (is_text) cut_to_declared_width(name, width, line);
  }

  void cut_to_declared_width(const std::string& name, int64_t width, size_t line) {
    const auto declared = rules_.lengths.find(lower(name));
    if (data_.program().skips_transformations || declared == rules_.lengths.end() ||
        declared->second >= width)
      return;
    data_.assign(
        name,
        {concat("rpad(", data_.value_of(name, line)->text, ", ", declared->second, ")"), ValueKind::Text},
        line);
  }

  // As in (q1-q9) (2. +1): the informats are used over and over, until the names run out.
  void read_lists() {
    std::vector<std::string> names;
    for (tokens_.expect("("); !tokens_.accept(")");)
      std::ranges::move(take_sas_names(tokens_, data_), std::back_inserter(names));
    if (!tokens_.at("(")) tokens_.refuse_next();
    const Tokens informats = tokens_;
    for (size_t next = 0; next < names.size();) {
      const size_t before = next;
      tokens_ = informats;
      for (tokens_.take(); next < names.size() && !tokens_.at(")");) {
        data_.program().work.charge(sizeof(Token), tokens_.line());
        if (!tokens_.accept(",|?") && !accept_pointer_control()) read_repeated(names, next);
      }
      if (next == before) tokens_.refuse_next();
    }
    tokens_ = informats;
    tokens_.skip();
  }

  void read_repeated(const std::vector<std::string>& names, size_t& next) {
    int64_t count = 1;
    if (Tokens ahead = tokens_; ahead.take().kind == Token::Kind::Number && ahead.accept("*")) {
      count = tokens_.number(1);
      tokens_.take();
    }
    const Tokens informat = tokens_;
    for (; count > 0 && next < names.size(); --count) {
      tokens_ = informat;
      if (!accept_informat(names[next++])) tokens_.refuse_next();
    }
  }

  Tokens& tokens_;
  const SasInputRules& rules_;
  SasPointer& pointer_;
  Dataset& data_;
  int64_t first_line_ = 1;
};

}  // namespace

void read_sas_invalue(Tokens tokens, SasInputRules& rules) {
  // Each field gets a copy of the markers.
  constexpr size_t kMostMarkers = 30;
  static const Pattern kMissing(R"(\.[a-z_]?)");
  static const Pattern kOther(R"(other\s*=\s*(?:\(\||\[))");
  static const Pattern kClose(R"(\s*(?:\|\)|\])\s*)");
  const std::string name = lower(tokens.take().text);
  rules.own_informats.erase(name);
  std::vector<std::string> markers;
  while (tokens.at(Token::Kind::String) && markers.size() < kMostMarkers) {
    markers.push_back(tokens.string());
    if (!tokens.accept(",") && (!tokens.accept("=") || tokens.take_matching(kMissing).done())) return;
  }
  if (tokens.take_matching(kOther).done()) return;
  std::optional<SasInformat> other = take_informat(tokens);
  if (!other || other->name.starts_with('$') || !RE2::FullMatch(std::string(tokens.rest()), kClose)) return;
  if (std::ranges::any_of(markers, [&](auto& marker) { return std::ssize(marker) > other->width; })) return;
  other->missing_markers = std::move(markers);
  rules.own_informats[name] = std::move(*other);
}

void read_sas_input(Tokens& tokens, const SasInputRules& rules, SasPointer& pointer, Dataset& data) {
  InputReader(tokens, rules, pointer, data).run();
}

std::vector<std::string> take_sas_names(Tokens& tokens, Dataset& data) {
  if (!tokens.at(Token::Kind::String)) return data.take_names(tokens);
  const auto take_literal = [&] {
    std::string name = tokens.string();
    tokens.expect("n");
    return name;
  };
  const std::string first = take_literal();
  return tokens.accept("-") ? data.numbered_range(first, take_literal(), tokens) : std::vector{first};
}

}  // namespace fixedwidth::importing
