#pragma once

#include "import/statistics/dataset.h"

namespace fixedwidth::importing {

// Whether the command reads the cases, or has finished with them.
bool runs_spss_data(const Tokens& command);

// Runs the commands that follow the layout, up to the first that saves the data or reads other data.
void apply_spss_transformations(std::span<const Tokens> commands, Dataset& data);

}  // namespace fixedwidth::importing
