#include "import/table/record_types.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "import/names.h"
#include "import/table/codes.h"

namespace fixedwidth::importing {
namespace {

void add_test(TableRecord& record, size_t field, std::vector<std::string> codes) {
  const DraftColumn& column = record.draft.columns[field];
  if (!codes.empty()) record.draft.when.push_back({"", column.start, column.length, std::move(codes)});
}

// The code is in the field that is named for it, or else in the first.
void add_first_test(TableRecord& record) {
  const std::vector<DraftColumn>& columns = record.draft.columns;
  if (columns.empty()) return;
  const auto named = std::ranges::find_if(columns, names_record_type, &DraftColumn::name);
  const size_t field = named == columns.end() ? 0 : named - columns.begin();
  const FieldRow& row = *record.rows[field];
  const int64_t length = columns[field].length;
  std::string code = constant_of(row, length);
  if (code.empty() && !row.record_type.empty() && std::ssize(record.title) == length) code = record.title;
  if (code.empty() && named != columns.end()) code = type_code_of(row, record.title, length);
  if (code.empty()) code = marker_word_of(row, length);
  if (!code.empty()) {
    add_test(record, field, {code});
  } else if (named != columns.end()) {
    std::vector<std::string> codes = numbers_in_title(record.title, length);
    add_test(record, field, codes.empty() ? listed_codes(row, length) : std::move(codes));
  }
}

using Group = std::vector<TableRecord*>;

// Types that share a code, or have none, may differ in another field, as segments and addenda do.
bool add_second_tests(const Group& group) {
  static const RE2 kSubtype("type|code|kind|segment|level|indicator|n[ií]vel|tipo|c[oó]d");
  // By position and length: each type's field and code.
  std::map<std::pair<int64_t, int64_t>, std::map<std::string, std::pair<TableRecord*, size_t>>> constants;
  for (TableRecord* record : group) {
    for (size_t i = 0; i < record->rows.size(); ++i) {
      const DraftColumn& column = record->draft.columns[i];
      if (!RE2::PartialMatch(column.name, kSubtype)) continue;
      const std::string code = constant_of(*record->rows[i], column.length);
      if (!code.empty()) constants[{column.start, column.length}].emplace(code, std::pair(record, i));
    }
  }
  for (const auto& [place, codes] : constants) {
    std::set<TableRecord*> covered;
    for (const auto& [code, field] : codes) covered.insert(field.first);
    if (covered.size() != group.size() || codes.size() != group.size()) continue;
    for (const auto& [code, field] : codes) add_test(*field.first, field.second, {code});
    return true;
  }
  return false;
}

// Whether a later table only lists the fields of a record type again. The places are the same, so are most
// names, and it gives no other code, and no other meaning to a number or a date.
bool repeats(const TableRecord& later, const TableRecord& type) {
  const std::vector<DraftColumn>& columns = later.draft.columns;
  if (columns.size() != type.draft.columns.size()) return false;
  if (!later.draft.when.empty() &&
      (type.draft.when.empty() || later.draft.when.front().values != type.draft.when.front().values))
    return false;
  size_t same_names = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const DraftColumn& again = columns[i];
    const DraftColumn& first = type.draft.columns[i];
    if (again.start != first.start || again.length != first.length) return false;
    if (!first.is_text() && (again.type != first.type || again.keys != first.keys)) return false;
    const std::string constant = constant_of(*later.rows[i], again.length);
    const std::string first_constant = constant_of(*type.rows[i], first.length);
    if (!constant.empty() && !first_constant.empty() && constant != first_constant) return false;
    same_names += again.name == first.name ? 1 : 0;
  }
  return 2 * same_names > columns.size();
}

bool codes_are_distinct(const Group& records) {
  std::map<std::string, Group> by_code;
  std::set<int64_t> starts;
  bool are_distinct = true;
  for (TableRecord* record : records) {
    are_distinct &= !record->draft.when.empty();
    for (const DraftTest& test : record->draft.when) {
      for (const std::string& code : test.values) by_code[code].push_back(record);
      starts.insert(test.start);
    }
  }
  if (by_code.empty()) return add_second_tests(records);
  for (const auto& [code, group] : by_code) are_distinct &= group.size() == 1 || add_second_tests(group);
  const auto begins_next = [](const auto& code, const auto& next) {
    return next.first.starts_with(code.first);
  };
  return are_distinct && starts.size() == 1 &&
         std::ranges::adjacent_find(by_code, begins_next) == by_code.end();
}

}  // namespace

bool names_record_type(const std::string& plain_name) {
  static const RE2 kType(
      R"((?:\w+_)?(?:rec|record|row|line|segment)_?(?:type|typ|kind|id|code|identifier|indicator|identity))"
      R"((?:_\w+)?|type(?:_of_record)?|kind|record|tipo|satzart|(?:code|type)_(?:d_?)?enregistrement|)"
      R"((?:tipo|c[oó]d|ident)[^_]*_(?:d[eo]l?_)?(?:reg|registro)(?:_.*)?)");
  return RE2::FullMatch(plain_name, kType);
}

bool add_type_tests(std::vector<TableRecord>& records) {
  // Each table is compared with those before it, so this is done only while there are few types.
  constexpr size_t kMostSummarised = 10;
  Group types;
  Group summaries;
  for (TableRecord& record : records) {
    add_first_test(record);
    const bool is_summary =
        types.size() <= kMostSummarised && std::ranges::any_of(types, [&](const TableRecord* type) {
          return !type->draft.when.empty() && repeats(record, *type);
        });
    (is_summary ? summaries : types).push_back(&record);
  }
  // Beside one type alone, a table with the same fields is more likely to be a second type.
  if (!codes_are_distinct(types) || types.size() == 1) return false;
  for (TableRecord* summary : summaries) summary->is_summary = true;
  return true;
}

void require_code(TableRecord& record) {
  std::vector<DraftColumn>& columns = record.draft.columns;
  const auto field = std::ranges::find_if(columns, names_record_type, &DraftColumn::name);
  if (field == columns.end()) return;
  const FieldRow& row = *record.rows[field - columns.begin()];
  const std::string code = std::ssize(row.record_type) == field->length
                               ? row.record_type
                               : certain_constant_of(row, field->length);
  if (!code.empty() && listed_codes(row, field->length).empty())
    field->keys["pattern"] = RE2::QuoteMeta(code);
}

bool are_one_layout(const std::vector<TableRecord>& records) {
  const TableRecord& first = records.front();
  return std::ranges::none_of(first.draft.columns, names_record_type, &DraftColumn::name) &&
         std::ranges::all_of(records, [&](const TableRecord& record) {
           return record.draft.when.empty() && repeats(record, first) && repeats(first, record);
         });
}

std::string name_of(const TableRecord& record) {
  static const RE2 kExtra(
      R"((?i)^\d+[.\d]*\.\d* |^record(?: name| type)?: |(?: [-–—] |[(,:]).*|\b(?:records?|layout|format)\b)");
  constexpr int64_t kMostWords = 8;
  std::string title = record.title;
  RE2::GlobalReplace(&title, kExtra, "");
  if (plain_name(title).empty()) title = record.title;
  const bool is_no_title = title.empty() || std::ranges::count(title, ' ') >= kMostWords;
  return record_type_name(is_no_title && !record.draft.when.empty() ? record.draft.when.back().values.front()
                                                                    : title);
}

}  // namespace fixedwidth::importing
