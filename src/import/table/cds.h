#pragma once

#include <string_view>

namespace fixedwidth::importing {

// Whether a line of the text announces a "Byte-by-byte Description".
bool has_cds_title(std::string_view text);

}  // namespace fixedwidth::importing
