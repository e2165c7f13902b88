#include "import/importers.h"
#include "import/source.h"

namespace fixedwidth::importing {

Json import_starlake_reference(std::string_view source, Overrides&) {
  SpecBudget budget;
  Json columns = Json::array();
  size_t start = 0;
  size_t number = 0;
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    if (strip(line).empty()) continue;
    const size_t colon = line.find(':');
    const std::string name = column_name(line.substr(0, colon));
    if (colon == std::string_view::npos || name.empty())
      invalid(number, "expected name:sample, found " + quote(line));
    const size_t length = count_characters(line.substr(colon + 1));
    if (length == 0) {
      invalid(number, quote(name) + " has no sample",
              "The sample's length is the field's width. An editor may have removed its blanks.");
    }
    budget.add(columns, {{"name", name}, {"start", start}, {"length", length}, {"type", "text"}});
    start += length;
  }
  if (columns.empty()) invalid(1, "the layout lists no fields");
  return {{"origin", 0}, {"trim", "none"}, {"columns", std::move(columns)}};
}

}  // namespace fixedwidth::importing
