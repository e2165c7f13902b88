#include "decode/zone.h"

#include <algorithm>

namespace fixedwidth {
namespace {

constexpr int64_t kDay = 86'400;
constexpr int64_t kCycle = 146'097 * kDay;

}  // namespace

Zone::Zone(int32_t first_offset, const std::vector<Change>& changes) : changes_{{INT64_MIN, first_offset}} {
  for (const Change& change : changes) {
    changes_.push_back(change);
    const size_t spans = ((change.at - changes.front().at) >> kSpanBits) + 1;
    index_.resize(spans, changes_.size() - 1);
  }
  changes_.push_back({INT64_MAX, changes_.back().offset});
}

int64_t Zone::within_horizon(int64_t time) {
  constexpr int64_t kLast = kHorizon - 2 * kDay;
  return time < kLast ? time : time - ((time - kLast) / kCycle + 1) * kCycle;
}

size_t Zone::first_after(int64_t time) const {
  if (time < changes_[1].at) return 1;
  size_t at = index_[std::min<size_t>((time - changes_[1].at) >> kSpanBits, index_.size() - 1)];
  while (changes_[at].at <= time) ++at;
  return at;
}

int32_t Zone::offset_of_local(int64_t local) const {
  local = within_horizon(local);
  const size_t next = first_after(local - kDay);
  const Change& change = changes_[next];
  return local - change.offset >= change.at ? change.offset : changes_[next - 1].offset;
}

}  // namespace fixedwidth
