#pragma once

#include "import/table/columns.h"
#include "import/table/fields.h"

namespace fixedwidth::importing {

// Whether the field runs to the end of its record, as with an end or a length of "variable".
bool has_open_end(const Columns& columns, const Row& row);

// Sets the field's start, length and repeat from its row. `cursor` is the position after the field above.
void read_extent(const Columns& columns, const Row& row, std::optional<int64_t> cursor, FieldRow& field);

}  // namespace fixedwidth::importing
