#pragma once

#include "fdw/conditions.h"
#include "fdw/file_filter.h"
#include "fdw/options.h"
#include "fdw/parallel_scan_state.h"

namespace fixedwidth::fdw {

// How the rows of a foreign table bind to its columns. `needed` is by attribute, and empty for all.
std::vector<Destination> destinations_of(Relation table, const Layout& layout, std::vector<bool> needed);

// Lets the errors of a scan that reads ranges give true line numbers.
void number_lines_of_ranges(RowSource& rows, const Files& files);

// One scan of a foreign table, from its beginning to its end, through any rescans. A query may have
// thousands, so a scan has threads and buffers only during a pass over its files, and only a few keep their
// binding.
class TableScan {
 public:
  explicit TableScan(ForeignScanState* node);
  TableScan(const TableScan&) = delete;
  TableScan& operator=(const TableScan&) = delete;
  ~TableScan();

  // Both leave alone the attributes that the scan does not fill.
  bool next_easily(TupleTableSlot* slot) {
    return rows_ && rows_->next_easily(slot->tts_values, slot->tts_isnull);
  }
  bool next(TupleTableSlot* slot);

  // The next row is the first again.
  void rewind();

  // Parallel scans.
  size_t shared_size() { return ParallelScanState::size_for(files()); }
  void lead(void* shared);
  void follow(void* shared) { parallel_state_ = static_cast<ParallelScanState*>(shared); }
  void detach_parallel_state();

  void explain(ExplainState* state);

 private:
  // The table's spec, bound to its columns and to the query's clauses.
  struct BoundTable {
    explicit BoundTable(ForeignScanState* node);
    const RowMaker& maker() const { return unfiltered.makers[RowSource::type_to_read(definition.layout)]; }

    Definition definition;
    std::vector<Destination> destinations;
    BoundSpec unfiltered;
    FileFilter file_filter;
    std::vector<PushedClause> pushed;
    std::optional<std::vector<MarkUse>> marks;  // of all the files, kept for the next pass
  };

  BoundTable& bound();
  void unbind();
  void release_idle_scans();
  const Files& files();
  void start_pass();
  void end_pass();
  std::optional<Input> next_input();
  void collect_counts();

  ForeignScanState* node_;
  MemoryContext binding_context_;
  std::unique_ptr<BoundTable> bound_;
  std::optional<Files> files_;
  ParallelScanState* parallel_state_ = nullptr;
  bool detached_ = false;

  // Of the pass at hand.
  MemoryContext pass_context_ = nullptr;
  std::unique_ptr<BoundSpec> filtered_;
  size_t next_file_ = 0;
  std::unique_ptr<RowSource> rows_;
  RowSource::Counts collected_;
  bool exhausted_ = false;
  bool busy_ = false;  // inside next()

  RowSource::Counts counts_;
  uint64_t files_skipped_ = 0;
  bool reported_ = false;
};

}  // namespace fixedwidth::fdw
