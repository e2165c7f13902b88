#include "import/table/inferred_roles.h"

#include <algorithm>

namespace fixedwidth::importing {
namespace {

constexpr size_t kMostRowsCompared = 40;
constexpr size_t kMostColumnsCompared = 8;
constexpr size_t kFewestWitnesses = 3;

struct NumberColumn {
  Role* role;
  std::vector<std::optional<Range>> cells{};

  bool is_unknown() const { return *role == Role::Unknown; }
  bool may_be(Role wanted) const {
    return *role == wanted || is_unknown() || *role == Role::PositionOrLength ||
           (wanted == Role::Start && (*role == Role::Position || *role == Role::NameOrPosition));
  }
  std::optional<int64_t> number(size_t row) const {
    return cells[row] && !cells[row]->last ? std::optional(cells[row]->first) : std::nullopt;
  }
};

std::vector<NumberColumn> number_columns(Section& section) {
  std::vector<const Row*> rows;
  for (const Row& row : section.rows) {
    if (rows.size() < kMostRowsCompared && has_number(row.cells)) rows.push_back(&row);
  }
  std::vector<NumberColumn> columns;
  for (size_t i = 0; i < section.roles.size() && columns.size() < kMostColumnsCompared; ++i) {
    NumberColumn column{&section.roles[i]};
    for (const Row* row : rows) column.cells.push_back(range_in((*row)[i]));
    if (std::ranges::count_if(column.cells, &std::optional<Range>::has_value) > std::ssize(rows) / 2)
      columns.push_back(std::move(column));
  }
  return columns;
}

// Whether most fields end where the next one starts. `length_of` gives the length of the field in a row. A
// length of 1 proves nothing, since any count of rows would agree with it.
template <typename Length>
bool fields_meet(const NumberColumn& starts, Length length_of) {
  size_t witnesses = 0;
  size_t misses = 0;
  for (size_t row = 0; row + 1 < starts.cells.size(); ++row) {
    if (!starts.cells[row] || !starts.cells[row + 1]) continue;
    const std::optional<int64_t> length = length_of(row, *starts.cells[row]);
    if (length != starts.cells[row + 1]->first - starts.cells[row]->first) {
      ++misses;
    } else if (length > 1) {
      ++witnesses;
    }
  }
  return witnesses >= kFewestWitnesses && witnesses > 2 * misses;
}

bool are_ranges(const NumberColumn& starts) {
  return fields_meet(starts,
                     [](size_t, Range range) { return range.last.value_or(range.first) - range.first + 1; });
}

bool are_lengths(const NumberColumn& starts, const NumberColumn& lengths) {
  return fields_meet(starts, [&](size_t row, Range) { return lengths.number(row); });
}

// Slices count from 0, and end at the start of the next field.
bool are_ends(const NumberColumn& starts, const NumberColumn& ends) {
  const auto meet_with = [&](int64_t last_position) {
    return fields_meet(starts, [&](size_t row, Range start) {
      return ends.number(row).value_or(0) - start.first + last_position;
    });
  };
  return meet_with(1) || (starts.number(0) == 0 && meet_with(0));
}

}  // namespace

bool infer_places(Section& section) {
  const auto has = [&](Role role) { return std::ranges::count(section.roles, role) > 0; };
  if ((has(Role::Start) || has(Role::Position)) && (has(Role::End) || has(Role::Length))) return true;
  std::vector<NumberColumn> columns = number_columns(section);
  for (NumberColumn& starts : columns) {
    if (!starts.may_be(Role::Start) || (has(Role::Start) && *starts.role != Role::Start)) continue;
    bool is_proven = are_ranges(starts);
    for (NumberColumn& other : columns) {
      const Role role = &other == &starts                                          ? Role::Unknown
                        : other.may_be(Role::Length) && are_lengths(starts, other) ? Role::Length
                        : other.may_be(Role::End) && are_ends(starts, other)       ? Role::End
                                                                                   : Role::Unknown;
      is_proven |= role != Role::Unknown;
      if (role != Role::Unknown && !has(role)) *other.role = role;
    }
    if (is_proven && *starts.role != Role::Start) *starts.role = Role::Position;
    if (is_proven) return true;
  }
  return false;
}

}  // namespace fixedwidth::importing
