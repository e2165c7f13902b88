#include "import/overrides.h"

#include <algorithm>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

using Index = std::map<std::string, std::vector<Json*>>;
using Patches = std::map<std::string, const Json*>;

std::string name_of(const Json& entry) {
  const auto name = entry.find("name");
  return name != entry.end() && name->is_string() ? column_name(name->get<std::string>()) : "";
}

bool has_any(const Json& object, std::initializer_list<const char*> keys) {
  return std::any_of(keys.begin(), keys.end(), [&](const char* key) { return object.contains(key); });
}

Json without(Json object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) object.erase(key);
  return object;
}

const Json& list_of_objects(const Json& patch, const char* key) {
  const Json& list = patch[key];
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), [](auto& e) { return e.is_object(); })) {
    throw Error(sqlstate::kInvalidParameter,
                concat(quote(key), " in the overrides must be a list of objects"));
  }
  return list;
}

Patches by_name(const Json& owner, const char* key) {
  Patches patches;
  if (!owner.contains(key)) return patches;
  for (const Json& patch : list_of_objects(owner, key)) {
    const std::string name = name_of(patch);
    if (!name.empty() && !patches.emplace(name, &patch).second) {
      throw Error(sqlstate::kInvalidParameter, "the overrides name " + quote(name) + " twice");
    }
  }
  return patches;
}

const Json kNone;

const Json& find_patch(const Patches& patches, const std::string& name) {
  return patches.contains(name) ? *patches.at(name) : kNone;
}

// Half of one test and half of another would be neither.
void overlay(Json& entry, const Json& patch) {
  if (patch.contains("when")) entry.erase("when");
  entry.merge_patch(patch);
}

// The entries under `key` by name, at any depth.
void index_entries(Json& owner, const char* key, Index& index) {
  if (!owner.contains(key)) return;
  for (Json& entry : owner[key]) {
    if (const std::string name = name_of(entry); !name.empty()) index[name].push_back(&entry);
    index_entries(entry, key, index);
  }
}

[[noreturn]] void unknown(const char* what, const Json& patch, const Index& index) {
  std::vector<std::string_view> names;
  for (const auto& [name, entries] : index) names.push_back(name);
  throw Error(sqlstate::kUndefinedColumn,
              concat("the layout has no ", what, " ", quote(name_of(patch)), " to override"),
              suggest(name_of(patch), names));
}

void patch_column(Json& column, const Json& patch) {
  // A key of the layout's gives way where the patch says the same thing another way.
  if (has_any(patch, {"format", "decimals", "storage", "picture", "map"})) {
    const bool says_more = column["type"] == "timestamptz" || column["type"] == "timestamp";
    if (!says_more) column.erase("type");
  }
  if (has_any(patch, {"format", "decimals", "storage", "length", "end"})) column.erase("picture");
  if (patch.contains("picture")) column = without(column, {"decimals", "storage", "signed", "sign"});
  // No decimals only let an integer have a point. In a code, they would drop the leading zeros.
  if (has_any(patch, {"type", "map"}) && column.value("decimals", Json()) == 0) column.erase("decimals");
  if (patch.contains("end")) column.erase("length");
  if (has_any(patch, {"expression", "constant"})) column.erase("from");
  if (has_any(patch, {"expression", "from"})) column.erase("constant");
  overlay(column, without(patch, {"name"}));
}

bool is_masked(const std::vector<Json*>& namesakes) {
  return namesakes.size() == 2 && namesakes.front()->contains("length") &&
         namesakes.back()->contains("expression");
}

// A masked column is two entries of one name: the field, which is not loaded, and the expression over it.
void patch_masked(Json& field, Json& mask, const Json& patch) {
  patch_column(field, without(patch, {"expression", "description", "load"}));
  for (const char* key : {"expression", "description", "load", "type"}) {
    if (patch.contains(key)) mask.merge_patch({{key, patch[key]}});
  }
}

// Patches the columns of the spec itself, or of one record type. Adds their names to `known`.
void patch_columns(Json& owner, const Patches& patches, Index& known, SpecBudget& budget) {
  Index index;
  index_entries(owner, "columns", index);
  Json masks = Json::array();
  for (const auto& [name, namesakes] : index) {
    const Json& patch = find_patch(patches, name);
    if (patch.is_null()) continue;
    budget.charge(patch);
    Json& column = *namesakes.front();
    if (is_masked(namesakes)) {
      patch_masked(column, *namesakes.back(), patch);
    } else if (patch.contains("expression") && column.contains("length")) {
      masks.push_back({{"name", column["name"]}, {"type", column.value("type", Json("text"))}});
      patch_masked(column, masks.back(), patch);
      column["load"] = false;
    } else {
      patch_column(column, patch);
    }
  }
  known.merge(index);
  for (Json& mask : masks) owner["columns"].push_back(std::move(mask));
}

