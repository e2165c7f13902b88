#include <re2/re2.h>

#include <algorithm>

#include "import/importers.h"
#include "import/source.h"

namespace fixedwidth::importing {
namespace {

// The rows of a CSV text, with blanks around the cells removed.
class CsvReader {
 public:
  CsvReader(std::string_view text, char delimiter) : rest_(text), ends_{delimiter, '\n'} {}

  bool next_row() {
    line = next_line_++;
    cells.clear();
    if (rest_.empty()) return false;
    do {
      cells.emplace_back(strip(next_cell()));
    } while (take(ends_.front()));
    if (!rest_.empty() && !take('\n')) refuse();
    return true;
  }

  // The position of the cell with this heading, or past the last.
  size_t find(std::string_view heading) const {
    return std::find_if(cells.begin(), cells.end(),
                        [&](auto& c) { return equal_ignoring_case(c, heading); }) -
           cells.begin();
  }

  std::string_view cell(size_t position) const {
    return position < cells.size() ? cells[position] : std::string_view();
  }

  size_t line = 0;
  std::vector<std::string> cells;

 private:
  [[noreturn]] void refuse() const { invalid(line, "invalid CSV", "Look for a stray quotation mark."); }

  bool take(char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view take_up_to(size_t position) {
    const std::string_view taken = rest_.substr(0, position);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string next_cell() {
    take_up_to(rest_.find_first_not_of(' '));
    if (!take('"')) return std::string(take_up_to(rest_.find_first_of(ends_)));
    std::string cell;
    while (true) {
      cell += take_up_to(rest_.find('"'));
      if (!take('"')) refuse();
      if (!take('"')) break;
      cell += '"';
    }
    take_up_to(rest_.find_first_not_of(' '));
    next_line_ += std::count(cell.begin(), cell.end(), '\n');
    return cell;
  }

  std::string_view rest_;
  std::string ends_;  // of a cell
  size_t next_line_ = 1;
};

// Spreadsheets save with the locale's list separator. The one in use stands beside the heading "start".
char delimiter_of(std::string_view source) {
  std::string before;
  std::string after;
  RE2::PartialMatch({source.data(), source.size()},
                    R"((?im)([,;\t|])[ "]*start[ "]*$|(?:^|[,;\t|])[ "]*start[ "]*([,;\t|]))", &before,
                    &after);
  return (before + after + ',').front();
}

}  // namespace

Json import_csvkit(std::string_view source, Overrides&) {
  CsvReader csv(source, delimiter_of(source));
  size_t name = 0;
  size_t start = 0;
  size_t length = 0;
  do {
    if (!csv.next_row()) invalid(1, R"(no row has the headings "column", "start" and "length")");
    name = csv.find("column");
    start = csv.find("start");
    length = csv.find("length");
  } while (std::max({name, start, length}) == csv.cells.size());

  SpecBudget budget;
  Json columns = Json::array();
  int origin = 0;
  while (csv.next_row()) {
    if (std::all_of(csv.cells.begin(), csv.cells.end(), [](auto& cell) { return cell.empty(); })) continue;
    if (csv.cell(name).empty()) invalid(csv.line, "\"column\" is empty");
    const int64_t first = whole_number(csv.cell(start), csv.line, "\"start\"", origin);
    // csvkit's rule: positions count from 1 if the first row's start is 1.
    if (columns.empty() && first == 1) origin = 1;
    budget.add(columns, {{"name", column_name(csv.cell(name))},
                         {"start", first},
                         {"length", whole_number(csv.cell(length), csv.line, "\"length\"", 1)},
                         {"type", "text"}});
  }
  if (columns.empty()) invalid(1, "the schema lists no columns");
  return {{"origin", origin}, {"unit", "characters"}, {"short", "pad"},
          {"long", "ignore"}, {"trim", "both"},       {"columns", std::move(columns)}};
}

}  // namespace fixedwidth::importing
