#pragma once

#include "load/index/temp_file.h"
#include "load/places.h"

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

  // Ends the adding, and visits the entries in order.
  void for_each(const std::function<void(const Entry&)>& visit);

  void close() { file_.close(); }

 private:
  static constexpr size_t kEntriesInMemory = 16'384;

  void spill();

  std::vector<Entry> entries_;
  TempFile file_;
};

}  // namespace fixedwidth
