#pragma once

#include "import/table/fields.h"

namespace fixedwidth::importing {

// Reads the lines that stand over the tables of a document.
class Titles {
 public:
  explicit Titles(std::string_view source) : lines_(split(source, '\n')) {}

  // The title over that line, and below the last row of the table before. It is empty if there is none.
  std::string over(size_t line, size_t last_row) const;
  // What the same lines say that positions count from.
  std::optional<int64_t> origin_over(size_t line, size_t last_row) const;
  // Gives each table that has none its title, and its fields the values that are stated over it.
  void add_to(std::vector<FieldTable>& tables) const;

 private:
  std::vector<std::string_view> lines_;
};

}  // namespace fixedwidth::importing
