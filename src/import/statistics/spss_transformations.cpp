#include "import/statistics/spss_transformations.h"

#include <algorithm>

#include "import/statistics/formula.h"
#include "import/statistics/spss_commands.h"

namespace fixedwidth::importing {
namespace {

// These read the data, and so end a TEMPORARY.
constexpr std::string_view kProcedures =
    "exe*cute|lis*t|fre*quencies|des*criptives|cro*sstabs|mea*ns|reg*ression|cor*relations|t|one*way|anova|"
    "manova|glm|"
    "unianova|exa*mine|fac*tor|rel*iability|gra*ph|ggraph|npar|nonpar|logistic|summarize|report|ctables|"
    "tables|sort";
// These change no value.
constexpr std::string_view kSpssWithoutEffect =
    "val*ue|var*iables|for*mats|pri*nt|wri*te|tit*le|sub*title|doc*ument|dis*play|sho*w|set|cd|cac*"
    "he|wei*ght|fil*ter|"
    "spl*it|use|fil*e|dataset|codebook|output|echo|preserve|restore|mrsets|sysfile";

constexpr std::string_view kSaves = "sav*e|xsave|exp*ort";

bool ends_data(const Tokens& command) {
  return command.at(kSaves) || command.at("get|new|finish") || starts_spss_layout(command);
}

class Transformer {
 public:
  explicit Transformer(Dataset& data) : data_(data), program_(data.program()) {}

  void run(std::span<const Tokens> commands) {
    for (Tokens tokens : commands) {
      tokens.hint = kSkipHint;
      program_.work.charge(tokens.rest().size(), tokens.line());
      if (tokens.at(kSaves)) return save(tokens);
      if (ends_data(tokens)) return;
      is_filtered_ |= tokens.at("filt*er|use");
      if (tokens.at(kProcedures)) {
        is_temporary_ = false;
        program_.used.clear();
      } else if (tokens.at("tem*porary")) {
        is_temporary_ = true;
      } else if (!is_temporary_ && !accept_dictionary_command(tokens) && !program_.skips_transformations) {
        transform(tokens);
        tokens.expect_end();
      }
    }
  }

 private:
  struct Block {
    std::string taken;  // the guard of the current branch
    std::string rest;   // that of the branches after it
  };

  std::string guard() const { return blocks_.empty() ? "" : blocks_.back().taken; }

  std::vector<std::string> take_list(Tokens& tokens) {
    std::vector<std::string> names;
    do {
      std::ranges::move(data_.take_names(tokens), std::back_inserter(names));
      tokens.accept(",");
    } while (tokens.at(Token::Kind::Word));
    return names;
  }

  bool accept_dictionary_command(Tokens& tokens) {
    if (tokens.accept({"var*iables", "lab*els"})) {
      read_labels(tokens);
    } else if (tokens.accept({"mis*sing", "val*ues"})) {
      read_missing_values(tokens);
    } else if (tokens.accept({"ren*ame", "var*iables"})) {
      rename(tokens, "");
    } else if (tokens.accept({"del*ete", "var*iables"})) {
      for (const std::string& name : take_list(tokens)) data_.drop(name);
    } else {
      return tokens.at(kSpssWithoutEffect) || tokens.accept({"add", "val*ue|doc*ument"}) ||
             tokens.accept({"end", "inp*ut"});
    }
    return true;
  }

  // A slip in a label changes no value, so it is passed over.
  void read_labels(Tokens& tokens) {
    std::vector<std::string> names;
    while (!tokens.done()) {
      if (tokens.at(Token::Kind::String)) {
        const std::string label = take_spss_string(tokens);
        for (const std::string& name : std::exchange(names, {})) data_.set_label(name, label, tokens.line());
      } else if (tokens.at("/")) {
        names.clear();
        tokens.take();
      } else if (data_.find(tokens.peek().text) != nullptr) {
        std::ranges::move(data_.take_names(tokens), std::back_inserter(names));
      } else {
        tokens.take();
      }
    }
  }

  // The codes stay in the data, as they do in SPSS. Only formulas take them for missing.
  void read_missing_values(Tokens& tokens) {
    while (!tokens.done()) {
      if (tokens.accept("/|,")) continue;
      const std::vector<std::string> names = take_list(tokens);
      tokens.expect("(");
      Tokens codes = tokens;
      bool are_numbers = !tokens.at(")");
      while (!tokens.done() && !tokens.at(")")) are_numbers &= tokens.take().kind != Token::Kind::String;
      const std::string_view written =
          strip(codes.rest().substr(0, codes.rest().size() - tokens.rest().size()));
      tokens.expect(")");
      const std::string test = are_numbers ? Formula(codes, data_).among({"$1", ValueKind::Number}).text : "";
      for (const std::string& name : names) {
        Dataset::Variable* variable = data_.find(name);
        if (variable == nullptr) continue;
        // It takes effect at once, and so also on the formulas that still wait for a procedure.
        if (program_.used.contains(lower(name)))
          codes.refuse(concat("MISSING VALUES after a formula that reads ", quote(name)));
        program_.work.charge(test.size() + written.size(), codes.line());
        variable->missing = variable->kind == ValueKind::Number ? test : "";
        variable->remark = written.empty() ? "" : concat("Missing values: ", written);
      }
    }
  }

