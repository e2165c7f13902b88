#pragma once

#include "import/table/sections.h"

// Starts, ends and lengths show what they are by how they add up, whatever stands over them.
namespace fixedwidth::importing {

// Finds the places of the fields among the columns of unknown meaning, if the known ones are not enough.
// The result is whether the section then has a start and an extent for its fields.
bool infer_places(Section& section);

}  // namespace fixedwidth::importing
