#pragma once

#include "table/table.h"

namespace fixedwidth {

// Wakes the WAL writer after each megabyte. Otherwise the backend would write out the WAL itself, each time
// that the buffers are full.
void nudge_wal_writer();

// Stores tuples through the table access method, with no index entries or triggers. Each row's `t_self` is
// set to where it was stored. The methods may longjmp.
class HeapWriter {
 public:
  explicit HeapWriter(Table& table) : table_(table) {}

  // Call before the leaf's first row. Returns whether the leaf is empty.
  bool open(const Leaf& leaf);
  // Makes the leaf's rows follow each other, as the entries of equal keys do in a B-tree.
  void store_in_order(const Leaf& leaf) { leaves_[leaf.number].options |= TABLE_INSERT_SKIP_FSM; }

  // Stores those rows of heap leaves that are not refused.
  void store(std::span<PendingRow> rows);

  // These two store the row in its leaf's slot, and work for any access method that has the operation.
  void insert(const Leaf& leaf);
  void insert_speculatively(const Leaf& leaf, uint32 token);

  // A rolled-back subtransaction has released the buffers itself.
  void release_buffers();
  void forget_buffers();

  void close();

 private:
  struct LeafState {
    bool is_open = false;
    bool has_updates = false;
    bool can_add_pages = true;
    BlockNumber first_new_block = 0;
    int options = 0;
    BulkInsertState bulk = nullptr;
    std::vector<PendingRow*> waiting;
  };

  using Rows = std::span<PendingRow* const>;

  LeafState& prepare(const Leaf& leaf);
  void insert_waiting(const Leaf& leaf);
  bool fill_new_pages(const Leaf& leaf, Rows& rows);
  void insert_first(const Leaf& leaf, Rows& rows, size_t count);
  void update(PendingRow& row);

  Table& table_;
  std::vector<LeafState> leaves_;
  std::vector<const Leaf*> with_waiting_rows_;
  size_t bulk_states_ = 0;
  std::vector<HeapTupleTableSlot> slots_;
  std::vector<TupleTableSlot*> slot_pointers_;
};

}  // namespace fixedwidth
