// Runs a DATA step once for each kind of record that its IF statements tell apart.

#include <algorithm>

#include "import/readers.h"
#include "import/statistics/formula.h"
#include "import/statistics/sas_file.h"
#include "import/statistics/sas_output.h"

namespace fixedwidth::importing {
namespace {

// These say how values are shown, or nothing about them.
constexpr std::string_view kSasWithoutEffect =
    "libname|title|title1|title2|title3|title4|title5|footnote|ods|put|putlog|file|list|x|dm|array";
constexpr std::string_view kDeclarations =
    "infile|length|informat|format|attrib|retain|label|keep|drop|rename";

// One way through the step.
struct Path {
  Dataset data;
  std::vector<DraftTest> when{};
  SasPointer pointer{};
  std::optional<std::string> output{};  // the dataset that an OUTPUT has named; empty for all
  bool is_filtered = false;
  bool has_ended = false;
  bool is_deleted = false;
  bool is_parent = false;
};

size_t size_of(const DraftTest& test) {
  size_t size = 0;
  for (const std::string& value : test.negated.empty() ? test.values : test.negated[0].values)
    size += sizeof(std::string) + value.size();
  return size;
}

class Step {
 public:
  Step(const SasProgram& source, const SasStep& step, Answers& answers)
      : step_(step), program_(Tool::Sas, answers), file_(source, step, rules_) {}

  Draft run() {
    read_datasets();
    declare_all(step_.statements);
    std::vector<Path> paths = run_all(step_.statements, {Path{Dataset(program_)}}, "");
    DistinctNames names;
    for (const Path& path : paths) type_names_.push_back(names.add(type_name(path)));
    inherit_retained(paths);

    std::vector<DraftRecord> records;
    for (size_t i = 0; i < paths.size(); ++i) {
      if (paths[i].pointer.lines != paths[0].pointer.lines)
        untranslatable(step_.line, "a step that reads more lines for some records than for others");
      records.push_back(finish(paths[i]));
      if (paths.size() > 1) records.back().name = type_names_[i];
    }
    if (records.size() == 2 && is_output(paths[0]) && records[1].keys.contains("skip")) {
      records.pop_back();
      records[0].name.clear();
    }
    file_.check_lengths(records);
    return draft_of(std::move(records), paths[0].pointer.lines, file_.keys());
  }

