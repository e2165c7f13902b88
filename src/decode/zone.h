#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fixedwidth {

// A time zone as a table, so that threads need not call the server. Times are seconds since 1970, and offsets
// are seconds east of Greenwich.
class Zone {
 public:
  struct Change {
    int64_t at;
    int32_t offset;
  };

  // `changes` reach up to here. The calendar, and so every rule, repeats after 400 years.
  static constexpr int64_t kHorizon = 16'725'225'600;  // the year 2500

  explicit Zone(int32_t first_offset, const std::vector<Change>& changes = {});

  int32_t offset_at(int64_t utc) const { return changes_[first_after(within_horizon(utc)) - 1].offset; }

  // As in the server, a skipped time has the offset before the change, and a repeated one that after it.
  int32_t offset_of_local(int64_t local) const;

 private:
  static constexpr int kSpanBits = 24;

  static int64_t within_horizon(int64_t time);
  size_t first_after(int64_t time) const;

  std::vector<Change> changes_;  // between one at the beginning of time and one at its end
  std::vector<uint32_t> index_;  // the first change of each span, from the first real change on
};

}  // namespace fixedwidth
