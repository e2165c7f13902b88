#include "table/heap_writer.h"

#include "common/limits.h"
#include "common/prefetch.h"
#include "pg/compat.h"
#include "table/page_planner.h"

namespace fixedwidth {
namespace {

constexpr size_t kTuplesAtOnce = 1000;
constexpr size_t kMostWaitingRows = 10 * kTuplesAtOnce;

// Each holds a pin and a ring of buffers.
constexpr size_t kMostBulkStates = 32;

// A heap slot would copy a tuple that it does not own. Ours outlive the insert, so this kind of slot lends
// them as they are.
const TupleTableSlotOps& lending_slot() {
  static const TupleTableSlotOps operations = [] {
    TupleTableSlotOps changed = TTSOpsHeapTuple;
    changed.materialize = [](TupleTableSlot* /*slot*/) {};
    return changed;
  }();
  return operations;
}

}  // namespace

void nudge_wal_writer() {
  static XLogRecPtr nudged_at = 0;
  if (XactLastRecEnd < nudged_at + limits::kMegabyte) return;
  nudged_at = XactLastRecEnd;
  compat::wake_wal_writer();
}

bool HeapWriter::open(const Leaf& leaf) {
  if (leaves_.size() <= static_cast<size_t>(leaf.number)) leaves_.resize(leaf.number + 1);
  LeafState& state = leaves_[leaf.number];
  state.is_open = true;
  state.first_new_block = RelationGetNumberOfBlocks(leaf.relation());
  if (table_.options().frozen) state.options = TABLE_INSERT_FROZEN;
  return state.first_new_block == 0;
}

HeapWriter::LeafState& HeapWriter::prepare(const Leaf& leaf) {
  LeafState& state = leaves_[leaf.number];
  Assert(state.is_open);
  // Free space is used first. Once the table grows there is none, and asking again for each page would be in
  // vain.
  const BlockNumber block = RelationGetTargetBlock(leaf.relation());
  if (block != InvalidBlockNumber && block >= state.first_new_block) state.options |= TABLE_INSERT_SKIP_FSM;
  if (state.bulk != nullptr || bulk_states_ == kMostBulkStates) return state;
  MemoryContext caller = MemoryContextSwitchTo(table_.estate()->es_query_cxt);
  state.bulk = GetBulkInsertState();
  MemoryContextSwitchTo(caller);
  ++bulk_states_;
  return state;
}

void HeapWriter::store(std::span<PendingRow> rows) {
  for (PendingRow& row : rows) {
    if (!row.is_written() || !row.leaf->is_heap) continue;
    if (row.is_update()) {
      update(row);
      continue;
    }
    std::vector<PendingRow*>& waiting = leaves_[row.leaf->number].waiting;
    if (waiting.empty()) with_waiting_rows_.push_back(row.leaf);
    waiting.push_back(&row);
    if (waiting.size() == kMostWaitingRows) insert_waiting(*row.leaf);
  }
  for (const Leaf* leaf : with_waiting_rows_) insert_waiting(*leaf);
  with_waiting_rows_.clear();
}

void HeapWriter::insert_waiting(const Leaf& leaf) {
  for (Rows rows = leaves_[leaf.number].waiting; !rows.empty(); nudge_wal_writer()) {
    CHECK_FOR_INTERRUPTS();
    const bool grows = (prepare(leaf).options & TABLE_INSERT_SKIP_FSM) != 0;
    if (compat::kExtendsInBulk || !grows || !fill_new_pages(leaf, rows))
      insert_first(leaf, rows, std::min(rows.size(), kTuplesAtOnce));
  }
  leaves_[leaf.number].waiting.clear();
}

// Returns whether it has added a page.
bool HeapWriter::fill_new_pages(const Leaf& leaf, Rows& rows) {
  LeafState& state = leaves_[leaf.number];
  if (!state.can_add_pages) return false;
  BulkInsertState bulk = state.bulk;
  const PagePlan plan = plan_pages(leaf.relation(), bulk, rows);
  if (plan.pages == 0) return false;
  insert_first(leaf, rows, plan.on_current_page);
  const auto blocks = add_pages(leaf.relation(), bulk, plan.pages);
  state.can_add_pages = blocks.has_value();
  if (!blocks) return false;
  const auto [first, end] = *blocks;
  for (BlockNumber block = first; block < end; ++block) {
    ReleaseBulkInsertStatePin(bulk);
    RelationSetTargetBlock(leaf.relation(), block);
    insert_first(leaf, rows, plan.on_new_page[block - first]);
    // Rows that did not fit have gone further on, and no later row may come before them.
    if (RelationGetTargetBlock(leaf.relation()) != block) break;
  }
  return first < end;
}

// Inserts the first `count` rows, and removes them from `rows`.
void HeapWriter::insert_first(const Leaf& leaf, Rows& rows, size_t count) {
  if (count == 0) return;
  while (slots_.size() < count) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    slots_.push_back({.base = {.type = T_TupleTableSlot, .tts_ops = &lending_slot()}});
#pragma GCC diagnostic pop
  }
  slot_pointers_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    // Another core has formed it.
    prefetch_for_writing(rows[i]->tuple.t_data);
    slots_[i].tuple = &rows[i]->tuple;
    slot_pointers_[i] = &slots_[i].base;
  }
  const LeafState& state = leaves_[leaf.number];
  EState* estate = table_.estate();
  ResetPerTupleExprContext(estate);
  MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
  table_multi_insert(leaf.relation(), slot_pointers_.data(), static_cast<int>(count), estate->es_output_cid,
                     state.options, state.bulk);
  MemoryContextSwitchTo(caller);
  for (size_t i = 0; i < count; ++i) rows[i]->tuple.t_self = slots_[i].base.tts_tid;
  rows = rows.subspan(count);
}

