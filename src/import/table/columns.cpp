#include "import/table/columns.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "import/table/conventions.h"
#include "import/table/scales.h"

namespace fixedwidth::importing {
namespace {

// What a column holds in the rows that have a number.
struct Content {
  size_t numbers = 0;
  size_t others = 0;
  size_t rises = 0;  // numbers that are above the one before
  size_t steps = 0;  // numbers that are one above it
  int64_t first = 0;
  int64_t last = 0;
  bool has_ranges = false;
  bool has_pictures = false;
  bool has_prose = false;
  bool lists_codes = false;          // it has numbers in the rows between the fields
  std::set<std::string_view> texts;  // the distinct ones among the others

  void add(const std::string& cell) {
    static const RE2 kScaled(
        R"((?i)(pic )?s?[9()\d]*9[9()\d]*v9.*|(?:dec|num)[a-z]* ?\(\d+, ?[1-9]\d?\)|f\d+\.[1-9]\d?)");
    const std::optional<Range> range = range_in(cell);
    if (!range) {
      if (cell.empty()) return;
      ++others;
      texts.insert(cell);
      has_prose |= cell.find(' ') != std::string::npos;
      has_pictures = has_pictures || (cell.find_first_of("vV(.") != std::string::npos &&
                                      RE2::FullMatch(with_standard_pictures(lower(cell)), kScaled));
      return;
    }
    has_ranges |= range->last.has_value();
    rises += numbers > 0 && range->first > last ? 1 : 0;
    steps += numbers > 0 && range->first == last + 1 ? 1 : 0;
    if (numbers == 0) first = range->first;
    last = range->first;
    ++numbers;
  }

  bool is_numeric() const { return numbers > 0 && numbers >= others; }
  bool is_lettered() const {
    return texts.size() > 2 &&
           std::ranges::all_of(texts, [](auto text) { return text.size() == 1 && text <= "Z"; });
  }
  bool is_serial() const { return !has_ranges && steps > 0 && steps == rises; }
};

// A field's codes are listed below it, in rows with no name and no place.
bool is_code_row(const Section& section, const Row& row) {
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const Role role = section.roles[i];
    if (role != Role::Description && (names_fields(role) || places_fields(role)) && !row.cells[i].empty())
      return false;
  }
  return !section.is_aligned && !section.has_pictures;
}

std::vector<Content> contents_of(const Section& section) {
  std::vector<Content> contents(section.roles.size());
  for (const Row& row : section.rows) {
    if (!has_number(row.cells)) continue;
    const bool is_code = is_code_row(section, row);
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (is_code) {
        contents[i].lists_codes |= number_in(row.cells[i]).has_value();
      } else {
        contents[i].add(row.cells[i]);
      }
    }
  }
  return contents;
}

}  // namespace

