#include "import/statistics/stata_layout.h"

#include "decode/markers.h"
#include "decode/natural_type.h"

namespace fixedwidth::importing {
namespace {

bool at_entry(Tokens& tokens) {
  static const Pattern kComment(R"([^\n]*)");
  while (tokens.at("*")) tokens.take_matching(kComment);
  return !tokens.done() && !tokens.at("}|using");
}

int64_t argument(Tokens& tokens, int64_t least = 1) {
  if (!tokens.accept("(")) return 1;
  const int64_t number = tokens.accept("-") ? -tokens.number() : tokens.number(least);
  tokens.expect(")");
  return number;
}

}  // namespace

std::string take_stata_string(Tokens& tokens) {
  // A label may hold quotation marks of its own, which Stata would not accept but codebooks write.
  static const Pattern kLabel(R"(`"[^\n]*?(?:"'|\n|$)|"[^\n%"]*"(?:[^\n%"/;]*"[^\n%"]*")*|"[^"\n]*"?)");
  std::string_view text = strip(tokens.take_matching(kLabel).rest());
  const std::string_view close = text.starts_with('`') ? "\"'" : "\"";
  text.remove_prefix(std::min(close.size(), text.size()));
  if (text.ends_with(close)) text.remove_suffix(close.size());
  return std::string(text);
}

std::string accept_stata_type(Tokens& tokens) {
  // "numeric" is no type of Stata's, but the General Social Survey's dictionaries use it.
  static const Pattern kType(R"(byte|int|long|float|double|numeric|str\d*|strl)");
  Tokens ahead = tokens;
  std::string type = lower(ahead.take().text);
  if (!RE2::FullMatch(type, kType) || !ahead.at(Token::Kind::Word)) return {};
  tokens = ahead;
  return type;
}

void StataLayout::move_to_line(int64_t line) {
  column_ = 1;
  line_ = line;
  lines_ = std::max(lines_, line);
}

void StataLayout::add(const std::string& name, std::string_view type, DraftColumn field) {
  field.keys["null_if"] = std::vector<std::string>{".", kSpecialMissing};
  if (type.starts_with("str")) {
    field = {field.source_line, "", field.start, field.length, "text", "", {{"trim", "both"}}};
  } else if (is_among(type, kStataWholeTypes) && !field.keys.contains("decimals")) {
    // The width bounds the value. Stata's own type may be too narrow for it.
    field.type = number_type(field.length, 0);
    // With decimals, an integer may be written as 12.0.
    if (field.length > 1) field.keys["decimals"] = int64_t{0};
  }
  column_ = field.end();
  data_.add_field(name, std::move(field), line_);
}

bool StataLayout::accept_directive(Tokens& tokens) {
  if (tokens.accept("_col*umn")) {
    column_ = argument(tokens);
  } else if (tokens.accept("_skip")) {
    column_ += argument(tokens, 0);
  } else if (tokens.accept("_lines")) {
    lines_ = std::max(lines_, argument(tokens));
  } else if (tokens.accept("_line")) {
    move_to_line(argument(tokens));
  } else if (tokens.accept("_newline")) {
    move_to_line(line_ + argument(tokens));
  } else if (tokens.accept("_first*lineoffile")) {
    keys_["header"] = argument(tokens) - 1;
  } else if (tokens.accept("_lrecl")) {
    keys_.insert({{"framing", "fixed"}, {"record_length", argument(tokens)}});
  } else {
    return false;
  }
  return true;
}

void StataLayout::read_infile_entries(Tokens& tokens) {
  static const Pattern kFormat(R"(%(\d{1,7})(?:\.(\d{1,2}))?([efgs]))");
  while (at_entry(tokens)) {
    if (accept_directive(tokens)) continue;
    const size_t line = tokens.line();
    std::string type = accept_stata_type(tokens);
    const std::string name = tokens.word();
    if (tokens.accept(":")) tokens.word();
    int64_t width = 0;
    std::string decimals;
    std::string letter;
    if (!RE2::FullMatch(std::string(tokens.take_matching(kFormat).rest()), kFormat, &width, &decimals,
                        &letter) ||
        width == 0) {
      untranslatable(line, concat(quote(name), ", whose format has no width"),
                     "Stata then reads up to the next blank. COPY loads delimited files.");
    }
    if (type.empty() && lower(letter) == "s") type = "str";
    add(name, type, numeric_field(line, column_, width, decimals.empty() ? 0 : std::stoll(decimals)));
    if (letter == "S") data_.find(name)->field.keys["trim"] = "none";
    if (tokens.at(Token::Kind::String)) data_.set_label(name, take_stata_string(tokens), line);
  }
}

void StataLayout::read_infix_entries(Tokens& tokens) {
  while (at_entry(tokens)) {
    if (tokens.accept("/")) {
      move_to_line(line_ + 1);
    } else if (tokens.at(Token::Kind::Number)) {
      const int64_t number = tokens.number(1);
      if (tokens.accept("first*lineoffile")) {
        keys_["header"] = number - 1;
      } else if (tokens.accept("line*s")) {
        lines_ = std::max(lines_, number);
      } else {
        tokens.expect(":");
        move_to_line(number);
      }
    } else {
      read_infix_variables(tokens);
    }
  }
}

// Several names share their columns evenly.
void StataLayout::read_infix_variables(Tokens& tokens) {
  const size_t line = tokens.line();
  const std::string type = accept_stata_type(tokens);
  const std::vector<std::string> names = take_new_names(tokens, "-", data_.program().work);
  int64_t start = tokens.number(1);
  if (tokens.accept(":")) {
    move_to_line(start);
    start = tokens.number(1);
  }
  const int64_t length = share_of(tokens.accept("-") ? tokens.number(start) - start + 1 : 1, names, line);
  column_ = start;
  for (const std::string& name : names) add(name, type, numeric_field(line, column_, length, 0));
}

}  // namespace fixedwidth::importing
