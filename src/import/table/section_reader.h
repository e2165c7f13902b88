#pragma once

#include "import/table/columns.h"
#include "import/table/fields.h"

namespace fixedwidth::importing {

struct Surroundings {
  bool repeats_headings = false;  // of the section before, as a new page does
  bool is_last = false;
  std::optional<LayoutError> unplaced_above;  // what reading the section before returned
};

// Sorts the rows of one section into fields and the rest, and adds the fields to the document's tables.
// Returns the fault of a named row below the last field, which the next page may show to be no field.
std::optional<LayoutError> read_section(const Section& section, const Columns& columns,
                                        Surroundings surroundings, std::vector<FieldTable>& tables);

}  // namespace fixedwidth::importing
