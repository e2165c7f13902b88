#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "import/draft.h"
#include "import/names.h"
#include "import/syntax/translator.h"

// SAS, Stata and SPSS all read fields into variables, and then let statements change those.
namespace fixedwidth::importing {

enum class Tool { Sas, Stata, Spss };

inline constexpr const char* kSkipHint =
    R"(To load the values as the file has them, set "transformations": "skip" in the overrides.)";

// What the record types of one program share.
struct Program {
  Program(Tool tool, Answers& answers)
      : tool(tool), skips_transformations(answers.take_skip_transformations()) {}

  const Tool tool;
  const bool skips_transformations;
  WorkLimit work;
  // Every variable of any record type. In the others it is missing.
  std::map<std::string, ValueKind> kinds;
  // The widths that text variables are declared to have, by their names in lower case.
  std::map<std::string, int64_t> widths;
  // The variables, in lower case, that expressions have read.
  std::set<std::string> used;
};

// The variables of one record type, as the statements so far have left them. Names are spelt as in the
// program.
class Dataset {
 public:
  struct Variable {
    std::string name;
    ValueKind kind = ValueKind::Number;
    DraftColumn field{};  // of no length, if the variable was not read
    std::string value{};  // its SQL, once a statement has changed it
    std::string label{};
    std::string remark{};   // follows the label in the comment
    std::string missing{};  // SPSS's codes for missing values, as a Form that tests $1
    bool is_kept = true;
    bool is_step = false;  // `value` is the name of one of the steps
    bool is_used = false;  // an expression or a test reads the field
  };

  explicit Dataset(Program& program) : program_(&program) {}

  // `line` is the line of the record that it lies on.
  void add_field(const std::string& name, DraftColumn field, int64_t line);
  // Takes over a field of the latest record of another type.
  void inherit(Dataset& parent, const std::string& parent_type, const std::string& name);

  Variable* find(std::string_view name);
  const std::vector<Variable>& variables() const { return variables_; }
  Program& program() const { return *program_; }
  // Takes a name, or a range of them as the tool writes it.
  std::vector<std::string> take_names(Tokens& tokens);
  // The numbered names from the first to the last, or else the variables between those two.
  std::vector<std::string> numbered_range(const std::string& first, const std::string& last,
                                          const Tokens& tokens);

  // Nothing if no record type has the variable.
  std::optional<Sql> value_of(std::string_view name, size_t line);
  // The variable is added if it is new. `value` must be of its kind.
  void assign(const std::string& name, const Sql& value, size_t line);
  // The condition for the next branch: `guard` holds, and `taken` is false.
  std::string otherwise(const std::string& guard, const std::string& taken, size_t line);
  // Makes special missing values bad ones, in each field that the variable may have its value from.
  void refuse_special_missing(std::string_view name);
  void keep_if(const std::string& condition) { conditions_.push_back(condition); }
  void set_label(std::string_view name, std::string_view label, size_t line);
  void rename(const std::vector<std::string>& from, const std::vector<std::string>& to, size_t line);
  void drop(std::string_view name);
  void keep_only(const std::vector<std::string>& names, size_t line);

  void charge_copy(size_t line) const;
  DraftRecord finish() const;

 private:
  std::string key(std::string_view name) const;
  std::string add_step(const std::string& value, const std::string& type, size_t line);
  Variable& add(const std::string& name, ValueKind kind, size_t line);
  std::vector<std::string> between(const std::string& first, const std::string& last, const Tokens& tokens);

  Program* program_;
  std::vector<Variable> variables_;
  std::map<std::string, size_t> positions_;  // of those that are kept
  std::vector<DraftColumn> steps_;           // values that later statements read
  std::vector<std::string> conditions_;
  std::set<size_t>
      newly_used_;  // the fields that statements have read since special missing values were last refused
  DistinctNames field_names_;
};

// Takes a list of new names, in which `range_word` joins the first and last of numbered ones.
std::vector<std::string> take_new_names(Tokens& tokens, std::string_view range_word, WorkLimit& work);

// The length of each field, where several names share one range of columns.
int64_t share_of(int64_t columns, const std::vector<std::string>& names, size_t line);

// The whole spec. Unless `keys` has "short", a record may end anywhere.
Draft draft_of(std::vector<DraftRecord> records, int64_t lines, DraftKeys keys);

// Refuses a field that ends past `length`, which the program gives as its `option`.
void check_record_length(const std::vector<DraftRecord>& records, int64_t length, std::string_view option);

// Lets a date have other separators than its format, or fewer digits, as SAS and SPSS do. False if it is no
// date.
bool make_date_flexible(DraftColumn& field);

// A field whose blanks, or lone dot, mean a missing number.
DraftColumn numeric_field(size_t line, int64_t start, int64_t length, int64_t decimals);

}  // namespace fixedwidth::importing
