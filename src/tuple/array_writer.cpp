#include "tuple/array_writer.h"

#include "common/error.h"
#include "common/limits.h"
#include "common/text.h"

namespace fixedwidth {

void ArrayWriter::begin(uint32_t element_type, Shape element_shape, size_t count) {
  element_type_ = element_type;
  shape_ = element_shape;
  count_ = count;
  next_ = 0;
  has_nulls_ = false;
  bitmap_.assign((count + 7) / 8, 0);
  elements_.clear();
}

void ArrayWriter::put(const Value& value) {
  bitmap_[next_ / 8] = static_cast<char>(bitmap_[next_ / 8] | 1 << next_ % 8);
  ++next_;
  if (shape_.by_value) return store(elements_.extend(shape_.size), value.word);
  const size_t header = shape_.size == Shape::kVaries ? Shape::kLongHeader : 0;
  const size_t size = header + value.bytes.size();
  if (elements_.size() + size > limits::kRowBytes) {
    throw Error(sqlstate::kLimitExceeded, concat("an array is larger than the limit of ",
                                                 limits::kRowBytes / limits::kMegabyte, " MB"));
  }
  char* const to = elements_.extend(RowBytes::align(size, shape_.alignment));
  store<uint32_t>(to, size << 2);
  copy_padded(value.bytes, to + header);
  store<uint64_t>(to + size, 0);
}

void ArrayWriter::put_null() {
  has_nulls_ = true;
  ++next_;
}

std::string_view ArrayWriter::finish() {
  const auto count = static_cast<uint32_t>(count_);
  constexpr size_t kBitmapAt = 24;
  const auto data_at = static_cast<uint32_t>(has_nulls_ ? RowBytes::align(kBitmapAt + bitmap_.size(), 8) : 0);
  const uint32_t header[] = {count > 0 ? 1U : 0U, data_at, element_type_, count, 1};
  array_.assign({reinterpret_cast<const char*>(header), count > 0 ? sizeof header : 3 * sizeof header[0]});
  if (has_nulls_) {
    bitmap_.resize(data_at - kBitmapAt);
    array_.append({bitmap_.data(), bitmap_.size()});
  }
  array_.append(elements_.view());
  return array_.view();
}

}  // namespace fixedwidth