void HeapWriter::insert(const Leaf& leaf) {
  const LeafState& state = prepare(leaf);
  table_tuple_insert(leaf.relation(), leaf.slot, table_.estate()->es_output_cid, state.options, state.bulk);
  nudge_wal_writer();
}

void HeapWriter::insert_speculatively(const Leaf& leaf, uint32 token) {
  const LeafState& state = prepare(leaf);
  table_tuple_insert_speculative(leaf.relation(), leaf.slot, table_.estate()->es_output_cid, state.options,
                                 state.bulk, token);
  nudge_wal_writer();
}

// The merge's lock keeps other writers out, so only an older snapshot of our own can make this fail.
void HeapWriter::update(PendingRow& row) {
  CHECK_FOR_INTERRUPTS();
  Relation relation = row.leaf->relation();
  if (!std::exchange(leaves_[row.leaf->number].has_updates, true))
    CheckCmdReplicaIdentity(relation, CMD_UPDATE);
  EState* estate = table_.estate();
  ResetPerTupleExprContext(estate);
  MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
  TupleTableSlot* slot = row.leaf->store(row.tuple);
  const compat::Update result =
      compat::update_tuple(relation, &row.old_version, slot, estate,
                           IsolationUsesXactSnapshot() ? GetTransactionSnapshot() : InvalidSnapshot);
  MemoryContextSwitchTo(caller);
  if (!result.succeeded) {
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg("could not serialize access due to concurrent update"));
  }
  row.tuple.t_self = slot->tts_tid;
  row.index_entries = result.needs_all_indexes           ? PendingRow::Entries::All
                      : result.needs_summarizing_indexes ? PendingRow::Entries::Summarizing
                                                         : PendingRow::Entries::None;
  nudge_wal_writer();
}

void HeapWriter::release_buffers() {
  for (LeafState& state : leaves_) {
    if (state.bulk != nullptr) FreeBulkInsertState(state.bulk);
  }
  forget_buffers();
}

void HeapWriter::forget_buffers() {
  for (LeafState& state : leaves_) {
    state.bulk = nullptr;
    state.waiting.clear();
  }
  with_waiting_rows_.clear();
  bulk_states_ = 0;
}

void HeapWriter::close() {
  release_buffers();
  for (size_t i = 0; i < leaves_.size(); ++i) {
    if (leaves_[i].is_open)
      table_finish_bulk_insert(table_.leaf(static_cast<int>(i)).relation(), leaves_[i].options);
  }
}

}  // namespace fixedwidth
