#include "import/table/group_rows.h"

#include <re2/re2.h>

namespace fixedwidth::importing {
namespace {

// A row with a start and a length of 0 is a title for the fields that start there.
bool is_empty_group(const Columns& columns, const Row& row) {
  const std::optional<int64_t> start = number_in(row[columns.start]);
  return start && number_in(row[columns.length]) == 0 &&
         (content(row[columns.end]).empty() || number_in(row[columns.end]) == *start - 1);
}

// In a table of lengths, field 2 takes no room of its own if 2.1, 2.2 and so on follow it and fill it.
bool is_divided(const Section& section, const Columns& columns, const Row& row) {
  if (columns.start != Columns::kNone || columns.end != Columns::kNone || columns.length == 0 ||
      !number_in(row[0]))
    return false;
  int64_t length = 0;
  const Row* part = &row + 1;
  for (; part <= &section.rows.back() && (*part)[0].starts_with(concat(row[0], '.')); ++part)
    length += number_in((*part)[columns.length]).value_or(0);
  return part > &row + 2 && number_in(row[columns.length]) == length;
}

// A condition of level 88 or a group, in a table that was written from a copybook. A group can be loaded only
// if the table says where it starts.
bool is_copybook_group(const Section& section, const Columns& columns, const Row& row) {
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

}  // namespace

bool takes_no_room(const Section& section, const Columns& columns, const Row& row) {
  return is_empty_group(columns, row) || is_divided(section, columns, row) ||
         is_copybook_group(section, columns, row);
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
