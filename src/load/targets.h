#pragma once

#include "load/table.h"
#include "server/screen.h"

namespace fixedwidth {

// The table that a record type goes to, if any. One that it names itself is locked in that mode.
Oid target_of(const Layout& layout, const RecordType& type, Oid call_target, LOCKMODE lock);

// The tables that the record types of a spec go to, bound to it, and the part of screening that is about
// them.
class Targets final : public Screen::Examiner {
 public:
  static constexpr int kNone = -1;

  struct Options {
    Oid target = InvalidOid;  // of the call
    bool dry_run = false;
    int64_t load_id = 0;
  };

  Targets(const Layout& layout, const Options& options);

  Bound& bound() { return *bound_; }
  std::deque<Table>& tables() { return tables_; }
  // The index of a record type's table, or kNone.
  int table_of(int type) const { return table_of_type_[type]; }

  bool must_examine(int type, const HeapTupleData& tuple, Leaf*& leaf) const override;
  ErrorData* examine(Candidate& candidate, MemoryContext keep, bool& last) override;

  void close();

 private:
  void open_relations(const Layout& layout, const Options& options);
  void open_table(int index, const Layout& layout, const Options& options);

  std::vector<Relation> relations_;
  std::vector<int> table_of_type_;
  std::vector<Leaf*> plain_leaves_;  // by type, where only a NULL can be wrong with a row
  std::optional<Bound> bound_;
  std::deque<Table> tables_;
};

}  // namespace fixedwidth
