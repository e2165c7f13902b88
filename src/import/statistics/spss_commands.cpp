#include "import/statistics/spss_commands.h"

namespace fixedwidth::importing {
namespace {

const Syntax& spss_syntax() {
  static const Syntax kSyntax{
      Pattern(R"((?:\s+|\xC2\xA0|/\*[^\n]*?(?:\*/|\n|$))*)"),
      Pattern(R"('(?:[^'\n]|'')*'?|"(?:[^"\n]|"")*"?)"), Pattern(R"((?:\d+\.?\d*|\.\d+)(?:e[-+]\d+)?)"),
      Pattern(R"([a-z@#$\x80-\xff][\w.@#$\x80-\xff]*)"), Pattern(R"([<>~]=|<>|\*\*)")};
  return kSyntax;
}

bool matches(std::string_view line, const Pattern& pattern) {
  return RE2::PartialMatch({line.data(), line.size()}, pattern);
}

// The line without a comment at its end.
std::string_view code_of(std::string_view line) {
  static const Pattern kCode(R"(((?:'[^']*'?|"[^"]*"?|/\*.*?\*/\s*[^\s/]|[^/]|/[^*]|/$)*))");
  re2::StringPiece rest(line.data(), line.size());
  RE2::Consume(&rest, kCode);
  return strip(line.substr(0, line.size() - rest.size()));
}

}  // namespace

// A command ends with a period or an empty line. Old programs have no periods but start each command in the
// first column, and newer ones have empty lines within lists, so a line that plainly starts a command
// decides.
std::vector<Tokens> spss_commands(std::string_view source) {
  static const Pattern kComment(R"(^\s*(?:\*|comment\b))");
  static const Pattern kReads(R"(^(?:data\s+list|file\s+handle)\s.*[/=])");
  static const Pattern kStarts(
      R"(^(?:(?:data\s+list|file\s+(?:handle|type)|get\s+(?:data|file)|(?:var\w*|val\w*|add\s+val\w*)\s+lab\w*|missing\s+val\w*|)"
      R"(begin\s+data|select\s+if|do\s+if|end\s+if|save\s+/?outfile|recode|compute|execute|formats|frequencies|finish)\b|if\s*\())");
  static const Pattern kContinues(R"(^\s*(?:[/'"(+.\d-]|[\w.@#$]+\s+(?:['"(\d]|to\s)|[\w@#$]+\s*$))");
  static const Pattern kBeginData(R"(^\s*begin\s+data\b)");
  static const Pattern kEndData(R"(^\s*end\s+data\b)");
  const std::vector<std::string_view> lines = split(source, '\n');
  std::vector<Tokens> commands;
  WorkLimit work;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (matches(lines[at], kBeginData)) {
      // The cases are read here.
      work.charge(sizeof(Tokens), at + 1);
      commands.emplace_back("execute", at + 1, spss_syntax());
      while (at < lines.size() && !matches(lines[at], kEndData)) ++at;
      continue;
    }
    if (code_of(lines[at]).empty()) continue;
    const size_t first = at;
    const bool is_comment = matches(lines[at], kComment);
    const auto code = [&] {
      return is_comment && strip(lines[at]).ends_with('.') ? strip(lines[at]) : code_of(lines[at]);
    };
    while (!code().ends_with('.')) {
      size_t next = at + 1;
      while (next < lines.size() && strip(lines[next]).empty()) ++next;
      if (next == lines.size()) break;
      const bool after_gap = next > at + 1;
      if (is_comment ? after_gap || matches(lines[next], kReads)
                     : matches(after_gap ? strip(lines[next]) : lines[next], kStarts) ||
                           (after_gap && !matches(lines[next], kContinues))) {
        break;
      }
      at = next;
    }
    if (is_comment) continue;
    const char* const end = code().data() + code().size() - (code().ends_with('.') ? 1 : 0);
    work.charge(sizeof(Tokens), first + 1);
    Tokens command({lines[first].data(), end}, first + 1, spss_syntax());
    // In the first column, these only indent.
    command.accept("+|-");
    if (!command.done()) commands.push_back(command);
  }
  return commands;
}

bool starts_spss_layout(Tokens tokens) {
  return tokens.accept({"dat*a", "lis*t"}) || tokens.accept({"get", "dat*a"}) ||
         tokens.accept({"fil*e", "typ*e"});
}

std::string take_spss_string(Tokens& tokens) {
  std::string text;
  do {
    // SPSS ends an unclosed string at the line's end.
    const std::string_view token = tokens.peek().text;
    const bool is_open =
        tokens.at(Token::Kind::String) && (token.size() < 2 || token.back() != token.front());
    text += is_open ? std::string(tokens.take().text.substr(1)) : tokens.string();
  } while (tokens.accept("+"));
  return text;
}

}  // namespace fixedwidth::importing
