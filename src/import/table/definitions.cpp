#include "import/table/definitions.h"

#include <re2/re2.h>

#include <map>
#include <span>

namespace fixedwidth::importing {
namespace {

void define_fields(std::span<const std::string_view> lines, std::vector<FieldRow>& fields) {
  static const RE2 kDefinition(R"((?:[-*] )?[*`]*([\pL\d_-]+)[*`]*(?:\s+is|\s*[:=][*`]*|\s+[-–—])\s+(\S.*))");
  static const RE2 kBlanks(R"(\s+)");
  std::map<std::string, FieldRow*> undefined;
  for (FieldRow& field : fields) {
    if (field.description.empty()) undefined.emplace(field.name, &field);
  }
  for (size_t i = 0; i < lines.size() && !undefined.empty(); ++i) {
    std::string name;
    std::string text;
    if (!RE2::FullMatch({lines[i].data(), lines[i].size()}, kDefinition, &name, &text)) continue;
    const auto field = undefined.extract(name);
    if (!field) continue;
    while (i + 1 < lines.size() && !strip(lines[i + 1]).empty() && lines[i + 1].find_first_of(" \t") == 0)
      text += lines[++i];
    RE2::GlobalReplace(&text, kBlanks, " ");
    field.mapped()->description = strip(text);
  }
}

}  // namespace

void add_definitions(std::string_view source, std::vector<FieldTable>& tables) {
  const std::vector<std::string_view> lines = split(source, '\n');
  for (size_t i = 0; i < tables.size(); ++i) {
    if (tables[i].fields.empty()) continue;
    const size_t first = tables[i].fields.back().line;
    const size_t end = i + 1 < tables.size() ? tables[i + 1].line : lines.size();
    if (first < end) define_fields(std::span(lines).subspan(first, end - first), tables[i].fields);
  }
}

}  // namespace fixedwidth::importing
