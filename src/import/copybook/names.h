#pragma once

#include <string>
#include <vector>

namespace fixedwidth::importing {

// A field's name, then those of its groups from the innermost out.
using NamePath = std::vector<const std::string*>;

// A column name for each field: its own, with as many group names before it as set it apart.
std::vector<std::string> distinct_names(const std::vector<NamePath>& fields);

}  // namespace fixedwidth::importing
