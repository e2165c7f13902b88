#pragma once

#include "merge/columns.h"
#include "table/write_command.h"

namespace fixedwidth {

// One command that hands a merge's new and updated rows to the table writer.
class MergeCommand {
 public:
  // Hears what became of each row. It may longjmp.
  using Listener = std::function<void(PendingRow&)>;

  // New rows have values for the `inserted` columns, and take the defaults of `defaults_from` for the others.
  MergeCommand(Relation table, Table::Options options, Relation defaults_from, std::vector<int> inserted,
               Fault& fault, Listener listener);

  // These take a row's values in the order of `inserted`, or of the table's columns. They may longjmp.
  void insert(const TupleTableSlot& values, RecordId record);
  void update(const TupleTableSlot& values, ItemPointer old_version, RecordId record);
  // Has the foreign keys checked in a row that an UPDATE statement has changed.
  void note_update(ItemPointer old_version, RecordId record) { writer_->note_update(record, *old_version); }

  // Call before the first row, and after any UPDATE statement whose triggers this command is to fire.
  void open();
  // Keeps the server's triggers from checking references within the table, so the caller must roll back.
  // Call it after the last row.
  void skip_self_references();
  void finish(const LateKeyChecks::Refuse& refuse);

 private:
  void add(PendingRow row, Datum* values, bool* nulls);
  void flush();

  Relation relation_;
  Table::Options options_;
  std::vector<int> inserted_;
  Fault& fault_;
  Listener listener_;
  Observers observers_;
  ColumnDefaults defaults_;
  WriteCommand command_;
  std::optional<Table> table_;
  TableWriter* writer_ = nullptr;

  ExprContext* context_ = nullptr;
  TupleTableSlot* new_row_ = nullptr;  // holds the constant defaults between rows
  MemoryContext tuples_ = pg::new_context();
  std::vector<PendingRow> pending_;
  size_t pending_bytes_ = 0;
};

}  // namespace fixedwidth