Columns::Columns(const Section& section, std::optional<int64_t> origin_above) : headings(section.headings) {
  const std::vector<Content> contents = contents_of(section);
  const auto find = [&](Role role, auto fits) {
    for (size_t i = 0; i < contents.size(); ++i) {
      if (section.roles[i] == role && i != start && fits(contents[i])) return i;
    }
    return kNone;
  };
  const auto any = [](const Content&) { return true; };
  const auto settle = [](size_t& column, size_t found) { column = column == kNone ? found : column; };

  length = find(Role::Length, any);
  end = find(Role::End, any);
  start = find(Role::Start, any);
  // Beside lengths, 1, 2, 3 counts the fields, unless the lengths are all 1.
  const bool all_single = length != kNone && contents[length].rises == 0 && contents[length].last == 1;
  const auto places = [&](const Content& content) {
    return content.is_numeric() && (!content.is_serial() || all_single || length == kNone);
  };
  // In a codebook, the prose between the fields may put more words than ranges under "Location".
  settle(start, find(Role::Position, [&](auto& c) { return c.has_ranges || places(c); }));
  settle(start, find(Role::NameOrPosition, places));
  settle(start, find(Role::PositionOrLength,
                     [&](auto& c) { return c.has_ranges || length != kNone || end != kNone; }));
  settle(length, find(Role::PositionOrLength, [](auto& c) { return c.is_numeric() && !c.has_ranges; }));
  // Under any heading, ranges are positions if the lengths agree with them, which each row is checked for.
  if (length != kNone && end == kNone)
    settle(start, find(Role::Unknown, [](auto& c) { return c.has_ranges && c.others == 0; }));
  has_ranges = start != kNone && contents[start].has_ranges;
  // A heading in merged cells stands over the start, and leaves the end with none.
  if (start != kNone && start + 1 < contents.size() && section.roles[start] == Role::Position &&
      !has_ranges && section.headings[start + 1].empty() && section.roles[start + 1] == Role::Unknown &&
      contents[start + 1].is_numeric()) {
    settle(end, start + 1);
  }
  unknown_start = find(Role::Unknown, [](const Content& c) {
    return c.has_ranges || (c.others == 0 && c.numbers > 1 && c.rises + 1 == c.numbers && !c.is_serial());
  });

  for (const Role role : {Role::Identifier, Role::Name, Role::NameOrPosition, Role::Field}) {
    const size_t found = find(role, [&](auto& c) {
      if (role == Role::Field && c.is_lettered() && std::ranges::count(section.roles, Role::Description) > 0)
        return false;
      return role == Role::Identifier || !c.is_numeric() || (role == Role::Name && c.others > 1);
    });
    if (found != kNone) names.push_back(found);
  }
  size_t rows = 0;
  for (const size_t column : {start, end, length}) {
    if (column != kNone) rows = std::max(rows, contents[column].numbers);
  }
  // Names differ from row to row.
  const auto names_rows = [&](const Content& c) { return 2 * c.texts.size() > rows && !c.has_pictures; };
  std::stable_partition(names.begin(), names.end(),
                        [&](size_t column) { return names_rows(contents[column]); });
  description = find(Role::Description, any);
  size_t unknown_name =
      find(Role::Unknown, [&](auto& c) { return names_rows(c) && 4 * c.texts.size() > 3 * rows; });
  settle(unknown_name, find(Role::Unknown, names_rows));
  if (unknown_name != kNone && names.empty() && description == kNone) names.push_back(unknown_name);
  if (names.size() > 1) settle(description, names[1]);
  for (size_t i = 0; i < contents.size(); ++i) {
    // A codebook may have the heading "Type" over the codes of a field.
    const Role role =
        section.roles[i] == Role::Type && contents[i].lists_codes ? Role::Note : section.roles[i];
    const bool is_format = role == Role::Format || (role == Role::Unknown && contents[i].has_pictures);
    if (role == Role::Type && type == kNone) {
      type = i;
    } else if (is_format || role == Role::Type) {
      formats.push_back(i);
    } else if (i != description && (role == Role::Note || role == Role::Value || role == Role::Description ||
                                    (role == Role::Unknown && contents[i].has_prose))) {
      notes.push_back(i);
    }
  }
  if (type == kNone && !formats.empty()) {
    type = formats.front();
    formats.erase(formats.begin());
  }
  if (!notes.empty()) settle(description, find(Role::Note, any));
  decimals = find(Role::Decimals, any);
  factor = find(Role::Factor, any);
  repeat = find(Role::Repeat, any);
  null_marker = find(Role::NullMarker, any);
  record_type = find(Role::RecordType, any);
  level = find(Role::Level, any);
  value = find(Role::Value, any);
  example = find(Role::Example, any);
  if (names.empty()) settle(description, value);
  // Beside the starts, a codebook's "Range" is that of the field's values.
  for (size_t i = 0; i < contents.size(); ++i) {
    if (i != start && equal_ignoring_case(headings[i], "range")) settle(value, i);
  }
  const Conventions conventions(section, *this);
  if (const size_t precision = find(Role::Precision, any);
      precision != kNone && conventions.counts_decimals(precision))
    settle(decimals, precision);
  if (const size_t unknown = decimals == kNone ? conventions.find_unknown_decimals() : kNone;
      unknown != kNone)
    fault = unmapped(unknown, "decimals", R"("decimals")");
  if (conventions.is_side_by_side()) {
    fault.emplace(sqlstate::kInvalidParameter, headings.line, "the headings stand twice, side by side",
                  "Move the rows on the right below those on the left.");
  }
  if (record_type == kNone) group = conventions.find_group();
  if (type == group) type = kNone;
  origin = origin_in(headings[start]);
  if (!origin && start != kNone && contents[start].first > 1) origin = origin_above;
  ends_are_exclusive = conventions.has_exclusive_ends();
  fraction = conventions.fraction();
  // Scattered ranges that count from 0 could be slices too, so the user has to look at them.
  if (origin == 0 && length == kNone && !ends_are_exclusive && contents[start].first > 1) origin.reset();
}

void Columns::follow(const Columns& before) {
  // A page of a table of ranges may happen to have only fields of one position.
  has_ranges |= before.has_ranges;
  if (decimals != kNone || before.decimals == kNone) return;
  decimals = before.decimals;
  fault = before.fault;
}

std::string Columns::quoted_heading(size_t column) const {
  return headings[column].empty() ? concat("no. ", column + 1) : quote(headings[column]);
}

LayoutError Columns::unmapped(size_t column, std::string_view holds, std::string_view meanings) const {
  return {sqlstate::kInvalidParameter, headings.line,
          concat("the column ", quoted_heading(column), " seems to hold ", holds),
          headings[column].empty()
              ? "Write a heading over it."
              : concat("Map its heading to ", meanings, R"( or null, under "headings" in the overrides.)")};
}

std::string Columns::name_in(const Row& row) const {
  for (const size_t column : names) {
    if (!content(row[column]).empty()) return std::string(row[column]);
  }
  return std::string(names.empty() ? content(row[description]) : "");
}

bool Columns::has_picture(const Row& row) const {
  const auto holds_one = [&](size_t column) { return is_picture(std::string(row[column])); };
  return holds_one(type) || std::ranges::any_of(formats, holds_one);
}

std::optional<int64_t> Columns::number(const Row& row, size_t column, int64_t least) const {
  const std::string_view cell = content(row[column]);
  if (cell.empty()) return std::nullopt;
  const std::optional<int64_t> found = number_in(cell);
  if (found >= least) return found;
  invalid(row.line,
          concat(quoted_heading(column), " must be a whole number from ", least, ", not ", quote(cell)));
}

LayoutError Columns::unplaced(const Row& row) const {
  return {sqlstate::kInvalidParameter, row.line, concat("cannot find the position of ", quote(name_in(row))),
          "Complete the row, or remove it if it is no field."};
}

}  // namespace fixedwidth::importing
