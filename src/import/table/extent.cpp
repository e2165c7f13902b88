#include "import/table/extent.h"

#include <re2/re2.h>

namespace fixedwidth::importing {
namespace {

[[noreturn]] void refuse_contradiction(const Columns& columns, const Row& row) {
  std::vector<std::string> parts;
  for (const size_t column : {columns.start, columns.end, columns.length, columns.repeat}) {
    if (!row[column].empty())
      parts.push_back(concat(columns.quoted_heading(column), " is ", printable(row[column])));
  }
  invalid(row.line,
          concat("the positions of ", quote(columns.name_in(row)), " disagree: ", join(parts, ", ")),
          R"(The end is the last position of the field. Correct the row, or map a column that is wrong )"
          R"(throughout to null, under "headings" in the overrides.)");
}

constexpr std::string_view kEndOfRecord =
    R"((?:(?:to )?(?:the )?(?:end|rest|remainder)(?: of (?:the )?(?:line|record|row))?|eo[lr]|fi[mn]|)"
    R"(var(?:\.|iable|ies)?|vari[aá]vel))";

// The start in "43 to end", "43+" and "[43:]".
std::optional<int64_t> open_range_in(std::string_view cell) {
  static const RE2 kOpen(
      concat(R"((?i)\[?(\d{1,9}) ?(?:\+|:\]|onwards?|(?:[-–:]|\.\.)? ?)", kEndOfRecord, ")"));
  int64_t start = 0;
  return RE2::FullMatch({cell.data(), cell.size()}, kOpen, &start) ? std::optional(start) : std::nullopt;
}

std::optional<Range> read_start(const Columns& columns, const Row& row) {
  if (columns.start == Columns::kNone && columns.unknown_start != Columns::kNone)
    throw columns.unmapped(columns.unknown_start, "positions", R"("start", "end")");
  const std::string_view cell = content(row[columns.start]);
  const std::optional<Range> range = range_in(cell);
  if (range || cell.empty()) return range;
  invalid(
      row.line,
      concat(columns.quoted_heading(columns.start), " must be a whole number or a range, not ", quote(cell)),
      cell.find_first_of("-/") == std::string_view::npos
          ? ""
          : "Give each field a row of its own. If a spreadsheet took a range for a date, format the column "
            "as text.");
}

// The last position of the field, from the column for it or from a range.
std::optional<int64_t> read_end(const Columns& columns, const Row& row, const std::optional<Range>& start) {
  std::optional<int64_t> end = columns.number(row, columns.end, 0);
  if (start && start->last) {
    if (end && end != start->last) refuse_contradiction(columns, row);
    end = start->last;
  }
  if (end && columns.ends_are_exclusive) --*end;
  return end;
}

void read_scaled_length(const Columns& columns, const Row& row, ScaledLength scaled, bool has_end,
                        FieldRow& field) {
  if (columns.fraction == Fraction::Unknown && !has_end && !columns.has_picture(row)) {
    invalid(
        row.line,
        concat(columns.quoted_heading(columns.length), " must be a whole number: ",
               quote(row[columns.length]), " may or may not include the decimals"),
        R"(Write the field's whole length in the cell, and give the column's "decimals" in the overrides.)");
  }
  field.length = scaled.length + (columns.fraction >= Fraction::Added ? scaled.decimals : 0) +
                 (columns.fraction == Fraction::AddedWithPoint ? 1 : 0);
  field.decimals = scaled.decimals;
}

// `span` is the count of positions from the row's start to its end, if it has both.
void read_length(const Columns& columns, const Row& row, std::optional<int64_t> span, FieldRow& field) {
  static const RE2 kEach(R"(([1-9]\d{0,4}) each)");
  const std::string cell(row[columns.length]);
  if (const std::optional<ScaledLength> scaled = scaled_length_in(cell)) {
    read_scaled_length(columns, row, *scaled, span.has_value(), field);
  } else if (int64_t each = 0; span && RE2::FullMatch(cell, kEach, &each)) {
    field.length = each;
    field.repeat = std::max<int64_t>(*span / each, 1);
  } else if (const std::optional<TypedLength> typed = typed_length_in(cell)) {
    field.length = typed->length;
    if (!typed->type.empty()) field.formats.push_back(typed->type);
  } else if (is_picture(cell)) {
    field.formats.push_back(cell);
  } else {
    field.length = columns.number(row, columns.length, 1);
  }
}

// A length may count only the digits before the point, or the digits of a packed number.
void count_positions(const Columns& columns, const Row& row, int64_t span, FieldRow& field) {
  static const RE2 kPacked("(?i)p|packed.*|comp-3");
  if (RE2::FullMatch(std::string(row[columns.type]), kPacked) && *field.length / 2 + 1 == span) {
    field.formats.emplace_back("packed");
    field.length = span;
  } else if (number_in(row[columns.decimals]) == span - *field.length) {
    field.length = span;
  }
}

}  // namespace

bool has_open_end(const Columns& columns, const Row& row) {
  static const RE2 kNoEnd(concat("(?i)", kEndOfRecord));
  const auto is_open = [&](size_t column) { return RE2::FullMatch(std::string(row[column]), kNoEnd); };
  const std::string_view start = row[columns.start];
  if (number_in(row[columns.end]) || number_in(row[columns.length])) return false;
  return open_range_in(start) || ((is_open(columns.end) || is_open(columns.length)) &&
                                  (columns.start == Columns::kNone || number_in(start)));
}

void read_extent(const Columns& columns, const Row& row, std::optional<int64_t> cursor, FieldRow& field) {
  if (has_open_end(columns, row)) {
    field.start = number_in(row[columns.start]);
    if (!field.start) field.start = open_range_in(row[columns.start]);
    field.runs_to_end = true;
    return;
  }
  const std::optional<Range> start = read_start(columns, row);
  std::optional<int64_t> end = read_end(columns, row, start);
  field.repeat = std::max<int64_t>(columns.number(row, columns.repeat, 0).value_or(1), 1);
  read_length(columns, row, start && end ? std::optional(*end - start->first + 1) : std::nullopt, field);

  if (start) {
    field.start = start->first;
  } else if (end) {
    field.start = field.length ? *end - *field.length * field.repeat + 1 : cursor.value_or(1);
  } else if (columns.start != Columns::kNone) {
    // An empty cell may have been forgotten, but a dash or N/A says that the field has no fixed place.
    if (!cursor || !row[columns.start].empty()) throw columns.unplaced(row);
    field.start = cursor;
  }
  // In a table of ranges or ends, a start alone is a field of one position.
  const bool has_length = field.length || is_picture(std::string(row[columns.length]));
  if (!end && !has_length && (columns.has_ranges || columns.end != Columns::kNone)) end = field.start;
  if (!end || !field.start) return;

  const int64_t span = *end - *field.start + 1;
  if (field.length && *field.length * field.repeat != span) count_positions(columns, row, span, field);
  const bool agrees = span == field.length.value_or(span / field.repeat) * field.repeat;
  const bool is_harmless =
      !field.name.empty() && is_filler(field.name) && (field.start == cursor || field.start <= 1);
  if (span < field.repeat || *field.start < 0 || !(agrees || is_harmless)) refuse_contradiction(columns, row);
  if (start && field.length) field.certainty = agrees ? Certainty::Confirmed : Certainty::Doubtful;
  field.length = span / field.repeat;
}

}  // namespace fixedwidth::importing
