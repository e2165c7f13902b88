#pragma once

#include <array>
#include <string_view>

namespace fixedwidth {

// Writes `table[byte]` for each byte. Both sides are padded.
void translate(std::string_view bytes, const std::array<char, 256>& table, char* to);

}  // namespace fixedwidth
