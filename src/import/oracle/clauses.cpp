#include "import/oracle/clauses.h"

#include <algorithm>

#include "import/names.h"

namespace fixedwidth::importing {
namespace {

bool at_hex(const Tokens& tokens) {
  static const Pattern kHex("0?x['\"].*");
  return RE2::FullMatch(std::string(tokens.rest().substr(0, 4)), kHex);
}

std::string hex_string(Tokens& tokens, const OracleFile& file) {
  static const Pattern kAscii("(?:[2-6][0-9a-f]|7[0-9a-e]|09)+");
  while (!tokens.at(Token::Kind::String)) tokens.take();
  const std::string digits = tokens.string();
  const auto encoding = file.keys.find("encoding");
  const bool is_ascii = encoding == file.keys.end() ||
                        !RE2::PartialMatch(std::get<std::string>(encoding->second), "^ibm-|^UTF-16");
  if (!is_ascii || !RE2::FullMatch(digits, kAscii)) tokens.refuse("the bytes " + quote(digits));
  std::string text;
  for (size_t at = 0; at < digits.size(); at += 2)
    text += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return text;
}

FieldCondition read_operands(Tokens& tokens, const OracleFile& file, size_t depth);

FieldCondition read_operand(Tokens& tokens, const OracleFile& file, size_t depth) {
  // A name may have parentheses of its own.
  Tokens ahead = tokens;
  ahead.take();
  ahead.take();
  FieldTest test;
  if (at_position(tokens)) {
    tokens.take();
    test.start = tokens.number(1);
    if (tokens.accept(":|-")) test.length = tokens.number(test.start) - test.start + 1;
    tokens.expect(")");
  } else if (!tokens.accept("(")) {
    test.field = field_name(tokens);
  } else if (ahead.at(")")) {
    test.field = field_name(tokens);
    tokens.take();
  } else {
    FieldCondition inner = read_operands(tokens, file, depth + 1);
    tokens.expect(")");
    return inner;
  }
  read_comparison(tokens, file, test);
  return {test};
}

// Oracle evaluates AND and OR from left to right. A spec writes "a or b" as "not (not a and not b)".
FieldCondition read_operands(Tokens& tokens, const OracleFile& file, size_t depth) {
  check_depth(depth, tokens.line());
  FieldCondition all = read_operand(tokens, file, depth);
  while (tokens.at("and|or")) {
    if (tokens.accept("and")) {
      std::ranges::move(read_operand(tokens, file, depth), std::back_inserter(all));
      continue;
    }
    check_depth(++depth, tokens.line());
    FieldCondition none{{.negated = std::move(all)}};
    while (tokens.accept("or")) none.push_back({.negated = read_operand(tokens, file, depth)});
    all = {{.negated = std::move(none)}};
  }
  return all;
}

}  // namespace

bool at_position(Tokens tokens) {
  return tokens.accept("(") && (tokens.at(Token::Kind::Number) || tokens.at("*"));
}

std::string field_name(Tokens& tokens) {
  std::string name = plain_name(tokens.at(Token::Kind::String) ? tokens.string() : tokens.word());
  if (name.empty()) tokens.refuse("a name with no letters");
  return name;
}

std::string oracle_string(Tokens& tokens) {
  const std::string_view text = tokens.peek().text;
  if (!text.starts_with('"') || !text.ends_with('"') || text.size() < 2) return tokens.string();
  std::string value;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '\\' && std::string_view("\"'\\").find(text[at + 1]) != std::string_view::npos) ++at;
    value += text[at];
  }
  tokens.take();
  return value;
}

void read_comparison(Tokens& tokens, const OracleFile& file, FieldTest& test) {
  test.line = tokens.line();
  test.is_equal = tokens.at("=");
  tokens.expect("=|!=|<>|^=|¬=");
  if (tokens.accept("blanks")) {
    if (test.length == 0) test.length = 1;
    return;
  }
  test.value = at_hex(tokens) ? hex_string(tokens, file) : oracle_string(tokens);
  if (test.length == 0) test.length = std::max<int64_t>(std::ssize(test.value), 1);
}

FieldCondition read_condition(Tokens& tokens, const OracleFile& file) {
  return read_operands(tokens, file, 0);
}

bool accept_delimiters(Tokens& tokens) {
  const auto skip_delimiter = [&] {
    tokens.accept("by");
    if (tokens.accept("whitespace|eof")) return;
    if (at_hex(tokens)) tokens.accept("0");
    tokens.accept("x");
    oracle_string(tokens);
  };
  if (!tokens.at("terminated|optionally|enclosed")) return false;
  if (tokens.accept("terminated")) skip_delimiter();
  tokens.accept("optionally");
  if (tokens.accept("enclosed")) skip_delimiter();
  if (tokens.accept("and")) skip_delimiter();
  return true;
}

bool accept_trim(Tokens& tokens, std::string& trim) {
  if (tokens.accept({"preserve", "blanks"}) || tokens.accept("notrim")) {
    trim = "none";
  } else if (tokens.accept({"no", "preserve", "blanks"}) || tokens.accept("rtrim|ldrtrim")) {
    trim = "right";
  } else if (tokens.at("ltrim|lrtrim")) {
    trim = is_among(tokens.take().text, "ltrim") ? "left" : "both";
  } else {
    return false;
  }
  return true;
}

}  // namespace fixedwidth::importing
