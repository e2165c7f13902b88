#include "spec/layout.h"

#include <algorithm>
#include <charconv>

#include "common/limits.h"
#include "common/text.h"
#include "spec/columns.h"
#include "spec/references.h"
#include "spec/schedule.h"
#include "spec/value_keys.h"
#include "spec/write_options.h"

namespace fixedwidth {
namespace {

constexpr int64_t kMany = int64_t{1} << 60;

void read_part(Keys& keys, FileFormat& file) {
  const auto part = keys.texts("part");
  if (!part) return;
  const int64_t k = part->size() == 2 ? to_integer(part->front()).value_or(0) : 0;
  const int64_t n = part->size() == 2 ? to_integer(part->back()).value_or(0) : 0;
  if (k < 1 || k > n || n > INT32_MAX) throw keys.error(R"("part" must be [k, n], with k from 1 to n)");
  file.part = k - 1;
  file.parts = n;
}

Descriptors read_descriptors(const Json& node) {
  Keys keys(node, R"("rdw")");
  Descriptors descriptors;
  set_if(descriptors.byte_order, keys.keyword<ByteOrder>("byte_order", {"big", "little"}));
  set_if(descriptors.counts_itself, keys.boolean("counts_itself"));
  if (const auto size = keys.keyword<int>("size", {"2", "4"})) descriptors.size = 2 << *size;
  keys.refuse_unknown();
  return descriptors;
}

std::optional<uint32_t> read_tabs(Keys& keys) {
  constexpr int64_t kWidestStop = 64;
  const auto given = keys.text("tabs");
  if (!given) return std::nullopt;
  if (equal_ignoring_case(*given, "false") || equal_ignoring_case(*given, "off")) return 0;
  const int64_t stops = to_integer(*given).value_or(0);
  if (stops < 1 || stops > kWidestStop) {
    throw keys.error(concat(R"("tabs" must be false, or the distance between tab stops from 1 to )",
                            kWidestStop, ", not ", quote(*given)));
  }
  return stops;
}

void read_block(const Json& node, FileFormat& file) {
  Keys keys(node, R"("block")");
  set_if(file.block_records, keys.integer("records", 1, limits::kOccurrences));
  set_if(file.block_fill, keys.text("fill"));
  keys.refuse_unknown();
  if (file.block_records == 0 || count_characters(file.block_fill) != 1)
    throw keys.error(R"(it needs "records", and one character as "fill")");
}

void read_output_keys(Keys& keys, FileFormat& file) {
  set_if(file.line_end, keys.keyword<LineEnd>("line_end", {"lf", "crlf", "cr", "nel"}));
  if (keys.keyword<int>("compression", {"none", "gzip", "zstd", "bzip2", "xz", "zip"}))
    file.compression = lower(*keys.text("compression"));
}

FileFormat read_file_format(Keys& keys) {
  FileFormat file;
  set_if(file.encoding, keys.text("encoding"));
  set_if(file.framing, keys.keyword<Framing>("framing", {"lines", "fixed", "rdw", "bdw"}));
  const auto unit = keys.keyword<Unit>("unit", {"characters", "bytes", "columns"});
  file.unit = unit.value_or(file.framing == Framing::Lines ? Unit::Characters : Unit::Bytes);
  file.unit_given = unit.has_value();
  if (const Json* node = keys.node("rdw")) file.descriptors = read_descriptors(*node);
  set_if(file.short_rule, keys.keyword<ShortRule>("short", {"pad", "error"}));
  set_if(file.ignore_long, keys.keyword<bool>("long", {"error", "ignore"}));
  file.long_given = keys.node("long") != nullptr;
  set_if(file.lines, keys.integer("lines", 1, limits::kRecordLines));
  file.tab_stops = read_tabs(keys);
  if (const Json* node = keys.node("block")) read_block(*node, file);
  read_output_keys(keys, file);
  set_if(file.min_length, keys.integer("min_length", 0, limits::kRecordBytes));
  set_if(file.header, keys.integer("header", 0, kMany));
  set_if(file.footer, keys.integer("footer", 0, limits::kFooterBytes));
  set_if(file.header_bytes, keys.integer("header_bytes", 0, kMany));
  set_if(file.footer_bytes, keys.integer("footer_bytes", 0, limits::kFooterBytes));
  set_if(file.comment, keys.text("comment"));
  set_if(file.member, keys.text("member"));
  set_if(file.file_pattern, keys.text("file_pattern"));
  read_part(keys, file);
  return file;
}

std::optional<RejectLimit> read_reject_limit(Keys& keys) {
  const auto given = keys.text("reject_limit");
  if (!given) return std::nullopt;
  RejectLimit limit{0, strip(*given).ends_with('%'), *given};
  const std::string_view number =
      strip(strip(*given).substr(0, strip(*given).size() - (limit.percent ? 1 : 0)));
  const auto [end, error] = std::from_chars(number.begin(), number.end(), limit.amount);
  const bool valid = error == std::errc() && end == number.end() && limit.amount >= 0 &&
                     (limit.percent ? limit.amount <= 100 : to_integer(number).has_value());
  if (!valid)
    throw keys.error(R"("reject_limit" must be a count, or a share such as "1%", not )" + quote(*given));
  return limit;
}

// The keys that a record type inherits from the top of the spec.
void read_inherited(Keys& keys, RecordType& type) {
  if (const Json* node = keys.node("record_length"); node != nullptr && node->is_object()) {
    Keys stated(*node, R"("record_length")");
    type.length_name = stated.text("field").value_or("");
    type.length_given = false;
    stated.refuse_unknown();
    if (type.length_name.empty()) throw stated.error(R"(it needs "field")");
  } else if (const auto length = keys.integer("record_length", 1, limits::kRecordBytes)) {
    type.length = *length;
    type.length_given = true;
    type.length_name.clear();
  }
  set_if(type.where, keys.text("where"));
  WriteOptions options = type.write_options ? *type.write_options : WriteOptions();
  read_write_options(keys, options);
  type.write_options = std::make_shared<const WriteOptions>(std::move(options));
}

void read_fields(std::span<const Json> columns, RecordType& type, ColumnReader& reader, const Keys& keys) {
  reader.read_columns(columns, type);
  const uint32_t furthest = std::ranges::max(type.line_lengths);
  if (!type.length_given) type.length = furthest;
  if (furthest > type.length) {
    throw keys.error(
        concat("the columns reach position ", furthest, R"(, past "record_length" )", type.length));
  }
  if (type.length_given) std::ranges::fill(type.line_lengths, type.length);
}

RecordType read_record_type(const Json& node, size_t number, RecordType type, ColumnReader& reader) {
  const Json* name = member(node, "name");
  Keys keys(node, "record type " + (name != nullptr ? quote(scalar_text(*name)) : concat("number ", number)));
  set_if(type.name, keys.text("name"));
  set_if(type.target, keys.text("target"));
  set_if(type.description, keys.text("description"));
  set_if(type.skip, keys.boolean("skip"));
  type.when = reader.read_tests(keys.list("when"), keys.place());
  const auto columns = keys.list("columns");
  read_inherited(keys, type);
  keys.refuse_unknown();
  if (columns.empty() && !type.skip) throw keys.error(R"(it needs "columns", or "skip": true)");
  if (!type.skip) check_write_options(*type.write_options, keys);
  read_fields(columns, type, reader, keys);
  return type;
}

Total read_total(const Json& node, const Layout& layout) {
  Keys keys(node, "\"totals\"");
  Total total;
  set_if(total.name, keys.text("field"));
  const auto counted = keys.texts("count").value_or(std::vector<std::string>());
  const auto summed = keys.texts("sum").value_or(std::vector<std::string>());
  const auto subtracted = keys.texts("minus").value_or(std::vector<std::string>());
  set_if(total.ahead, keys.boolean("ahead"));
  set_if(total.modulo, keys.integer("modulo", 2, INT64_MAX));
  keys.refuse_unknown();
  if (total.name.empty() || counted.empty() == summed.empty()) {
    throw keys.error(R"(a total has "field", and either "count" or "sum")");
  }
  if (summed.empty() && !subtracted.empty()) throw keys.error(R"("minus" needs "sum")");
  total.field = resolve_qualified(layout, total.name, keys.place());
  if (layout.field(total.field).depth > 0) throw keys.error(quote(total.name) + " repeats");
  for (const auto& name : counted) total.counted_types.push_back(resolve_type(layout, name, keys.place()));
  for (const auto& name : summed) total.summed.push_back(resolve_qualified(layout, name, keys.place()));
  for (const auto& name : subtracted)
    total.subtracted.push_back(resolve_qualified(layout, name, keys.place()));
  return total;
}

bool reads_parents(const Layout& layout) {
  const auto looks_out = [](const std::vector<Test>& tests, int own) {
    return std::ranges::any_of(fields_tested(tests), [&](FieldRef field) { return field.type != own; });
  };
  for (int t = 0; t < static_cast<int>(layout.types.size()); ++t) {
    if (looks_out(layout.types[t].when, t)) return true;
    for (const Field& field : layout.types[t].fields) {
      if (field.inherits() || looks_out(field.when, t)) return true;
    }
  }
  return layout.has_records && looks_out(layout.when, -1);
}

size_t count_objects(const Json& node) {
  if (!node.is_structured()) return 0;
  size_t count = node.is_object() ? 1 : 0;
  for (const Json& item : node) count += count_objects(item);
  return count;
}

size_t bytes_in(const Json& node) {
  if (!node.is_structured()) return scalar_text(node).size();
  size_t bytes = 0;
  for (const Json& item : node) bytes += sizeof(std::string) + bytes_in(item);
  return bytes;
}

// Each column or record type gets its own copy of a key at the top.
void check_inherited_sizes(const Json& spec, size_t types) {
  const size_t columns = count_objects(spec);
  for (const auto& [key, node] : spec.items()) {
    if (key == "columns" || key == "records" || key == "when" || key == "totals") continue;
    const size_t copies = key == "null_if" || key == "time_zone" ? columns : types;
    if (bytes_in(node) * copies <= limits::kFieldBytes) continue;
    throw Error(sqlstate::kLimitExceeded,
                concat(quote(key), ", taken for each column or record type, passes the limit of ",
                       limits::kFieldBytes / limits::kMegabyte, " MB"),
                "Give it only where it is needed.");
  }
}

void check_framing(const Layout& layout, const Keys& keys) {
  const FileFormat& file = layout.file;
  const auto refuse_if = [&](bool wrong, std::string_view problem) {
    if (wrong) throw keys.error(problem);
  };
  const bool fixed = file.framing == Framing::Fixed;
  const bool expands_tabs = file.tab_stops > 0U;
  refuse_if(file.lines > 1 && file.framing != Framing::Lines, R"("lines" needs "framing": "lines")");
  refuse_if(fixed && (expands_tabs || file.unit == Unit::Columns),
            R"("tabs" and "unit": "columns" cannot go with "framing": "fixed")");
  refuse_if(expands_tabs && !layout.text_only(),
            R"("tabs" cannot go with binary fields, or a column's "encoding")");
  refuse_if(expands_tabs && file.joins_lines, R"(beside "lines", "tabs" needs each column's "line")");
  for (const RecordType& type : layout.types) {
    const bool has_rest = std::ranges::any_of(type.fields, &Field::to_end);
    refuse_if(fixed && has_rest && !type.length_given && type.length_field < 0,
              R"(under "framing": "fixed", "length": "rest" needs "record_length")");
    refuse_if(type.length_field >= 0 && file.lines > 1,
              R"(beside "lines", "record_length" must be a number)");
  }
}

void check_whole(const Layout& layout, const Keys& keys) {
  check_framing(layout, keys);
  for (const RecordType& type : layout.types) {
    if (!type.name.empty() && &layout.types[resolve_type(layout, type.name, "")] != &type) {
      throw keys.error("two record types have the name " + quote(type.name));
    }
    if (keys.object().contains("part") && type.write_options->strategy != Strategy::Append) {
      throw keys.error(R"("part" works only with the strategy "append")");
    }
  }
  if (keys.object().contains("part") && (!layout.totals.empty() || reads_parents(layout))) {
    throw keys.error(R"("part" cannot go with "totals" or TYPE.FIELD, which need the whole file)");
  }
  if (keys.object().contains("part") && layout.has_ordinals())
    throw keys.error(R"("part" cannot go with "from": "ordinal", which counts all the records)");
}

}  // namespace

Layout read_layout(const Json& spec, Completeness completeness) {
  Keys keys(spec, "");
  Layout layout;
  layout.file = read_file_format(keys);
  layout.reject_limit = read_reject_limit(keys);
  layout.schedule = std::make_shared<const Schedule>(read_schedule(keys));
  Field defaults;
  read_shared_keys(keys, defaults);
  layout.on_error = defaults.on_error;
  ColumnReader reader(defaults, keys.integer("origin", 0, 1), layout.file.lines);
  layout.when = reader.read_tests(keys.list("when"), "");
  RecordType top;
  read_inherited(keys, top);
  const auto description = keys.text("description");
  const auto columns = keys.list("columns");
  const auto records = keys.list("records");
  const auto totals = keys.list("totals");
  const auto only = keys.text("record");
  set_if(layout.matches_all, keys.keyword<bool>("match", {"first", "all"}));
  if (completeness == Completeness::MayLackColumns) keys.also_suggest({"filename", "spec"});
  keys.refuse_unknown();

  if (columns.empty() && records.empty() && completeness == Completeness::MayLackColumns) return layout;
  if (columns.empty() == records.empty()) throw keys.error(R"(it needs either "columns" or "records")");
  if (records.size() > limits::kRecordTypes) {
    throw Error(sqlstate::kLimitExceeded,
                concat("spec has more record types than the limit of ", limits::kRecordTypes));
  }
  check_inherited_sizes(spec, records.size());
  layout.has_records = !records.empty();
  for (const Json& node : records) {
    layout.types.push_back(read_record_type(node, layout.types.size() + 1, top, reader));
  }
  if (!layout.has_records) {
    set_if(top.description, description);
    check_write_options(*top.write_options, keys);
    read_fields(columns, layout.types.emplace_back(top), reader, keys);
  }
  // A foreign table from an earlier release must restore; its queries then ask for the origin.
  if (completeness == Completeness::Whole) reader.check_origin();
  layout.file.joins_lines = layout.file.lines > 1 && !reader.names_lines();
  resolve_references(layout);
  for (const Json& node : totals) layout.totals.push_back(read_total(node, layout));
  if (only) layout.only_type = resolve_type(layout, *only, "\"record\"");

  // Binary fields are not characters, so the positions around them can only be bytes.
  if (!layout.file.unit_given && !layout.text_only()) layout.file.unit = Unit::Bytes;
  for (RecordType& type : layout.types) {
    for (Field& field : type.fields) field.counts_bytes = layout.file.unit == Unit::Bytes;
  }
  check_whole(layout, keys);
  return layout;
}

Layout parse_layout(std::string_view json) {
  Layout layout = read_layout(parse_document(json));
  layout.json = json;
  return layout;
}

}  // namespace fixedwidth
