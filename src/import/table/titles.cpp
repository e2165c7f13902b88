#include "import/table/titles.h"

#include <re2/re2.h>

#include <map>
#include <set>

#include "import/table/cells.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kLongestTitle = 200;
constexpr size_t kMostLinesAbove = 20;

using LinesAbove = std::vector<std::string>;  // the nearest first

LinesAbove lines_between(const std::vector<std::string_view>& lines, size_t last_row, size_t heading) {
  LinesAbove above;
  for (size_t line = heading - 1; line > last_row && heading - line <= kMostLinesAbove; --line) {
    if (lines[line - 1].size() <= kLongestTitle) above.emplace_back(lines[line - 1]);
  }
  return above;
}

// The nearest heading of Markdown, or else the nearest line that is no sentence and does not go on with one.
std::string title_among(const LinesAbove& lines) {
  static const RE2 kMarked(R"( *(?:#+\s+(.*)|\*\*(.*)\*\*:?)\s*)");
  static const RE2 kPlain(R"re([\s,;|"*=-]*(.*\pL(?:[^.]|\.\d)*?)[\s,;|"*:=-]*)re");
  static const RE2 kProse(R"(\p{Ll}+:|(?:\pL+[,.]? ){9}.*)");
  std::string plain;
  for (const std::string& line : lines) {
    std::string heading;
    std::string bold;
    if (RE2::FullMatch(line, kMarked, &heading, &bold)) return heading + bold;
    if (plain.empty() && !RE2::FullMatch(line, kProse)) RE2::FullMatch(line, kPlain, &plain);
  }
  return plain;
}

// "LEVEL = 2" over a table states what its field LEVEL always holds.
void add_stated_values(const LinesAbove& lines, std::vector<FieldRow>& fields) {
  static const RE2 kEquation(R"((\pL[\pL\d_-]*) ?= ?['"]?([A-Z0-9]+)\b)");
  std::map<std::string, std::set<std::string>> values;
  for (const std::string& line : lines) {
    re2::StringPiece rest(line);
    for (std::string name, value; RE2::FindAndConsume(&rest, kEquation, &name, &value);)
      values[lower(name)].insert(value);
  }
  for (FieldRow& field : fields) {
    const auto found = values.find(lower(field.name));
    if (found != values.end() && found->second.size() == 1 && field.value.empty())
      field.value = *found->second.begin();
  }
}

}  // namespace

std::string Titles::over(size_t line, size_t last_row) const {
  return title_among(lines_between(lines_, last_row, line));
}

std::optional<int64_t> Titles::origin_over(size_t line, size_t last_row) const {
  return origin_in(join(lines_between(lines_, last_row, line), " "));
}

void Titles::add_to(std::vector<FieldTable>& tables) const {
  size_t last_row = 0;
  for (FieldTable& table : tables) {
    if (table.title.empty()) table.title = over(table.line, last_row);
    std::erase(table.title, '*');
    add_stated_values(lines_between(lines_, last_row, table.line), table.fields);
    if (!table.fields.empty()) last_row = table.fields.back().line;
  }
}

}  // namespace fixedwidth::importing
