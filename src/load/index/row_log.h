#pragma once

#include <span>

#include "load/places.h"
#include "server/guard.h"

struct BufFile;

namespace fixedwidth {

// Which record each written row came from. All but the latest wait in a temporary file. It may longjmp.
class RowLog {
 public:
  struct Entry {
    Place place;
    ItemPointerData tid;
    uint16_t table;
  };

  void add(const Entry& entry) {
    entries_.push_back(entry);
    if (entries_.size() == kEntriesInMemory) spill();
  }

  // Ends the adding. `next` then gives the entries in order, a stretch at a time; none at the end.
  void rewind();
  std::span<const Entry> next();

  void close();

 private:
  static constexpr size_t kEntriesInMemory = 16'384;

  void spill();

  std::vector<Entry> entries_;
  BufFile* file_ = nullptr;
  MemoryContext context_ = CurrentMemoryContext;
};

}  // namespace fixedwidth
