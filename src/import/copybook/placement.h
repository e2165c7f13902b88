#pragma once

#include "import/copybook/entries.h"

namespace fixedwidth::importing {

// Gives each item of a record its place at full size, and hands each group's USAGE and SIGN down to its
// fields.
void place(Item& record);

}  // namespace fixedwidth::importing
