#include "import/table/fields.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "import/names.h"
#include "import/table/common_fields.h"
#include "import/table/definitions.h"
#include "import/table/ellipsis.h"
#include "import/table/section_reader.h"
#include "import/table/titles.h"

namespace fixedwidth::importing {
namespace {

// A data dictionary may mark each field's line with one letter, as in "D AGE", to tell it from the others.
void drop_line_marks(std::vector<FieldRow>& fields) {
  static const RE2 kMarked(R"([A-Z] \S+)");
  const auto is_marked = [&](const FieldRow& field) {
    return RE2::FullMatch(field.name, kMarked) && field.name.front() == fields.front().name.front();
  };
  if (fields.size() < 3 || !std::ranges::all_of(fields, is_marked)) return;
  for (FieldRow& field : fields) field.name.erase(0, 2);
}

// A sheet may repeat a field's row for each of its codes.
void drop_repeated_rows(std::vector<FieldRow>& fields) {
  const auto is_same = [](const FieldRow& a, const FieldRow& b) {
    return a.start && std::tie(a.start, a.length, a.name, a.type, a.formats, a.decimals, a.record_type) ==
                          std::tie(b.start, b.length, b.name, b.type, b.formats, b.decimals, b.record_type);
  };
  std::vector<FieldRow> distinct;
  for (FieldRow& field : fields) {
    if (distinct.empty() || !is_same(distinct.back(), field)) {
      distinct.push_back(std::move(field));
    } else {
      distinct.back().go_on(concat("; ", field.description, "; ", join(field.notes, "; ")), field.value);
    }
  }
  fields = std::move(distinct);
}

// A field that "occurs 12 times" is an array if just so many of it reach to the next field.
void repeat_into_gaps(std::vector<FieldRow>& fields) {
  static const RE2 kOccurs(R"((?i)\b(?:occurs|repeats|repeated)(?: max)?\W+(\d{1,4})\b)");
  for (size_t i = 0; i + 1 < fields.size(); ++i) {
    FieldRow& field = fields[i];
    int64_t count = 0;
    if (field.end() && field.repeat == 1 && fields[i + 1].start > field.end() &&
        RE2::PartialMatch(concat(field.description, field.continuation, ' ', join(field.notes, " ")), kOccurs,
                          &count) &&
        *field.start + count * *field.length == fields[i + 1].start)
      field.repeat = count;
  }
}

// It has nothing but faults, or it only numbers the fields, as that of a delimited file does.
bool places_nothing(const FieldTable& table) {
  const auto leaves_room = [](const FieldRow& a, const FieldRow& b) {
    return !a.start || b.start != *a.start + 1;
  };
  return table.fields.size() != 1 && table.fields.size() != 2 &&
         std::ranges::none_of(table.fields,
                              [](const FieldRow& field) { return field.length || !field.start; }) &&
         std::ranges::adjacent_find(table.fields, leaves_room) == table.fields.end();
}

// A table that places nothing is about something else, if there is a better one with other headings.
void drop_other_tables(std::vector<FieldTable>& tables) {
  std::set<std::vector<Role>> of_layouts;
  for (const FieldTable& table : tables) {
    if (!places_nothing(table)) of_layouts.insert(table.roles);
  }
  std::erase_if(tables, [&](const FieldTable& table) {
    return !of_layouts.empty() && !of_layouts.contains(table.roles);
  });
}

}  // namespace

void FieldRow::go_on(std::string_view text, std::string_view other_value) {
  if (!text.empty()) continuation.append(" ").append(text);
  if (!other_value.empty() && other_value != value)
    value.append(value.empty() ? "" : ", ").append(other_value);
}

size_t FieldRow::weight() const {
  size_t bytes = sizeof *this + name.size() + type.size() + description.size() + null_marker.size() +
                 record_type.size() + value.size() + example.size() + continuation.size();
  for (const auto* cells : {&formats, &notes}) {
    for (const std::string& cell : *cells) bytes += sizeof(std::string) + cell.size();
  }
  return bytes;
}

bool is_filler(std::string_view name) {
  static const RE2 kFiller(
      "(?:fill|filler|blanks?|spaces?|spare|unused|not_used|padding|reserved|brancos?|"
      "cr_?lf|carriage_return|(?:carriage_return_)?line_?feed|eol|end_of_(?:line|record)|"
      "(?:zone_)?r[ée]servée?|reservado|riservato|uso_futuro|"
      "(?:reserved_)?(?:for_)?future_(?:use|expansion))(?:_?\\d+)?|");
  // As in "Rest of the record: blanks".
  static const RE2 kHoldsNothing(R"((?i)(?:complemento|uso|rest)\b[^:]*: (?:blanks|spaces|brancos)\.?)");
  return RE2::FullMatch(plain_name(name), kFiller) ||
         RE2::FullMatch({name.data(), name.size()}, kHoldsNothing);
}

std::vector<FieldTable> find_tables(std::string_view source, const Vocabulary& vocabulary) {
  std::vector<FieldTable> tables;
  const std::vector<Section> sections = find_sections(source, vocabulary);
  const Titles titles(source);
  std::optional<LayoutError> unplaced;
  bool follows_common = false;
  std::optional<Columns> before;
  for (size_t i = 0; i < sections.size(); ++i) {
    const size_t last_row =
        tables.empty() || tables.back().fields.empty() ? 0 : tables.back().fields.back().line;
    const std::string title = titles.over(sections[i].headings.line, last_row);
    // A record type's own fields start after the common ones, as those of a next page would.
    const bool repeats_headings = !tables.empty() && sections[i].roles == sections[i - 1].roles &&
                                  !(follows_common && announces_record_type(title));
    follows_common |= announces_common_fields(title);
    Columns columns(sections[i], titles.origin_over(sections[i].headings.line, last_row));
    if (repeats_headings) columns.follow(*before);
    before = columns;
    unplaced =
        read_section(sections[i], columns, {repeats_headings, i + 1 == sections.size(), unplaced}, tables);
  }
  if (unplaced) tables.back().note(*unplaced);
  drop_other_tables(tables);
  titles.add_to(tables);
  add_definitions(source, tables);
  WorkLimit work;
  for (FieldTable& table : tables) {
    drop_repeated_rows(table.fields);
    drop_line_marks(table.fields);
    repeat_into_gaps(table.fields);
    expand_ellipses(table, work);
  }
  return tables;
}

}  // namespace fixedwidth::importing
