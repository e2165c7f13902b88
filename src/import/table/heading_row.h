#pragma once

#include <string_view>
#include <vector>

#include "import/table/cells.h"
#include "import/table/headings.h"

namespace fixedwidth::importing {

// In place of a separator, for cells that are lined up with blanks.
inline constexpr char kAligned = ' ';
// In the order in which they are tried.
inline constexpr std::string_view kSeparators = "\t|;, :~^";
inline constexpr size_t kLongestHeadingRow = 4000;

// The headings of a table, which know how to split the rows below them.
struct HeadingRow {
  char separator = 0;
  std::vector<Phrase> phrases{};
  std::vector<Role> roles{};
  bool has_pictures = false;  // which give lengths

  // How many of the headings have a meaning.
  size_t known() const;
  // Whether the headings can both name and place the fields.
  bool is_enough() const;
  Cells take_row(std::string_view& text) const;
  // Whether there is a number or a range under each heading for a place.
  bool has_positions(const Cells& cells) const;
};

// Blank headings for a table that has none, which starts `text`.
HeadingRow blank_headings(std::string_view text, char separator);

// Reads the start of `text` as headings, which may take two rows or be written downwards.
HeadingRow take_headings(std::string_view& text, char separator, const Vocabulary& vocabulary);

}  // namespace fixedwidth::importing