 private:
  void read_datasets() {
    static const Pattern kName(R"((?:'[^']*'|"[^"]*"|[^\s(/])+)");
    if (!step_.datasets) return;
    for (Tokens tokens = *step_.datasets; !tokens.done() && !tokens.at("/");) {
      const std::string name = lower(tokens.take_matching(kName).rest());
      if (name.empty()) tokens.refuse_next();
      options_.emplace(name, tokens);
      if (tokens.at("(")) tokens.skip();
    }
  }

  // Declarations hold for the whole step, wherever they stand.
  void declare_all(const std::vector<SasStatement>& statements) {
    for (const SasStatement& statement : statements) {
      for (const SasBranch& branch : statement.branches) declare_all(branch.body);
      Tokens tokens = statement.tokens;
      has_output_ |= is_statement(tokens, "output");
      has_input_ |= is_statement(tokens, "input");
      if (!is_statement(tokens, kDeclarations)) continue;
      if (tokens.at("label|attrib|keep|drop|rename")) closing_.push_back(tokens);
      if (tokens.accept("infile")) {
        file_.read_infile(tokens);
      } else if (tokens.accept("retain")) {
        declare_retained(tokens);
      } else if (!has_input_ && tokens.at("length|informat|format|attrib")) {
        declare_text(tokens);
      }
    }
  }

  // A $ makes text of the names before it.
  void declare_text(Tokens& tokens) {
    static const Pattern kFormat(R"(\$\s*\d+\.?\d*|\$?\s*\w*\.\d*|\d+|\$)");
    static const Pattern kWidth(R"(^\$\s*(?:char)?(\d{1,5})\b)");
    const bool is_length = is_among(tokens.take().text, "length");
    Dataset none(program_);
    std::vector<std::string> names;
    while (!tokens.done()) {
      const std::string_view format = tokens.take_matching(kFormat).rest();
      if (format.starts_with('$')) {
        int64_t width = 0;
        RE2::PartialMatch({format.data(), format.size()}, kWidth, &width);
        for (const std::string& name : names) {
          rules_.text_variables.insert(lower(name));
          if (width > 0 && program_.widths.emplace(lower(name), width).second && is_length)
            rules_.lengths[lower(name)] = width;
        }
      }
      if (!format.empty()) {
        names.clear();
      } else if (Tokens ahead = tokens;
                 !tokens.at(Token::Kind::Word) || (ahead.take(), ahead.at("=") || ahead.accept({"-", "-"}))) {
        tokens.take();
      } else {
        std::ranges::move(none.take_names(tokens), std::back_inserter(names));
      }
    }
  }

  void declare_retained(Tokens& tokens) {
    Dataset none(program_);
    tokens.hint = kSkipHint;
    if (tokens.done() && !program_.skips_transformations) tokens.refuse("RETAIN of every variable");
    while (tokens.at(Token::Kind::Word)) {
      for (const std::string& name : none.take_names(tokens)) retained_.emplace(lower(name), tokens.line());
    }
    if (!program_.skips_transformations) tokens.expect_end();
  }

  std::vector<Path> run_all(const std::vector<SasStatement>& statements, std::vector<Path> paths,
                            const std::string& guard) {
    for (const SasStatement& statement : statements) {
      std::vector<Path> after;
      for (Path& path : paths) {
        program_.work.charge(sizeof(Token) + statement.tokens.rest().size(), statement.tokens.line());
        if (path.has_ended) {
          after.push_back(std::move(path));
        } else {
          std::ranges::move(run_one(statement, std::move(path), guard), std::back_inserter(after));
        }
      }
      paths = std::move(after);
    }
    return paths;
  }

  static std::vector<Path> only(Path path) {
    std::vector<Path> paths;
    paths.push_back(std::move(path));
    return paths;
  }

  std::vector<Path> run_one(const SasStatement& statement, Path path, const std::string& guard) {
    Tokens tokens = statement.tokens;
    const bool is_subsetting = statement.branches.empty() && is_statement(tokens, "if");
    // While a line is held, to pass over a record is to say that it has another layout.
    const bool may_fork = guard.empty() && (statement.reads || statement.writes ||
                                            (path.pointer.is_held && (is_subsetting || statement.leaves)));
    if (is_subsetting && may_fork) {
      tokens.take();
      if (const std::optional<DraftTest> test = test_in(tokens, path)) {
        auto [matching, rest] = fork(std::move(path), *test, tokens.line());
        for (Path& other : rest) delete_row(other);
        std::ranges::move(rest, std::back_inserter(matching));
        return matching;
      }
    }
    if (!statement.branches.empty()) return run_branches(statement, std::move(path), guard, may_fork);
    run_simple(statement.tokens, path, guard);
    return only(std::move(path));
  }

  std::vector<Path> run_branches(const SasStatement& statement, Path path, std::string guard, bool may_fork) {
    for (const SasBranch& branch : statement.branches) {
      if (branch.condition)
        program_.work.charge(sizeof(Token) + branch.condition->rest().size(), branch.condition->line());
    }
    const bool forks = may_fork && std::ranges::all_of(statement.branches, [&](const SasBranch& branch) {
                         return !branch.condition || test_in(*branch.condition, path);
                       });
    if (!forks && statement.reads && statement.branches.front().condition)
      statement.tokens.refuse("an INPUT that depends on more than the codes in one field");
    std::vector<Path> done;
    std::vector<Path> rest = only(std::move(path));
    if (!forks && program_.skips_transformations && statement.branches.front().condition) {
      if (statement.writes) rest[0].output.emplace();
      return rest;
    }
    for (const SasBranch& branch : statement.branches) {
      if (rest.empty()) break;
      if (!branch.condition) {
        rest = run_all(branch.body, std::move(rest), guard);
      } else if (forks) {
        const DraftTest test = *test_in(*branch.condition, rest[0]);
        auto [matching, others] = fork(std::move(rest[0]), test, branch.condition->line());
        std::ranges::move(run_all(branch.body, std::move(matching), guard), std::back_inserter(done));
        rest = std::move(others);
      } else {
        Tokens tokens = *branch.condition;
        if (is_statement(tokens, "do")) refuse_statement(tokens);
        const std::string holds = Formula(tokens, rest[0].data, guard).condition();
        if (!tokens.at("then")) tokens.expect_end();
        rest = run_all(branch.body, std::move(rest), holds);
        guard = rest[0].data.otherwise(guard, holds, tokens.line());
      }
    }
    std::ranges::move(rest, std::back_inserter(done));
    return done;
  }

  // Nothing unless the condition compares one field with codes, as in: type = 'H' or type in ('P', 'Q').
  static std::optional<DraftTest> test_in(Tokens tokens, Path& path) {
    const auto skip = [&](std::string_view words) {
      while (tokens.accept(words)) {
      }
    };
    DraftTest test;
    bool is_negated = false;
    do {
      skip("(");
      Dataset::Variable* variable = path.data.find(tokens.take().text);
      if (variable == nullptr || !variable->value.empty() || is_negated) return std::nullopt;
      if (!test.field.empty() && test.field != variable->field.name) return std::nullopt;
      test.field = variable->field.name;
      variable->is_used = true;
      skip(")");
      is_negated = tokens.accept("ne|^=|~=") || tokens.accept({"not", "in"});
      if (is_negated ? !test.values.empty() : !tokens.accept("=|eq|in")) return std::nullopt;
      skip("(");
      const Token::Kind kind = variable->kind == ValueKind::Text ? Token::Kind::String : Token::Kind::Number;
      if (!tokens.at(kind)) return std::nullopt;
      for (; tokens.at(kind); tokens.accept(",")) {
        test.values.emplace_back(kind == Token::Kind::String
                                     ? std::string(without_trailing_blanks(tokens.string()))
                                     : std::string(tokens.take().text));
      }
      skip(")");
    } while (tokens.accept("or") || tokens.accept("|"));
    if (!tokens.done() && !tokens.at("then")) return std::nullopt;
    return is_negated ? DraftTest{.negated = {test}} : test;
  }

  // The paths for records that pass the test, and for the rest. The first that matches wins, so those need no
  // test.
  static std::pair<std::vector<Path>, std::vector<Path>> fork(Path&& path, const DraftTest& test,
                                                              size_t line) {
    const DraftTest& plain = test.negated.empty() ? test : test.negated[0];
    for (const DraftTest& known : path.when) {
      if (known.field != plain.field) continue;
      path.data.program().work.charge(known.values.size() * plain.values.size(), line);
      const auto shared = std::ranges::count_if(
          known.values, [&](auto& value) { return std::ranges::count(plain.values, value) > 0; });
      if (shared > 0 && shared < std::ssize(known.values)) continue;
      if ((shared > 0) == test.negated.empty()) return {only(std::move(path)), {}};
      return {{}, only(std::move(path))};
    }
    path.data.charge_copy(line);
    for (const DraftTest& known : path.when)
      path.data.program().work.charge(sizeof(known) + size_of(known), line);
    Path matching = path;
    matching.when.push_back(test);
    return {only(std::move(matching)), only(std::move(path))};
  }

  static void delete_row(Path& path) {
    path.has_ended = true;
    path.is_deleted = !path.output;
  }

  [[noreturn]] static void refuse_statement(Tokens tokens) {
    tokens.hint = kSkipHint;
    tokens.refuse("the statement");
  }

  void run_simple(Tokens tokens, Path& path, const std::string& guard) {
    Tokens ahead = tokens;
    if (tokens.done() || is_statement(tokens, kSasWithoutEffect) || is_statement(tokens, kDeclarations) ||
        ahead.accept({"%", "let|put|mend|end|global|local"})) {
      return;
    }
    if (is_statement(tokens, "set|merge|update")) tokens.refuse("a step that also reads a dataset");
    if (is_statement(tokens, "input")) {
      if (path.output || (path.is_filtered && !path.pointer.is_held))
        tokens.refuse("an INPUT after a row is written or deleted");
      tokens.take();
      read_sas_input(tokens, rules_, path.pointer, path.data);
    } else if (is_statement(tokens, "output")) {
      if (path.output) tokens.refuse("a second OUTPUT for one record");
      tokens.take();
      path.output = lower(strip(tokens.rest()));
      if (!guard.empty()) path.data.keep_if(guard);
    } else if (guard.empty() && is_statement(tokens, "delete")) {
      delete_row(path);
    } else if (guard.empty() && is_statement(tokens, "return")) {
      path.has_ended = true;
    } else if (!program_.skips_transformations && !path.output) {
      transform(tokens, path, guard);
    } else if (!program_.skips_transformations && !retained_.empty()) {
      refuse_statement(tokens);
    }
  }

  void transform(Tokens& tokens, Path& path, const std::string& guard) {
    const Tokens statement = tokens;
    if (is_statement(tokens, "if|delete")) {
      const bool deletes = is_among(tokens.take().text, "delete");
      const std::string kept = deletes ? "false" : Formula(tokens, path.data).condition();
      path.data.keep_if(guard.empty() ? kept : concat("(", kept, " OR NOT ", guard, ")"));
      path.is_filtered = true;
      return tokens.expect_end();
    }
    const Token target = tokens.take();
    if (target.kind != Token::Kind::Word || !tokens.accept("=")) refuse_statement(statement);
    const std::string name(target.text);
    // A retained variable would keep the value that an earlier record left in it.
    if (retained_.contains(lower(name)) && !guard.empty() && path.data.find(name) == nullptr)
      refuse_statement(statement);
    Formula formula(tokens, path.data, guard);
    formula.assign(name, formula.value());
    tokens.expect_end();
  }

  static std::string type_name(const Path& path) {
    return path.when.empty() || path.when.back().values.empty()
               ? "other"
               : record_type_name(path.when.back().values[0]);
  }

  bool is_output(const Path& path) const { return !path.is_deleted && (path.output || !has_output_); }

  // RETAIN carries the fields of a household into the rows of its persons.
  void inherit_retained(std::vector<Path>& paths) {
    for (const auto& [name, line] : retained_) {
      program_.work.charge(paths.size() * sizeof(Token), line);
      std::vector<size_t> parents;
      for (size_t i = 0; i < paths.size(); ++i) {
        if (paths[i].data.find(name) != nullptr) parents.push_back(i);
      }
      for (Path& path : paths) {
        if (parents.empty() || !is_output(path) || path.data.find(name) != nullptr) continue;
        if (parents.size() > 1 || program_.used.contains(name))
          untranslatable(
              line, concat("RETAIN of ", quote(name), ", which is computed with or read in several places"),
              kSkipHint);
        path.data.inherit(paths[parents[0]].data, type_names_[parents[0]], name);
        paths[parents[0]].is_parent = true;
      }
    }
  }

  DraftRecord finish(Path& path) {
    std::string dataset = path.output.value_or("");
    if (!is_output(path)) {
      path.data.keep_only({}, step_.line);
    } else {
      if (dataset.empty() && options_.size() == 1) dataset = options_.begin()->first;
      if (options_.size() > 1 && !options_.contains(dataset))
        untranslatable(step_.line, "a record that goes to several datasets");
      apply_closing_statements(closing_, path.data);
      if (options_.contains(dataset)) apply_dataset_options(options_.at(dataset), path.data);
    }
    DraftRecord record = path.data.finish();
    record.when = path.when;
    if (is_output(path) && options_.size() > 1)
      record.keys["target"] = plain_name(dataset.substr(dataset.rfind('.') + 1));
    if (!is_output(path))
      record.keys = path.is_parent ? DraftKeys{{"where", "false"}} : DraftKeys{{"skip", true}};
    return record;
  }

  const SasStep& step_;
  Program program_;
  SasInputRules rules_;
  SasFile file_;
  std::map<std::string, Tokens> options_;  // of each dataset that the step makes
  std::map<std::string, size_t> retained_;
  std::vector<Tokens> closing_;  // the statements that take effect when a row is written
  std::vector<std::string> type_names_;
  bool has_input_ = false;
  bool has_output_ = false;
};

}  // namespace

Draft read_sas(std::string_view source, Answers& answers) {
  const SasProgram program(source);
  if (program.steps.empty()) invalid(1, "the program has no DATA step with an INPUT statement");
  return Step(program, program.steps[answers.take_table(lines_of(program.steps))], answers).run();
}

}  // namespace fixedwidth::importing
