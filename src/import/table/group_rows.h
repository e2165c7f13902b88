#pragma once

#include "import/table/columns.h"

// Some tables have a row for each group of fields, as a COBOL copybook does.
namespace fixedwidth::importing {

// Whether the row only stands over other fields, or names a value of one.
bool takes_no_room(const Section& section, const Columns& columns, const Row& row);

// REDEFINES and OCCURS move the fields that follow, and a table of lengths does not say where to.
void refuse_copybook_clauses(const Row& row);

}  // namespace fixedwidth::importing
