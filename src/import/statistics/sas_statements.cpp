#include "import/statistics/sas_statements.h"

#include <algorithm>

namespace fixedwidth::importing {
namespace {

const Syntax& sas_syntax() {
  static const Syntax kSyntax{
      Pattern(R"((?:\s+|\xC2\xA0|/\*.*?(?:\*/|$))*)"), Pattern(R"('(?:[^']|'')*'?|"(?:[^"]|"")*"?)"),
      Pattern(R"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\.[a-z_]\b)"), Pattern(R"([a-z_\x80-\xff][\w\x80-\xff]*)"),
      Pattern(R"([<>^~]=|<>|><|\*\*|\|\||@@)")};
  return kSyntax;
}

// A macro's call needs no semicolon.
void skip_macro_calls(Tokens& tokens) {
  while (tokens.at("%")) {
    Tokens ahead = tokens;
    ahead.take();
    if (ahead.at("let|put|macro|mend|if|else|do|end|global|local|inc|include")) return;
    ahead.take();
    if (ahead.at("(")) ahead.skip();
    if (!ahead.at("data|proc|run")) return;
    tokens = ahead;
  }
}

// Nests the statements of one step.
class Nester {
 public:
  Nester(std::vector<Tokens> statements, SasProgram& program, WorkLimit& work)
      : statements_(std::move(statements)), program_(program), work_(work) {}

  std::vector<SasStatement> run() {
    std::vector<SasStatement> nested;
    while (next_ < statements_.size()) nested.push_back(nest(statements_[next_++], 0));
    return nested;
  }

 private:
  bool at(std::string_view keywords) const {
    return next_ < statements_.size() && is_statement(statements_[next_], keywords);
  }

  SasStatement nest(Tokens tokens, size_t depth) {
    check_depth(depth, tokens.line());
    SasStatement statement{tokens,
                           {},
                           is_statement(tokens, "input"),
                           is_statement(tokens, "output"),
                           is_statement(tokens, "delete|return")};
    if (is_statement(tokens, "if")) {
      read_if(tokens, statement, depth);
    } else if (is_statement(tokens, "select")) {
      read_select(tokens, statement, depth);
    } else if (is_statement(tokens, "do")) {
      // The range of a loop is its condition, which no formula accepts.
      SasBranch block{tokens, {}};
      tokens.take();
      if (tokens.done()) block.condition.reset();
      while (next_ < statements_.size() && !at("end"))
        block.body.push_back(nest(statements_[next_++], depth + 1));
      ++next_;
      statement.branches.push_back(std::move(block));
    }
    for (const SasBranch& branch : statement.branches) {
      for (const SasStatement& inner : branch.body) {
        statement.reads |= inner.reads;
        statement.writes |= inner.writes;
        statement.leaves |= inner.leaves;
      }
    }
    return statement;
  }

  static bool seek_then(Tokens& tokens) {
    while (!tokens.done() && !tokens.at("then")) tokens.take();
    return tokens.accept("then");
  }

  void read_if(Tokens tokens, SasStatement& statement, size_t depth) {
    while (true) {
      tokens.take();
      const Tokens condition = tokens;
      if (!seek_then(tokens)) return;
      statement.branches.push_back({condition, {nest(tokens, depth + 1)}});
      if (!at("else")) return;
      tokens = statements_[next_++];
      tokens.take();
      if (Tokens ahead = tokens; !is_statement(tokens, "if") || !seek_then(ahead)) break;
    }
    statement.branches.push_back({std::nullopt, {nest(tokens, depth + 1)}});
  }

  void read_select(Tokens subject, SasStatement& statement, size_t depth) {
    subject.take();
    while (at("when|otherwise")) {
      Tokens tokens = statements_[next_++];
      std::optional<Tokens> condition;
      if (is_among(tokens.take().text, "when")) {
        const Tokens list = tokens;
        tokens.skip();
        const std::string_view values = list.rest().substr(0, list.rest().size() - tokens.rest().size());
        work_.charge(subject.rest().size(), list.line());
        condition.emplace(
            program_.texts.emplace_back(concat(subject.rest(), subject.done() ? "" : " in ", values)),
            list.line(), sas_syntax());
      }
      statement.branches.push_back({condition, {nest(tokens, depth + 1)}});
    }
    if (at("end")) ++next_;
  }

  std::vector<Tokens> statements_;
  size_t next_ = 0;
  SasProgram& program_;
  WorkLimit& work_;
};

}  // namespace

bool is_statement(Tokens tokens, std::string_view keywords) {
  // A variable or an array may be named like a statement, as in x + 1 and x(1) = 0.
  const bool is_likely_name = tokens.at("x|dm|list|file");
  return tokens.accept(keywords) && !tokens.at(is_likely_name ? "=|{|[|+|(" : "=|{|[");
}

SasProgram::SasProgram(std::string_view source) {
  static const Pattern kComment("[^;]*");
  static const Pattern kStatement(R"((?:/\*.*?(?:\*/|$)|'[^']*'?|"[^"]*"?|[^;])*)");
  // Data ends before the first line with a semicolon.
  static const Pattern kData(R"(;[^\n]*\n(?:[^;\n]*(?:\n|$))*)");
  static const Pattern kData4(R"(.*?(?:\n;;;;|$))");
  WorkLimit work;
  Tokens tokens(source, 1, sas_syntax());
  // An INPUT statement may also be given alone.
  std::optional<SasStep> step = SasStep{1};
  std::vector<Tokens> pending;
  const auto end_step = [&] {
    if (step) {
      step->statements = Nester(std::move(pending), *this, work).run();
      step->globals = globals.size();
      if (std::ranges::any_of(step->statements, &SasStatement::reads)) steps.push_back(std::move(*step));
    }
    step.reset();
    pending.clear();
  };
  for (; !tokens.done(); tokens.accept(";")) {
    if (Tokens ahead = tokens;
        tokens.at("*|**") || is_statement(tokens, "comment") || ahead.accept({"%", "*|**"})) {
      tokens.take_matching(kComment);
      continue;
    }
    Tokens statement = tokens.take_matching(kStatement);
    const Tokens whole = statement;
    skip_macro_calls(statement);
    // A macro that is called just before RUN may add statements to the step.
    if (step && whole.at("%") && statement.at("run")) pending.push_back(whole);
    if (is_statement(statement, "data|proc|run|quit|endsas")) {
      end_step();
      const size_t line = statement.line();
      if (statement.accept("data")) step = SasStep{line, statement};
    } else if (is_statement(statement, "datalines|cards|lines|datalines4|cards4|lines4")) {
      tokens.take_matching(statement.peek().text.ends_with('4') ? kData4 : kData);
      if (step) step->has_datalines = true;
      end_step();
    } else if (is_statement(statement, "filename|options|option|missing|invalue")) {
      globals.push_back(statement);
    } else if (step && !statement.done()) {
      work.charge(sizeof(SasStatement), statement.line());
      pending.push_back(statement);
    }
  }
  end_step();
}

}  // namespace fixedwidth::importing
