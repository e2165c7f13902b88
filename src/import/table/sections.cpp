#include "import/table/sections.h"

#include <re2/re2.h>

#include <algorithm>

#include "import/source.h"
#include "import/table/heading_row.h"
#include "import/table/inference.h"
#include "import/table/shared_rows.h"
#include "import/table/spreadsheet.h"
#include "import/table/wrapped_names.h"

namespace fixedwidth::importing {
namespace {

constexpr int64_t kMostLines = 200'000;
constexpr size_t kRowsBeforeFirstField = 12;

// Whether an empty line or a title is followed by a row with no number, and that by a rule. Whatever that
// table is about, the one before it has ended.
bool starts_markdown_table(std::string_view text) {
  static const RE2 kRule(R"(\s*\|?(?: *:?-+:? *\|)+(?: *:?-+:?)?\s*)");
  if (take_line(text).find('|') != std::string_view::npos) return false;
  std::string_view heading = take_line(text);
  const std::string_view rule = take_line(text);
  return RE2::FullMatch({rule.data(), rule.size()}, kRule) && !has_number(take_separated(heading, '|'));
}

class SectionFinder {
 public:
  SectionFinder(std::string_view source, const Vocabulary& vocabulary,
                std::optional<InferredTable> inferred = {})
      : rest_(source), vocabulary_(vocabulary), inferred_(std::move(inferred)) {}

  std::vector<Section> run() {
    while (!rest_.empty()) {
      std::string_view after = rest_;
      if (inferred_ && std::string_view(take_line(after)) == inferred_->first_line) {
        open_section(inferred_->heading);
        line_ += std::ranges::count(rest_.substr(0, inferred_->heading_size), '\n');
        rest_.remove_prefix(std::min(inferred_->heading_size, rest_.size()));
      }
      after = rest_;
      Cells cells = is_open_ ? heading_.take_row(after) : Cells();
      if (!is_open_) take_line(after);
      if (has_number(cells) || !start_section(after)) add_row(std::move(cells));
      if (is_open_ && (rest_.starts_with("```") || starts_markdown_table(rest_))) is_open_ = false;
      line_ += std::count(rest_.data(), after.data(), '\n');
      rest_ = after;
    }
    WorkLimit work;
    for (Section& section : sections_) {
      split_shared_rows(section, work);
      restore_numbers(section);
      join_wrapped_names(section);
      infer_places(section);
    }
    return std::move(sections_);
  }

 private:
  void add_row(Cells cells) {
    if (!is_open_) return;
    cells.resize(std::min(cells.size(), heading_.roles.size()));
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    std::vector<Row>& rows = sections_.back().rows;
    if (cells.empty() && !rows.empty() && rows.back().cells.empty()) return;
    const bool is_indented =
        heading_.separator == kAligned && rest_.find_first_not_of(" \t") > heading_.phrases.front().from;
    rows.push_back({line_, std::move(cells), is_indented});
  }

  static bool leads_to_fields(const HeadingRow& heading, std::string_view text) {
    for (size_t seen = 0; seen < kRowsBeforeFirstField && !text.empty(); ++seen) {
      const Cells cells = heading.take_row(text);
      if (has_number(cells) || std::ranges::any_of(cells, is_formatted_number)) return true;
      const size_t length = std::ranges::find(heading.roles, Role::Length) - heading.roles.begin();
      if (length < std::min(cells.size(), heading.roles.size()) && typed_length_in(cells[length]))
        return true;
    }
    return false;
  }

  // How many of the first rows of `text` have all their positions where this heading expects them.
  static size_t count_placed_rows(const HeadingRow& heading, std::string_view text) {
    size_t placed = 0;
    for (size_t seen = 0; seen < kRowsBeforeFirstField && !text.empty(); ++seen) {
      Cells cells = heading.take_row(text);
      cells.resize(heading.roles.size());
      placed += has_number(cells) && heading.has_positions(cells) ? 1 : 0;
    }
    return placed;
  }

  // A sheet has one tab after each cell. A word processor has as many as it takes to line the rows up.
  bool tabs_only_align(std::string_view line) const {
    static const RE2 kRun(R"(\S *\t *\t\s*\S)");
    const auto placed_with = [&](char separator) {
      std::string_view text = rest_;
      const HeadingRow heading = take_headings(text, separator, vocabulary_);
      return heading.is_enough() ? count_placed_rows(heading, text) : 0;
    };
    return RE2::PartialMatch({line.data(), line.size()}, kRun) && placed_with(kAligned) > placed_with('\t');
  }

  // A description may read as a few headings, but then the rows below still fit the real ones.
  bool is_prose(const HeadingRow& heading, std::string_view text) const {
    if (!is_open_ || heading.separator != kAligned || heading_.separator != kAligned) return false;
    const bool is_lesser =
        heading.phrases.front().from > heading_.phrases.front().from && heading.known() < heading_.known();
    return (is_lesser || count_placed_rows(heading, text) == 0) && count_placed_rows(heading_, text) > 0;
  }

  void open_section(HeadingRow heading) {
    Section& section = sections_.emplace_back(Section{{line_, {}}, heading.roles});
    for (const Phrase& phrase : heading.phrases) section.headings.cells.push_back(phrase.text);
    section.has_pictures = heading.has_pictures;
    section.is_inferred = inferred_.has_value();
    section.is_aligned = heading.separator == kAligned;
    heading_ = std::move(heading);
    is_open_ = true;
  }

  bool start_section(std::string_view& after) {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    if (line.size() > kLongestHeadingRow) return false;
    // Text that runs on within the last column is no heading.
    if (is_open_ && heading_.separator == kAligned &&
        line.find_first_not_of(' ') >= heading_.phrases.back().from)
      return false;
    for (const char separator : kSeparators) {
      // A quoted heading may hold a line end.
      if (separator != kAligned && line.find(separator) == std::string_view::npos && !line.starts_with('"'))
        continue;
      std::string_view text = rest_;
      HeadingRow heading = take_headings(text, separator, vocabulary_);
      if (!heading.is_enough() || !(heading.has_pictures || leads_to_fields(heading, text))) continue;
      if (is_prose(heading, text) || (separator == '\t' && tabs_only_align(line))) continue;
      open_section(std::move(heading));
      after = text;
      return true;
    }
    return false;
  }

  std::string_view rest_;
  const Vocabulary& vocabulary_;
  const std::optional<InferredTable> inferred_;
  size_t line_ = 1;
  HeadingRow heading_;
  bool is_open_ = false;  // rows belong to the last section
  std::vector<Section> sections_;
};

}  // namespace

std::vector<Section> find_sections(std::string_view source, const Vocabulary& vocabulary) {
  if (std::ranges::count(source, '\n') > kMostLines)
    too_large(kMostLines + 1, concat("the document has more lines than the limit of ", kMostLines));
  std::vector<Section> sections = SectionFinder(source, vocabulary).run();
  if (!sections.empty() || !vocabulary.knows_usual()) return sections;
  std::optional<InferredTable> inferred = infer_table(source, vocabulary);
  return inferred ? SectionFinder(source, vocabulary, std::move(inferred)).run() : sections;
}

}  // namespace fixedwidth::importing
