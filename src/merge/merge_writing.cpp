// How a Merge writes the rows of a round, and finds the records at fault when a command fails.

#include "merge/merge.h"
#include "pg/subtransaction.h"

namespace fixedwidth {
namespace {

// A statement that fails does not say for which row. Its rows are tried again in this many parts, and so on.
constexpr uint64_t kParts = 4;

template <typename Visit>
void for_each_part(Tuplestore& rows, Visit visit) {
  const uint64_t size = (rows.size() + kParts - 1) / kParts;
  rows.rewind();
  // The errors of failed attempts are copied to this context too, and freed with it.
  MemoryContext scratch = pg::new_context();
  MemoryContext caller = MemoryContextSwitchTo(scratch);
  for (uint64_t done = 0; done < rows.size(); done += size) {
    Tuplestore part = rows.take(size);
    visit(part);
    part.close();
    MemoryContextReset(scratch);
  }
  MemoryContextSwitchTo(caller);
  MemoryContextDelete(scratch);
}

// Returns the error, with the work undone, if a row may have caused it.
ErrorData* attempt(const std::function<void()>& work) {
  try {
    return pg::attempt_rows(work);
  } catch (const pg::ServerError& error) {
    if (!is_policy_violation(*error.data)) throw;
    return error.data;
  }
}

}  // namespace

void Refusals::add(RecordId record, const ErrorData& error) {
  auto known = by_message_.find(error.message);
  if (known == by_message_.end()) {
    auto* copy = static_cast<ErrorData*>(MemoryContextAllocZero(context_, sizeof(ErrorData)));
    copy->elevel = ERROR;
    copy->sqlerrcode = error.sqlerrcode;
    copy->message = MemoryContextStrdup(context_, error.message);
    if (error.domain != nullptr) copy->domain = MemoryContextStrdup(context_, error.domain);
    if (error.column_name != nullptr) copy->column_name = MemoryContextStrdup(context_, error.column_name);
    known = by_message_.emplace(copy->message, copy).first;
  }
  errors_.emplace(record, known->second);
}

void Refusals::add_all(const Refusals& other) {
  for (const auto& [record, error] : other.errors_) add(record, *error);
}

const ErrorData* Refusals::find(RecordId record) const {
  const auto found = errors_.find(record);
  return found == errors_.end() ? nullptr : found->second;
}

// If a row fails, nothing is done: which record is at fault must not depend on this shortcut.
bool Merge::write_changes_only() {
  const ErrorData* error = attempt([&] {
    std::optional<Tuplestore> changed = unchanged_rows_->delete_changed(*statements_, rows());
    Result unused;
    run_command(changed ? *changed : rows(), false, Scope::Whole, unused);
    if (changed) changed->close();
  });
  if (error != nullptr) return false;
  if (input_->locator.files() == 1) {
    written_[input_->locator.file_of(0)] = rows().size();
  } else {
    rows().for_each(
        [&](TupleTableSlot* row) { ++written_[input_->locator.file_of(stage_.record_of(*row))]; });
  }
  return true;
}

void Merge::write_in_parts(Tuplestore& rows, Scope scope) {
  Result result;
  if (!write_options_.merges()) {
    // These rows have only been delayed, so an error ends the load as it would have at once.
    try {
      run_command(rows, rejects_, Scope::Whole, result);
    } catch (const pg::ServerError& error) {
      locate(*error.data, fault_, input_->locator, input_->describer);
      throw;
    }
    return count(result);
  }

  ErrorData* error = attempt([&] { run_command(rows, rejects_, scope, result); });
  // The trigger of an UPDATE statement fails on an orphan that the writer has found too.
  if (error == nullptr || result.orphans.size() > 0) return count(result);
  if (scope == Scope::Part && may_mislead_parts(*error))
    return write_in_parts(rows, Scope::PartWithoutSelfReferences);
  if (rows.size() == 0 || !rejects_ || !is_rejectable(*error)) raise(rows, error, fault_);
  if (rows.size() > 1)
    return for_each_part(rows, [&](Tuplestore& part) { write_in_parts(part, Scope::Part); });
  rows.rewind();
  const RecordId record = stage_.record_of(*rows.next());
  pg::call([&] { refuse(record, error); });
}

// A row may refer to one in a later part, so a part can fail on a foreign key that the whole would not.
bool Merge::may_mislead_parts(const ErrorData& error) const {
  return refers_to_itself_ && error.sqlerrcode == ERRCODE_FOREIGN_KEY_VIOLATION;
}

bool Merge::is_rejectable(const ErrorData& error) const {
  return (pg::is_data_error(error) || is_policy_violation(error)) && !may_mislead_parts(error);
}

// Raises the error of the first record that fails. `fault` is what the writer could tell about this one.
void Merge::raise(Tuplestore& rows, ErrorData* error, Fault fault) {
  if (rows.size() == 1) {
    rows.rewind();
    fault.record = stage_.record_of(*rows.next());
    // The hint to reject such records would be wrong for a row that refers to its own table.
    fault.kind = may_mislead_parts(*error) ? Fault::Kind::AfterTrigger : Fault::Kind::Row;
  } else if (!(may_mislead_parts(*error) && fault.record)) {
    const Scope scope = may_mislead_parts(*error) ? Scope::Part : Scope::PartWithoutSelfReferences;
    bool is_misled = false;
    for_each_part(rows, [&](Tuplestore& part) {
      Result unused;
      ErrorData* found = is_misled ? nullptr : attempt([&] { run_command(part, rejects_, scope, unused); });
      if (found == nullptr) return;
      is_misled = may_mislead_parts(*found) && !(found->detail != nullptr && error->detail != nullptr &&
                                                 strcmp(found->detail, error->detail) == 0);
      if (!is_misled) raise(part, found, fault_);
    });
  }
  locate(*error, fault, input_->locator, input_->describer);
  throw pg::ServerError(error);
}

void Merge::run_command(Tuplestore& rows, bool may_refuse, Scope scope, Result& result) {
  const bool is_whole = scope == Scope::Whole;
  Table::Options options = setup_.options;
  options.refuses_rows = may_refuse;
  // An upsert writes its updates first, so only parts can tell which of two conflicting records is the later.
  options.refuses_duplicates = may_refuse && !write_options_.upserts();
  const std::vector<int> inserted = attributes_of(statements_->inserted_columns());
  if (write_options_.merges()) options.inserted_columns = inserted;
  if (write_options_.upserts() && selects_updated_rows_)
    options.updated_columns = attributes_of(statements_->updated_columns());

  std::optional<RecordId> counted;
  bool has_conflicts = false;
  const auto note_refusal = [&](RecordId record, ErrorData* error) {
    result.refusals.add(record, *error);
    has_conflicts = has_conflicts || error->sqlerrcode == ERRCODE_UNIQUE_VIOLATION;
    // The table may have the key in another row too, which has been updated.
    result.must_redo = result.must_redo || counted == record;
  };
  const auto listen = [&](PendingRow& row) {
    if (row.refusal != nullptr) return note_refusal(row.record, row.refusal);
    // A new version of `scd2` counts, and the one that it closes does not.
    if (row.dropped || (row.is_update() && columns_.valid_to) || (row.is_update() && counted == row.record))
      return;
    result.must_redo = result.must_redo || (row.is_update() && result.refusals.find(row.record) != nullptr);
    counted = row.record;
    ++result.written[input_->locator.file_of(row.record)];
    if (!write_options_.upserts() && !parent_values_.empty()) parent_values_.add(row);
  };
  // The rows of a part may lack a parent that a later part brings, so the next round decides.
  const auto refuse_late = [&](RecordId record, ErrorData* error) {
    if (is_whole) result.orphans.add(record, *error);
    result.must_redo = true;
    // A refused duplicate may take the orphan's place in the next round, and so be the parent of its
    // children.
    return !has_conflicts;
  };

  fault_ = {};
  MergeCommand command(setup_.relation, options, setup_.defaults_from, inserted, fault_, listen);
  if (write_options_.upserts() && !statements_->updated_columns().empty()) {
    update_rows(rows, is_whole, command, result);
  } else {
    command.open();
  }
  insert_rows(rows, command);
  if (scope == Scope::PartWithoutSelfReferences) {
    command.skip_self_references();
    result.must_redo = true;
  }
  command.finish(may_refuse ? LateKeyChecks::Refuse(refuse_late) : nullptr);
}

void Merge::update_by_statement(Tuplestore& rows, Result& result) {
  uint64_t updated = sql::change(statements_->update(), {rows}, false);
  if (columns_.valid_to) return;
  // Where a trigger has dropped rows, the statement does not tell which. They are taken to be the last.
  rows.for_each([&](TupleTableSlot* row) {
    if (updated == 0 || !stage_.is_known(*row)) return;
    --updated;
    ++result.written[input_->locator.file_of(stage_.record_of(*row))];
  });
}

// Updates the rows and opens the command, which must happen after an UPDATE statement and before the writer's
// own updates.
void Merge::update_rows(Tuplestore& rows, bool is_whole, MergeCommand& command, Result& result) {
  TupleDesc table = RelationGetDescr(setup_.relation);
  const auto select_updated = [&] {
    std::vector<MergeColumn> all;
    all.reserve(table->natts);
    for (int i = 0; i < table->natts; ++i) all.emplace_back(table, i);
    // An earlier part may have updated a row of the excerpt.
    const std::optional<Tuplestore> excerpt = is_whole && !updates_by_statement_ ? excerpt_ : std::nullopt;
    return select_in_file_order(statements_->updated_rows(table, excerpt.has_value()), {rows, excerpt},
                                describe_rows(all, {kRecordIdColumn, kCtidColumn}), false);
  };
  std::optional<Tuplestore> updated;
  if (updates_by_statement_) {
    if (selects_updated_rows_) updated = select_updated();
    update_by_statement(rows, result);
  }
  command.open();
  if (!updates_by_statement_) updated = select_updated();
  if (!updated) return;
  updated->for_each([&](TupleTableSlot* row) {
    const RecordId record = row->tts_values[table->natts];
    auto* old_version = reinterpret_cast<ItemPointer>(DatumGetPointer(row->tts_values[table->natts + 1]));
    updates_by_statement_ ? command.note_update(old_version, record)
                          : command.update(*row, old_version, record);
  });
  updated->close();
}

void Merge::insert_rows(Tuplestore& rows, MergeCommand& command) {
  if (!columns_.valid_from) {
    return rows.for_each([&](TupleTableSlot* row) {
      if (!stage_.is_known(*row)) command.insert(*row, stage_.record_of(*row));
    });
  }
  const std::vector<MergeColumn> columns = statements_->inserted_columns();
  Tuplestore versions =
      sql::select(statements_->new_versions(), {rows}, describe_rows(columns, {kRecordIdColumn}));
  versions.for_each([&](TupleTableSlot* row) { command.insert(*row, row->tts_values[columns.size()]); });
  versions.close();
}

void Merge::count(const Result& result) {
  for (const auto& [file, rows] : result.written) written_[file] += rows;
  // An orphan may have caused the other refusals, so the next round decides those again.
  pg::call([&] { refusals_.add_all(result.orphans.size() > 0 ? result.orphans : result.refusals); });
  must_redo_ = must_redo_ || result.must_redo;
}

}  // namespace fixedwidth
