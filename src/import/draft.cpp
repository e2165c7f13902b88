#include "import/draft.h"

#include "decode/date_format.h"
#include "import/importers.h"
#include "import/source.h"

namespace fixedwidth::importing {
namespace {

Json object_of(const DraftKeys& keys) {
  Json object = Json::object();
  for (const auto& [key, value] : keys) object[key] = std::visit([](auto& v) { return Json(v); }, value);
  return object;
}

Json list_of(const std::vector<DraftTest>& tests) {
  Json list = Json::array();
  for (const DraftTest& test : tests) {
    if (!test.negated.empty()) {
      list.push_back({{"not", list_of(test.negated)}});
    } else if (test.field.empty()) {
      list.push_back({{"start", test.start}, {"length", test.length}, {"value", test.values}});
    } else {
      list.push_back({{"field", test.field}, {"value", test.values}});
    }
  }
  return list;
}

// A load would find the same faults, but could not name the layout's line.
void check_format(const DraftColumn& column, const Answers& answers) {
  const auto format = column.keys.find("format");
  if (format == column.keys.end() || answers.column_has(column.name, "format")) return;
  const bool has_first_year = column.keys.contains("first_year") || answers.gives_first_year(column.name);
  try {
    const DateFormat checked(std::get<std::string>(format->second),
                             has_first_year ? std::optional(1) : std::nullopt,
                             "column " + quote(column.name));
  } catch (const Error& error) {
    invalid(column.source_line, error.message, error.hint);
  }
}

Json entry_of(const DraftColumn& column, const Answers& answers) {
  check_format(column, answers);
  if (column.end() > static_cast<int64_t>(limits::kRecordBytes)) {
    too_large(column.source_line, concat("the field ends past the record length limit of ",
                                         limits::kRecordBytes / limits::kMegabyte, " MB"));
  }
  Json entry = object_of(column.keys);
  if (!column.name.empty()) entry["name"] = column.name;
  if (column.length > 0) entry.update({{"start", column.start}, {"length", column.length}});
  if (!column.type.empty()) entry["type"] = column.type;
  if (!column.description.empty()) entry["description"] = column.description;
  if (!column.when.empty()) entry["when"] = list_of(column.when);
  // The caller's choice for the whole file holds for each column.
  if (answers.has("first_year")) entry.erase("first_year");
  return entry;
}

}  // namespace

Json spec_of(const Draft& draft, const Answers& answers) {
  SpecBudget budget;
  Json spec = object_of(draft.keys);
  for (const DraftRecord& record : draft.records) {
    Json entry = object_of(record.keys);
    if (!record.when.empty()) entry["when"] = list_of(record.when);
    if (!record.name.empty()) entry["name"] = record.name;
    budget.charge(entry);
    for (const DraftColumn& column : record.columns) budget.add(entry["columns"], entry_of(column, answers));
    if (draft.records.size() == 1 && record.name.empty()) {
      spec.update(entry);
    } else {
      spec["records"].push_back(std::move(entry));
    }
  }
  return spec;
}

bool Answers::has(const char* key) const { return overrides_.has(key); }

std::optional<int64_t> Answers::take_origin() {
  const std::string origin = overrides_.take_choice("origin", {"0", "1"});
  return origin.empty() ? std::nullopt : std::optional<int64_t>(origin == "1");
}

std::string Answers::text(const char* key) const { return overrides_.text(key); }

bool Answers::column_has(const std::string& name, const char* key) const {
  return overrides_.column(name).contains(key);
}

size_t Answers::take_table(const std::vector<size_t>& lines) {
  constexpr size_t kMostListed = 20;
  const Json table = overrides_.take("table");
  if (table.is_null() && lines.size() == 1) return 0;
  const std::string hint =
      concat(R"(Set "table" in the overrides to a number from 1 to )", lines.size(), ". They begin at lines ",
             join(std::span(lines).first(std::min(lines.size(), kMostListed)), ", ",
                  [](size_t line) { return std::to_string(line); }),
             lines.size() > kMostListed ? ", and so on." : ".");
  if (table.is_null()) invalid(lines[1], concat("this is the second of ", lines.size(), " layouts"), hint);
  if (!table.is_number_integer() || table < 1 || table > lines.size())
    throw Error(sqlstate::kInvalidParameter, "there is no table " + printable(to_text(table)), hint);
  return table.get<size_t>() - 1;
}

std::map<std::string, std::string> Answers::take_headings() {
  const Json given = overrides_.take("headings");
  const auto is_meaning = [](const Json& value) { return value.is_string() || value.is_null(); };
  if (!given.is_null() && !(given.is_object() && std::all_of(given.begin(), given.end(), is_meaning))) {
    throw Error(sqlstate::kInvalidParameter, R"("headings" must be an object, such as {"Feld": "name"})");
  }
  std::map<std::string, std::string> headings;
  for (const auto& item : given.items())
    headings[item.key()] = item.value().is_null() ? "" : item.value().get<std::string>();
  return headings;
}

bool Answers::take_skip_transformations() {
  return overrides_.take_choice("transformations", {"apply", "skip"}) == "skip";
}

}  // namespace fixedwidth::importing
