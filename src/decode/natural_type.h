#pragma once

#include <string>

#include "layout/layout.h"

namespace fixedwidth {

// The SQL type of one value of a field, where no target column gives one: its `type`, else the tightest type
// that holds all that its `storage`, `decimals`, `format` or `from` can yield, else text.
std::string natural_type(const Layout& layout, const Field& field);

}  // namespace fixedwidth
