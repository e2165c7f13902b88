#include "import/table/inference.h"

#include <algorithm>

namespace fixedwidth::importing {
namespace {

constexpr size_t kMostRowsCompared = 40;
constexpr size_t kMostColumnsCompared = 8;
constexpr size_t kFewestWitnesses = 3;
constexpr size_t kLinesTried = 300;
constexpr size_t kRowsTried = 20;
constexpr size_t kBytesTried = 6000;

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

// Bands of ages follow each other too, so ranges with nothing beside them must count from 1.
bool starts_at_origin(const Section& section) {
  const auto start = std::ranges::find_if(section.roles, [](Role role) {
    return role == Role::Start || role == Role::Position || role == Role::PositionOrLength;
  });
  const std::optional<Range> first = range_in(section.rows.front()[start - section.roles.begin()]);
  return first && (first->first == 1 ||
                   (first->first == 0 && std::ranges::count_if(section.roles, places_fields) > 1));
}

std::optional<InferredTable> infer_table_at(std::string_view text, char separator,
                                            const Vocabulary& vocabulary) {
  std::string_view rows = text;
  InferredTable table{take_line(rows), 0, blank_headings(text, separator)};
  if (table.first_line.size() > kLongestHeadingRow || table.heading.roles.size() < 2) return std::nullopt;
  std::string_view first_row = text;
  rows = text;
  if (!has_number(table.heading.take_row(first_row)))
    table.heading = take_headings(rows, separator, vocabulary);
  table.heading_size = text.size() - rows.size();
  Section trial{{}, table.heading.roles};
  while (trial.rows.size() < kRowsTried && !rows.empty()) {
    Cells cells = table.heading.take_row(rows);
    // Only a rule may stand between the headings and the first field.
    if (trial.rows.empty() && !has_number(cells)) {
      if (!std::ranges::all_of(cells, [](auto& cell) { return content(cell).empty(); })) return std::nullopt;
    } else {
      trial.rows.push_back({0, std::move(cells)});
    }
  }
  if (trial.rows.empty() || !infer_places(trial) || !starts_at_origin(trial)) return std::nullopt;
  table.heading.roles = trial.roles;
  return table;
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

std::optional<InferredTable> infer_table(std::string_view text, const Vocabulary& vocabulary) {
  for (size_t line = 0; line < kLinesTried && !text.empty(); ++line, take_line(text)) {
    for (const char separator : kSeparators) {
      if (auto table = infer_table_at(text.substr(0, kBytesTried), separator, vocabulary)) return table;
    }
  }
  return std::nullopt;
}

}  // namespace fixedwidth::importing
