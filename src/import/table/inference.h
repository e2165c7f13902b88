#pragma once

#include "import/table/heading_row.h"
#include "import/table/sections.h"

// Starts, ends and lengths show what they are by how they add up, whatever stands over them.
namespace fixedwidth::importing {

// Finds the places of the fields among the columns of unknown meaning, if the known ones are not enough.
// The result is whether the section then has a start and an extent for its fields.
bool infer_places(Section& section);

// A table that is known by its numbers alone.
struct InferredTable {
  std::string_view first_line;  // its headings, or else its first field
  size_t heading_size = 0;
  HeadingRow heading;
};

// Looks for such a table near the start of a document.
std::optional<InferredTable> infer_table(std::string_view text, const Vocabulary& vocabulary);

}  // namespace fixedwidth::importing
