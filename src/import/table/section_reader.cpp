#include "import/table/section_reader.h"

#include <re2/re2.h>

#include <algorithm>

#include "import/table/extent.h"
#include "import/table/group_rows.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kNone = Columns::kNone;

bool names_a_total(std::string_view name) {
  static const RE2 kTotal(
      R"((?i)\W*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|合計|)"
      R"((?:total |logical )*(?:record |line )?(?:length|size|width|bytes|characters)|lrecl)\W*)");
  return RE2::FullMatch({name.data(), name.size()}, kTotal);
}

bool is_sentence(std::string_view text) {
  static const RE2 kSentence(R"(^[*#(]|: |[.:]$|(?:\S+ ){5})");
  return RE2::PartialMatch({text.data(), text.size()}, kSentence);
}

bool is_ellipsis(const Row& row) {
  static const RE2 kDots("(?:[.…⋮⋯] ?)+(?:etc\\.?)?");
  return !has_number(row.cells) &&
         std::ranges::any_of(row.cells, [](const std::string& cell) { return RE2::FullMatch(cell, kDots); });
}

size_t count_filled(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !content(cell).empty(); });
}

// What a row has under the headings for start, end and length.
struct PlaceCells {
  size_t numbers = 0;
  size_t garbled = 0;  // they start with a digit, but are no numbers
  size_t words = 0;

  PlaceCells(const Columns& columns, const Row& row) {
    for (const size_t column : {columns.start, columns.end, columns.length}) {
      const std::string_view cell = content(row[column]);
      const bool is_number = range_in(cell) || (column == columns.length && is_picture(std::string(cell)));
      if (!cell.empty()) ++(is_number ? numbers : is_digit(cell.front()) ? garbled : words);
    }
  }
};

// The code that a cell such as "1 = Occupied" explains, if the row has one.
std::string listed_code(const Row& row) {
  static const RE2 kCode(R"(^([A-Z0-9]+) ?=)");
  std::string code;
  for (const std::string& cell : row.cells) {
    if (RE2::PartialMatch(cell, kCode, &code)) break;
  }
  return code;
}

// A long name may wrap onto the row on which the field's list of codes goes on.
bool continues_codes(const Row& row, const Row& above) {
  const std::string code = listed_code(row);
  const std::string code_above = listed_code(above);
  return !code.empty() && code.size() == code_above.size() && code != code_above;
}

// What a total row would show.
struct Sums {
  int64_t starts = 0;
  int64_t lengths = 0;
};

class SectionReader {
 public:
  SectionReader(const Section& section, const Columns& columns, bool repeats_headings,
                std::optional<LayoutError> unplaced_above, std::vector<FieldTable>& tables)
      : section_(section),
        columns_(columns),
        tables_(tables),
        may_continue_(repeats_headings),
        unplaced_above_(std::move(unplaced_above)) {}

  std::optional<LayoutError> run(bool is_last) {
    for (const Row& row : section_.rows) {
      try {
        read(row);
      } catch (const LayoutError& fault) {
        if (!has_table_) open_table(section_.headings.line);
        tables_.back().note(fault);
      }
    }
    if (!has_table_) return unplaced_above_;
    if (!is_last) forget_title(doubtful_);
    if (doubtful_.empty() || !ends_with_field_) return std::nullopt;
    return columns_.unplaced(*doubtful_.front());
  }

 private:
  // Under one heading row for the whole sheet, each record type has its title in a row of its own.
  std::string title_within(const Row& first_field) const {
    static const RE2 kTitle(
        R"((?i)\b(?:record|header|traill?er|footer|segment)(?: layout| format)?(?:\W*$| \(| [-–] )|^(?:record type \S|registro ))");
    if (&first_field == &section_.rows.front() || section_.is_aligned) return "";
    const Row& above = *std::prev(&first_field);
    const std::string text(strip(join(above.cells, " ")));
    return count_filled(above) == 1 && RE2::PartialMatch(text, kTitle) ? text : "";
  }

  // A name alone, just above another table, is that table's title.
  static void forget_title(std::vector<const Row*>& rows) {
    if (!rows.empty() && count_filled(*rows.front()) == 1) rows.clear();
  }