// Merges the "columns" of `source` into those of each owner.
void merge_columns(const std::vector<Json*>& owners, const Json& source) {
  if (!source.contains("columns")) return;
  const Patches patches = by_name(source, "columns");
  SpecBudget budget;
  Index known;
  for (Json* owner : owners) patch_columns(*owner, patches, known, budget);
  for (const Json& patch : source["columns"]) {
    if (known.contains(name_of(patch))) continue;
    // A length alone is more likely a patch under a misspelt name than a new column.
    if (!has_any(patch, {"start", "from", "expression", "constant"})) unknown("column", patch, known);
    for (Json* owner : owners) budget.add((*owner)["columns"], patch);
  }
}

// Columns that only come from elsewhere are more likely a patch under a misspelt name than a new record type.
bool describes_record_type(const Json& patch) {
  const auto is_placed = [](const Json& column) {
    return has_any(column, {"length", "end", "picture", "columns"});
  };
  return patch.contains("skip") ||
         (patch.contains("columns") && std::ranges::any_of(patch["columns"], is_placed));
}

void merge_records(Json& records, const Json& patches) {
  Index index;
  for (Json& record : records) index[name_of(record)].push_back(&record);
  Json merged = Json::array();
  for (const Json& patch : patches) {
    const auto found = index.find(name_of(patch));
    if (found == index.end() || found->first.empty()) {
      if (!describes_record_type(patch)) unknown("record type", patch, index);
      merged.push_back(patch);
      continue;
    }
    Json& record = *found->second.front();
    merge_columns({&record}, patch);
    overlay(record, without(patch, {"name", "columns"}));
  }
  std::move(records.begin(), records.end(), std::back_inserter(merged));
  records = std::move(merged);
}

// The first match wins, so the type with no test comes last, and a second one would never be read.
void order_records(Json& records) {
  const auto general =
      std::stable_partition(records.begin(), records.end(), [](auto& type) { return type.contains("when"); });
  if (records.end() - general < 2) return;
  throw Error(
      sqlstate::kInvalidParameter,
      concat("nothing tells record type ", quote(name_of(general[0])), " from ", quote(name_of(general[1]))),
      R"(Give one of them a "when" in the overrides.)");
}

}  // namespace

Overrides::Overrides(std::string_view json, const Locale& locale)
    : locale_(locale), patch_(parse_document(json)) {
  if (!patch_.is_object()) throw Error(sqlstate::kInvalidParameter, "overrides must be a JSON object");
  columns_ = by_name(patch_, "columns");
  records_ = by_name(patch_, "records");
}

const Json& Overrides::column(const std::string& name) const { return find_patch(columns_, name); }
const Json& Overrides::record(const std::string& name) const { return find_patch(records_, name); }

const Json& Overrides::peek(const char* key) const { return has(key) ? patch_[key] : kNone; }

std::vector<std::string> Overrides::patched_records() const {
  std::vector<std::string> names;
  for (const auto& [name, patch] : records_) {
    if (!describes_record_type(*patch)) names.push_back(name);
  }
  return names;
}

Json Overrides::take_from_record(const std::string& name, const char* key) {
  Json& records = patch_["records"];
  Json& patch = records[records_.at(name) - &records.front()];
  Json value = std::move(patch[key]);
  patch.erase(key);
  return value;
}

Json Overrides::take(const char* key) {
  Json value = std::move(patch_[key]);
  patch_.erase(key);
  return value;
}

std::string Overrides::take_choice(const char* key, std::initializer_list<std::string_view> choices) {
  const Json value = take(key);
  if (value.is_null()) return {};
  std::string choice = lower(value.is_string() ? value.get<std::string>() : value.dump());
  if (std::find(choices.begin(), choices.end(), choice) != choices.end()) return choice;
  throw Error(sqlstate::kInvalidParameter,
              concat(quote(key), " must be ", join(choices, " or "), ", not ", quote(choice)));
}

std::string Overrides::text(const char* key) const {
  return peek(key).is_string() ? peek(key).get<std::string>() : "";
}

void Overrides::merge_into(Json& spec) const {
  if (spec.contains("records")) {
    std::vector<Json*> owners;
    for (Json& record : spec["records"]) owners.push_back(&record);
    merge_columns(owners, patch_);
    if (has("records")) merge_records(spec["records"], patch_["records"]);
    if (!spec.contains("match") && !equal_ignoring_case(text("match"), "all")) order_records(spec["records"]);
  } else if (has("records")) {
    throw Error(sqlstate::kInvalidParameter, R"(the layout has no record types for "records" to override)");
  } else {
    merge_columns({&spec}, patch_);
  }
  overlay(spec, without(patch_, {"columns", "records"}));
  if (spec.contains("record")) spec["record"] = column_name(text("record"));
}

}  // namespace fixedwidth::importing
