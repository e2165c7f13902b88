#pragma once

#include "import/table/columns.h"

namespace fixedwidth::importing {

// The places that a row of a field states.
struct Places {
  const Row* row;
  std::optional<int64_t> start{};
  std::optional<int64_t> end{};
  std::optional<int64_t> length{};

  int64_t size() const { return length.value_or(start && end ? *end - *start + 1 : 0); }
};

// What a table's headings leave open, and only its rows as a whole can show.
class Conventions {
 public:
  // The columns for the start, the end and the length must be settled. Both must outlive this.
  Conventions(const Section& section, const Columns& columns);

  // Whether each end is the position after its field, as in a program's slices.
  bool has_exclusive_ends() const;

  Fraction fraction() const;

  // Whether a column of precisions cannot count all the digits, as its numbers are small and some number has
  // none.
  bool counts_decimals(size_t column) const;

  // Whether a second table stands to the right of the first, under the same headings.
  bool is_side_by_side() const;

  // These two search the columns of unknown meaning, and return kNone if there is no such column.
  size_t find_unknown_decimals() const;
  size_t find_group() const;

 private:
  const Section& section_;
  const Columns& columns_;
  std::vector<Places> fields_;
};

}  // namespace fixedwidth::importing
