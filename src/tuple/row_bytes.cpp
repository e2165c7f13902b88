#include "tuple/row_bytes.h"

#include "common/error.h"
#include "common/limits.h"
#include "common/text.h"

namespace fixedwidth {

char* RowBytes::grown(Buffer& buffer, size_t used, size_t more) {
  if (used + more > limits::kRowBytes) {
    throw Error(sqlstate::kLimitExceeded,
                concat("a row is larger than the limit of ", limits::kRowBytes / limits::kMegabyte, " MB"));
  }
  const size_t committed = buffer.size();
  buffer.resize(used);
  buffer.reserve(used + more);
  return buffer.resize(committed);
}

}  // namespace fixedwidth
