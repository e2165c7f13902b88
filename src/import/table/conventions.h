#pragma once

#include "import/table/columns.h"

// What a table's headings leave open, and only its rows as a whole can show.
namespace fixedwidth::importing {

// Whether each end is the position after its field, as in a program's slices.
bool has_exclusive_ends(const Section& section, const Columns& columns);

Fraction fraction_in(const Section& section, const Columns& columns);

// Whether a column of precisions cannot count all the digits, as its numbers are small and some number has
// none.
bool counts_decimals(const Section& section, const Columns& columns, size_t column);

// Whether a second table stands to the right of the first, under the same headings.
bool is_side_by_side(const Section& section);

// These two search the columns of unknown meaning, and return kNone if there is no such column.
size_t find_unknown_decimals(const Section& section, const Columns& columns);
size_t find_group(const Section& section, const Columns& columns);

}  // namespace fixedwidth::importing
