#include "import/table/wrapped_names.h"

#include <re2/re2.h>

#include <algorithm>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

bool has_place(const Section& section, const Row& row) {
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (places_fields(section.roles[i]) && range_in(row.cells[i])) return true;
  }
  return false;
}

// Below an identifier such as AGE, words are its label.
bool goes_on(const std::string& name, const std::string& rest) {
  static const RE2 kWords(R"(.*\p{Ll}.*)");
  static const RE2 kRest(R"(\pL+(?: \pL+){0,2})");
  return name.size() < 40 && RE2::FullMatch(name, kWords) && RE2::FullMatch(rest, kRest);
}

}  // namespace

void join_wrapped_names(Section& section) {
  static const RE2 kNumbered(R"((?:\d+\.|\*+) +(\pL.*))");
  const size_t name =
      std::ranges::find_if(section.roles,
                           [](Role role) { return role == Role::Name || role == Role::Field; }) -
      section.roles.begin();
  if (!section.is_aligned || name == section.roles.size()) return;
  for (size_t i = 0; i < section.rows.size(); ++i) {
    Row& row = section.rows[i];
    if (row.cells.size() <= name || !has_place(section, row)) continue;
    if (row[name].empty() && i > 0 && !has_place(section, section.rows[i - 1])) {
      Cells& above = section.rows[i - 1].cells;
      const auto first = std::ranges::find_if_not(above, &std::string::empty);
      const Cells words(first, std::find(first, above.end(), ""));
      if (RE2::FullMatch(join(words, " "), kNumbered, &row.cells[name])) above.clear();
    }
    // A name in the first column cannot be told from a title.
    for (size_t below = i + 1; name > 0 && below < section.rows.size(); ++below) {
      const Row& next = section.rows[below];
      if (!next[0].empty() || has_place(section, next) || !goes_on(row.cells[name], std::string(next[name])))
        break;
      row.cells[name].append(" ").append(next[name]);
    }
  }
}

}  // namespace fixedwidth::importing
