#pragma once

#include <vector>

#include "decode/digits.h"
#include "load/table.h"

namespace fixedwidth {

// The unique keys of the rows that a dry run would have written, as 128-bit hashes of their stored bytes.
class SeenKeys {
 public:
  // Of the row in the leaf's slot. Returns the index in which it repeats an earlier row; else it is
  // remembered. May longjmp.
  Oid add(Leaf& leaf, EState* estate);

 private:
  Wide& place_of(Wide hash);
  void remember(Wide hash);

  std::vector<Wide> table_ = std::vector<Wide>(16);  // open addressing; 0 is free
  size_t count_ = 0;
  std::vector<Wide> row_hashes_;
};

}  // namespace fixedwidth
