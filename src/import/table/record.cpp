#include "import/table/record.h"

#include <re2/re2.h>

#include <algorithm>

#include "import/names.h"
#include "import/table/types.h"

namespace fixedwidth::importing {
namespace {

// A cell that is too long for a name goes on to explain the field.
std::string name_of(const FieldRow& row) {
  static const RE2 kExplanation(R"(^(\pL\S*) [-–—] .*|[:.] .*)");
  std::string text = row.name.empty() ? row.description : row.name;
  // A pharmacy's Fill has codes, and filler has none.
  const bool is_refill =
      equal_ignoring_case(text, "fill") && row.description.find(" = ") != std::string::npos;
  if (is_filler(text) && !is_refill) return "";
  if (text.size() > kLongestName) RE2::Replace(&text, kExplanation, R"(\1)");
  return plain_name(text);
}

void read_column(const FieldRow& row, DraftColumn& column, DistinctNames& names, const Answers& answers) {
  if (const std::string name = name_of(row); !name.empty()) column.name = names.add(name);
  column.description = row.description.empty() && row.name.size() > kLongestName ? row.name : row.description;
  const bool is_overridden =
      std::ranges::any_of(std::array{"type", "format", "decimals", "picture"},
                          [&](const char* key) { return answers.column_has(column.name, key); });
  try {
    if (!column.name.empty() || column.length == 0) read_type(row, column);
  } catch (const LayoutError&) {
    if (!is_overridden || !(row.length || row.runs_to_end)) throw;
    column.keys.clear();
  }
  if (!is_overridden && !answers.gives_first_year(column.name)) keep_short_year_as_text(column);
  if (column.length == 0 && !row.runs_to_end) {
    invalid(row.line, concat(quote(row.name), " has no length"),
            R"(If the table has a column for it, map its heading under "headings" in the overrides.)");
  }
  if (column.name.empty()) {
    column = {row.line, "", column.start, column.length * row.repeat};
  } else {
    if (row.repeat > 1) column.keys["repeat"] = row.repeat;
    if (!row.null_marker.empty()) column.keys["null_if"] = std::vector{row.null_marker};
  }
  if (row.runs_to_end) column.run_to_end();
}

void follow_scale(const FieldRow& row, const DraftColumn& above, DraftColumn& column) {
  static const RE2 kLikewise(R"((?i)\bsame (?:format )?as (?:above|the above|previous)|^ditto\b)");
  if (column.name.empty() || !column.keys.empty() || is_text_type(row.type) ||
      !above.keys.contains("decimals") ||
      !RE2::PartialMatch(concat(row.description, ' ', join(row.notes, " ")), kLikewise))
    return;
  column.set_number(std::get<int64_t>(above.keys.at("decimals")));
}

// A field may lie within another, as a year does within a date. To share only a part is a slip.
void check_overlaps(const TableRecord& record) {
  std::vector<const DraftColumn*> sorted;
  for (size_t i = 0; i < record.rows.size(); ++i) {
    if (record.rows[i]->certainty != Certainty::Doubtful) sorted.push_back(&record.draft.columns[i]);
  }
  std::ranges::stable_sort(sorted, {},
                           [](auto* column) { return std::pair(column->start, -column->length); });
  std::vector<const DraftColumn*> open;
  for (const DraftColumn* column : sorted) {
    while (!open.empty() && open.back()->end() <= column->start) open.pop_back();
    if (!open.empty() && open.back()->end() < column->end()) {
      invalid(
          column->source_line,
          concat("the field starts at ", column->start, ", within the one on line ", open.back()->source_line,
                 ", and ends after it"),
          "The end is the last position of a field. If the rows describe several kinds of record, give the "
          "table a column \"record type\".");
    }
    open.push_back(column);
  }
}

}  // namespace

void add_columns(TableRecord& record, int64_t origin, const Answers& answers) {
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const LayoutError& fault) {
      if (!record.fault) record.fault = fault;
    }
  };
  DistinctNames names;
  int64_t cursor = origin;
  for (const FieldRow* row : record.rows) {
    DraftColumn& column = record.draft.columns.emplace_back(
        DraftColumn{row->line, "", row->start.value_or(cursor), row->length.value_or(0)});
    attempt([&] {
      read_column(*row, column, names, answers);
      if (row != record.rows.front()) follow_scale(*row, *std::prev(&column), column);
      if (row->runs_to_end && (row != record.rows.back() || column.start < cursor)) {
        invalid(row->line, concat(quote(row->name), " has no fixed length, and is not the last field"),
                "Write its length in the table.");
      }
    });
    cursor = column.start + column.length * (column.name.empty() ? 1 : row->repeat);
  }
  attempt([&] { check_overlaps(record); });
}

}  // namespace fixedwidth::importing
