#include "load/index/row_log.h"

extern "C" {
#include <storage/buffile.h>
}

namespace fixedwidth {

void RowLog::spill() {
  MemoryContext caller = MemoryContextSwitchTo(context_);
  if (file_ == nullptr) file_ = BufFileCreateTemp(false);
  BufFileWrite(file_, entries_.data(), entries_.size() * sizeof(Entry));
  MemoryContextSwitchTo(caller);
  entries_.clear();
}

void RowLog::rewind() {
  spill();
  if (BufFileSeek(file_, 0, 0, SEEK_SET) != 0)
    ereport(ERROR, errcode_for_file_access(), errmsg("could not rewind a temporary file"));
}

std::span<const RowLog::Entry> RowLog::next() {
  entries_.resize(kEntriesInMemory);
  return {entries_.data(),
          BufFileRead(file_, entries_.data(), kEntriesInMemory * sizeof(Entry)) / sizeof(Entry)};
}

void RowLog::close() {
  if (file_ != nullptr) BufFileClose(std::exchange(file_, nullptr));
}

}  // namespace fixedwidth