  // The subcommands take effect in their order.
  void save(Tokens& tokens) {
    if (is_temporary_ && !program_.skips_transformations) tokens.refuse("a SAVE after TEMPORARY");
    while (!tokens.done()) {
      const std::string_view subcommand = tokens.take().text;
      tokens.accept("=");
      if (is_among(subcommand, "out*file")) {
        tokens.take();
      } else if (is_among(subcommand, "ren*ame")) {
        rename(tokens, "/");
      } else if (is_among(subcommand, "kee*p|dro*p")) {
        const std::vector<std::string> names = take_list(tokens);
        if (!tokens.done()) tokens.expect("/");
        if (is_among(subcommand, "kee*p")) {
          keep(names, tokens);
        } else {
          for (const std::string& name : names) data_.drop(name);
        }
      } else if (is_among(subcommand, "uns*elected") && tokens.at("del*ete") && is_filtered_ &&
                 !program_.skips_transformations) {
        tokens.refuse("a SAVE without the cases that a filter hides");
      }
    }
  }

  // KEEP also orders the variables, which bears only on a range in the rest of the command.
  void keep(const std::vector<std::string>& names, Tokens rest) {
    data_.keep_only(names, rest.line());
    if (std::ranges::is_sorted(names, {}, [&](const std::string& name) { return data_.find(name); })) return;
    program_.work.charge(rest.rest().size(), rest.line());
    for (; !rest.done(); rest.take()) {
      if (rest.at("to|all")) rest.refuse("a range of variables that KEEP has reordered");
    }
  }

  // `end` is the symbol that ends the list, if any does.
  void rename(Tokens& tokens, std::string_view end) {
    std::vector<std::string> from;
    std::vector<std::string> to;
    while (!tokens.done() && tokens.peek().text != end) {
      if (tokens.accept("/")) continue;
      const bool has_parentheses = tokens.accept("(");
      std::ranges::move(take_list(tokens), std::back_inserter(from));
      tokens.expect("=");
      if (has_parentheses || from.size() > to.size() + 1) {
        std::ranges::move(take_new_names(tokens, "to", program_.work), std::back_inserter(to));
      } else {
        to.push_back(tokens.word());
      }
      if (has_parentheses) tokens.expect(")");
    }
    data_.rename(from, to, tokens.line());
  }

  void transform(Tokens& tokens) {
    if (tokens.at("com*pute|if")) {
      Formula formula(tokens, data_, guard());
      if (is_among(tokens.take().text, "if")) formula.narrow();
      const std::string name = tokens.word();
      // A scratch variable keeps its value from one case to the next.
      if (name.starts_with('#')) tokens.refuse("the scratch variable " + quote(name));
      tokens.expect("=");
      formula.assign(name, formula.value());
    } else if (tokens.accept("rec*ode")) {
      recode(tokens);
    } else if (tokens.accept({"sel*ect", "if"})) {
      const std::string kept = Formula(tokens, data_).condition();
      data_.keep_if(blocks_.empty() ? kept : concat("(", kept, " OR ", guard(), " IS NOT TRUE)"));
    } else if (tokens.at("str*ing|num*eric")) {
      declare(tokens);
    } else if (!accept_branch(tokens)) {
      tokens.refuse("the command");
    }
  }

  bool accept_branch(Tokens& tokens) {
    if (tokens.accept({"do", "if"})) {
      check_depth(blocks_.size(), tokens.line());
      blocks_.push_back({"", guard()});
    } else if (blocks_.empty() || !tokens.at("else|end")) {
      return false;
    } else if (tokens.accept({"end", "if"})) {
      blocks_.pop_back();
      return true;
    } else if (tokens.expect("else"); !tokens.accept("if")) {
      blocks_.back().taken = blocks_.back().rest;
      return true;
    }
    Block& block = blocks_.back();
    block.taken = Formula(tokens, data_, block.rest).condition();
    block.rest = data_.otherwise(block.rest, block.taken, tokens.line());
    return true;
  }

  void declare(Tokens& tokens) {
    const bool is_text = is_among(tokens.take().text, "str*ing");
    while (!tokens.done()) {
      const std::vector<std::string> names = take_new_names(tokens, "to", program_.work);
      const std::string_view format = tokens.accept("(") ? tokens.take().text : "";
      for (const std::string& name : names) {
        data_.assign(name, is_text ? Sql{"''", ValueKind::Text} : Sql{"null::numeric", ValueKind::Number},
                     tokens.line());
        if (is_text)
          program_.widths[lower(name)] =
              whole_number(format.substr(format.empty() ? 0 : 1), tokens.line(), "the width", 1);
      }
      tokens.accept(")");
      tokens.accept("/");
    }
  }

  void recode(Tokens& tokens) {
    do {
      const std::vector<std::string> names = take_list(tokens);
      const Tokens rules = tokens;
      while (tokens.at("(")) tokens.skip();
      const std::vector<std::string> targets = tokens.accept("into") ? take_list(tokens) : names;
      if (targets.size() != names.size()) tokens.refuse("lists of different lengths");
      for (size_t i = 0; i < names.size(); ++i) {
        Tokens each = rules;
        Formula(each, data_, guard()).recode(names[i], targets[i]);
      }
      tokens.accept("/");
    } while (!tokens.done());
  }

  Dataset& data_;
  Program& program_;
  std::vector<Block> blocks_;
  bool is_temporary_ = false;
  bool is_filtered_ = false;
};

}  // namespace

bool runs_spss_data(const Tokens& command) { return command.at(kProcedures) || ends_data(command); }

void apply_spss_transformations(std::span<const Tokens> commands, Dataset& data) {
  Transformer(data).run(commands);
}

}  // namespace fixedwidth::importing