  void read(const Row& row) {
    if (!after_break_ && is_ellipsis(row)) {
      if (ellipsis_line_ == 0) ellipsis_line_ = row.line;
      return;
    }
    if (takes_no_room(section_, columns_, row)) return;
    if (!is_field(row)) return pass_over(row);
    if (columns_.start == kNone && columns_.end == kNone) refuse_copybook_clauses(row);
    FieldRow field{row.line, columns_.name_in(row)};
    field.ellipsis_line = std::exchange(ellipsis_line_, 0);
    const std::optional<int64_t> cursor = std::exchange(cursor_, std::nullopt);
    std::vector<const Row*> doubtful = std::exchange(doubtful_, {});
    const Row* unconfirmed = std::exchange(unconfirmed_, nullptr);
    read_extent(columns_, row, cursor, field);
    const std::string_view group = row[columns_.group];
    const std::string title = title_within(row);
    if (!title.empty() && !doubtful.empty() && doubtful.back() == std::prev(&row)) doubtful.pop_back();
    if (!continues_table(field) || (!group.empty() && group != tables_.back().title) ||
        (!title.empty() && !field.start)) {
      if (has_table_) forget_title(doubtful);
      open_table(has_table_ ? row.line : section_.headings.line);
      tables_.back().title = group.empty() ? title : group;
    } else if (unconfirmed != nullptr && field.start != cursor) {
      throw columns_.unplaced(*unconfirmed);
    }
    if (unplaced_above_ &&
        (tables_.back().fields.empty() || field.start != tables_.back().fields.back().end()))
      tables_.back().note(*unplaced_above_);
    unplaced_above_.reset();
    has_table_ = true;
    if (!doubtful.empty()) fill_gap(doubtful, cursor, field);
    read_details(row, field);
    check_rounding(row, field, cursor);
    if (columns_.start != kNone && row[columns_.start].empty() && row[columns_.end].empty())
      unconfirmed_ = &row;
    if (field.certainty != Certainty::Doubtful) cursor_ = field.end();
    for (Sums* sums : {&table_sums_, &section_sums_}) {
      sums->starts += field.start.value_or(0);
      sums->lengths += field.length.value_or(0);
    }
    after_break_ = in_prose_ = false;
    below_field_ = true;
    tables_.back().fields.push_back(std::move(field));
  }

  // A row with a name but no position is a field after all if there is room for it before `next`. The room is
  // its own if no other row could share it, and if the row has a type, or a code of just that width.
  void fill_gap(const std::vector<const Row*>& rows, std::optional<int64_t> cursor, const FieldRow& next) {
    const Row& row = *rows.front();
    if (columns_.start == kNone) throw columns_.unplaced(row);
    const bool is_first = tables_.back().fields.empty();
    const std::optional<int64_t> start = is_first ? 1 : cursor;
    if (!start || !next.start) return;
    const int64_t room = *next.start - *start;
    // Aligned text has much prose that looks like a row, and its files often have a blank between fields.
    if (room < (section_.is_aligned && !is_first ? 2 : 1)) return;
    // A type does not show whether the first field starts at 0 or at 1.
    const bool has_type = !is_first && !content(row[columns_.type]).empty();
    if (rows.size() > 1 || section_.is_aligned || !row[columns_.start].empty() ||
        !row[columns_.length].empty() || !(has_type || std::ssize(listed_code(row)) == room))
      throw columns_.unplaced(row);
    FieldRow field{row.line, columns_.name_in(row), start, room};
    read_details(row, field);
    tables_.back().fields.push_back(std::move(field));
  }

  // Rounded numbers would not leave each field just where the one before it ends.
  void check_rounding(const Row& row, const FieldRow& field, std::optional<int64_t> cursor) {
    const bool is_in_doubt = std::exchange(follows_rounded_, row.may_be_rounded) || row.may_be_rounded;
    if (!is_in_doubt || (field.start && (field.start == cursor || field.start <= 1))) return;
    invalid(row.line, "a spreadsheet may have rounded the positions, as it shows 12 as 1E+01",
            "Format the columns as whole numbers, and save the sheet again.");
  }

  void open_table(size_t line) {
    if (unplaced_above_) tables_.back().note(*std::exchange(unplaced_above_, std::nullopt));
    tables_.push_back({line, section_.roles, columns_.origin});
    has_table_ = true;
    below_field_ = false;
    table_sums_ = {};
  }

