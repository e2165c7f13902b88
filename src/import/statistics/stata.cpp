// Stata's do-files and dictionaries.

#include <algorithm>

#include "import/readers.h"
#include "import/statistics/formula.h"
#include "import/statistics/stata_layout.h"

namespace fixedwidth::importing {
namespace {

// These change no value.
constexpr std::string_view kStataWithoutEffect =
    "la*bel|note*s|char|form*at|compress|recast|order|aorder|so*rt|gsort|d*escribe|ds|su*mmarize|ta*bulate|"
    "tab1|tab2|table|"
    "tabstat|l*ist|br*owse|cou*nt|codebook|ins*pect|di*splay|set|log|cd|pwd|loc*al|gl*obal|tempfile|tempname|"
    "scalar|version|"
    "more|as*sert|conf*irm|isid|svyset|tsset|xtset|svy|mean|proportion|total|reg*ress|logit|logistic|probit|"
    "cor*relate|pwcorr|"
    "ttest|gr*aph|hist*ogram|tw*oway|scatter|misstable|numlabel|datasignature|erase|sysdir|pause|macro|{|}|"
    "foreach|forv*alues|"
    "while|if|else";
// After these, the program has finished with the data of the file.
constexpr std::string_view kEnds =
    "sa*ve|saveold|export|outsheet|outfile|u*se|clear|exit|import|insheet|infile|infix";

const Syntax& stata_syntax() {
  static const Syntax kSyntax{Pattern(R"((?:\s+|//[^\n]*|/\*.*?(?:\*/|$))*)"),
                              Pattern(R"(`"[^\n]*?(?:"'|\n|$)|"[^"\n]*"?)"),
                              Pattern(R"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\.[a-z]\b)"),
                              Pattern(R"([a-z_\x80-\xff][\w\x80-\xff]*)"), Pattern(R"([<>=!~]=)")};
  return kSyntax;
}

struct Command {
  size_t line;
  Tokens tokens;
  enum class Kind { Other, Infix, UsesDictionary, InfileDictionary, InfixDictionary } kind = Kind::Other;
};

using Kind = Command::Kind;

Kind kind_of(Tokens tokens) {
  const bool is_infix = tokens.at("infix");
  if (!tokens.accept("inf*ile|infix")) return Kind::Other;
  return tokens.at("using") ? Kind::UsesDictionary : is_infix ? Kind::Infix : Kind::Other;
}

std::vector<Command> commands_of(std::string_view source) {
  static const Pattern kComment(R"((?:///[^\n]*\n|[^\n])*)");
  static const Pattern kToLineEnd(
      R"((?:"[^"\n]*"?|/\*.*?(?:\*/|$)|[ \t]*///[^\n]*\n?|[ \t]//[^\n]*|[^\n])*)");
  static const Pattern kToSemicolon(R"((?:"[^"\n]*"|/\*.*?(?:\*/|$)|\s//[^\n]*|[^;])*)");
  static const Pattern kCommentToSemicolon("[^;]*");
  static const Pattern kToBrace(R"((?:"[^"\n]*"|[^{\n])*\s*\{?)");
  static const Pattern kEntries(R"((?:\*[^\n]*)?(?:"[^"\n]*"?|/\*.*?(?:\*/|$)|\n[ \t]*\*[^\n]*|[^}])*)");
  std::vector<Command> commands;
  WorkLimit work;
  bool ends_with_semicolon = false;
  for (Tokens tokens(source, 1, stata_syntax()); !tokens.done(); tokens.accept(";")) {
    const size_t line = tokens.line();
    const bool is_infix = tokens.at("infix");
    work.charge(sizeof(Command), line);
    if (tokens.at("*")) {
      tokens.take_matching(ends_with_semicolon ? kCommentToSemicolon : kComment);
    } else if (tokens.accept({"#", "d*elimit"})) {
      ends_with_semicolon = !tokens.accept("cr");
    } else if (tokens.at("dictionary") || tokens.accept({"infile|infix", "dictionary"})) {
      tokens.take_matching(kToBrace);
      commands.push_back(
          {line, tokens.take_matching(kEntries), is_infix ? Kind::InfixDictionary : Kind::InfileDictionary});
      if (!tokens.accept("}")) invalid(line, "the dictionary has no closing brace");
    } else {
      Tokens command = tokens.take_matching(ends_with_semicolon ? kToSemicolon : kToLineEnd);
      while (command.accept("qui*etly|noi*sily|cap*ture")) command.accept(":");
      if (!command.done()) commands.push_back({command.line(), command, kind_of(command)});
    }
  }
  return commands;
}

class DoFile {
 public:
  explicit DoFile(Answers& answers) : program_(Tool::Stata, answers) {}

  void read_layout(Command command) {
    if (command.kind == Kind::Infix) command.tokens.take();
    if (command.kind == Kind::InfileDictionary) {
      layout_.read_infile_entries(command.tokens);
    } else {
      layout_.read_infix_entries(command.tokens);
    }
    if (data_.variables().empty()) invalid(command.line, "the layout lists no variables");
    if (!command.tokens.done()) read_using(command.tokens);
  }

  // The rest of the command that reads the file.
  void read_using(Tokens& tokens) {
    static const Pattern kPath(R"((?:`"[^\n]*?"'|"[^"\n]*"|[^\s,])*)");
    tokens.expect("using");
    tokens.take_matching(kPath);
    if (program_.skips_transformations) return;
    if (tokens.accept("if")) data_.keep_if(Formula(tokens, data_).condition());
    if (tokens.at("in")) tokens.refuse("a range of observations");
    for (; !tokens.done(); tokens.skip()) {
      if (tokens.at("ebcdic")) tokens.refuse_next();
    }
  }

  void run_commands(std::span<const Command> commands) {
    for (const Command& command : commands) {
      Tokens tokens = command.tokens;
      if (command.kind == Kind::InfileDictionary || command.kind == Kind::InfixDictionary) continue;
      if (tokens.at("preserve|restore")) {
        is_preserved_ = tokens.at("preserve");
      } else if (!is_preserved_) {
        if (Tokens(tokens).accept({"clear", "matrix|mata|results|programs|ado"})) continue;
        if (tokens.at(kEnds)) return;
        run(tokens);
      }
    }
  }

  Draft finish() const { return layout_.finish(); }

 private:
  void run(Tokens tokens) {
    tokens.hint = kSkipHint;
    const bool is_in_group = tokens.at("by|bys*ort");
    while (is_in_group && !tokens.done() && !tokens.accept(":")) tokens.take();
    track_blocks(tokens);
    if (tokens.accept({"la*bel", "var*iable"})) return label(tokens);
    if (tokens.at(kStataWithoutEffect) && !changes_values(tokens)) return;
    // What a loop or a branch does depends on macros.
    const bool is_plain = !is_in_group && std::ranges::count(blocks_, true) == 0;
    if (is_plain && tokens.accept("ren*ame")) return rename(tokens);
    if (Tokens ahead = tokens; is_plain && ahead.accept("keep|drop") && !ahead.at("if|in"))
      return select_variables(tokens);
    if (program_.skips_transformations) return;
    if (is_plain && tokens.at("g*enerate|replace")) {
      generate(tokens);
    } else if (is_plain && tokens.at("keep|drop")) {
      const bool keeps = is_among(tokens.take().text, "keep");
      tokens.expect("if");
      data_.keep_if(concat(keeps ? "" : "NOT ", Formula(tokens, data_).condition()));
    } else if (is_plain && tokens.accept("recode")) {
      recode(tokens);
    } else if (is_plain && tokens.accept("mvdecode")) {
      decode_missing(tokens);
    } else if (is_plain && tokens.accept("destring")) {
      destring(tokens);
    } else {
      tokens.refuse("the command");
    }
    tokens.expect_end();
  }

  // The two forms of otherwise harmless commands that add rows, or cut values.
  static bool changes_values(Tokens tokens) {
    if (!tokens.accept("recast")) return tokens.accept({"set", "ob*s"});
    while (!tokens.done() && !tokens.accept(",")) tokens.take();
    return tokens.at("force");
  }

  void track_blocks(const Tokens& command) {
    if (command.at("}") && !blocks_.empty()) blocks_.pop_back();
    Token last;
    for (Tokens tokens = command; !tokens.done();) last = tokens.take();
    if (last.text == "{") {
      check_depth(blocks_.size(), last.line);
      blocks_.push_back(!command.at("{"));
    } else if (command.at("if|else") && !program_.skips_transformations && !is_harmless_branch(command)) {
      command.refuse("the command");
    }
  }

  static bool is_harmless_branch(Tokens tokens) {
    while (!tokens.done() && !tokens.at("di*splay|exit|local|global|log")) tokens.take();
    return !tokens.done();
  }

  void label(Tokens& tokens) {
    const Token name = tokens.take();
    data_.set_label(name.text,
                    tokens.at(Token::Kind::String) ? take_stata_string(tokens) : std::string(tokens.rest()),
                    name.line);
  }

  std::vector<std::string> take_list(Tokens& tokens) {
    std::vector<std::string> names;
    do {
      for (std::string& name : data_.take_names(tokens)) {
        // Stata lets a name be shortened, and then a mere lookup would miss it.
        if (data_.find(name) == nullptr && !program_.skips_transformations)
          tokens.refuse("the unknown variable " + quote(name));
        names.push_back(std::move(name));
      }
    } while (!tokens.done() && !tokens.at("(|)|,|if"));
    return names;
  }

  void rename(Tokens& tokens) {
    if (Tokens ahead = tokens; ahead.accept({"*|_all", ",", "l*ower"})) {
      const std::vector<std::string> all = data_.take_names(tokens);
      std::vector<std::string> lowered(all.size());
      std::ranges::transform(all, lowered.begin(), lower);
      return data_.rename(all, lowered, tokens.line());
    }
    std::vector<std::string> names[2];
    for (std::vector<std::string>& side : names) {
      const bool is_list = tokens.accept("(");
      do {
        side.push_back(tokens.word());
      } while (is_list && !tokens.accept(")"));
    }
    tokens.expect_end();
    data_.rename(names[0], names[1], tokens.line());
  }

  void select_variables(Tokens& tokens) {
    const bool keeps = is_among(tokens.take().text, "keep");
    const std::vector<std::string> names = take_list(tokens);
    tokens.expect_end();
    if (keeps) return data_.keep_only(names, tokens.line());
    for (const std::string& name : names) data_.drop(name);
  }

  void generate(Tokens& tokens) {
    const bool replaces = is_among(tokens.take().text, "replace");
    const std::string type = accept_stata_type(tokens);
    const std::string name = tokens.word();
    if (replaces && data_.find(name) == nullptr) tokens.refuse("the unknown variable " + quote(name));
    if (tokens.accept(":")) tokens.word();
    tokens.expect("=");
    Formula formula(tokens, data_);
    Sql value = formula.value();
    if (is_among(type, kStataWholeTypes) && value.kind == ValueKind::Number)
      value = formula.fill({"trunc($1::numeric)", value.kind}, {value});
    if (tokens.accept("if")) formula.narrow();
    formula.assign(name, value);
  }

  void recode(Tokens& tokens) {
    const std::vector<std::string> names = take_list(tokens);
    const Tokens rules = tokens;
    while (tokens.at("(")) tokens.skip();
    const std::string guard = tokens.accept("if") ? Formula(tokens, data_).condition() : "";
    std::string into;
    if (names.size() == 1 && tokens.accept({",", "g*enerate", "("})) {
      into = tokens.word();
      tokens.expect(")");
    }
    for (const std::string& name : names) {
      Tokens each = rules;
      Formula(each, data_, guard).recode(name, into.empty() ? name : into);
    }
  }

  void decode_missing(Tokens& tokens) {
    const std::vector<std::string> names = take_list(tokens);
    if (!tokens.accept({",", "mv", "("})) tokens.refuse_next();
    const Tokens codes = tokens;
    for (const std::string& name : names) {
      if (data_.find(name)->kind == ValueKind::Text) continue;
      Tokens each = codes;
      Formula formula(each, data_);
      const Sql value = formula.raw_value(name);
      formula.assign(name, formula.fill({"(CASE WHEN $1 THEN null ELSE $2 END)", value.kind},
                                        {formula.among(value), value}));
      each.expect(")");
    }
    while (!tokens.done() && !tokens.accept(")")) tokens.take();
  }

  void destring(Tokens& tokens) {
    const std::vector<std::string> names = take_list(tokens);
    if (!tokens.accept({",", "replace"})) tokens.refuse_next();
    Formula formula(tokens, data_);
    for (const std::string& name : names) {
      if (data_.find(name)->kind == ValueKind::Text)
        data_.assign(name, formula.fill({"$n1", ValueKind::Number}, {formula.raw_value(name)}),
                     tokens.line());
    }
  }

  Program program_;
  Dataset data_{program_};
  StataLayout layout_{data_};
  std::vector<bool> blocks_;  // true for a loop or a branch
  bool is_preserved_ = false;
};

}  // namespace

Draft read_stata(std::string_view source, Answers& answers) {
  const std::vector<Command> commands = commands_of(source);
  std::vector<const Command*> layouts;
  std::vector<const Command*> users;
  std::vector<size_t> lines;
  for (const Command& command : commands) {
    if (command.kind == Kind::UsesDictionary) users.push_back(&command);
    if (command.kind == Kind::Other || command.kind == Kind::UsesDictionary) continue;
    layouts.push_back(&command);
    lines.push_back(command.line);
  }
  if (layouts.empty() && !users.empty())
    invalid(users[0]->line, "the command's dictionary is in another file",
            "Pass that file, alone or joined to this one.");
  if (layouts.empty()) invalid(1, "there is no dictionary, and no infix command");

  const Command* last = layouts[answers.take_table(lines)];
  DoFile file(answers);
  file.read_layout(*last);
  if (last->kind != Kind::Infix) {
    // What follows a dictionary is its data, unless a do-file is joined to it.
    if (users.empty()) return file.finish();
    if (users.size() > 1 || layouts.size() > 1)
      untranslatable(users.back()->line, "a program with several dictionaries", "Pass one of them alone.");
    last = users[0];
    Tokens tokens = last->tokens;
    tokens.take();
    file.read_using(tokens);
  }
  file.run_commands({last + 1, commands.data() + commands.size()});
  return file.finish();
}

}  // namespace fixedwidth::importing
