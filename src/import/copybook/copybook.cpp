#include <algorithm>
#include <map>
#include <set>

#include "import/copybook/field.h"
#include "import/copybook/names.h"
#include "import/copybook/placement.h"
#include "import/importers.h"
#include "import/source.h"

namespace fixedwidth::importing {
namespace {

constexpr int kMostNamesakes = 1000;

// The name by which the overrides know a view. A FILLER goes by the first name in it.
std::string view_name(const Item& view) {
  std::string name = view.name;
  for (auto member = view.members.begin(); name.empty() && member != view.members.end(); ++member)
    name = view_name(*member);
  return name;
}

// The `redefines` of the overrides: for each view its `when`, true to read it always, or false never.
class Views {
 public:
  explicit Views(const Json& given) {
    if (given.is_null()) return;
    if (!given.is_object()) refuse("\"redefines\"");
    for (const auto& [name, when] : given.items()) {
      Json tests = when.is_object() ? Json::array({when}) : when;
      if (!tests.is_boolean() && !tests.is_array()) refuse("view " + quote(name));
      choices_[column_name(name)] = std::move(tests);
    }
  }

  // Refuses a name that is no view's, for a misspelt one would leave its view out.
  void check_names(const std::vector<Item>& records) const {
    std::set<std::string> names;
    for (const Item& record : records) {
      names.insert(view_name(record));
      collect_names(record, names);
    }
    for (const auto& [name, when] : choices_) {
      if (names.contains(name)) continue;
      throw Error(sqlstate::kInvalidParameter,
                  "\"redefines\" names " + quote(name) + ", which is not a view in the copybook",
                  suggest(name, std::vector<std::string_view>(names.begin(), names.end())));
    }
  }

  bool mentions(const Item& view) const { return choices_.contains(view_name(view)); }
  bool reads(const Item& view, bool by_default) const {
    return mentions(view) ? choices_.at(view_name(view)) != false : by_default;
  }

  Json tests(const Item& view) const {
    return mentions(view) && choices_.at(view_name(view)).is_array() ? choices_.at(view_name(view))
                                                                     : Json::array();
  }

  static bool is_view(const std::vector<Item>& items, size_t i) {
    return items[i].redefines || (i + 1 < items.size() && items[i + 1].redefines);
  }

 private:
  [[noreturn]] static void refuse(const std::string& what) {
    throw Error(
        sqlstate::kInvalidParameter, "invalid value for " + what + " in the overrides",
        R"(Give each view its test, as in {"redefines": {"address": {"field": "kind", "value": 2}}}.)");
  }

  static void collect_names(const Item& group, std::set<std::string>& names) {
    for (size_t i = 0; i < group.members.size(); ++i) {
      if (is_view(group.members, i)) names.insert(view_name(group.members[i]));
      collect_names(group.members[i], names);
    }
  }

  std::map<std::string, Json> choices_;
};

// Writes the columns of one record.
class RecordWriter {
 public:
  RecordWriter(Item& record, const Dialect& dialect, const Views& views, SpecBudget& budget)
      : record_(record), dialect_(dialect), views_(views), budget_(budget) {
    place(record);
    if (record.members.empty() || record.occurs) {
      // What repeats or holds a value is a member, so the record gets a group around it.
      Item group;
      group.name = record.name;
      group.size = record.size * record.occurs.value_or(1);
      group.members.push_back(std::move(record));
      record = std::move(group);
    }
    NamePath groups;
    find_fields(record, groups);
    names_ = distinct_names(paths_);
  }

  Json columns() {
    Json columns = Json::array();
    const int64_t end = write_members(record_, Json::array(), false, columns);
    if (end < record_.size) columns.push_back({{"start", end}, {"length", record_.size - end}});
    return columns;
  }

  // A test may name its field as the copybook does.
  Json tests(const Item& view) const {
    Json tests = views_.tests(view);
    for (Json& test : tests) {
      if (!test.contains("field") || !test["field"].is_string()) continue;
      test["field"] = column_name(test["field"].get<std::string>());
    }
    return tests;
  }

 private:
  // The members that are read: all but the views that were not asked for.
  std::vector<size_t> members_read(const Item& group) const {
    std::vector<size_t> read;
    bool area_has_names = false;
    for (size_t i = 0; i < group.members.size(); ++i) {
      const Item& member = group.members[i];
      if (!member.redefines) area_has_names = false;
      if (!Views::is_view(group.members, i) || views_.reads(member, !area_has_names)) read.push_back(i);
      area_has_names |= !view_name(member).empty();
    }
    return read;
  }

  void find_fields(const Item& group, NamePath& groups) {
    for (const size_t i : members_read(group)) {
      const Item& member = group.members[i];
      if (!member.name.empty()) groups.push_back(&member.name);
      if (member.members.empty() && !member.name.empty()) paths_.emplace_back(groups.rbegin(), groups.rend());
      find_fields(member, groups);
      if (!member.name.empty()) groups.pop_back();
    }
  }

  bool is_qualified_by(const NamePath& path, const std::vector<std::string>& names) const {
    size_t matched = 0;
    for (const std::string* name : path) {
      if (matched < names.size() && *name == names[matched]) ++matched;
    }
    return matched == names.size() || (matched + 1 == names.size() && names.back() == record_.name);
  }

  const std::string& counter(const Item& item) const {
    std::vector<size_t> found;
    const auto [first, last] = written_.equal_range(item.counter.front());
    if (std::distance(first, last) > kMostNamesakes) {
      too_large(item.line, concat("more fields than the limit of ", kMostNamesakes, " have the name ",
                                  quote(item.counter.front())));
    }
    for (auto each = first; each != last; ++each) {
      if (is_qualified_by(paths_[each->second], item.counter)) found.push_back(each->second);
    }
    if (found.size() == 1) return names_[found.front()];
    invalid(item.line, concat(label(item), " depends on ", quote(item.counter.front()),
                              found.empty() ? ", which is not among the fields read before it"
                                            : ", which names several fields"));
  }

