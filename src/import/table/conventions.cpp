#include "import/table/conventions.h"

#include <re2/re2.h>

#include <set>

#include "import/table/types.h"

namespace fixedwidth::importing {
namespace {

std::vector<Places> places_in(const Section& section, const Columns& columns) {
  std::vector<Places> all;
  for (const Row& row : section.rows) {
    Places places{&row, {}, number_in(row[columns.end]), number_in(row[columns.length])};
    if (const std::optional<Range> range = range_in(row[columns.start])) {
      places.start = range->first;
      if (range->last) places.end = range->last;
    }
    if (places.start || places.end || places.length) all.push_back(places);
  }
  return all;
}

// Numbers have them and text has none. A column of ones and zeros is more likely to be a flag.
bool looks_like_decimals(const std::vector<Places>& fields, const Columns& columns, size_t column) {
  bool has_several = false;
  bool spares_some = false;
  for (const Places& field : fields) {
    const std::string_view cell = content((*field.row)[column]);
    const std::optional<int64_t> count = cell.empty() ? 0 : number_in(cell);
    const bool is_text = is_text_type(std::string((*field.row)[columns.type]));
    if (!count || (count > 0 && (is_text || count >= field.size()))) return false;
    has_several |= count > 1;
    spares_some |= count == 0 && (is_text || columns.type == Columns::kNone);
  }
  return has_several && spares_some;
}

// Each of its values covers a run of rows, and the positions begin again with each. Where there are none to
// show that, it must be a column of types that speaks of a header or a trailer.
bool looks_like_groups(const std::vector<Places>& fields, size_t column, Role role) {
  static const RE2 kPart(R"((?i)(?:file )?(?:header|hdr|trailer|trl|footer)(?: record)?)");
  std::set<std::string_view> seen;
  std::string_view current;
  bool is_shown = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string_view value = (*fields[i].row)[column];
    if (i > 0 && (value.empty() || value == current)) continue;
    if (value.empty() || !seen.insert(current = value).second) return false;
    if (i > 0 && fields[i].start && (i < 2 || fields[i].start > fields.front().start)) return false;
    is_shown |=
        fields[i].start || (role == Role::Type && RE2::FullMatch({value.data(), value.size()}, kPart));
  }
  return is_shown && seen.size() > 1 && 2 * seen.size() <= fields.size();
}

}  // namespace

Conventions::Conventions(const Section& section, const Columns& columns)
    : section_(section), columns_(columns), fields_(places_in(section, columns)) {}

// Most lengths must agree, and fields must meet so or count from 0. With no lengths to confirm it, most
// fields must meet so, and none may start at 1.
bool Conventions::has_exclusive_ends() const {
  std::vector<Places> fields = fields_;
  std::erase_if(fields, [](const Places& field) { return !field.start || !field.end; });
  if (fields.empty()) return false;
  size_t agreements = 0;
  size_t meetings = 0;
  size_t successions = 0;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Places& field = fields[i];
    if (field.end <= field.start && columns_.length == Columns::kNone) return false;
    agreements += field.length == *field.end - *field.start ? 1 : 0;
    meetings += i > 0 && field.start == fields[i - 1].end ? 1 : 0;
    successions += i > 0 && *field.start - 1 == fields[i - 1].end ? 1 : 0;
  }
  const int64_t first = *fields.front().start;
  if (columns_.length == Columns::kNone)
    return (first != 1 || columns_.origin == 0) && meetings > 1 && 2 * meetings >= fields.size();
  return 2 * agreements > fields.size() &&
         (meetings > 0 || (first == 0 && 2 * successions + 1 < fields.size()));
}

Fraction Conventions::fraction() const {
  std::set<Fraction> shown;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const std::optional<ScaledLength> scaled = scaled_length_in((*fields_[i].row)[columns_.length]);
    int64_t next = i + 1 < fields_.size() ? fields_[i + 1].start.value_or(0) : 0;
    if (fields_[i].end) next = *fields_[i].end + (columns_.ends_are_exclusive ? 0 : 1);
    if (!scaled || !fields_[i].start || next <= *fields_[i].start) continue;
    const int64_t more = next - *fields_[i].start - scaled->length;
    shown.insert(more == 0                      ? Fraction::Included
                 : more == scaled->decimals     ? Fraction::Added
                 : more == scaled->decimals + 1 ? Fraction::AddedWithPoint
                                                : Fraction::Unknown);
  }
  return shown.size() == 1 ? *shown.begin() : Fraction::Unknown;
}

bool Conventions::counts_decimals(size_t column) const {
  constexpr int64_t kMostDecimals = 4;
  bool spares_a_number = false;
  for (const Places& field : fields_) {
    const int64_t count = number_in((*field.row)[column]).value_or(0);
    const std::string type((*field.row)[columns_.type]);
    if (count > kMostDecimals || 2 * count > field.size()) return false;
    spares_a_number |= count == 0 && !type.empty() && !is_text_type(type);
  }
  return spares_a_number;
}

bool Conventions::is_side_by_side() const {
  const auto stands_twice = [&](auto has_role) {
    const size_t first = std::ranges::find_if(section_.roles, has_role) - section_.roles.begin();
    return first < section_.roles.size() && !section_.headings[first].empty() &&
           std::ranges::count(section_.headings.cells, section_.headings[first]) > 1;
  };
  return stands_twice(names_fields) && stands_twice(places_fields);
}

size_t Conventions::find_unknown_decimals() const {
  if (columns_.type == Columns::kNone && !section_.is_inferred) return Columns::kNone;
  for (size_t i = 0; i < section_.roles.size(); ++i) {
    const bool is_free =
        (section_.roles[i] == Role::Unknown || section_.roles[i] == Role::Precision) && i != columns_.end;
    if (is_free && looks_like_decimals(fields_, columns_, i)) return i;
  }
  return Columns::kNone;
}

size_t Conventions::find_group() const {
  for (size_t i = 0; i < section_.roles.size(); ++i) {
    if ((section_.roles[i] == Role::Unknown || section_.roles[i] == Role::Type) &&
        looks_like_groups(fields_, i, section_.roles[i]))
      return i;
  }
  return Columns::kNone;
}

}  // namespace fixedwidth::importing
