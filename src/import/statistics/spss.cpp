// Finds the command that reads the file, and the record types that it has.

#include <algorithm>

#include "import/readers.h"
#include "import/statistics/spss_commands.h"
#include "import/statistics/spss_layout.h"
#include "import/statistics/spss_transformations.h"

namespace fixedwidth::importing {
namespace {

struct RecordType {
  Dataset data;
  DraftRecord record{};  // its name and test
  bool is_skipped = false;
};

class SpssProgram {
 public:
  SpssProgram(std::span<const Tokens> commands, Answers& answers)
      : commands_(commands), program_(Tool::Spss, answers) {}

  Draft run(size_t first) {
    // SPSS reads the file only when a later command needs the cases, with the settings of that time.
    const auto reader = std::find_if(commands_.begin() + first + 1, commands_.end(), runs_spss_data);
    for (Tokens tokens : std::span(commands_.begin(), reader)) {
      if (tokens.accept("set")) layout_.read_settings(tokens);
      if (tokens.accept({"fil*e", "han*dle"})) layout_.read_file_handle(tokens);
    }
    refuse_case_limit(commands_.first(first));
    next_ = first + 1;
    Tokens tokens = commands_[first];
    if (tokens.accept({"fil*e", "typ*e"})) {
      read_file_type(tokens);
    } else if (Dataset& data = types_.emplace_back(RecordType{Dataset(program_)}).data;
               tokens.accept({"get", "dat*a"})) {
      layout_.read_get_data(tokens, data);
    } else {
      tokens.accept({"dat*a", "lis*t"});
      layout_.read_data_list(tokens, data);
    }
    if (types_.empty() || types_[0].data.variables().empty())
      invalid(commands_[first].line(), "the layout lists no variables");

    std::vector<DraftRecord> records;
    for (RecordType& type : types_) {
      const bool is_parent = is_nested_ && &type != &types_.back();
      if (is_parent || type.is_skipped) {
        type.data.keep_only({}, tokens.line());
      } else {
        apply_spss_transformations(commands_.subspan(next_), type.data);
      }
      DraftRecord& record = records.emplace_back(type.data.finish());
      record.name = type.record.name;
      record.when = type.record.when;
      if (is_parent) record.keys["where"] = "false";
      if (type.is_skipped) record.keys = {{"skip", true}};
    }
    // SPSS passes over a record of no known type.
    if (!records.back().when.empty()) records.push_back({.keys = {{"skip", true}}});
    return layout_.finish(std::move(records));
  }

 private:
  // N OF CASES holds from before the layout too, unless a procedure or other data has used it up.
  void refuse_case_limit(std::span<const Tokens> before) const {
    for (auto at = before.rbegin(); at != before.rend() && !runs_spss_data(*at); ++at) {
      Tokens command = *at;
      command.hint = kSkipHint;
      if (command.at("n") && !program_.skips_transformations)
        command.refuse("a limit on the number of cases");
    }
  }

  void read_file_type(Tokens& tokens) {
    is_nested_ = tokens.at("nes*ted");
    tokens.expect("mix*ed|nes*ted");
    Dataset common(program_);
    const std::string tag = layout_.read_file_type(tokens, common);
    common.find(tag)->is_used = true;
    DistinctNames names;
    for (; next_ < commands_.size(); ++next_) {
      Tokens command = commands_[next_];
      if (command.accept({"end", "fil*e"})) break;
      if (command.accept({"rec*ord", "typ*e"})) {
        common.charge_copy(command.line());
        RecordType& type = types_.emplace_back(RecordType{common});
        read_record_type(command, common.find(tag)->field.name, type);
        type.record.name =
            names.add(type.record.when.empty() ? "other" : record_type_name(type.record.when[0].values[0]));
      } else if (!types_.empty() && command.accept({"dat*a", "lis*t"})) {
        layout_.read_data_list(command, types_.back().data);
      } else {
        command.refuse("the command within FILE TYPE");
      }
    }
    next_ = std::min(next_ + 1, commands_.size());
    // A case of a nested file is a record of the last type, with the fields of those above it.
    for (size_t i = 0; is_nested_ && i + 1 < types_.size(); ++i) {
      for (const Dataset::Variable& variable : types_[i].data.variables()) {
        if (variable.is_kept && types_.back().data.find(variable.name) == nullptr)
          types_.back().data.inherit(types_[i].data, types_[i].record.name, variable.name);
      }
    }
  }

  static void read_record_type(Tokens& tokens, const std::string& field, RecordType& type) {
    DraftTest test{field};
    for (; tokens.at(Token::Kind::String) || tokens.at(Token::Kind::Number); tokens.accept(","))
      test.values.push_back(tokens.at(Token::Kind::String) ? tokens.string()
                                                           : std::string(tokens.take().text));
    if (test.values.empty()) tokens.expect("oth*er");
    if (!test.values.empty()) type.record.when.push_back(std::move(test));
    type.is_skipped = tokens.accept("ski*p");
    tokens.expect_end();
  }

  std::span<const Tokens> commands_;
  size_t next_ = 0;
  Program program_;
  SpssLayout layout_;
  std::vector<RecordType> types_;
  bool is_nested_ = false;
};

}  // namespace

Draft read_spss(std::string_view source, Answers& answers) {
  const std::vector<Tokens> commands = spss_commands(source);
  std::vector<size_t> layouts;
  std::vector<size_t> lines;
  bool in_file_type = false;
  bool in_program = false;
  for (size_t i = 0; i < commands.size(); ++i) {
    Tokens tokens = commands[i];
    if (starts_spss_layout(tokens) && !in_file_type) {
      layouts.push_back(i);
      lines.push_back(tokens.line());
    }
    // A program may read each record in its own way. One DATA LIST alone is no such program.
    if (in_program && !Tokens(tokens).accept({"end", "inp*ut"}) &&
        !(starts_spss_layout(tokens) && Tokens(commands[i - 1]).accept("inp*ut")))
      tokens.refuse("the INPUT PROGRAM");
    in_program = Tokens(tokens).accept({"inp*ut", "pro*gram"}) || (in_program && !tokens.at("end"));
    in_file_type =
        Tokens(tokens).accept({"fil*e", "typ*e"}) || (in_file_type && !tokens.accept({"end", "fil*e"}));
  }
  if (layouts.empty()) invalid(1, "there is no DATA LIST, GET DATA or FILE TYPE");
  return SpssProgram(commands, answers).run(layouts[answers.take_table(lines)]);
}

}  // namespace fixedwidth::importing
