#include "load/open_targets.h"

#include "common/text.h"
#include "load/attach.h"
#include "pg/catalog.h"
#include "pg/compat.h"
#include "pg/encoding.h"
#include "spec/columns.h"
#include "table/remote/engines.h"

extern "C" {
#include <utils/portal.h>
}

namespace fixedwidth {
namespace {

// These are the conditions of COPY FREEZE. No snapshot can hide a frozen row, so a rollback must take the
// whole relfilenode away, and no open cursor may be left to see the rows.
void require_can_freeze(const Target& target) {
  const auto is_old = [](Oid table) {
    Relation relation = table_open(table, RowExclusiveLock);
    const char kind = relation->rd_rel->relkind;
    const bool is_new =
        kind == RELKIND_RELATION && compat::relfilenode_subxact(relation) == GetCurrentSubTransactionId();
    table_close(relation, NoLock);
    return !is_new && kind != RELKIND_PARTITIONED_TABLE;
  };
  const bool merges = target.write_options.merges();
  const Oid filled = OidIsValid(target.new_partition) ? target.new_partition : target.oid;
  if (merges || std::ranges::any_of(family_of(filled), [&](Oid table) { return pg::call(is_old, table); })) {
    throw Error(
        sqlstate::kWrongState,
        concat(R"(cannot "freeze" the rows of )", target.name(),
               merges ? " in a merge" : ", which was not created or truncated in the current subtransaction"),
        R"(Use the strategy "overwrite".)");
  }
  if (!ThereAreNoReadyPortals()) {
    throw Error(
        unpack_sql_state(ERRCODE_INVALID_TRANSACTION_STATE),
        concat(R"(cannot "freeze" the rows of )", target.name(), " because of prior transaction activity"),
        "Close the transaction's cursors first.");
  }
}

std::vector<Oid> receivers_of(const Targets& targets) {
  std::vector<Oid> receivers(targets.all.size());
  std::ranges::transform(targets.all, receivers.begin(), &Target::receiver);
  return receivers;
}

}  // namespace

OpenTargets::OpenTargets(const Layout& layout, const Targets& targets, Options options)
    : layout_(layout), targets_(targets), options_(std::move(options)), observers_(receivers_of(targets)) {
  for (const Target& target : targets.all) open(target.receiver);
  find_parent_columns();
  const int types = static_cast<int>(layout.types.size());
  std::vector<Destination> destinations(types);
  for (int type = 0; type < types; ++type) destinations[type] = destination_of(type);
  bound_.emplace(layout, destinations, options_.load_id,
                 [&](std::deque<RowMaker>& makers) { open_tables(makers); });
  for (int type = 0; type < types; ++type) {
    const Table* table = table_of(type) == kNone ? nullptr : &tables_[table_of(type)];
    is_plain_.push_back(table != nullptr && !table->routes() && table->options().bounds == nullptr &&
                        !table->root().needs_completing && !looks_before_each_row(type, table->root()) &&
                        read_at_once_[type].empty());
  }
}

Relation OpenTargets::open(Oid oid) {
  Relation relation = pg::call(try_table_open, oid, RowExclusiveLock);
  if (relation == nullptr) throw Error(sqlstate::kUndefinedTable, "the target does not exist");
  return relations_.emplace_back(relation);
}

void OpenTargets::find_parent_columns() {
  for (int type = 0; type < static_cast<int>(layout_.types.size()); ++type) {
    const std::vector<Field>& fields = layout_.types[type].fields;
    for (int f = 0; table_of(type) != kNone && f < static_cast<int>(fields.size()); ++f) {
      const Field& field = fields[f];
      if (field.source != Source::ParentColumn) continue;
      const int table = table_of(field.parent.type);
      const std::string place = place_of(layout_.types[type], field);
      const std::string problem = "there is no field " + quote(field.parent_column);
      if (table == kNone)
        throw spec_error(place, problem, "Its record type has no target whose column it could be.");
      TupleDesc descriptor = RelationGetDescr(relations_[table]);
      const ColumnNames names(descriptor);
      const int attribute = names.find(field.parent_column);
      if (attribute < 0)
        throw spec_error(place, concat(problem, ", and no such column of ", targets_.all[table].name()),
                         names.suggest(field.parent_column));
      const FormData_pg_attribute& column = *TupleDescAttr(descriptor, attribute);
      const bool is_virtual = column.attgenerated != 0 && column.attgenerated != ATTRIBUTE_GENERATED_STORED;
      if (is_virtual || relations_[table]->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
        throw spec_error(
            place, concat("the value of ", quote(field.parent_column), " is not stored by this server"));
      // As with RETURNING, the caller gets to see a value that it has not given.
      if (!pg::call(has_column_privilege, targets_.all[table].oid, NameStr(column.attname),
                    AclMode{ACL_SELECT}))
        throw Error(sqlstate::kNoPrivilege,
                    concat("permission denied to read column ", quote(field.parent_column), " of ",
                           targets_.all[table].name()));
      using Known = ParentColumn::Known;
      const Known known = options_.dry_run                                     ? Known::Never
                          : targets_.all[table].route == Target::Route::Staged ? Known::AfterMerge
                                                                               : Known::AtOnce;
      parent_columns_[{type, f}] = {field.parent.type, column, known};
    }
  }
  for (int type = 0; type < static_cast<int>(layout_.types.size()); ++type) {
    read_at_once_.push_back(columns_read_from([&](const ParentColumn& column) {
      return column.parent_type == type && column.known == ParentColumn::Known::AtOnce;
    }));
    parent_rows_.push_back(read_at_once_.back().empty() ? nullptr : pg::new_context());
  }
}

std::vector<ParentColumn*> OpenTargets::columns_read_from(
    const std::function<bool(const ParentColumn&)>& holds) {
  std::vector<ParentColumn*> columns;
  for (auto& [field, column] : parent_columns_) {
    if (holds(column)) columns.push_back(&column);
  }
  return columns;
}

Destination OpenTargets::destination_of(int type) {
  Destination destination;
  destination.skipped = layout_.only_type >= 0 && layout_.only_type != type;
  if (table_of(type) == kNone) return destination;
  const Target& target = targets_.all[table_of(type)];
  Relation relation = relations_[table_of(type)];
  destination.descriptor = RelationGetDescr(relation);
  destination.name = target.name();
  destination.takes_tuples = true;
  // A staged row gets its defaults when it is inserted, if it is.
  using Use = ColumnDefaults::Use;
  destination.defaults = {target.receiver == target.oid ? relation : open(target.oid),
                          target.write_options.upserts()                              ? Use::None
                          : options_.dry_run || target.route == Target::Route::Staged ? Use::Constants
                                                                                      : Use::All,
                          [&target] { return has_row_triggers(target.receiver); },
                          [this] { return observers_.any(); }};
  for (auto& [field, column] : parent_columns_) {
    if (field.first == type) destination.parent_columns[field.second] = &column;
  }
  destination.keeps_flawed_rows = target.is(Strategy::Sync) && layout_.tolerant();
  destination.read_by_children = read_at_once_[type];
  add_timestamp_attribute(layout_, layout_.types[type], destination);
  return destination;
}

// Returns the options for writing the table.
Table::Options OpenTargets::options_for(int table, const std::deque<RowMaker>& makers) const {
  const Target& target = targets_.all[table];
  Relation relation = relations_[table];
  Table::Options options;
  for (int type = 0; type < static_cast<int>(makers.size()); ++type) {
    for (int i = 0; table_of(type) == table && i < RelationGetNumberOfAttributes(relation); ++i) {
      if (makers[type].field_of(i) >= 0) options.inserted_columns.push_back(i);
    }
  }
  options.bounds = target.bounds;
  options.refuses_rows = options.refuses_duplicates = options.returns_violations =
      options_.dry_run || layout_.on_error == OnError::Reject;
  if (options_.dry_run) return options;

  const bool with_policies = has_policies(target.receiver);
  // COPY ignores rules, but a merge, and a load that COPY would refuse, work as SQL does.
  options.inserts_by_statement =
      is_intercepted(target.receiver) ||
      (has_insert_rules(relation) && (with_policies || target.write_options.merges()));
  if (target.write_options.freeze) require_can_freeze(target);
  options.has_readers = target.is(Strategy::Swap);
  // Every query would see frozen rows at once, and a rollback of a merge's round could not remove them.
  options.frozen = (target.write_options.freeze || options.has_readers) &&
                   target.route == Target::Route::Direct && !with_policies &&
                   std::ranges::none_of(makers, &RowMaker::may_query);
  if (!target.write_options.merges()) options.indexes = target.write_options.indexes;
  return options;
}

void OpenTargets::open_tables(std::deque<RowMaker>& makers) {
  if (std::ranges::any_of(makers, &RowMaker::may_read_new_rows)) observers_.add_volatile_function();
  for (int table = 0; table < static_cast<int>(targets_.all.size()); ++table) {
    const Target& target = targets_.all[table];
    Table::Options options = options_for(table, makers);
    if (target.route != Target::Route::Direct) {
      add_merges(table, options, makers);
      options.returns_violations = true;
      options.refuses_duplicates = options_.dry_run;
      options.inserts_by_statement = false;
    }
    for (int type = 0; type < static_cast<int>(makers.size()); ++type) {
      if (table_of(type) == table)
        std::ranges::copy(makers[type].unknown(), std::back_inserter(options.unknown));
    }
    if (options_.partitions.contains(table)) {
      options.bounds = partition_condition(relations_[table], options_.partitions.at(table));
      options.bounds_exist = false;
    }
    if (!tables_.emplace_back(relations_[table], std::move(options)).routes() &&
        target.write_options.truncates_partitions()) {
      throw Error(
          sqlstate::kWrongObjectType,
          concat("cannot tell the partitions of ", target.name(), " that the records belong in"),
          R"(With "partition_by": "partitions", the target is partitioned by columns that have fields.)");
    }
  }
  merges_.link_parents(layout_);
  if (!options_.dry_run) command_.emplace(observers_, fault_);
  for (size_t table = 0; table < tables_.size(); ++table) {
    const bool writes = command_ && targets_.all[table].route == Target::Route::Direct;
    writers_.push_back(writes ? &command_->open(tables_[table]) : nullptr);
  }
}

void OpenTargets::add_merges(int table, Table::Options options, std::deque<RowMaker>& makers) {
  const Target& target = targets_.all[table];
  if (!options_.dry_run && target.write_options.merges() && is_of_citus(target.oid)) {
    throw Error(sqlstate::kNotSupported,
                "cannot merge into " + pg::quoted_name(RelationGetRelationName(relations_[table])) +
                    ", which is a table of Citus",
                "Load a staging table, and use MERGE or INSERT ... ON CONFLICT from there.");
  }
  // The writer can then raise the errors in file order.
  options.returns_violations = true;
  const Merge::Setup setup{layout_,
                           makers,
                           table,
                           relations_[table],
                           target.receiver == target.oid ? relations_[table] : open(target.oid),
                           std::move(options),
                           target.route == Target::Route::Delayed};
  for (int type = 0; type < static_cast<int>(makers.size()); ++type) {
    if (table_of(type) != table) continue;
    merges_.add(setup, type, columns_read_from([&](const ParentColumn& column) {
                  return table_of(column.parent_type) == table &&
                         column.known == ParentColumn::Known::AfterMerge;
                }));
  }
}

bool OpenTargets::must_check(int type, const HeapTupleData& tuple) const {
  if (!is_plain_[type] || tables_[table_of(type)].root().lacks_value(tuple)) return true;
  const Merge* merge = merges_.of(type);
  return merge != nullptr && merge->missing_value(tuple) != nullptr;
}

ErrorData* OpenTargets::check(Candidate& candidate, MemoryContext keep, bool& last) {
  const int type = candidate.row->type;
  const Merge* merge = merges_.of(type);
  if (const MergeColumn* column = merge != nullptr ? merge->missing_value(candidate.tuple) : nullptr) {
    const char* name = NameStr(column->form.attname);
    ErrorData* error = violation(keep, ERRCODE_NOT_NULL_VIOLATION,
                                 R"(null value in column "%s", which the strategy goes by)", name);
    error->column_name = MemoryContextStrdup(keep, name);
    return error;
  }
  PendingRow row{candidate.tuple};
  tables_[table_of(type)].place(row, keep);
  if (row.refusal != nullptr) return row.refusal;
  if (merge != nullptr && merge->write_options().truncates_partitions() &&
      !merge->write_options().overwrite_default) {
    const auto [known, is_new] = default_partitions_.try_emplace(row.leaf);
    if (is_new)
      known->second = default_partition_holding(RelationGetRelid(row.leaf->relation()), merge->relation());
    if (const Oid partition = known->second) {
      ErrorData* error =
          violation(keep, ERRCODE_CHECK_VIOLATION,
                    R"(the record belongs in the default partition "%s", which would be emptied for it)",
                    get_rel_name(partition));
      error->hint = MemoryContextStrdup(
          keep,
          R"(Create a partition for the record. If the file holds all rows of the default partition, set "overwrite_default": true.)");
      return error;
    }
  }
  candidate.root_tuple = std::exchange(candidate.tuple, row.tuple).t_data;
  candidate.leaf = row.leaf->number;
  if (!row.leaf->has_row_triggers) {
    set_parent_row(type, row);
  } else {
    // The trigger may change what the row's children will read.
    last = last || !read_at_once_[type].empty();
  }
  // A trigger or a policy may ask for currval.
  last = last || (bound_->makers[type].defaults().vary() && looks_before_each_row(type, *row.leaf));
  return nullptr;
}

bool OpenTargets::looks_before_each_row(int type, const Leaf& leaf) const {
  const TableWriter* writer = writers_[table_of(type)];
  return writer != nullptr ? writer->looks_before_each_row(leaf) : leaf.has_row_triggers;
}

void OpenTargets::set_parent_row(int type, PendingRow& row) {
  if (read_at_once_[type].empty()) return;
  MemoryContextReset(parent_rows_[type]);
  set_parent_columns(read_at_once_[type], *row.leaf, row.tuple, parent_rows_[type]);
}

void OpenTargets::close_staged_tables() {
  pg::call([&] {
    for (size_t table = 0; table < tables_.size(); ++table) {
      if (writers_[table] == nullptr) tables_[table].close();
    }
  });
}

void OpenTargets::close() {
  pg::call([&] {
    for (size_t table = 0; table < tables_.size(); ++table) {
      if (writers_[table] != nullptr) tables_[table].close();
    }
    for (Relation relation : relations_) table_close(relation, NoLock);
  });
}

}  // namespace fixedwidth
