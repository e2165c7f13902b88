#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

namespace fixedwidth {

// Bytes with readable and writable slack on both sides, so that words and vectors need no bounds checks.
// Text that is called "padded" lies in a Buffer.
class Buffer {
 public:
  static constexpr size_t kPadding = 64;

  Buffer() = default;
  explicit Buffer(std::string_view text) { assign(text); }
  Buffer(const Buffer& other) { assign(other.view()); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() = default;

  char* data() { return data_; }
  const char* data() const { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  std::string_view view() const { return {data_, size_}; }

  void clear() { size_ = 0; }

  // Keeps the first size() bytes.
  void reserve(size_t capacity) {
    if (capacity > capacity_ || data_ == nullptr) grow(capacity);
  }

  char* resize(size_t size) {
    reserve(size);
    size_ = size;
    return data_;
  }

  char* extend(size_t more) { return resize(size_ + more) + size_ - more; }

  void append(std::string_view text) { std::copy(text.begin(), text.end(), extend(text.size())); }

  std::string_view assign(std::string_view text) {
    clear();
    append(text);
    return view();
  }

  void swap(Buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  struct Free {
    void operator()(char* block) const { std::free(block); }
  };

  [[gnu::noinline]] void grow(size_t capacity) {
    capacity = std::max(capacity, capacity_ + capacity_ / 2);
    std::unique_ptr<char, Free> block(static_cast<char*>(std::calloc(capacity + 2 * kPadding, 1)));
    if (!block) throw std::bad_alloc();
    std::copy_n(data_, size_, block.get() + kPadding);
    block_ = std::move(block);
    data_ = block_.get() + kPadding;
    capacity_ = capacity;
  }

  std::unique_ptr<char, Free> block_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace fixedwidth
