#include "import/table/header_trailer.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "import/table/record_types.h"

namespace fixedwidth::importing {
namespace {

bool is_detail(const TableRecord& record) {
  static const RE2 kHeaderOrTrailer(
      R"((?i)\b(?:header|hdr|traill?er|footer|trl|(?:total|control) record|cabe[cç]alho|rodap[eé]|cabecera|encabezado|)"
      R"(en-?t[eê]te|kopfsatz|vorsatz|nachsatz)|ヘッダ|トレーラ|首筆|末筆)");
  return !RE2::PartialMatch(record.title, kHeaderOrTrailer);
}

// A name or a key may well begin with H, but hardly with HDR or #, and a number begins with no letter.
bool could_hold(const TableRecord& detail, const DraftTest& test) {
  static const RE2 kDigits(R"([\d +-]*)");
  static const RE2 kShort(R"([\pL\d]{1,2})");
  const std::string& code = test.values.front();
  const auto field = std::ranges::find_if(detail.draft.columns, [&](const DraftColumn& column) {
    return column.start <= test.start && test.start < column.end();
  });
  if (field == detail.draft.columns.end() || names_record_type(field->name)) return false;
  return RE2::FullMatch(code, kDigits) || (field->is_text() && RE2::FullMatch(code, kShort));
}

bool has_default_detail(const std::vector<TableRecord>& records) {
  const auto detail = std::ranges::find_if(records, is_detail);
  if (std::ranges::count_if(records, is_detail) != 1 || !detail->draft.when.empty()) return false;
  std::set<std::string> codes;
  return std::ranges::all_of(records, [&](const TableRecord& record) {
    const std::vector<DraftTest>& when = record.draft.when;
    return &record == &*detail ||
           (when.size() == 1 && when.front().values.size() == 1 &&
            codes.insert(when.front().values.front()).second && !could_hold(*detail, when.front()));
  });
}

}  // namespace

bool make_detail_the_default(std::vector<TableRecord>& records) {
  if (!has_default_detail(records)) return false;
  std::stable_partition(records.begin(), records.end(), std::not_fn(is_detail));
  return true;
}

std::vector<DraftTest> test_beside_default(const std::vector<TableRecord>& records, size_t chosen) {
  if (!has_default_detail(records)) return {};
  if (!is_detail(records[chosen])) return records[chosen].draft.when;
  std::vector<DraftTest> tests;
  for (const TableRecord& record : records) {
    if (!is_detail(record)) tests.push_back({.negated = record.draft.when});
  }
  return tests;
}

}  // namespace fixedwidth::importing
