#pragma once

#include "load/strategy/merge_columns.h"

namespace fixedwidth {

// The SQL of a merge, over the target `t` and the staged rows `s`.
class Statements {
 public:
  // What staging has learnt about the rows.
  struct Facts {
    bool keys_repeat = true;
    std::vector<bool> has_null;  // for each column of the key
  };

  Statements(Oid table, Strategy strategy, const MergeColumns& columns, Facts facts);

  // Deletes the rows that share a staged row's key.
  std::string deletion() const;

  // Selects these columns of those rows, and then `tableoid` and `ctid`.
  std::string old_rows(const std::vector<MergeColumn>& columns) const;

  // Selects these values of the rows that an upsert compares records with.
  std::string current_rows(const std::vector<std::string>& values) const;

  // Selects the staged rows that change the table. Several versions of a key come in order of time. Else the
  // rows come in any order, and once for each row that the table has of their key.
  std::string changes() const;
  bool has_several_versions() const {
    return strategy_ == Strategy::Scd2 && columns_.timestamp && facts_.keys_repeat;
  }

  // Selects each of the rows once.
  static std::string in_file_order();

  // These write any stretch of those rows. The last tells how many it wrote.
  std::vector<std::string> writing() const;

 private:
  std::string same_key() const;
  std::string replaced(std::string_view joining) const;
  std::string is_new() const;
  std::string has_changed() const;
  std::string needs_update() const;
  std::string staged_key() const;
  std::string one_for_each_key(const std::string& preference) const;
  std::string insertion(const std::string& more_columns = "", const std::string& more_values = "") const;
  std::string upsert() const;

  // Of scd2.
  std::string moment() const;
  std::string is_current() const;
  std::string unknown_versions(const std::string& rows) const;
  std::string new_versions() const;
  std::vector<std::string> versioning() const;

  std::string table_;
  Strategy strategy_;
  const MergeColumns& columns_;
  Facts facts_;
  std::string staged_;  // the columns of `s`, but for `known`
  std::string now_;
};

}  // namespace fixedwidth
