#pragma once

#include "import/draft.h"
#include "import/table/fields.h"

namespace fixedwidth::importing {

// Sets the column's type and keys from what the row says, and its length if only the type gives one.
void read_type(const FieldRow& row, DraftColumn& column);

bool is_text_type(const std::string& cell);

// A year of two digits needs the user's word on its century. Until then, the date is loaded as it is written.
void keep_short_year_as_text(DraftColumn& column);

}  // namespace fixedwidth::importing
