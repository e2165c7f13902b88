#pragma once

#include <atomic>

#include "pipeline/plan.h"
#include "rows/row_source.h"

namespace fixedwidth::fdw {

// Whether the plan's records can be read from the middle of a file.
bool reads_in_ranges(const ParsePlan& plan);

// The ranges of `range_bytes` that a file is cut into; 1 where it cannot be.
uint64_t count_ranges(const Files& files, size_t index, uint64_t range_bytes);

// What the processes of a parallel scan share: the files as the leader saw them, and who reads which range.
// It lies in shared memory, with its files and their paths after it.
class ParallelScanState {
 public:
  static size_t size_for(const Files& files);
  ParallelScanState(const Files& files, bool in_ranges);

  std::vector<Files::Entry> entries() const;

  struct Share {
    size_t file;
    Range range;
  };
  std::optional<Share> claim();
  void restart() { next_ = 0; }

  // For EXPLAIN ANALYZE.
  std::atomic<uint64_t> records_read = 0;
  std::atomic<uint64_t> records_skipped = 0;
  std::atomic<uint64_t> files_skipped = 0;

 private:
  struct Listed {
    FileStamp stamp;
    uint64_t ranges_end;  // of this file and those before it
    size_t path_at;
  };

  std::span<Listed> listed() const {
    return {reinterpret_cast<Listed*>(const_cast<ParallelScanState*>(this) + 1), count_};
  }
  char* paths() const { return reinterpret_cast<char*>(listed().data() + count_); }

  std::atomic<uint64_t> next_ = 0;
  size_t count_;
};

}  // namespace fixedwidth::fdw
