#pragma once

#include "import/table/fields.h"

namespace fixedwidth::importing {

// Gives a field that has no description the paragraph that begins with its name, below its table.
void add_definitions(std::string_view source, std::vector<FieldTable>& tables);

}  // namespace fixedwidth::importing
