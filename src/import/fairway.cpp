#include <re2/re2.h>

#include <map>

#include "import/importers.h"
#include "import/source.h"
#include "import/yaml.h"

namespace fixedwidth::importing {
namespace {

std::string sql_type(const Yaml& type) {
  static const std::map<std::string, std::string> kTypes{
      {"bigint", "bigint"},          {"bool", "boolean"},
      {"boolean", "boolean"},        {"date", "date"},
      {"decimal", "numeric"},        {"double", "double precision"},
      {"float", "double precision"}, {"int", "integer"},
      {"integer", "integer"},        {"long", "bigint"},
      {"smallint", "smallint"},      {"string", "text"},
      {"timestamp", "timestamp"},    {"varchar", "text"}};
  const std::string written = lower(type.text("varchar"));
  std::string name;
  std::string size;
  static const RE2 kForm(R"((\w+) *(\( *\d{1,4} *(?:, *\d{1,4} *)?\))?)");
  if (!RE2::FullMatch(written, kForm, &name, &size) || !kTypes.contains(name))
    untranslatable(type.line(), "the type " + quote(type.text()));
  return kTypes.at(name) + (name == "decimal" ? size : "");
}

// `on_fail: null` is YAML's null, so there it is the key's presence that counts.
std::string on_fail(const Yaml& enforcement) {
  if (!enforcement.has("on_fail")) return {};
  return enforcement["on_fail"].choice({"null", "strict"}) == "strict" ? "strict" : "null";
}

Json field(const Yaml& column, const Yaml& enforcement, const Overrides& overrides) {
  column.allow_only({"name", "start", "length", "type", "trim", "cast_mode", "description", "label"});
  const bool typed = !enforcement["enabled"] || enforcement["enabled"].flag();
  Json field{{"name", column_name(column["name"].required_text())},
             {"start", column["start"].number(0)},
             {"length", column["length"].number(1)},
             {"type", typed ? sql_type(column["type"]) : "text"}};
  const bool trimmed = column["trim"].flag();
  if (field["type"] == "text") field["trim"] = trimmed ? "both" : "none";
  if (const std::string text = column["description"].text(column["label"].text()); !text.empty())
    field["description"] = text;

  const std::string cast_mode = column["cast_mode"].choice({"adaptive", "strict"});
  if (cast_mode == "adaptive" && on_fail(enforcement) != "strict") field["on_error"] = "null";
  // Rejecting the record is as strict as stopping: no NULL is made up.
  if (cast_mode == "strict" && lower(overrides.text("on_error")) != "reject") field["on_error"] = "stop";
  return field;
}

void add_file_name_columns(const Yaml& naming_pattern, Json& spec) {
  const RE2 pattern(naming_pattern.text(), RE2::Quiet);
  if (!pattern.ok())
    untranslatable(naming_pattern.line(), "\"naming_pattern\": " + printable(pattern.error()));
  spec["file_pattern"] = pattern.pattern();
  for (const auto& [position, group] : pattern.CapturingGroupNames()) {
    spec["columns"].push_back({{"name", column_name(group)}, {"from", "file." + group}, {"type", "text"}});
  }
}

// The table's entry in the project's configuration, which may be joined to the file of its columns.
Yaml table_entry(const Yaml& layout) {
  const std::vector<Yaml> tables = layout["tables"].items();
  if (tables.size() > 1) invalid(tables[1].line(), "the layout must describe exactly one table");
  return tables.empty() ? layout : tables.front();
}

}  // namespace

Json import_fairway(std::string_view source, Overrides& overrides) {
  const Yaml layout = Yaml::parse(source);
  if (!layout["columns"]) {
    invalid(1, "\"columns\" is missing", "Pass the file that the table's fixed_width_spec names.");
  }
  const Yaml table = table_entry(layout);
  for (const Yaml& part : {layout, table}) {
    part.allow_only({"columns", "record_type_filter", "min_line_length", "type_enforcement", "naming_pattern",
                     "tables",
                     // These only say where the files are, and what runs the job.
                     "name", "description", "path", "root", "format", "fixed_width_spec", "dataset_name",
                     "engine", "storage"});
  }
  const auto setting = [&](std::string_view key) { return table[key] ? table[key] : layout[key]; };
  setting("format").choice({"fixed_width"});
  const Yaml enforcement = setting("type_enforcement");
  enforcement.allow_only({"enabled", "on_fail"});

  Json spec{{"origin", 0}, {"unit", "characters"}, {"short", "error"}, {"long", "ignore"}};
  SpecBudget budget;
  for (const Yaml& column : layout["columns"].items())
    budget.add(spec["columns"], field(column, enforcement, overrides));
  if (on_fail(enforcement) == "null") spec["on_error"] = "null";
  if (const Yaml least = setting("min_line_length")) spec["min_length"] = least.number(0);
  if (const Yaml pattern = setting("naming_pattern")) add_file_name_columns(pattern, spec);
  if (const Yaml filter = setting("record_type_filter")) {
    filter.allow_only({"position", "length", "value"});
    spec["when"] = {{"start", filter["position"].number(0)},
                    {"length", filter["length"].number(1)},
                    {"value", filter["value"].required_text()}};
  }
  return spec;
}

}  // namespace fixedwidth::importing
