#pragma once

#include "merge/merge_command.h"
#include "merge/parent_values.h"
#include "merge/sql.h"
#include "merge/unchanged_row_filter.h"
#include "rows/reject_policy.h"
#include "table/truncation.h"

namespace fixedwidth {

// The staged records that turned out to be bad as they were written. They outlast any rollback.
class Refusals {
 public:
  // Keeps the first error of each record. May longjmp.
  void add(RecordId record, const ErrorData& error);
  void add_all(const Refusals& other);

  size_t size() const { return errors_.size(); }
  // Returns null for a good record.
  const ErrorData* find(RecordId record) const;

 private:
  MemoryContext context_ = CurrentMemoryContext;
  std::unordered_map<RecordId, const ErrorData*> errors_;
  // A million orphans have one message, which is kept once.
  std::map<std::string_view, const ErrorData*> by_message_;
};

// Stages the rows that fill the same columns of one table, and writes them when the input has ended.
//
// It writes in rounds. A rejected record must change no row, so where a record turns out to be bad after it
// has had an effect, the round is rolled back and done again without it.
class Merge {
 public:
  struct Setup {
    const Layout& layout;
    std::deque<RowMaker>& makers;
    int table;  // its number among the targets
    Relation relation;
    Relation defaults_from;
    Table::Options options;  // for writing
    bool whole_rows;         // the defaults are staged too
  };

  // What turns a staged row back into a line of a file.
  struct Input {
    const RecordLocator& locator;
    Describer& describer;
  };

  Merge(const Setup& setup, int type, std::vector<ParentColumn*> read_by_children);

  int table() const { return setup_.table; }
  Oid relation() const { return RelationGetRelid(setup_.relation); }
  const WriteOptions& write_options() const { return write_options_; }

  // Records of that type are parents of this merge's, and are staged in `parent`.
  void add_parent(int type, Merge& parent) { parents_.push_back({type, &parent}); }
  struct Parent {
    int type;
    Merge* merge;
  };
  const std::vector<Parent>& parents() const { return parents_; }
  // Whether its rows get values from their parents' rows, and so cannot be used before those are written.
  bool waits_for_parents() const { return waits_for_parents_; }

  // While the input is read. These may longjmp.

  // Returns the column of the key or the timestamp that is NULL in a row, if any.
  const MergeColumn* missing_value(const HeapTupleData& tuple) const;
  // `details` has its parents in the order of `parents`.
  void add(HeapTuple tuple, RecordId record, Stage::Details& details);
  // Under `sync`, a rejected record keeps its key's row. Returns false if the key cannot be read.
  bool keep_key_of(const Batch& batch, const Row& row);

  // After the input: `prepare`, and then each round in this order.

  void prepare(const Input& input);
  void begin_round();
  // Does all the work of a deleting strategy, but leaves the rows that would come back as they are.
  bool can_leave_unchanged_rows() const;
  bool write_changes_only();
  // Adds to `to_truncate` the partitions that are to be emptied.
  void remove_old_rows(std::vector<Oid>& to_truncate);
  // Returns false if the round must be rolled back.
  bool write();
  void end_round();

  // After the last round.

  size_t refusals() const { return refusals_.size(); }
  void reject_refused(RejectPolicy& policy);
  const std::map<size_t, uint64_t>& written_by_file() const { return written_; }
  void close();

 private:
  // What one command did. It counts only if the command is not rolled back.
  struct Result {
    std::map<size_t, uint64_t> written;  // by file
    Refusals refusals;
    Refusals orphans;  // found after the last row
    bool must_redo = false;
  };

  Tuplestore& rows() { return round_rows_ ? *round_rows_ : stage_.rows(); }
  void replace_rows(Tuplestore rows);
  bool leave_out_refused();
  void fill_parent_columns();
  Tuplestore select_in_file_order(const std::string& query, const sql::Sources& sources, TupleDesc descriptor,
                                  bool once);
  Tuplestore select_changes();
  void refuse_forbidden_updates(Tuplestore& changes);

  // Which rows a command writes. A part may refer to rows that only a later part brings.
  enum class Scope : uint8_t { Whole, Part, PartWithoutSelfReferences };

  void write_in_parts(Tuplestore& rows, Scope scope);
  void run_command(Tuplestore& rows, bool may_refuse, Scope scope, Result& result);
  void update_by_statement(Tuplestore& rows, Result& result);
  void update_rows(Tuplestore& rows, bool is_whole, MergeCommand& command, Result& result);
  void insert_rows(Tuplestore& rows, MergeCommand& command);
  void count(const Result& result);
  bool may_mislead_parts(const ErrorData& error) const;
  bool is_rejectable(const ErrorData& error) const;
  [[noreturn]] void raise(Tuplestore& rows, ErrorData* error, Fault fault);
  void refuse(RecordId record, ErrorData* error);

  Setup setup_;
  const WriteOptions& write_options_;
  bool rejects_;
  MergeColumns columns_;
  std::vector<MergeColumn> required_;
  bool waits_for_parents_;
  Stage stage_;
  std::optional<UnchangedRowFilter> unchanged_rows_;
  std::optional<Tuplestore> kept_keys_;
  std::vector<Parent> parents_;
  ParentValues parent_values_;
  Refusals refusals_;

  std::optional<Input> input_;
  std::optional<Statements> statements_;
  bool updates_by_statement_ = false;
  bool refers_to_itself_ = false;
  bool selects_updated_rows_ = false;
  Fault fault_;

  // These belong to the current round.
  std::optional<Tuplestore> round_rows_;  // the staged rows, where they are not all used as they are
  std::optional<Tuplestore>
      excerpt_;  // the current rows of the keys that change, where those have been gathered
  std::map<size_t, uint64_t> written_;
  bool must_redo_ = false;
  Stage::Details details_;
};

// The error for a rejected record under `sync`.
Error unreadable_key_error();

}  // namespace fixedwidth