  Json repeat(const Item& item, bool in_view) {
    if (item.counter.empty()) return *item.occurs;
    const std::string& count = counter(item);
    if (dialect_.padded.empty()) {
      invalid(
          item.line, "copybook does not say whether " + label(item) + " is padded to its full size",
          R"(Set "padded" in the overrides: true if every record holds all the occurrences, false if only those in use.)");
    }
    const bool padded = dialect_.padded == "true";
    if (!padded && in_view)
      untranslatable(item.line,
                     "DEPENDING ON in " + label(item) + ", which shares its place with another view");
    shifts_ |= !padded;
    return {{"count", count}, {"max", *item.occurs}, {"padded", padded}};
  }

  // Returns the furthest end of the columns written.
  int64_t write_members(const Item& group, const Json& outer_tests, bool in_view, Json& columns) {
    int64_t end = 0;
    for (const size_t i : members_read(group)) {
      const Item& member = group.members[i];
      const bool is_view = Views::is_view(group.members, i);
      Json when = outer_tests;
      if (is_view) std::ranges::copy(tests(member), std::back_inserter(when));
      if (!when.empty()) budget_.charge(when);
      end = std::max(end, write(member, when, in_view || is_view, columns));
    }
    return end;
  }

  int64_t write(const Item& item, const Json& when, bool in_view, Json& columns) {
    if (shifts_ && item.alignment > 1)
      untranslatable(item.line, "SYNCHRONIZED in " + label(item) + ", whose place varies");
    if (!item.members.empty() && !item.occurs) return write_members(item, when, in_view, columns);

    Json column{{"start", item.start}, {"length", item.size}};
    const bool shifted = shifts_;
    if (item.occurs) column["repeat"] = repeat(item, in_view);
    if (!item.members.empty()) {
      // The members' places move only with what varies before the group or inside it.
      const bool shifts_after = std::exchange(shifts_, shifted);
      Json members = Json::array();
      write_members(item, Json::array(), in_view, members);
      shifts_ |= shifts_after;
      if (!members.empty()) column["columns"] = std::move(members);
    } else if (!item.name.empty()) {
      column.update(field_keys(item, dialect_));
      column["name"] = names_[written_.size()];
      budget_.charge(column);
      written_.emplace(item.name, written_.size());
    }
    if (!column.contains("name") && !column.contains("columns") && item.counter.empty()) return 0;
    if (!when.empty()) column["when"] = when;
    columns.push_back(std::move(column));
    return item.start + item.size * item.occurs.value_or(1);
  }

  const Item& record_;
  const Dialect& dialect_;
  const Views& views_;
  SpecBudget& budget_;
  std::vector<NamePath> paths_;  // of the named fields that are read, in order
  std::vector<std::string> names_;
  std::multimap<std::string, size_t> written_;  // positions in those two, by the field's own name
  bool shifts_ = false;                         // whether the place of what comes next depends on a count
};

// Several records are views of one area too, but the first has no claim over the rest unless they redefine
// it.
std::vector<Item*> records_read(std::vector<Item>& records, const Views& views, Overrides& overrides) {
  const bool implicit =
      std::any_of(records.begin() + 1, records.end(), [](const Item& record) { return !record.redefines; });
  const auto patched = [&](const Item& record) { return !overrides.record(view_name(record)).is_null(); };
  const auto mentioned = [&](const Item& record) { return views.mentions(record) || patched(record); };
  const bool tested = std::any_of(records.begin(), records.end(), mentioned);
  const std::string wanted = tested ? "" : column_name(overrides.text("record"));
  if (!wanted.empty()) overrides.take("record");
  std::vector<Item*> read;
  std::vector<std::string_view> names;
  for (Item& record : records) {
    names.push_back(record.name);
    if (implicit && wanted.empty() && !mentioned(record)) {
      invalid(
          record.line, "copybook has several records, and does not say when " + label(record) + " applies",
          R"(Give each record's test under "redefines" in the overrides (false leaves it out), or choose one with "record".)");
    }
    if (wanted.empty() ? views.reads(record, &record == records.data() || patched(record))
                       : record.name == wanted)
      read.push_back(&record);
  }
  if (read.empty())
    throw Error(sqlstate::kInvalidParameter, "the overrides choose none of the copybook's records",
                wanted.empty() ? "" : suggest(wanted, names));
  return read;
}

}  // namespace

Json import_copybook(std::string_view source, Overrides& overrides) {
  const Dialect dialect(overrides);
  std::vector<Item> records = parse_copybook(source, dialect.decimal_mark);
  const Views views(overrides.take("redefines"));
  views.check_names(records);

  SpecBudget budget;
  Json types = Json::array();
  for (Item* record : records_read(records, views, overrides)) {
    RecordWriter writer(*record, dialect, views, budget);
    Json& type = types.emplace_back(Json{{"name", view_name(*record)}, {"columns", writer.columns()}});
    if (const Json when = writer.tests(*record); !when.empty()) budget.charge(type["when"] = when);
  }
  Json spec{{"origin", 0}, {"unit", "bytes"}};
  if (types.size() == 1 && !overrides.has("records") && !overrides.has("record")) {
    types.front().erase("name");
    spec.update(types.front());
  } else {
    spec["records"] = std::move(types);
  }
  return spec;
}

}  // namespace fixedwidth::importing
