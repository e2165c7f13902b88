#pragma once

#include <cstddef>

namespace fixedwidth {

inline constexpr size_t kCacheLine = 64;

// Takes a line from the core that last had it, so that a store need not wait. Any address will do.
inline void prefetch_for_writing(const void* base, size_t offset = 0) {
#ifdef __x86_64__
  // Unless told of a newer processor, the compiler would only fetch it for reading.
  asm volatile("prefetchw (%0,%1)" : : "r"(base), "r"(offset));
#else
  __builtin_prefetch(static_cast<const char*>(base) + offset, 1);
#endif
}

}  // namespace fixedwidth
