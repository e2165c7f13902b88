#pragma once

#include <string_view>

#include "import/draft.h"

namespace fixedwidth::importing {

// Makes the column read as a SAS informat does. `name` is in lower case and without its width, which is the
// column's length; if that is 0, it becomes the informat's default. False for an unknown informat.
bool apply_informat(std::string_view name, int64_t decimals, DraftColumn& column);

// The format of a date with its parts in this order, such as "mdy", that fills the most of the width. Empty
// if none fits. Eight positions fit 01022030 and 01/02/30 alike.
std::string date_format_for(std::string_view order, int64_t width, char separator, bool prefers_separator);

}  // namespace fixedwidth::importing
