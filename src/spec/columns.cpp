#include "spec/columns.h"

#include <algorithm>
#include <array>
#include <map>

#include "common/limits.h"
#include "common/text.h"
#include "spec/value_keys.h"

namespace fixedwidth {
namespace {

constexpr int64_t kLongest = limits::kRecordBytes;

void read_source(Keys& keys, Field& field) {
  const auto from = keys.text("from");
  const auto expression = keys.text("expression");
  const auto constant = keys.text("constant");
  if (from && expression) throw keys.error(R"("from" and "expression" cannot go together)");
  if (constant) {
    if (from || expression || field.fallback)
      throw keys.error(R"("constant" cannot go with "from", "expression" or "default")");
    field.source = Source::Constant;
    field.fallback = constant;
  }
  if (expression) {
    field.source = Source::Expression;
    field.reference = *expression;
  }
  if (!from) return;
  constexpr std::array<std::string_view, 5> kWords = {"file", "line", "record", "load_id", "ordinal"};
  constexpr std::string_view kGroup = "file.";
  const std::string word = lower(*from);
  if (const auto* found = std::find(kWords.begin(), kWords.end(), word); found != kWords.end()) {
    field.source = static_cast<Source>(static_cast<int>(Source::File) + (found - kWords.begin()));
  } else if (word.find('.') == std::string::npos) {
    throw keys.error(R"("from" cannot be )" + quote(*from),
                     "It is one of: file, line, record, load_id, ordinal, file.NAME, TYPE.FIELD.");
  } else {
    field.source = word.starts_with(kGroup) ? Source::FileGroup : Source::Parent;
    field.reference = field.source == Source::FileGroup ? from->substr(kGroup.size()) : *from;
  }
}

// {"count": "n", "max": 12, "padded": true}
Repeat read_count(const Json& node, const std::string& place, int64_t highest) {
  Keys keys(node, place);
  Repeat repeat;
  const auto max = keys.integer("max", 1, highest);
  set_if(repeat.count, keys.text("count"));
  set_if(repeat.padded, keys.boolean("padded"));
  keys.refuse_unknown();
  if (!max || repeat.count.empty()) throw keys.error(R"(it needs "count" and "max")");
  repeat.max = *max;
  return repeat;
}

std::optional<Repeat> read_repeat(Keys& keys) {
  const Json* node = keys.node("repeat");
  if (node == nullptr) return std::nullopt;
  if (node->is_object()) return read_count(*node, keys.place() + R"(, "repeat")", limits::kOccurrences);
  Repeat repeat;
  set_if(repeat.max, keys.integer("repeat", 1, limits::kOccurrences));
  return repeat;
}

// Returns the largest length, where there is one.
std::optional<int64_t> read_length(Keys& keys, Field& field) {
  const Json* node = keys.node("length");
  if (node != nullptr && node->is_object())
    return field.counted.emplace(read_count(*node, keys.place() + R"(, "length")", kLongest)).max;
  field.to_end = node != nullptr && node->is_string() && equal_ignoring_case(scalar_text(*node), "rest");
  return field.to_end ? std::nullopt : keys.integer("length", 1, kLongest);
}

std::string place_by_node(const RecordType& type, const Json& column, size_t number) {
  Field field;
  if (const Json* name = member(column, "name")) field.name = scalar_text(*name);
  return place_of(type, field) + (field.named() ? "" : concat(" number ", number));
}

// `occurrences` runs over all record types, since each thread keeps the positions of them all.
void check_size(const RecordType& type, double& occurrences) {
  double bytes = 0;
  for (const Field& field : type.fields) {
    double count = field.repeat ? field.repeat->max : 1;
    for (int group = field.group; group >= 0; group = type.fields[group].group) {
      count *= type.fields[group].repeat->max;
    }
    occurrences += count;
    if (field.named()) bytes += count * field.length;
  }
  if (occurrences > limits::kOccurrences + limits::kFields || bytes > limits::kFieldBytes) {
    throw Error(sqlstate::kLimitExceeded,
                concat("the fields pass the limit of ", limits::kOccurrences, " values in all, or ",
                       limits::kFieldBytes / limits::kMegabyte, " MB in one record"));
  }
}

}  // namespace

std::string place_of(const RecordType& type, const Field& field) {
  return concat(type.name.empty() ? "" : "record type " + quote(type.name) + ", ", "column",
                field.named() ? " " + quote(field.name) : "");
}

Field read_lone_column(const Json& column) {
  ColumnReader reader(Field(), 0, limits::kRecordLines);
  Keys keys(column, "column");
  ColumnReader::Extent extent;
  std::span<const Json> members;
  return reader.read_field(keys, extent, members);
}

ColumnReader::Extent ColumnReader::read_extent(Keys& keys) {
  const int64_t origin = origin_.value_or(0);
  Extent extent;
  const auto read_position = [&](std::string_view key) {
    const auto position = keys.integer(key, origin, kLongest);
    if (position) lowest_position_ = std::min(lowest_position_.value_or(*position), *position);
    return position;
  };
  if (const auto start = read_position("start")) extent.start = *start - origin;
  if (const auto end = read_position("end")) extent.end = *end - origin + 1;
  if (const auto line = keys.integer("line", 1, limits::kRecordLines)) {
    if (*line > lines_) {
      throw keys.error(concat(R"("line" is )", *line, ", but a record has only ", lines_),
                       R"(Set "lines" at the top of the spec to the number of lines in a record.)");
    }
    extent.line = *line - 1;
    names_lines_ = true;
  }
  return extent;
}

void ColumnReader::position(Field& field, const Extent& extent, uint64_t cursor, const Keys& keys) {
  int64_t start = extent.start.value_or(cursor);
  if (!extent.start && extent.end && extent.length) start = *extent.end - *extent.length;
  const int64_t length = extent.end ? *extent.end - start : extent.length.value_or(0);
  if (start < 0 || (extent.end && length <= 0)) throw keys.error(R"("end" lies before its start)");
  if (extent.length && length != *extent.length) {
    throw keys.error(field.value.picture ? R"("start", "end" and "picture" disagree)"
                                         : R"("start", "end" and "length" disagree)",
                     R"("end" is the last position of the field.)");
  }
  field.start = start;
  field.length = length;
}

Field ColumnReader::read_field(Keys& keys, Extent& extent, std::span<const Json>& members) {
  Field field = defaults_;
  set_if(field.name, keys.text("name"));
  extent = read_extent(keys);
  extent.length = read_length(keys, field);
  set_if(field.type, keys.text("type"));
  set_if(field.description, keys.text("description"));
  set_if(field.load, keys.boolean("load"));
  set_if(field.required, keys.boolean("required"));
  set_if(field.secret, keys.boolean("secret"));
  field.fallback = keys.text("default");
  field.repeat = read_repeat(keys);
  field.when = read_tests(keys.list("when"), keys.place());
  set_if(field.must_be_blank, keys.boolean("must_be_blank"));
  members = keys.list("columns");
  if (field.must_be_blank && (field.named() || field.repeat))
    throw keys.error(R"("must_be_blank" is for filler, with no name and no repeat)");
  read_source(keys, field);
  if (field.source == Source::Record) field.value.trim = Trim::None;
  const auto pictured = read_value_keys(keys, field);
  keys.refuse_unknown();
  if (pictured && (field.to_end || extent.length.value_or(*pictured) != *pictured || *pictured > kLongest))
    throw keys.error(
        concat(R"(its "picture" takes )", *pictured, R"( positions, which "length" must agree with)"));
  if (pictured) extent.length = pictured;
  if (field.length_varies() && (field.repeat || !members.empty()))
    throw keys.error(R"(a column that repeats needs a fixed "length")");
  if (field.to_end && extent.end) throw keys.error(R"("end" cannot go with "length": "rest")");
  return field;
}

// The group is the type's last field so far.
void ColumnReader::read_group(std::span<const Json> members, RecordType& type, const Extent& extent,
                              const Keys& keys) {
  if (!type.fields.back().repeat || type.fields.back().named())
    throw keys.error(R"(a group has "repeat" and "columns", and no name)");
  const int index = static_cast<int>(type.fields.size()) - 1;
  const uint64_t needed = read_members(members, type, index);
  Field& group = type.fields[index];
  group.members = static_cast<int>(type.fields.size()) - index - 1;
  if (!extent.start && !extent.end && !extent.length)
    group.start =
        std::ranges::min_element(std::span(type.fields).last(group.members), {}, &Field::start)->start;
  if (group.length == 0) group.length = needed - group.start;
  if (group.start + group.length < needed) throw keys.error("its members reach past its length");
}

// Returns their furthest end. Recurses once for each group within a group, which the depth of a spec limits.
uint64_t ColumnReader::read_members(std::span<const Json> columns, RecordType& type, int group) {
  const uint64_t first = group < 0 ? 0 : type.fields[group].start;
  uint32_t line = group < 0 ? 0 : type.fields[group].line;
  uint64_t furthest = first;
  std::map<uint32_t, int> latest;  // the column before, on each line
  for (const Json& column : columns) {
    if (type.fields.size() == limits::kFields) {
      throw Error(sqlstate::kLimitExceeded,
                  concat("spec has more columns than the limit of ", limits::kFields));
    }
    Keys keys(column, place_by_node(type, column, &column - columns.data() + 1));
    Extent extent;
    std::span<const Json> members;
    const int index = static_cast<int>(type.fields.size());
    Field& field = type.fields.emplace_back(read_field(keys, extent, members));
    field.group = group;
    field.depth = (group < 0 ? 0 : type.fields[group].depth) + (field.repeat ? 1 : 0);

    if (!field.positioned()) {
      if (extent.line || extent.start || extent.end || extent.length || field.to_end || field.depth > 0 ||
          !members.empty() || !field.named()) {
        throw keys.error(
            R"(a column with "from", "constant" or "expression" has a name, no position and no repeat)");
      }
      check_value_keys(field, keys);
      continue;
    }

    if (group >= 0 && (extent.line.value_or(line) != line || field.to_end))
      throw keys.error(R"(a member of a group lies on the group's line, and cannot have "length": "rest")");
    if (group < 0 && line > 0 && !extent.line && (extent.start || extent.end))
      throw keys.error(R"(it has a position and follows a column on a later line, so it needs a "line")");
    field.line = line = extent.line.value_or(line);
    const Field* before = latest.contains(line) ? &type.fields[latest[line]] : nullptr;
    if (before != nullptr && before->to_end && !extent.start && !(extent.end && extent.length))
      throw keys.error(R"(it follows a column with "length": "rest", so it needs a "start")");
    position(field, extent, before != nullptr ? before->end() : first, keys);
    latest[line] = index;
    if (field.start < first) {
      throw keys.error("it starts before its group",
                       R"(A member's "start" is the position of its first occurrence in the record.)");
    }
    if (members.empty()) {
      if (field.length == 0 && !field.to_end) throw keys.error(R"(it needs "length" or "end")");
      check_value_keys(field, keys);
    } else {
      read_group(members, type, extent, keys);
    }
    // Reading a group's members moves the fields.
    const uint64_t end = type.fields[index].end();
    if (end > kLongest) {
      throw Error(sqlstate::kLimitExceeded, concat(keys.place(), " ends past the record length limit of ",
                                                   kLongest / limits::kMegabyte, " MB"));
    }
    furthest = std::max(furthest, end);
  }
  return furthest;
}

void ColumnReader::read_columns(std::span<const Json> columns, RecordType& type) {
  type.fields.reserve(std::min<size_t>(columns.size(), limits::kFields));
  read_members(columns, type, -1);
  check_size(type, occurrences_);
  type.line_lengths.assign(1, 0);
  for (const Field& field : type.fields) {
    if (field.line >= type.line_lengths.size()) type.line_lengths.resize(field.line + 1);
    type.line_lengths[field.line] = std::max<uint64_t>(type.line_lengths[field.line], field.end());
  }
}

std::vector<Test> ColumnReader::read_tests(std::span<const Json> tests, const std::string& place) {
  std::vector<Test> result;
  for (const Json& node : tests) {
    Keys keys(node, concat(place, place.empty() ? "" : ", ", "\"when\""));
    if (const auto negated = keys.list("not"); !negated.empty()) {
      keys.refuse_unknown();
      Test& test = result.emplace_back();
      test.kind = Test::Kind::Not;
      test.negated = read_tests(negated, place);
      continue;
    }
    Extent extent = read_extent(keys);
    extent.length = keys.integer("length", 1, kLongest);
    const auto field = keys.text("field");
    const auto pattern = keys.text("pattern");
    const auto values = keys.texts("value");
    keys.refuse_unknown();

    const bool raw = extent.start && (extent.length || extent.end);
    const bool placed = extent.start || extent.length || extent.end;
    const bool valid = pattern ? !placed && !field && !values : values && (field ? !placed : raw);
    if (!valid)
      throw keys.error(
          R"(a test has "start", "length" and "value"; "field" and "value"; "pattern"; or "not")");

    Test& test = result.emplace_back();
    test.kind = pattern ? Test::Kind::Pattern : field ? Test::Kind::Field : Test::Kind::Raw;
    test.text = pattern.value_or(field.value_or(""));
    set_if(test.values, values);
    set_if(test.line, extent.line);
    if (!raw) continue;
    Field span;
    position(span, extent, 0, keys);
    test.start = span.start;
    test.length = span.length;
    for (std::string& value : test.values) {
      value.erase(value.find_last_not_of(' ') + 1);
      if (count_characters(value) > test.length)
        throw keys.error(quote(value) + R"( is longer than "length")");
    }
  }
  return result;
}

void ColumnReader::check_origin() const {
  if (!origin_ && lowest_position_ > 0) {
    throw spec_error("", R"(none of its positions is 0, and no "origin" is given)",
                     R"(Add "origin": 1 if positions count from 1, or "origin": 0 if they count from 0.)");
  }
}

}  // namespace fixedwidth
