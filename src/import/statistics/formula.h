#pragma once

#include "import/statistics/dataset.h"

namespace fixedwidth::importing {

// Translates the expressions of a statement, under its tool's rules for missing values, and applies them.
class Formula final : public Translator {
 public:
  // `guard` is the SQL for when the statement runs, or empty for always.
  Formula(Tokens& tokens, Dataset& data, std::string guard = {});

  // Takes a condition. The result holds where it and the guard do.
  std::string condition();
  // Takes a condition, and adds it to the guard.
  void narrow() { guard_ = condition(); }
  // Takes the right side of an assignment.
  Sql value();
  void assign(const std::string& name, Sql value);
  // Takes rules such as (1, 2 = 0) (9 = SYSMIS).
  void recode(const std::string& from, const std::string& into);
  // Takes values and ranges, as in "1, 7 THRU 9", and tests `value` against them. `missing` is the
  // variable's.
  Sql among(const Sql& value, const std::string& missing = {});
  Sql raw_value(const std::string& name);

 private:
  Sql convert(Sql value, ValueKind kind) override;
  Sql name(const Token& word) override;
  Sql call(const std::string& function) override;
  Sql primary() override;
  Sql predicate(Sql operand) override;
  Sql combine(const Operator& found, Sql left, Sql right) override;

  Sql fit_width(const std::string& name, const Sql& text);
  Sql literal();
  Sql comparable(const Sql& value);
  void compare_with_dot(const Sql& value);
  Sql compare(const Form& form, const Sql& left, const Sql& right);
  Sql is_in(const Sql& value, const std::vector<Sql>& list);
  Sql is_missing(const Sql& value);

  Dataset& data_;
  const Tool tool_;
  std::string guard_;
  std::map<std::string, std::string> names_;  // of the variables that were read, by their SQL
};

}  // namespace fixedwidth::importing
