#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/source.h"
#include "import/table/sections.h"

namespace fixedwidth::importing {

// How a length such as 9.2 counts its decimals. In SAS it takes nine positions, and elsewhere eleven or
// twelve.
enum class Fraction { Unknown, Included, Added, AddedWithPoint };

// Which column of a section holds what. Where a heading could mean several things, the cells below decide.
struct Columns {
  static constexpr size_t kNone = SIZE_MAX;

  // `origin_above` is what the text over the section says that positions count from.
  Columns(const Section& section, std::optional<int64_t> origin_above);

  // Keeps what the section before has shown of the same headings.
  void follow(const Columns& before);

  std::string quoted_heading(size_t column) const;
  std::string name_in(const Row& row) const;
  bool has_picture(const Row& row) const;
  // Nothing for an empty cell, and an error for anything but a whole number from `least`.
  std::optional<int64_t> number(const Row& row, size_t column, int64_t least) const;
  // The error for a column that bears on the fields, but has no known meaning.
  LayoutError unmapped(size_t column, std::string_view holds, std::string_view meanings) const;
  // The error for a row that names a field but does not place it.
  LayoutError unplaced(const Row& row) const;

  Row headings;
  std::vector<size_t> names;  // the best first
  std::vector<size_t> formats;
  std::vector<size_t> notes;
  size_t start = kNone;
  size_t end = kNone;
  size_t length = kNone;
  size_t type = kNone;
  size_t decimals = kNone;
  size_t factor = kNone;
  size_t repeat = kNone;
  size_t null_marker = kNone;
  size_t record_type = kNone;
  size_t level = kNone;
  size_t value = kNone;
  size_t example = kNone;
  size_t description = kNone;
  size_t group = kNone;  // its heading is not known, but its cells tell the tables of the section apart
  size_t unknown_start = kNone;      // its heading is not known, but its cells look like starts
  std::optional<int64_t> origin;     // as the heading of the starts, or the text above, states it
  std::optional<LayoutError> fault;  // a column would be lost that bears on the fields
  bool has_ranges = false;
  bool ends_are_exclusive = false;  // each is the position after its field
  Fraction fraction = Fraction::Unknown;
};

}  // namespace fixedwidth::importing
