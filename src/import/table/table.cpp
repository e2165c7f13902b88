#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "import/names.h"
#include "import/readers.h"
#include "import/table/cds.h"
#include "import/table/cells.h"
#include "import/table/common_fields.h"
#include "import/table/header_trailer.h"
#include "import/table/record_types.h"
#include "import/table/scales.h"

namespace fixedwidth::importing {
namespace {

using Rows = std::vector<const FieldRow*>;

// One for each value in the column for the record type.
std::vector<TableRecord> records_within(const FieldTable& table) {
  static const RE2 kCommon(R"((?i)all|common|\*|)");
  Rows common;
  std::vector<std::string> types;
  std::map<std::string, Rows> rows_of;
  for (const FieldRow& row : table.fields) {
    const bool is_common = RE2::FullMatch(row.record_type, kCommon);
    if (!is_common && !rows_of.contains(row.record_type)) types.push_back(row.record_type);
    (is_common ? common : rows_of[row.record_type]).push_back(&row);
  }
  if (types.empty()) return {{"", common}};

  std::vector<TableRecord> records;
  WorkLimit work;
  for (const std::string& type : types) {
    Rows& rows = records.emplace_back(TableRecord{type, {}, {record_type_name(type)}}).rows;
    std::ranges::merge(common, rows_of[type], std::back_inserter(rows));
    for (const FieldRow* row : rows) work.charge(row->weight(), row->line);
  }
  return records;
}

std::vector<TableRecord> record_for_each(const std::vector<FieldTable>& tables) {
  std::vector<TableRecord> records;
  for (const FieldTable& table : tables) {
    Rows& rows = records.emplace_back(TableRecord{table.title, {}, {}, table.fault}).rows;
    for (const FieldRow& row : table.fields) rows.push_back(&row);
  }
  return records;
}

// Returns whether the records' codes tell them apart.
bool fill_drafts(std::vector<TableRecord>& records, std::optional<int64_t> origin, const Answers& answers) {
  for (TableRecord& record : records) add_columns(record, origin.value_or(1), answers);
  if (records.size() == 1) {
    records.front().draft.name.clear();
    return true;
  }
  const bool are_distinct = add_type_tests(records);
  DistinctNames names;
  for (TableRecord& record : records)
    record.draft.name = names.add(record.draft.name.empty() ? name_of(record) : record.draft.name);
  return are_distinct;
}

int64_t origin_of(const std::vector<TableRecord>& records, std::optional<int64_t> given) {
  const DraftColumn* lowest = &records.front().draft.columns.front();
  for (const TableRecord& record : records) {
    for (const DraftColumn& column : record.draft.columns) {
      if (column.start < lowest->start) lowest = &column;
    }
  }
  if (lowest->start < given) invalid(lowest->source_line, R"(a field starts at 0, but "origin" is 1)");
  if (lowest->start > 1 && !given) {
    invalid(lowest->source_line,
            concat("the lowest start is ", lowest->start, ", so positions could count from 0 or from 1"),
            R"(Set "origin" in the overrides to 0 or 1.)");
  }
  return given.value_or(lowest->start);
}

Draft draft_of(std::vector<TableRecord> records, std::optional<int64_t> origin, const Answers& answers) {
  std::erase_if(records, [](const TableRecord& record) { return record.is_summary; });
  for (const TableRecord& record : records) {
    if (record.fault) throw LayoutError(*record.fault);
    if (record.draft.when.empty() && &record != &records.back() && !answers.has("records")) {
      invalid(record.rows.front()->line,
              "no field states the code of the record type " + quote(record.draft.name),
              R"(Give it a "when", under "records" in the overrides.)");
    }
  }
  Draft draft{{{"origin", origin_of(records, origin)}}};
  for (TableRecord& record : records) draft.records.push_back(std::move(record.draft));
  return draft;
}

size_t choose_table(const std::vector<FieldTable>& tables, const std::vector<TableRecord>& records,
                    Answers& answers) {
  try {
    return answers.take_table(lines_of(tables));
  } catch (LayoutError& error) {
    constexpr size_t kMostNamed = 8;
    error.hint +=
        concat(R"( If they are the record types of one file, give each its "when" under "records": )",
               join(std::span(records).first(std::min(records.size(), kMostNamed)), ", ",
                    [](const TableRecord& record) { return quote(record.draft.name); }),
               records.size() > kMostNamed ? ", and so on." : ".");
    throw;
  }
}

Draft draft_of_tables(std::vector<FieldTable> tables, Answers& answers) {
  if (tables.empty()) {
    invalid(
        1, "no row has headings for the names of fields and for their positions or lengths",
        R"(Map the table's own headings in the overrides, as in "headings": {"Feld": "name", "Ab": "start"}.)");
  }
  spread_common_fields(tables);
  const std::optional<int64_t> given_origin = answers.take_origin();
  std::optional<int64_t> origin = given_origin ? given_origin : tables.front().origin;
  std::vector<TableRecord> each = record_for_each(tables);
  const bool are_types = tables.size() > 1 && fill_drafts(each, origin, answers);
  const bool is_unchosen = tables.size() > 1 && !answers.has("table");
  if (is_unchosen && (are_types || answers.has("records") || make_detail_the_default(each)))
    return draft_of(std::move(each), origin, answers);

  const size_t chosen = is_unchosen && are_one_layout(each) ? 0 : choose_table(tables, each, answers);
  std::vector<DraftTest> test = are_types ? each[chosen].draft.when : test_beside_default(each, chosen);
  const FieldTable& table = tables[chosen];
  if (table.fault) throw LayoutError(*table.fault);
  if (std::ranges::all_of(table.fields,
                          [](auto& row) { return row.name.empty() && row.description.empty(); }))
    invalid(table.line, "no field has a name", kNamesHint);
  if (!given_origin) origin = table.origin;
  std::vector<TableRecord> records = records_within(table);
  if (!fill_drafts(records, origin, answers)) make_detail_the_default(records);
  // One record type of a file must not be given the records of the others.
  if (records.size() == 1 && test.empty()) require_code(records.front());
  if (records.size() == 1) records.front().draft.when = std::move(test);
  return draft_of(std::move(records), origin, answers);
}

// A note may give decimals to "all amounts". Only the user can say which fields those are.
void check_stated_scales(std::map<int64_t, size_t> scales, const Draft& draft, const Answers& answers) {
  for (const DraftRecord& record : draft.records) {
    for (const DraftColumn& column : record.columns) {
      if (answers.column_has(column.name, "decimals")) return;
      if (column.keys.contains("decimals")) scales.erase(std::get<int64_t>(column.keys.at("decimals")));
    }
  }
  if (scales.empty()) return;
  untranslatable(
      scales.begin()->second,
      concat("the ", scales.begin()->first, " implied decimals, since no field's row states them"),
      R"(Give "decimals" to each column that has them, or 0 to any column, under "columns" in the overrides.)");
}

}  // namespace

Draft read_table(std::string_view source, Answers& answers) {
  // A catalogue's table looks like any other, but has its own rules for decimals and NULLs.
  if (has_cds_title(source)) return read_cds(source, answers);
  const std::string text = without_box_lines(source);
  std::vector<FieldTable> tables = find_tables(text, Vocabulary::usual(answers.take_headings()));
  std::set<size_t> field_lines;
  for (const FieldTable& table : tables) {
    for (const FieldRow& field : table.fields) field_lines.insert(field.line);
  }
  Draft draft = draft_of_tables(std::move(tables), answers);
  check_stated_scales(find_stated_scales(text, field_lines), draft, answers);
  return draft;
}

Draft read_csvkit(std::string_view source, Answers&) {
  DraftRecord record;
  for (const FieldTable& table : find_tables(source, Vocabulary::of_csvkit())) {
    if (table.fault) throw LayoutError(*table.fault);
    for (const FieldRow& row : table.fields) {
      if (row.name.empty() || !row.start || !row.length)
        invalid(row.line, R"(the row needs a "column", a "start" and a "length")");
      record.columns.push_back({row.line, column_name(row.name), *row.start, *row.length, "text"});
    }
  }
  if (record.columns.empty())
    invalid(1, R"(no row has the headings "column", "start" and "length", with rows below)");
  // The rule of in2csv: positions count from 1 if the first row's start is 1.
  const int64_t origin = record.columns.front().start == 1 ? 1 : 0;
  return {
      {{"origin", origin}, {"unit", "characters"}, {"short", "pad"}, {"long", "ignore"}, {"trim", "both"}},
      {std::move(record)}};
}

}  // namespace fixedwidth::importing
