#include "import/table/common_fields.h"

#include <re2/re2.h>

#include <algorithm>

namespace fixedwidth::importing {
namespace {

// The fields of both in the order of their positions, or nothing if any of them has none or meets another.
std::optional<std::vector<FieldRow>> interleaved(const FieldTable& common, const FieldTable& own) {
  std::vector<FieldRow> fields = common.fields;
  fields.insert(fields.end(), own.fields.begin(), own.fields.end());
  std::ranges::stable_sort(fields, {}, &FieldRow::start);
  const auto overlap = [](const FieldRow& a, const FieldRow& b) { return !a.end() || a.end() > b.start; };
  return std::ranges::adjacent_find(fields, overlap) == fields.end() ? std::optional(fields) : std::nullopt;
}

}  // namespace

bool announces_common_fields(const std::string& title) {
  static const RE2 kCommon(
      R"((?i)\b(?:common|shared|(?:all|every) records?|commune?s?|comuns?|comum|comunes|gemeinsame?r?)\b)");
  return RE2::PartialMatch(title, kCommon);
}

bool announces_record_type(const std::string& title) {
  static const RE2 kType(R"((?i)\b(?:records?|type|segment|registro|enregistrement|\w*satz)\b)");
  static const RE2 kContinued(R"((?i)\bcont(?:inued|'?d)\b)");
  return RE2::PartialMatch(title, kType) && !RE2::PartialMatch(title, kContinued);
}

void spread_common_fields(std::vector<FieldTable>& tables) {
  const auto common = std::ranges::find_if(tables, announces_common_fields, &FieldTable::title);
  if (common == tables.end() || tables.size() == 1) return;
  std::vector<FieldTable> whole;
  WorkLimit work;
  for (const FieldTable& table : tables) {
    if (&table == &*common) continue;
    for (const FieldRow& field : common->fields) work.charge(field.weight(), table.line);
    std::optional<std::vector<FieldRow>> fields = interleaved(*common, table);
    if (!fields) return;
    whole.push_back({table.line, table.roles, common->origin, table.title, std::move(*fields),
                     common->fault ? common->fault : table.fault});
  }
  tables = std::move(whole);
}

}  // namespace fixedwidth::importing
