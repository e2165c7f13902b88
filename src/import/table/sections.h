#pragma once

#include <string_view>
#include <vector>

#include "import/table/cells.h"
#include "import/table/headings.h"

namespace fixedwidth::importing {

struct Row {
  size_t line = 0;
  Cells cells;                  // as many as there are headings, or fewer
  bool is_indented = false;     // in aligned text, it starts to the right of the first heading
  bool may_be_rounded = false;  // a spreadsheet has written a position or length with too few digits

  std::string_view operator[](size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

// A heading row, and all rows up to the next one.
struct Section {
  Row headings;
  std::vector<Role> roles;
  std::vector<Row> rows{};
  bool has_pictures = false;  // which give lengths
  bool is_inferred = false;   // only its numbers show that it is a layout
  bool is_aligned = false;    // with blanks, so that prose cannot be told from rows by its separators
};

// Finds the heading rows in a document, whatever separates their cells.
std::vector<Section> find_sections(std::string_view source, const Vocabulary& vocabulary);

}  // namespace fixedwidth::importing
