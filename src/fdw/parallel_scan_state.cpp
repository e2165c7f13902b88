#include "fdw/parallel_scan_state.h"

#include "common/limits.h"
#include "input/packing.h"

namespace fixedwidth::fdw {
namespace {

constexpr uint64_t kRangeBytes = 4 * limits::kMegabyte;

static_assert(std::atomic<uint64_t>::is_always_lock_free);

}  // namespace

bool reads_in_ranges(const ParsePlan& plan) {
  return plan.parent_fields.empty() && plan.layout.totals.empty() && plan.layout.file.parts == 1 &&
         !plan.numbers_lines;
}

uint64_t count_ranges(const Files& files, size_t index, uint64_t range_bytes) {
  const uint64_t count = files.entries[index].stamp.size / range_bytes;
  return count > 1 && !is_packed(*files.open(index)) ? count : 1;
}

size_t ParallelScanState::size_for(const Files& files) {
  size_t size = sizeof(ParallelScanState);
  for (const Files::Entry& entry : files.entries) size += sizeof(Listed) + entry.path.size() + 1;
  return size;
}

ParallelScanState::ParallelScanState(const Files& files, bool in_ranges) : count_(files.entries.size()) {
  uint64_t ranges = 0;
  size_t path_at = 0;
  for (size_t i = 0; i < count_; ++i) {
    const Files::Entry& entry = files.entries[i];
    ranges += in_ranges ? count_ranges(files, i, kRangeBytes) : 1;
    listed()[i] = {entry.stamp, ranges, path_at};
    std::copy_n(entry.path.c_str(), entry.path.size() + 1, paths() + path_at);
    path_at += entry.path.size() + 1;
  }
}

std::vector<Files::Entry> ParallelScanState::entries() const {
  std::vector<Files::Entry> entries;
  for (const Listed& file : listed()) entries.push_back({paths() + file.path_at, file.stamp});
  return entries;
}

std::optional<ParallelScanState::Share> ParallelScanState::claim() {
  const uint64_t number = next_++;
  const std::span<Listed> files = listed();
  const auto file = std::ranges::upper_bound(files, number, {}, &Listed::ranges_end);
  const size_t index = file - files.begin();
  if (index == count_) return std::nullopt;
  const uint64_t begin = (number - (index == 0 ? 0 : files[index - 1].ranges_end)) * kRangeBytes;
  return Share{index, {begin, number + 1 == file->ranges_end ? UINT64_MAX : begin + kRangeBytes}};
}

}  // namespace fixedwidth::fdw