  // A table goes on below the repeated heading of a new page. It ends where the positions begin again.
  bool continues_table(const FieldRow& field) const {
    if (!has_table_ && !may_continue_) return false;
    const std::vector<FieldRow>& fields = tables_.back().fields;
    if (fields.empty() || columns_.record_type != kNone) return true;
    if (!has_table_) return field.start > fields.back().start;
    const bool has_first_name = (field.name == fields.front().name && !is_filler(field.name)) ||
                                (field.start && field.start == fields.front().start &&
                                 field.length == fields.front().length && fields.size() > 2);
    if (!field.start) return !(after_break_ && has_first_name);
    return field.start >= fields.back().start ||
           !(has_first_name || (after_break_ && field.start == fields.front().start));
  }

  bool is_total(const Row& row) const {
    if (columns_.name_in(row).empty() && std::ranges::any_of(row.cells, names_a_total) &&
        !number_in(row[columns_.length]))
      return true;
    const bool has_label = names_a_total(row[0]) || names_a_total(columns_.name_in(row));
    if (!has_label && !columns_.name_in(row).empty()) return false;
    const std::optional<int64_t> length = number_in(row[columns_.length]);
    const std::optional<Range> start = range_in(row[columns_.start]);
    const auto shows = [&](const Sums& sums) {
      return length == sums.lengths && (!start || start->first == sums.starts);
    };
    const bool shows_sums = shows(table_sums_) || shows(section_sums_);
    // A field named Size may happen to be as long as those before it, but no field follows a total.
    const bool is_last = &row == &section_.rows.back() || !has_number(std::next(&row)->cells);
    if (columns_.start == kNone) return shows_sums && is_last && content(row[columns_.type]).empty();
    return !start || (has_table_ && start->first != cursor_ && shows_sums);
  }

  bool is_field(const Row& row) const {
    if (row.cells.empty() || is_total(row)) return false;
    if (columns_.start == kNone && columns_.end == kNone && columns_.length == kNone)
      return section_.has_pictures && (columns_.has_picture(row) || !content(row[columns_.type]).empty());
    if (has_open_end(columns_, row) && !columns_.name_in(row).empty() &&
        (!section_.is_aligned || !after_break_))
      return true;
    const PlaceCells cells(columns_, row);
    if (section_.is_aligned) return is_aligned_field(row, cells);
    return cells.numbers > 0 || (cells.garbled > 0 && count_filled(row) > 1);
  }

  // Prose and lists of codes may put a number under any heading. A field that is passed over by mistake
  // leaves a gap, which is then reported.
  bool is_aligned_field(const Row& row, const PlaceCells& cells) const {
    const std::optional<Range> start = range_in(row[columns_.start]);
    if (start && start->first == cursor_) return true;
    const std::string name = columns_.name_in(row);
    if (name.empty() || count_filled(row) == 1 || (after_break_ && number_in(name))) return false;
    const std::string_view place = row[columns_.start];
    const bool lacks_start = columns_.start != kNone && (place.empty() || !is_digit(place.front())) && !start;
    if (lacks_start && (after_break_ || cells.garbled > 0)) return false;
    if (cells.numbers > 1 || (start && start->last)) return true;
    if (columns_.start != kNone && columns_.length != kNone && cells.numbers + cells.garbled < 2)
      return false;
    if (after_break_ && start && start->first < cursor_ && start->first > 1) return false;
    return !in_prose_ && cells.words == 0 && (cells.numbers > 0 || (cells.garbled > 0 && !after_break_));
  }

  // Whether a row just below a field says more about it. A title or a note on the table starts at the margin.
  bool continues_field(const Row& row) const {
    if (section_.is_aligned) return row.is_indented || row[0].starts_with('(');
    return row[0].empty();
  }

