#pragma once

#include "import/table/sections.h"

namespace fixedwidth::importing {

// In aligned text, a long name may stand on the line above its field's positions, or go on below them.
// This gives the row of the positions the whole name.
void join_wrapped_names(Section& section);

}  // namespace fixedwidth::importing
