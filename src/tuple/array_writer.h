#pragma once

#include <vector>

#include "tuple/row_bytes.h"

namespace fixedwidth {

// Forms a one-dimensional array, just as construct_md_array would.
class ArrayWriter {
 public:
  void begin(uint32_t element_type, Shape element_shape, size_t count);
  void put(const Value& value);
  void put_null();

  // What follows the array's varlena header; padded, and valid until the next begin.
  std::string_view finish();

 private:
  uint32_t element_type_ = 0;
  Shape shape_;
  size_t count_ = 0;
  size_t next_ = 0;
  bool has_nulls_ = false;
  std::vector<char> bitmap_;
  Buffer elements_;
  Buffer array_;
};

}  // namespace fixedwidth
