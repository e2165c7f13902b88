#include "import/table/copybook_rows.h"

#include <re2/re2.h>

namespace fixedwidth::importing {

bool takes_no_room(const Section& section, const Columns& columns, const Row& row) {
  constexpr int64_t kCondition = 88;
  if (!section.has_pictures || columns.has_picture(row)) return false;
  const std::optional<int64_t> level = number_in(row[columns.level]);
  if (level == kCondition) return true;
  if (columns.start != Columns::kNone || columns.end != Columns::kNone) return false;
  const std::optional<int64_t> next =
      &row == &section.rows.back() ? std::nullopt : number_in((*std::next(&row))[columns.level]);
  const bool is_group =
      equal_ignoring_case(row[columns.type], "group") || (level && next > level && next != kCondition);
  if (is_group) refuse_copybook_clauses(row);
  return is_group;
}

void refuse_copybook_clauses(const Row& row) {
  static const RE2 kClause(
      R"(\b(REDEFINES|OCCURS \d+|(?i:(?:occurs|repeats|repeated) \d+ times)|^Redefines)\b)");
  for (const std::string& cell : row.cells) {
    if (std::string clause; RE2::PartialMatch(cell, kClause, &clause))
      untranslatable(row.line, quote(clause) + " in a table with no positions",
                     "Import the copybook itself.");
  }
}

}  // namespace fixedwidth::importing
