#include "pipeline/plan.h"

#include <algorithm>
#include <set>

#include "common/limits.h"
#include "common/text.h"
#include "spec/columns.h"
#include "spec/order.h"
#include "spec/references.h"

namespace fixedwidth {
namespace {

// Whether the field lies at its stated position in every record.
bool stays_put(const RecordType& type, const Field& field) {
  return field.positioned() && field.depth == 0 && field.when.empty() &&
         std::ranges::none_of(type.fields, [&](const Field& other) {
           return other.shrinks() && other.line == field.line && other.start < field.start;
         });
}

// The types whose fields a type takes or tests.
std::set<int> parents_of(const RecordType& type) {
  std::set<int> parents;
  const auto add_tested = [&](const std::vector<Test>& tests) {
    for (const FieldRef tested : fields_tested(tests)) parents.insert(tested.type);
  };
  add_tested(type.when);
  for (const Field& field : type.fields) {
    if (field.inherits()) parents.insert(field.parent.type);
    add_tested(field.when);
  }
  return parents;
}

// The types that `links` lead to from `start`, in any number of steps, and `start` itself.
std::set<int> reachable(const std::vector<std::set<int>>& links, int start) {
  std::set<int> found{start};
  for (std::vector<int> pending{start}; !pending.empty();) {
    const int from = pending.back();
    pending.pop_back();
    std::ranges::copy_if(links[from], std::back_inserter(pending),
                         [&](int to) { return found.insert(to).second; });
  }
  return found;
}

bool are_same(const std::vector<Test>& some, const std::vector<Test>& others) {
  return std::ranges::equal(some, others, [](const Test& a, const Test& b) {
    return a.kind == b.kind && a.line == b.line && a.start == b.start && a.length == b.length &&
           a.text == b.text && a.values == b.values && are_same(a.negated, b.negated);
  });
}

std::vector<uint64_t> words_of(const Test& test) {
  std::vector<uint64_t> words;
  for (std::string value : test.values) {
    if (test.length > 8 || test.line > 0 || !is_ascii(Buffer(value).view())) return {};
    value.resize(test.length, ' ');
    value.insert(0, 8 - test.length, '\0');
    words.push_back(load<uint64_t>(value.data()));
  }
  return words;
}

}  // namespace

int file_group_of(const Pattern& file_pattern, const Field& field, std::string_view place) {
  const auto& groups = file_pattern->NamedCapturingGroups();
  const auto found = groups.find(field.reference);
  if (found == groups.end())
    throw spec_error(place, R"("file_pattern" has no group )" + quote(field.reference));
  return found->second;
}

ParsePlan::ParsePlan(const Layout& layout, Binding binding)
    : layout(layout),
      binding(std::move(binding)),
      charset(this->binding.locale.charset(layout.file.encoding)),
      file_pattern(compile_pattern(layout.file.file_pattern, "", "file_pattern")),
      types(layout.types.size()) {
  const int count = static_cast<int>(types.size());
  for (int t = 0; t < count; ++t) {
    types[t].type = &layout.types[t];
    types[t].binding = &this->binding.types[t];
    types[t].moves = layout.types[t].length_field >= 0 ||
                     std::ranges::any_of(layout.types[t].fields, [](const Field& field) {
                       return !field.when.empty() || field.count() != nullptr;
                     });
    longest = std::max(longest, layout.types[t].length);
    note_storage(t);
  }
  numbers_lines = counts_records = layout.has_ordinals();
  selects = counts_records || layout.has_records || !layout.when.empty() || !layout.file.block_fill.empty();
  if (!layout.file.block_fill.empty()) deciding_length = longest;
  if (layout.has_records) when = plan_tests(layout.when, -1);
  for (int t = 0; t < count; ++t) {
    types[t].when = plan_tests(layout.has_records ? layout.types[t].when : layout.when, t);
    plan_placement(t);
    plan_columns(t);
  }
  plan_totals();
  if (!parent_fields.empty()) plan_clearing();
  for (TypePlan& type : types)
    type.skipped = (type.type->skip || type.binding->skipped) && !type.bears_on_others();
}

void ParsePlan::note_storage(int type) {
  const RecordType& record = layout.types[type];
  for (int f = 0; f < std::ssize(record.fields); ++f) {
    const Field& field = record.fields[f];
    const ValueType& value_type = type_of({type, f});
    const bool takes_bytes = value_type.resembles == Kind::Bytes && field.positioned() &&
                             Decoder::type_for(field, value_type).kind == Kind::Bytes;
    text_only = text_only && !takes_bytes && !field.value.is_binary() && field.value.encoding.empty();
    zeros_are_values = zeros_are_values || takes_bytes || field.value.storage >= Storage::Binary;
    const bool converts = layout.file.unit == Unit::Columns ||
                          (!field.counts_bytes && charset->form != Charset::Form::SingleByte);
    if (converts && !field.value.encoding.empty())
      throw spec_error(place_of(record, field), R"(a column's own "encoding" needs "unit": "bytes")");
    // Some of its bytes would be taken for characters of no width.
    if (layout.file.unit == Unit::Columns && field.value.is_binary())
      throw spec_error(place_of(record, field), R"(a binary field cannot go with "unit": "columns")");
  }
}

const Reading& ParsePlan::add_reading(FieldRef ref, const ValueType& type) {
  const RecordType& record = layout.types[ref.type];
  const Field& field = layout.field(ref);
  const std::string place = place_of(record, field);
  const int parent_field = field.source == Source::Parent ? add_parent_field(field.parent, type) : -1;
  Reading& reading = readings_.emplace_back(
      Reading{UINT32_MAX, field.start, Decoder(field, type, binding.locale, place), ref, parent_field});
  if (field.source == Source::ParentColumn)
    reading.parent_field =
        keep_for_children(readings_.emplace_back(Reading{UINT32_MAX, 0, reading.decoder, field.parent}));
  const bool direct =
      types[ref.type].moves ? stays_put(record, field) : field.positioned() && field.depth == 0;
  if (direct && field.line == 0 && !field.length_varies()) reading.direct_from = field.end();
  if (field.source == Source::Line) numbers_lines = true;
  if (field.source == Source::FileGroup) reading.file_group = file_group_of(file_pattern, field, place);
  return reading;
}

int ParsePlan::add_parent_field(FieldRef ref, const ValueType& type) {
  for (const int known : types[ref.type].parent_fields) {
    const Reading& reading = *parent_fields[known].reading;
    if (reading.field.field == ref.field &&
        reading.decoder.type() == Decoder::type_for(layout.field(ref), type))
      return known;
  }
  note_deciding(ref);
  return keep_for_children(add_reading(ref, type));
}

int ParsePlan::keep_for_children(const Reading& reading) {
  TypePlan& parent = types[reading.field.type];
  if (parent.parent_bit == 0) {
    if (parent_types_ == limits::kParentTypes) {
      throw Error(sqlstate::kLimitExceeded,
                  concat("spec reads from more parent types than the limit of ", limits::kParentTypes));
    }
    parent.parent_bit = uint64_t{1} << parent_types_++;
  }
  parent_fields.push_back({&reading, parent.parent_bit});
  return parent.parent_fields.emplace_back(static_cast<int>(parent_fields.size()) - 1);
}

void ParsePlan::note_deciding(FieldRef ref) {
  const Field* field = &layout.field(ref);
  while (field->group >= 0) field = &layout.types[ref.type].fields[field->group];
  deciding_length = std::max<uint64_t>(
      deciding_length, field->source == Source::Record || field->to_end ? longest : field->end());
}

Tests ParsePlan::plan_tests(const std::vector<Test>& tests, int type) {
  Tests planned;
  for (const Test& test : tests) {
    PlannedTest& plan = planned.emplace_back();
    plan.test = &test;
    if (test.kind == Test::Kind::Raw) {
      plan.words = words_of(test);
      deciding_length = std::max(deciding_length, test.start + test.length);
    } else if (test.kind == Test::Kind::Not) {
      plan.negated = plan_tests(test.negated, type);
      // It must wait for the parents if any of its tests does.
      plan.parent_field =
          std::ranges::max_element(plan.negated, {}, &PlannedTest::parent_field)->parent_field;
    } else if (test.kind == Test::Kind::Pattern) {
      plan.pattern = binding.locale.patterns->compile(test.text.empty() ? "^" : test.text, "\"when\"");
      deciding_length = std::max(deciding_length, longest);
    } else {
      const Field& field = layout.field(test.field);
      const ValueType value_type = Decoder::type_for(field, type_of(test.field));
      plan.kind = value_type.kind;
      note_deciding(test.field);
      if (test.field.type == type) {
        plan.reading = &add_reading(test.field, value_type);
      } else {
        plan.parent_field = add_parent_field(test.field, value_type);
      }
      for (std::string value : test.values) {
        if (field.value.trim != Trim::None) value.erase(value.find_last_not_of(' ') + 1);
        OwnedValue& key = plan.keys.emplace_back(Decoder::literal(value, field, value_type, binding.locale));
        if (value.empty() && field.value.blank != Blank::Keep) key = OwnedValue();
        if (is_fault(key.outcome)) {
          throw spec_error("\"when\"", concat(quote(value), " is no value of ", quote(test.text),
                                              ", of type ", value_type.name));
        }
      }
    }
  }
  return planned;
}

void ParsePlan::plan_placement(int type) {
  TypePlan& plan = types[type];
  const RecordType& record = *plan.type;
  plan.order = placing_order(record, type, -1);
  plan.fields.resize(record.fields.size());
  for (int f = 0; f < static_cast<int>(record.fields.size()); ++f) {
    const Field& field = record.fields[f];
    FieldPlan& planned = plan.fields[f];
    planned.when = plan_tests(field.when, type);
    planned.same_tests_as =
        f > 0 && are_same(field.when, record.fields[f - 1].when) ? plan.fields[f - 1].same_tests_as : f;
    const ValueType& value_type = type_of({type, f});
    planned.is_plain_text =
        (is_text(value_type.kind) || value_type.resembles == Kind::Text || !field.value.map.empty()) &&
        !field.value.is_number() && field.value.format.empty();
    if (field.members > 0) planned.members = placing_order(record, type, f);
    if (field.counted || field.depth > 0) plan.listed_fields.push_back(f);
    if (field.count() != nullptr) planned.count = &add_count({type, field.count()->count_field});
    if (field.positioned() && std::ranges::count(plan.lines, field.line) == 0)
      plan.lines.push_back(field.line);
  }
  std::ranges::sort(plan.lines);
  if (record.length_field < 0) return;
  if (!stays_put(record, record.fields[record.length_field]))
    throw spec_error(R"("record_length")",
                     quote(record.length_name) + " must have the same position in every record");
  plan.stated_length = &add_count({type, record.length_field});
}

const Reading& ParsePlan::add_count(FieldRef ref) {
  note_deciding(ref);
  return add_reading(ref, {Kind::Int4, "integer"});
}

void ParsePlan::plan_columns(int type) {
  TypePlan& plan = types[type];
  const TypeBinding& bound = *plan.binding;
  for (const CellBinding& cell : bound.cells) {
    const Reading& reading = add_reading({type, cell.field}, bound.types[cell.field]);
    const uint32_t quick_from = reading.decoder.has_shortcut() ? reading.direct_from : UINT32_MAX;
    plan.cells.push_back({quick_from, reading.start, &reading, cell.shape, &cell});
  }
  std::vector<bool> stored(bound.cells.size());
  for (const AttributeBinding& attribute : bound.attributes) {
    if (attribute.cell >= 0) stored[attribute.cell] = true;
    plan.attributes.push_back(
        attribute.cell >= 0 ? plan.cells[attribute.cell]
                            : Column{UINT32_MAX, 0, nullptr, attribute.shape, nullptr, &attribute.constant});
  }
  for (size_t i = 0; i < stored.size(); ++i) {
    if (!stored[i]) plan.unstored.push_back(plan.cells[i]);
  }
  for (const Condition& condition : bound.conditions) {
    plan.conditions.emplace_back(&add_reading({type, condition.field}, bound.types[condition.field]),
                                 &condition);
  }
  plan_runs(plan.cells);
  plan_runs(plan.attributes);
}

void ParsePlan::plan_runs(std::vector<Column>& columns) {
  for (auto first = columns.begin(), next = first; first != columns.end(); first = next) {
    IntegerRun run;
    uint32_t from = 0;
    for (; next != columns.end() && next->quick_from != UINT32_MAX &&
           run.add(next->reading->decoder, next->start);
         ++next)
      from = std::max(from, next->quick_from);
    if (run.size() < IntegerRun::kFewestFields) {
      next = first + 1;
      continue;
    }
    first->run = &runs_.emplace_back(std::move(run));
    first->run_from = from;
  }
}

void ParsePlan::plan_totals() {
  const ValueType numeric{Kind::Numeric, "numeric"};
  for (size_t i = 0; i < layout.totals.size(); ++i) {
    const Total& total = layout.totals[i];
    for (const int type : total.counted_types) types[type].terms.push_back({i, nullptr});
    for (const FieldRef field : total.summed)
      types[field.type].terms.push_back({i, &add_reading(field, numeric)});
    for (const FieldRef field : total.subtracted)
      types[field.type].terms.push_back({i, &add_reading(field, numeric), true});
    types[total.field.type].closes.push_back({i, &add_reading(total.field, numeric)});
  }
}

// This follows the spec and not the columns that are wanted, so that every query sees the same parents.
void ParsePlan::plan_clearing() {
  std::vector<std::set<int>> parents(types.size());
  std::vector<std::set<int>> children(types.size());
  for (int t = 0; t < std::ssize(types); ++t) {
    parents[t] = parents_of(layout.types[t]);
    for (const int parent : parents[t]) children[parent].insert(t);
  }
  for (int t = 0; t < std::ssize(types); ++t) {
    if (types[t].parent_bit == 0) continue;
    // Types that inherit from each other do not clear each other.
    const std::set<int> descendants = reachable(children, t);
    for (const int ancestor : reachable(parents, t)) {
      if (!descendants.contains(ancestor))
        std::ranges::copy(types[t].parent_fields, std::back_inserter(types[ancestor].clears));
    }
  }
}

}  // namespace fixedwidth
