#include "merge/merge_command.h"

#include "common/limits.h"
#include "pg/catalog.h"

namespace fixedwidth {
namespace {

constexpr size_t kBytesAtOnce = limits::kMegabyte / 4;

}  // namespace

MergeCommand::MergeCommand(Relation table, Table::Options options, Relation defaults_from,
                           std::vector<int> inserted, Fault& fault, Listener listener)
    : relation_(table),
      options_(std::move(options)),
      inserted_(std::move(inserted)),
      fault_(fault),
      listener_(std::move(listener)),
      observers_({RelationGetRelid(table)}),
      defaults_(RelationGetDescr(table),
                [&](int attribute) { return std::ranges::count(inserted_, attribute) > 0; },
                {defaults_from, ColumnDefaults::Use::All,
                 [&] { return has_row_triggers(RelationGetRelid(table)); }}),
      command_(observers_, fault) {
  if (defaults_.may_read_rows()) observers_.add_volatile_function();
}

void MergeCommand::open() {
  // The rows that are updated may be those of the command before.
  pg::call(CommandCounterIncrement);
  writer_ = &command_.open(table_.emplace(relation_, options_));
}

// An UPDATE statement has queued its triggers already, but they take their functions from this command's
// estate.
void MergeCommand::skip_self_references() {
  const Oid table = RelationGetRelid(relation_);
  for (const Oid member : family_of(table)) {
    pg::call(LockRelationOid, member, AccessShareLock);
    const ResultRelInfo* info = pg::call(ExecGetTriggerResultRel, table_->estate(), member, nullptr);
    for (int i = 0; info->ri_TrigDesc != nullptr && i < info->ri_TrigDesc->numtriggers; ++i) {
      const Trigger& trigger = info->ri_TrigDesc->triggers[i];
      if (RI_FKey_trigger_type(trigger.tgfoid) != RI_TRIGGER_FK || !share_rows(trigger.tgconstrrelid, table))
        continue;
      pg::call(fmgr_info, trigger.tgfoid, &info->ri_TrigFunctions[i]);
      info->ri_TrigFunctions[i].fn_addr = [](FunctionCallInfo /*call*/) { return Datum{0}; };
    }
  }
}

void MergeCommand::insert(const TupleTableSlot& values, RecordId record) {
  fault_.record = record;
  if (new_row_ == nullptr) {
    context_ = CreateExprContext(table_->estate());
    new_row_ = ExecStoreAllNullTuple(
        ExecInitExtraTupleSlot(table_->estate(), RelationGetDescr(relation_), &TTSOpsVirtual));
    defaults_.evaluate_constants(new_row_, context_);
  }
  for (size_t i = 0; i < inserted_.size(); ++i) {
    new_row_->tts_values[inserted_[i]] = values.tts_values[i];
    new_row_->tts_isnull[inserted_[i]] = values.tts_isnull[i];
  }
  MemoryContext caller = MemoryContextSwitchTo(tuples_);
  defaults_.evaluate_varying(new_row_, context_);
  defaults_.check_domains(new_row_, context_);
  MemoryContextSwitchTo(caller);
  add({.record = record}, new_row_->tts_values, new_row_->tts_isnull);
}

void MergeCommand::update(const TupleTableSlot& values, ItemPointer old_version, RecordId record) {
  fault_.record = record;
  add({.record = record, .old_version = *old_version}, values.tts_values, values.tts_isnull);
}

void MergeCommand::add(PendingRow row, Datum* values, bool* nulls) {
  row.tuple =
      *pg::in_context(tuples_, [&] { return heap_form_tuple(RelationGetDescr(relation_), values, nulls); });
  table_->place(row, tuples_);
  fault_.record.reset();
  pending_.push_back(row);
  pending_bytes_ += row.tuple.t_len;
  // A default or a trigger may read the rows before its own, or ask for currval.
  if (pending_bytes_ >= kBytesAtOnce || defaults_.may_read_rows() ||
      writer_->looks_before_each_row(*row.leaf))
    flush();
}

void MergeCommand::flush() {
  writer_->write(pending_, tuples_);
  MemoryContext caller = MemoryContextSwitchTo(tuples_);
  for (PendingRow& row : pending_) listener_(row);
  MemoryContextSwitchTo(caller);
  pending_.clear();
  pending_bytes_ = 0;
  MemoryContextReset(tuples_);
}

void MergeCommand::finish(const LateKeyChecks::Refuse& refuse) {
  pg::call([&] { flush(); });
  command_.end_rows();
  command_.finish(refuse);
  pg::call([&] {
    table_->close();
    MemoryContextDelete(tuples_);
    CommandCounterIncrement();
  });
}

}  // namespace fixedwidth
