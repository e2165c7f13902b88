#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/copybook/picture.h"

namespace fixedwidth::importing {

struct Usage {
  enum class Kind {
    Display,
    National,
    Dbcs,
    Packed,
    UnsignedPacked,
    Binary,
    CompactBinary,
    Float,
    IeeeFloat
  };

  Kind kind = Kind::Display;
  int size = 0;           // where the usage itself settles it, and no picture is needed
  bool native = false;    // in the machine's own byte order
  bool is_signed = true;  // where there is no picture to say

  bool is_wide() const { return kind == Kind::National || kind == Kind::Dbcs; }
};

struct Sign {
  bool leading = false;
  bool separate = false;
};

// One data description entry, with those below it.
struct Item {
  size_t line = 1;
  int level = 0;
  std::string name;  // as a column's; empty for FILLER
  std::optional<Picture> picture;
  std::optional<Usage> usage;
  std::optional<Sign> sign;
  std::optional<int64_t> occurs;     // at most
  std::vector<std::string> counter;  // DEPENDING ON: the name, then the groups that qualify it
  std::optional<std::string> redefines;
  bool synchronized = false;
  bool justified = false;
  bool blank_when_zero = false;
  std::vector<Item> members;

  // Set by place().
  int64_t start = 0;
  int64_t size = 0;   // of one occurrence
  int alignment = 1;  // the widest that it or a member needs
};

// The copybook's records. Entries above which there is no level 01 form a record with no name.
std::vector<Item> parse_copybook(std::string_view source, const std::string& decimal_mark);

// The item's name for a message.
std::string label(const Item& item);

}  // namespace fixedwidth::importing