  void pass_over(const Row& row) {
    const size_t filled = count_filled(row);
    const std::string name = columns_.name_in(row);
    if (section_.is_aligned && filled == 1 && has_table_ && !after_break_ && !tables_.back().fields.empty() &&
        !row[columns_.description].empty()) {
      tables_.back().fields.back().description.append(" ").append(row[columns_.description]);
      return;
    }
    // In aligned text, a description may have several paragraphs.
    below_field_ =
        below_field_ &&
        (filled > 0 ? continues_field(row) : section_.is_aligned && (row.cells.empty() || row.is_indented));
    // Where cells have separators, a name may be the title of the next fields, but a remark in brackets is
    // not.
    const bool is_named =
        !section_.is_aligned && !columns_.names.empty() && !name.empty() && !name.starts_with('(');
    if (below_field_ && !is_named)
      tables_.back().fields.back().go_on(strip(join(row.cells, " ")), row[columns_.value]);
    const bool could_be_field = section_.is_aligned ? filled > 1 && !after_break_ : !is_sentence(name);
    const bool is_doubtful = could_be_field && !name.empty() && !names_a_total(name);
    if (is_doubtful && doubtful_.empty()) {
      // After the last field there is no gap to go by, but a dash says that the row has no position.
      const bool has_dash = !row[columns_.start].empty() && content(row[columns_.start]).empty() &&
                            content(row[columns_.length]).empty();
      ends_with_field_ = !section_.is_aligned && !after_break_ && !has_dash &&
                         !continues_codes(row, *std::prev(&row)) &&
                         (filled > 1 || name.find(' ') == std::string::npos);
    }
    if (is_doubtful) doubtful_.push_back(&row);
    in_prose_ |= after_break_ && filled > 1;
    after_break_ = true;
  }

  void read_details(const Row& row, FieldRow& field) {
    // With only remarks to name the fields by, a missing remark does not make a filler.
    if (columns_.names.empty() && field.name.empty() && !content(row[columns_.type]).empty()) {
      invalid(row.line, "the field has a type but no name", kNamesHint);
    }
    if (columns_.fault) tables_.back().note(*columns_.fault);
    if (const auto decimals = columns_.number(row, columns_.decimals, 0)) field.decimals = decimals;
    if (const std::string_view factor = content(row[columns_.factor]);
        !factor.empty() && number_in(factor) != 1) {
      untranslatable(
          row.line, concat("the factor ", quote(factor)),
          R"(Map its heading to null under "headings", and give the column's "decimals", in the overrides.)");
    }
    const std::string_view type = content(row[columns_.type]);
    if (!type.empty() && section_.roles[columns_.type] == Role::Type) {
      field.type = type;
    } else if (!type.empty()) {
      field.formats.emplace_back(type);
    }
    for (const size_t column : columns_.formats) {
      if (!content(row[column]).empty()) field.formats.emplace_back(row[column]);
    }
    field.description = content(row[columns_.description]);
    // Below a name in merged cells, each part of the field has its own name in the next column.
    if (const size_t next = columns_.names.empty() ? kNone : columns_.names.front() + 1;
        field.name.empty() && field.description.empty() && next < row.cells.size() &&
        section_.roles[next] == Role::Unknown)
      field.name = content(row[next]);
    for (const size_t column : columns_.notes) {
      if (!row[column].empty()) field.notes.emplace_back(row[column]);
    }
    field.example = row[columns_.example];
    field.null_marker = content(row[columns_.null_marker]);
    field.value = row[columns_.value];
    // In merged cells, the record type stands on its first row alone.
    if (!row[columns_.record_type].empty()) record_type_ = row[columns_.record_type].substr(0, kLongestType);
    field.record_type = record_type_;
  }

  static constexpr size_t kLongestType = 200;

  const Section& section_;
  const Columns& columns_;
  std::vector<FieldTable>& tables_;
  const bool may_continue_;
  std::optional<LayoutError> unplaced_above_;
  bool has_table_ = false;
  bool after_break_ = true;
  bool in_prose_ = false;
  bool below_field_ = false;          // only rows that continue the last field have followed it
  std::vector<const Row*> doubtful_;  // rows since the last field that have a name but no position
  bool ends_with_field_ = false;      // the first of those is a field even if no other follows
  const Row* unconfirmed_ = nullptr;  // a field with no start, which the next one has to meet
  bool follows_rounded_ = false;
  size_t ellipsis_line_ = 0;
  std::optional<int64_t> cursor_;
  Sums table_sums_;
  Sums section_sums_;
  std::string record_type_;
};

}  // namespace

std::optional<LayoutError> read_section(const Section& section, const Columns& columns,
                                        Surroundings surroundings, std::vector<FieldTable>& tables) {
  return SectionReader(section, columns, surroundings.repeats_headings,
                       std::move(surroundings.unplaced_above), tables)
      .run(surroundings.is_last);
}

}  // namespace fixedwidth::importing
