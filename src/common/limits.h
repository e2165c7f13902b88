#pragma once

#include <cstddef>

// The stated limits. docs/limits.md lists them for users.
namespace fixedwidth::limits {

inline constexpr size_t kMegabyte = size_t{1} << 20;

inline constexpr size_t kRecordBytes = 8 * kMegabyte;
inline constexpr size_t kFooterBytes = 8 * kMegabyte;
inline constexpr size_t kSpecBytes = 8 * kMegabyte;
inline constexpr size_t kSpecDepth = 40;
inline constexpr size_t kRecordTypes = 1000;
inline constexpr size_t kFields = 20'000;              // in one record type
inline constexpr size_t kOccurrences = 1'000'000;      // of all fields in one record
inline constexpr size_t kFieldBytes = 64 * kMegabyte;  // of all fields in one record; they may overlap
inline constexpr size_t kRowBytes = 512 * kMegabyte;
inline constexpr size_t kZipMembers = 100'000;
inline constexpr int kDecimals = 1000;

}  // namespace fixedwidth::limits
