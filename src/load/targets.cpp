#include "load/targets.h"

#include "load/engines.h"
#include "server/compat.h"
#include "server/encoding.h"

namespace fixedwidth {

Oid target_of(const Layout& layout, const RecordType& type, Oid call_target, LOCKMODE lock) {
  const bool chosen = layout.only_type >= 0 && &type == &layout.types[layout.only_type];
  if (type.skip || (layout.only_type >= 0 && !chosen)) return InvalidOid;
  if (type.target.empty() || (chosen && OidIsValid(call_target))) return call_target;
  const char* name = pg::from_utf8(type.target);
  return pg::call([&] { return RangeVarGetRelid(compat::parse_table_name(name), lock, false); });
}

Targets::Targets(const Layout& layout, const Options& options) {
  open_relations(layout, options);
  std::vector<Destination> destinations(layout.types.size());
  for (size_t type = 0; type < destinations.size(); ++type) {
    Destination& destination = destinations[type];
    destination.skipped = layout.only_type >= 0 && layout.only_type != static_cast<int>(type);
    if (table_of_type_[type] == kNone) continue;
    destination.table = relations_[table_of_type_[type]];
    destination.descriptor = RelationGetDescr(destination.table);
    destination.name = "relation " + pg::quoted_name(RelationGetRelationName(destination.table));
    destination.dry_run = options.dry_run;
  }
  bound_.emplace(layout, destinations, options.load_id);

  for (size_t index = 0; index < relations_.size(); ++index)
    open_table(static_cast<int>(index), layout, options);
  for (const int index : table_of_type_) {
    const bool plain = index != kNone && !tables_[index].routes() &&
                       !tables_[index].root().needs_completing && !tables_[index].root().has_row_triggers;
    plain_leaves_.push_back(plain ? &tables_[index].root() : nullptr);
  }
}

void Targets::open_relations(const Layout& layout, const Options& options) {
  bool call_target_used = false;
  for (const RecordType& type : layout.types) {
    const Oid oid = target_of(layout, type, options.target, RowExclusiveLock);
    call_target_used = call_target_used || oid == options.target;
    const auto known =
        std::ranges::find(relations_, oid, [](Relation relation) { return RelationGetRelid(relation); });
    table_of_type_.push_back(oid == InvalidOid ? kNone : static_cast<int>(known - relations_.begin()));
    if (oid == InvalidOid || known != relations_.end()) continue;
    Relation relation = pg::call(try_table_open, oid, RowExclusiveLock);
    if (relation == nullptr) throw Error(sqlstate::kUndefinedTable, "the target does not exist");
    relations_.push_back(relation);
  }
  if (options.target != InvalidOid && !call_target_used) {
    throw Error(sqlstate::kInvalidParameter,
                "no record type goes to the call's target, since each names its own",
                "Pass NULL as the target.");
  }
}

void Targets::open_table(int index, const Layout& layout, const Options& options) {
  Relation relation = relations_[index];
  Table::Options table;
  table.intercepted = !options.dry_run && is_intercepted(relation);
  table.softly = options.dry_run || layout.on_error == OnError::Reject;
  for (size_t type = 0; type < table_of_type_.size(); ++type) {
    if (table_of_type_[type] != index) continue;
    const RowMaker& maker = bound_->makers[type];
    table.unknown.insert(table.unknown.end(), maker.unknown().begin(), maker.unknown().end());
    for (int attribute = 0; attribute < maker.descriptor()->natts; ++attribute) {
      if (maker.field_of(attribute) < 0) continue;
      table.columns =
          pg::call(bms_add_member, table.columns, attribute + 1 - FirstLowInvalidHeapAttributeNumber);
    }
  }
  tables_.emplace_back(relation, std::move(table));
}

bool Targets::must_examine(int type, const HeapTupleData& tuple, Leaf*& leaf) const {
  leaf = plain_leaves_[type];
  return leaf == nullptr || leaf->lacks_value(tuple);
}

ErrorData* Targets::examine(Candidate& candidate, MemoryContext keep, bool& last) {
  Table& table = tables_[table_of_type_[candidate.row->type]];
  Leaf& leaf = table.routes() ? table.route(candidate.tuple, keep) : table.root();
  candidate.leaf = &leaf;
  if (leaf.has_row_triggers) {
    // A trigger may ask for currval.
    last = last || bound_->makers[candidate.row->type].has_volatile_defaults();
    return nullptr;
  }
  if (!leaf.needs_completing && !leaf.lacks_value(candidate.tuple)) return nullptr;

  ResetPerTupleExprContext(table.estate());
  ExecStoreHeapTuple(&candidate.tuple, leaf.slot, false);
  if (ErrorData* error = table.complete(leaf, keep)) return error;
  if (TTS_SHOULDFREE(leaf.slot)) {
    MemoryContext caller = MemoryContextSwitchTo(keep);
    candidate.tuple = *ExecCopySlotHeapTuple(leaf.slot);
    MemoryContextSwitchTo(caller);
  }
  return nullptr;
}

void Targets::close() {
  pg::call([&] {
    for (Table& table : tables_) table.close();
    for (Relation relation : relations_) table_close(relation, NoLock);
  });
}

}  // namespace fixedwidth
