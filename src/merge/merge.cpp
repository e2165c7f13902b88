// How a Merge stages its rows, and chooses those that a round writes.

#include "merge/merge.h"

#include "common/text.h"
#include "pg/catalog.h"

namespace fixedwidth {
namespace {

bool may_select_all(Oid table) {
  return pg::call(pg_class_aclcheck, table, GetUserId(), AclMode{ACL_SELECT}) == ACLCHECK_OK;
}

bool waits_for_merge(const std::pair<const int, ParentColumn*>& field) {
  return field.second->known == ParentColumn::Known::AfterMerge;
}

}  // namespace

Merge::Merge(const Setup& setup, int type, std::vector<ParentColumn*> read_by_children)
    : setup_(setup),
      write_options_(*setup.layout.types[type].write_options),
      rejects_(setup.options.refuses_rows),
      columns_(setup.relation, setup.layout.types[type], setup.makers[type], setup.whole_rows),
      waits_for_parents_(std::ranges::any_of(setup.makers[type].parent_columns(), waits_for_merge)),
      stage_(setup.makers[type].descriptor(), columns_,
             write_options_.strategy != Strategy::OverwriteByPartition && !waits_for_parents_),
      parent_values_(RelationGetDescr(setup.relation), std::move(read_by_children)) {
  const RowMaker& maker = setup.makers[type];
  if (write_options_.strategy != Strategy::OverwriteByPartition) required_ = columns_.key;
  if (columns_.timestamp) required_.push_back(*columns_.timestamp);
  std::erase_if(required_, [&](const MergeColumn& column) {
    return std::ranges::count(maker.unknown(), column.attribute) > 0;
  });
  // A deleting strategy may be allowed to read no more than the key.
  const bool can_pair =
      write_options_.upserts() || (write_options_.deletes_rows() && maker.unknown().empty() &&
                                   parent_values_.empty() && may_select_all(relation()));
  if (can_pair && !waits_for_parents_)
    unchanged_rows_.emplace(setup.relation, write_options_.strategy, columns_, maker);
  if (write_options_.strategy == Strategy::Sync) kept_keys_.emplace(stage_.rows().descriptor());
}

const MergeColumn* Merge::missing_value(const HeapTupleData& tuple) const {
  if (!HeapTupleHasNulls(&tuple)) return nullptr;
  const auto found = std::ranges::find_if(required_, [&](const MergeColumn& column) {
    return att_isnull(column.attribute, tuple.t_data->t_bits);
  });
  return found == required_.end() ? nullptr : &*found;
}

void Merge::add(HeapTuple tuple, RecordId record, Stage::Details& details) {
  if (!rejects_) details.bytes = {};
  const bool needs_details = rejects_ || !parents_.empty() || write_options_.truncates_partitions();
  const TupleTableSlot* row = stage_.add(tuple, record, needs_details ? &details : nullptr);
  if (unchanged_rows_) unchanged_rows_->note(*row);
}

bool Merge::keep_key_of(const Batch& batch, const Row& row) {
  RowMaker& maker = setup_.makers[row.type];
  const std::vector<int> key = attributes_of(columns_.key);
  return pg::call([&] {
    if (!maker.make_attributes(key, batch, row)) return false;
    const int count = kept_keys_->descriptor()->natts;
    auto* values = static_cast<Datum*>(palloc0(count * sizeof(Datum)));
    auto* nulls = static_cast<bool*>(memset(palloc(count), true, count));
    for (const int attribute : key) {
      values[columns_.position_of(attribute)] = maker.values()[attribute];
      nulls[columns_.position_of(attribute)] = false;
    }
    kept_keys_->add(values, nulls);
    return true;
  });
}

void Merge::prepare(const Input& input) {
  input_.emplace(input);
  Statements::Facts facts = stage_.facts();
  // A key is never NULL. One that a parent fills only looks so while it is staged.
  if (write_options_.strategy != Strategy::OverwriteByPartition)
    facts.has_null.assign(facts.has_null.size(), false);
  stage_.rows().has_distinct_keys = !facts.keys_repeat;
  statements_.emplace(relation(), write_options_.strategy, columns_, facts);
  refers_to_itself_ = std::ranges::any_of(parents_by_foreign_key(relation()),
                                          [&](Oid parent) { return share_rows(parent, relation()); });
  if (!write_options_.upserts()) return;
  // The writer neither moves a row to another partition nor takes less than a whole row.
  const std::vector<int> updated = attributes_of(statements_->updated_columns());
  updates_by_statement_ = can_see_update_statement(relation()) || !may_select_all(relation()) ||
                          pg::call([&] { return is_partitioned_by(setup_.relation, updated); });
  // Trying the rows in parts cannot tell which of them a statement makes an orphan in its own table.
  selects_updated_rows_ =
      !updates_by_statement_ ||
      (rejects_ && refers_to_itself_ && may_select_all(relation()) && family_of(relation()).size() == 1);
}

void Merge::begin_round() {
  // Whatever an earlier round made has gone with its subtransaction.
  round_rows_.reset();
  written_.clear();
  must_redo_ = false;
  leave_out_refused();
}

void Merge::replace_rows(Tuplestore rows) {
  if (round_rows_) round_rows_->close();
  round_rows_ = rows;
}

// Takes the refused records out of the round, and refuses their children. Returns whether it took out any.
bool Merge::leave_out_refused() {
  const auto has_refusals = [](const Parent& parent) { return parent.merge->refusals() > 0; };
  if (refusals() == 0 && std::ranges::none_of(parents_, has_refusals)) return false;
  const uint64_t before = rows().size();
  const ErrorData* bad_parent = pg::error_data(Error(sqlstate::kForeignKey, "its parent is a bad record"));
  replace_rows(rows().filter([&](TupleTableSlot* row) {
    const RecordId record = stage_.record_of(*row);
    stage_.read_details(*row, details_);
    for (size_t i = 0; i < parents_.size(); ++i) {
      if (parents_[i].merge->refusals_.find(details_.parents[i]) != nullptr)
        refusals_.add(record, *bad_parent);
    }
    return refusals_.find(record) == nullptr;
  }));
  return rows().size() < before;
}

void Merge::fill_parent_columns() {
  Tuplestore filled(rows().descriptor());
  MemoryContext scratch = pg::new_context();
  const auto fill = [&](TupleTableSlot* row) {
    stage_.read_details(*row, details_);
    RowMaker& maker = setup_.makers[details_.type];
    for (const auto& [field, column] : maker.parent_columns()) {
      const int attribute = maker.attribute_of(field);
      if (column->known != ParentColumn::Known::AfterMerge || attribute < 0) continue;
      const size_t parent =
          std::ranges::find(parents_, column->parent_type, &Parent::type) - parents_.begin();
      parents_[parent].merge->parent_values_.seek(details_.parents[parent]);
      const size_t position = columns_.position_of(attribute);
      MemoryContext caller = MemoryContextSwitchTo(scratch);
      ErrorData* error =
          maker.read_parent_column(field, row->tts_values[position], row->tts_isnull[position]);
      MemoryContextSwitchTo(caller);
      if (error != nullptr) return refuse(stage_.record_of(*row), error);
    }
    filled.add(row->tts_values, row->tts_isnull);
  };
  rows().for_each([&](TupleTableSlot* row) {
    fill(row);
    MemoryContextReset(scratch);
  });
  MemoryContextDelete(scratch);
  replace_rows(filled);
}

bool Merge::can_leave_unchanged_rows() const {
  return unchanged_rows_ && write_options_.deletes_rows() && !round_rows_;
}

void Merge::remove_old_rows(std::vector<Oid>& to_truncate) {
  if (write_options_.deletes_rows()) {
    sql::change(statements_->deletion(), {rows()}, true);
  } else if (write_options_.truncates_partitions()) {
    std::set<Oid> partitions;
    rows().for_each([&](TupleTableSlot* row) {
      stage_.read_details(*row, details_);
      partitions.insert(details_.partition);
    });
    to_truncate.insert(to_truncate.end(), partitions.begin(), partitions.end());
  } else if (kept_keys_) {
    if (waits_for_parents_ && refusals() > 0) throw unreadable_key_error();
    // A refused record keeps its key too. Foreign keys are checked at the round's end, since an update may
    // yet move a child away from a deleted parent.
    sql::change(statements_->deletion_of_absent_keys(),
                {waits_for_parents_ ? rows() : stage_.rows(), kept_keys_}, false);
  }
}

Error unreadable_key_error() {
  return {sqlstate::kDataException,
          R"(a rejected record's key cannot be read, so "sync" cannot tell which rows to delete)",
          "Mend the record, and load the file again."};
}

bool Merge::write() {
  // If the children of a refused parent are left out only now, their old rows have been deleted already.
  if (leave_out_refused() && write_options_.deletes() && !waits_for_parents_) return false;
  if (waits_for_parents_) {
    fill_parent_columns();
    std::vector<Oid> partitions;
    remove_old_rows(partitions);
    truncate_tables(partitions);
  }
  const size_t refused_before = refusals();
  if (write_options_.upserts()) {
    Tuplestore changes = select_changes();
    refuse_forbidden_updates(changes);
    write_in_parts(changes, Scope::Whole);
    changes.close();
    if (excerpt_) excerpt_->close();
  } else {
    if (!parent_values_.empty()) parent_values_.set_rows(Tuplestore(parent_values_.descriptor()));
    write_in_parts(rows(), Scope::Whole);
  }
  // A refused record may have deleted or closed old rows, displaced an earlier record, or had children here.
  const bool refusal_has_effect = write_options_.deletes() || write_options_.strategy == Strategy::Scd2 ||
                                  (write_options_.upserts() && !rows().has_distinct_keys) ||
                                  std::ranges::count(parents_, this, &Parent::merge) > 0;
  if (must_redo_ || (refusals() > refused_before && refusal_has_effect)) return false;
  if (write_options_.upserts() && !parent_values_.empty()) {
    parent_values_.set_rows(
        select_in_file_order(statements_->values_of_current_rows(parent_values_.columns()), {rows()},
                             parent_values_.descriptor(), false));
  }
  return true;
}

// The query's rows have a column `record_id`.
Tuplestore Merge::select_in_file_order(const std::string& query, const sql::Sources& sources,
                                       TupleDesc descriptor, bool once) {
  const int record_id = ColumnNames(descriptor).find("record_id");
  bool in_order = true;
  RecordId last = 0;
  Tuplestore selected = sql::select(query, sources, descriptor, [&](TupleTableSlot* row) {
    const RecordId record = row->tts_values[record_id];
    in_order = in_order && (record > last || (record == last && !once));
    last = record;
  });
  // A join mostly keeps the order, and then a sort would be wasted.
  if (!in_order)
    std::exchange(selected, sql::select(Statements::in_file_order(once), {selected}, descriptor)).close();
  return selected;
}

// Returns the rows that change the table, in the order to write them in.
Tuplestore Merge::select_changes() {
  UnchangedRowFilter::Remainder remainder;
  if (unchanged_rows_ && !round_rows_ && rows().has_distinct_keys)
    remainder = unchanged_rows_->drop_unchanged(*statements_, stage_, !updates_by_statement_);
  const std::string query = statements_->changes(remainder.excerpt.has_value());
  const sql::Sources sources{remainder.records.value_or(rows()), remainder.excerpt};
  Tuplestore changes = statements_->has_several_versions()
                           ? sql::select(query, sources, rows().descriptor())
                           : select_in_file_order(query, sources, rows().descriptor(), true);
  if (remainder.records) remainder.records->close();
  excerpt_ = remainder.excerpt;
  return changes;
}

// Refuses the records that would change an identity, for which an UPDATE would fail as a whole, and those
// whose row a policy hides, which an UPDATE would skip in silence.
void Merge::refuse_forbidden_updates(Tuplestore& changes) {
  std::map<RecordId, ErrorData*> forbidden;
  const auto find = [&](const std::string& query, ErrorData* error) {
    sql::for_each(query, {changes, std::nullopt, true},
                  [&](TupleTableSlot* row) { forbidden.emplace(row->tts_values[0], error); });
  };
  const char* name = RelationGetRelationName(setup_.relation);
  if (has_policies(relation()))
    find(statements_->hidden_from_updates(), pg::call(policy_violation, name, nullptr, CurrentMemoryContext));
  if (!columns_.identities.empty()) {
    find(statements_->changing_identities(), pg::call([&] {
           return violation(
               CurrentMemoryContext, ERRCODE_GENERATED_ALWAYS,
               R"(the record would change column "%s" of "%s", an identity that is GENERATED ALWAYS)",
               NameStr(columns_.identities.front().form.attname), name);
         }));
  }
  if (forbidden.empty()) return;
  for (const auto& [record, error] : forbidden)
    pg::call([&, record = record, error = error] { refuse(record, error); });
  std::exchange(changes, changes.filter([&](TupleTableSlot* row) {
    return !forbidden.contains(stage_.record_of(*row));
  })).close();
}

void Merge::refuse(RecordId record, ErrorData* error) {
  if (rejects_) return refusals_.add(record, *error);
  locate(*error, {record}, input_->locator, input_->describer);
  throw pg::ServerError(error);
}

void Merge::end_round() {
  if (round_rows_) round_rows_->close();
  round_rows_.reset();
  parent_values_.close();
}

void Merge::reject_refused(RejectPolicy& policy) {
  if (refusals() == 0) return;
  MemoryContext scratch = pg::new_context();
  stage_.rows().rewind();
  while (const TupleTableSlot* row = stage_.rows().next()) {
    const ErrorData* shared = refusals_.find(stage_.record_of(*row));
    if (shared == nullptr) continue;
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    stage_.read_details(*row, details_);
    // Describing an error may change it.
    ErrorData error = *shared;
    policy.reject(input_->locator.recall(stage_.record_of(*row), details_.byte_offset, details_.bytes),
                  {{Outcome::Deferred, 0, details_.type}, &error});
    MemoryContextSwitchTo(caller);
    MemoryContextReset(scratch);
  }
}

void Merge::close() {
  stage_.rows().close();
  if (kept_keys_) kept_keys_->close();
}

}  // namespace fixedwidth
