#include "import/statistics/dataset.h"

#include <fnmatch.h>

#include <algorithm>

#include "decode/markers.h"

namespace fixedwidth::importing {
namespace {

std::string type_of(ValueKind kind) {
  return kind == ValueKind::Text ? "text" : kind == ValueKind::Date ? "date" : "numeric";
}

std::string spec_name(std::string_view name) {
  const std::string plain = plain_name(name);
  return plain.empty() ? "variable" : plain;
}

// x1, x2 and x3 for x1 to x3. Empty unless both have one stem.
std::vector<std::string> numbered_names(const std::string& first, const std::string& last, size_t line,
                                        WorkLimit& work) {
  static const Pattern kNumbered(R"((.*?)(\d{1,9}))");
  std::string stem;
  std::string last_stem;
  std::string from;
  std::string to;
  std::vector<std::string> names;
  if (!RE2::FullMatch(first, kNumbered, &stem, &from) || !RE2::FullMatch(last, kNumbered, &last_stem, &to) ||
      !equal_ignoring_case(stem, last_stem)) {
    return names;
  }
  for (int64_t number = std::stoll(from), end = std::stoll(to); number <= end; ++number) {
    work.charge(sizeof(Dataset::Variable) + stem.size(), line);
    const std::string digits = std::to_string(number);
    names.push_back(
        concat(stem, std::string(from.size() - std::min(from.size(), digits.size()), '0'), digits));
  }
  return names;
}

}  // namespace

void Dataset::refuse_special_missing(std::string_view name) {
  const auto refuse = [](DraftColumn& field) {
    const auto found = field.keys.find("null_if");
    if (found == field.keys.end()) return;
    // The letters of SAS's MISSING statement are the markers that follow it.
    if (auto* markers = std::get_if<std::vector<std::string>>(&found->second))
      markers->erase(std::ranges::find(*markers, kSpecialMissing), markers->end());
  };
  Variable* variable = find(name);
  if (variable == nullptr) return;
  refuse(variable->field);
  if (variable->value.empty()) return;
  for (const size_t position : std::exchange(newly_used_, {})) refuse(variables_[position].field);
}

std::string Dataset::key(std::string_view name) const {
  return program_->tool == Tool::Stata ? std::string(name) : lower(name);
}

Dataset::Variable* Dataset::find(std::string_view name) {
  const auto found = positions_.find(key(name));
  return found == positions_.end() ? nullptr : &variables_[found->second];
}

Dataset::Variable& Dataset::add(const std::string& name, ValueKind kind, size_t line) {
  if (variables_.size() == limits::kFields)
    too_large(line, concat("the program has more variables than the limit of ", limits::kFields));
  program_->work.charge(sizeof(Variable) + name.size(), line);
  drop(name);
  program_->kinds[key(name)] = kind;
  positions_[key(name)] = variables_.size();
  return variables_.emplace_back(Variable{name, kind, {line}});
}

void Dataset::add_field(const std::string& name, DraftColumn field, int64_t line) {
  if (field.start < 1) invalid(field.source_line, concat(quote(name), " starts before column 1"));
  field.keys["line"] = line;
  // The field that tells record types apart is often read twice.
  if (const Variable* known = find(name); known != nullptr && known->value.empty()) {
    const DraftColumn& first = known->field;
    if (first.start == field.start && first.length == field.length && first.type == field.type &&
        first.keys == field.keys)
      return;
  }
  field.name = field_names_.add(spec_name(name));
  const bool is_date = field.keys.contains("format") || field.type == "date";
  add(name,
      is_date           ? ValueKind::Date
      : field.is_text() ? ValueKind::Text
                        : ValueKind::Number,
      field.source_line)
      .field = field;
}

void Dataset::inherit(Dataset& parent, const std::string& parent_type, const std::string& name) {
  Variable& source = *parent.find(name);
  const size_t line = source.field.source_line;
  if (!source.value.empty() || source.field.length == 0)
    untranslatable(line,
                   concat(quote(name), ", which is computed in one kind of record and kept for the next"),
                   kSkipHint);
  source.is_used = true;
  Variable& variable = add(name, source.kind, line);
  variable.label = source.label;
  variable.field = {line,
                    field_names_.add(spec_name(name)),
                    0,
                    0,
                    "",
                    "",
                    {{"from", parent_type + '.' + source.field.name}}};
}

std::vector<std::string> Dataset::between(const std::string& first, const std::string& last,
                                          const Tokens& tokens) {
  const Variable* from = find(first);
  const Variable* to = find(last);
  if (from == nullptr || to == nullptr || to < from) {
    // The range may lie in another record type.
    if (from == to && program_->kinds.contains(key(first))) return {};
    tokens.refuse(concat("the range from ", quote(first), " to ", quote(last)));
  }
  std::vector<std::string> names;
  for (; from <= to; ++from) {
    program_->work.charge(sizeof(std::string) + from->name.size(), tokens.line());
    if (from->is_kept) names.push_back(from->name);
  }
  return names;
}

std::vector<std::string> Dataset::numbered_range(const std::string& first, const std::string& last,
                                                 const Tokens& tokens) {
  std::vector<std::string> names = numbered_names(first, last, tokens.line(), program_->work);
  return names.empty() ? between(first, last, tokens) : names;
}

std::vector<std::string> Dataset::take_names(Tokens& tokens) {
  static const Pattern kWildcards(R"([\w\x80-\xff]{0,32}[*?][\w\x80-\xff*?]{0,32}|)");
  const Tool tool = program_->tool;
  std::string pattern;
  if (tool == Tool::Stata) pattern = tokens.take_matching(kWildcards).rest();
  if (pattern.empty() && tokens.accept(tool == Tool::Spss ? "all" : "_all|_all_")) pattern = "*";
  if (pattern.empty()) {
    const std::string first = tokens.word();
    if (tool == Tool::Sas && tokens.accept({"-", "-"})) return between(first, tokens.word(), tokens);
    if (tokens.accept(tool == Tool::Spss ? "to" : "-")) {
      const std::string last = tokens.word();
      const bool is_numbered =
          tool == Tool::Sas || (tool == Tool::Spss && !program_->kinds.contains(key(first)));
      return is_numbered ? numbered_range(first, last, tokens) : between(first, last, tokens);
    }
    if (tool != Tool::Sas || !tokens.accept(":")) return {first};
    pattern = key(first) + '*';
  }
  std::vector<std::string> names;
  for (const Variable& variable : variables_) {
    program_->work.charge(sizeof(std::string) + variable.name.size() * pattern.size(), tokens.line());
    if (variable.is_kept && fnmatch(pattern.c_str(), key(variable.name).c_str(), 0) == 0)
      names.push_back(variable.name);
  }
  return names;
}

// To name each value once keeps the SQL as long as the program, however often the value is used.
std::string Dataset::add_step(const std::string& value, const std::string& type, size_t line) {
  const std::string name = concat("step ", steps_.size() + 1, ";");
  steps_.push_back({line, name, 0, 0, type, "", {{"expression", value}, {"load", false}}});
  return sql_name(name);
}

std::string Dataset::otherwise(const std::string& guard, const std::string& taken, size_t line) {
  program_->work.charge(sizeof(DraftColumn) + guard.size() + taken.size(), line);
  return guard.empty() ? concat("(NOT ", taken, ")")
                       : add_step(concat(guard, " AND NOT ", taken), "boolean", line);
}

std::optional<Sql> Dataset::value_of(std::string_view name, size_t line) {
  Variable* variable = find(name);
  if (variable == nullptr) {
    const auto elsewhere = program_->kinds.find(key(name));
    if (elsewhere == program_->kinds.end()) return std::nullopt;
    const ValueKind kind = elsewhere->second;
    return Sql{kind == ValueKind::Text ? "''" : "null::" + type_of(kind), kind};
  }
  if (!variable->value.empty() && !variable->is_step) {
    variable->value = add_step(variable->value, type_of(variable->kind), line);
    variable->is_step = true;
  }
  if (!variable->value.empty()) return Sql{variable->value, variable->kind};
  variable->is_used = true;
  newly_used_.insert(variable - variables_.data());
  const std::string field = sql_name(variable->field.name);
  if (variable->kind == ValueKind::Number) return Sql{field + "::numeric", ValueKind::Number};
  if (variable->kind == ValueKind::Date) return Sql{field, ValueKind::Date};
  // No text is missing, and SAS and SPSS pad it with blanks.
  const std::string text = concat("coalesce(", field, "::text, '')");
  const bool pads = program_->tool != Tool::Stata && variable->field.length > 0;
  return Sql{pads ? concat("rpad(", text, ", ", variable->field.length, ")") : text, ValueKind::Text};
}

void Dataset::assign(const std::string& name, const Sql& value, size_t line) {
  program_->work.charge(sizeof(DraftColumn) + value.text.size(), line);
  Variable* variable = find(name);
  if (variable == nullptr) variable = &add(name, value.kind, line);
  variable->kind = program_->kinds[key(name)] = value.kind;
  variable->value = value.text;
  variable->is_step = false;
}

void Dataset::set_label(std::string_view name, std::string_view label, size_t line) {
  program_->work.charge(label.size(), line);
  if (Variable* variable = find(name)) variable->label = strip(label);
}

void Dataset::rename(const std::vector<std::string>& from, const std::vector<std::string>& to, size_t line) {
  if (from.size() != to.size()) invalid(line, "there are not as many new names as old ones");
  // Two variables may swap their names.
  std::vector<Variable*> renamed;
  for (const std::string& name : from) {
    renamed.push_back(find(name));
    positions_.erase(key(name));
  }
  for (size_t i = 0; i < to.size(); ++i) {
    if (renamed[i] == nullptr) continue;
    if (!positions_.emplace(key(to[i]), renamed[i] - variables_.data()).second)
      invalid(line, concat("there is a variable ", quote(to[i]), " already"));
    renamed[i]->name = to[i];
    program_->kinds[key(to[i])] = renamed[i]->kind;
  }
}

void Dataset::drop(std::string_view name) {
  if (Variable* variable = find(name)) variable->is_kept = false;
  positions_.erase(key(name));
}

void Dataset::keep_only(const std::vector<std::string>& names, size_t line) {
  program_->work.charge(variables_.size() * sizeof(std::string), line);
  std::set<std::string> kept;
  for (const std::string& name : names) kept.insert(key(name));
  for (const Variable& variable : variables_) {
    if (variable.is_kept && !kept.contains(key(variable.name))) drop(variable.name);
  }
}

void Dataset::charge_copy(size_t line) const {
  size_t bytes = sizeof(Dataset);
  for (const Variable& variable : variables_)
    bytes += sizeof(Variable) + variable.name.size() + variable.value.size() + variable.label.size();
  for (const DraftColumn& step : steps_)
    bytes += sizeof(step) + std::get<std::string>(step.keys.at("expression")).size();
  for (const std::string& condition : conditions_) bytes += condition.size();
  program_->work.charge(bytes, line);
}

DraftRecord Dataset::finish() const {
  DraftRecord record{.columns = steps_};
  std::set<std::string> used;
  for (const Variable& variable : variables_) {
    if (variable.is_used) used.insert(variable.field.name);
  }
  DistinctNames names;
  for (const Variable& variable : variables_) {
    DraftColumn field = variable.field;
    // SPSS's scratch variables are not saved.
    const bool is_loaded = variable.is_kept && !variable.name.starts_with('#');
    const std::string name = is_loaded ? names.add(spec_name(variable.name)) : "";
    const std::string comment = concat(
        variable.label, variable.label.empty() || variable.remark.empty() ? "" : ". ", variable.remark);
    // A field that an expression reads must keep its name.
    if (is_loaded && variable.value.empty() &&
        (name == field.name || (!variable.is_used && !used.contains(name)))) {
      field.name = name;
      field.description = comment;
      record.columns.push_back(std::move(field));
      continue;
    }
    std::string value = variable.value.empty() ? sql_name(field.name) : variable.value;
    field.keys["load"] = false;
    if (variable.is_used || (is_loaded && variable.value.empty())) {
      record.columns.push_back(field);
    } else if (field.length > 0) {
      record.columns.push_back(
          {field.source_line, "", field.start, field.length, "", "", {{"line", field.keys.at("line")}}});
    }
    if (!is_loaded) continue;
    if (variable.kind == ValueKind::Text) value = concat("nullif(rtrim(", value, "), '')");
    record.columns.push_back(
        {field.source_line, name, 0, 0, type_of(variable.kind), comment, {{"expression", value}}});
  }
  if (!conditions_.empty()) record.keys["where"] = join(conditions_, " AND ");
  return record;
}

std::vector<std::string> take_new_names(Tokens& tokens, std::string_view range_word, WorkLimit& work) {
  std::vector<std::string> names;
  do {
    const std::string first = tokens.word();
    const std::vector<std::string> range = tokens.accept(range_word)
                                               ? numbered_names(first, tokens.word(), tokens.line(), work)
                                               : std::vector{first};
    if (range.empty()) tokens.refuse("the range from " + quote(first));
    names.insert(names.end(), range.begin(), range.end());
    tokens.accept(",");
  } while (tokens.at(Token::Kind::Word));
  return names;
}

int64_t share_of(int64_t columns, const std::vector<std::string>& names, size_t line) {
  if (columns % std::ssize(names) != 0)
    invalid(line, concat(names.size(), " variables from ", quote(names[0]), " on cannot share ", columns,
                         " columns evenly"));
  return columns / std::ssize(names);
}

Draft draft_of(std::vector<DraftRecord> records, int64_t lines, DraftKeys keys) {
  const bool keeps_parts = keys.insert({"short", "pad"}).second;
  keys.insert({{"origin", 1}, {"unit", "bytes"}, {"long", "ignore"}});
  if (lines > 1) keys["lines"] = lines;
  for (DraftRecord& record : records) {
    for (DraftColumn& column : record.columns) {
      if (lines == 1) column.keys.erase("line");
      // The tool takes what there is of a value at the end of a short line.
      if (keeps_parts && column.length > 1 && !column.is_text() && !column.keys.contains("storage"))
        column.keys["align"] = "left";
    }
  }
  return {std::move(keys), std::move(records)};
}

void check_record_length(const std::vector<DraftRecord>& records, int64_t length, std::string_view option) {
  for (const DraftRecord& record : records) {
    for (const DraftColumn& column : record.columns) {
      if (column.name.empty() || column.end() - 1 <= length) continue;
      invalid(
          column.source_line,
          concat(quote(column.name), " ends at ", column.end() - 1, ", but ", option, " is only ", length),
          concat("Correct the field's position, or ", option, "."));
    }
  }
}

bool make_date_flexible(DraftColumn& field) {
  const auto found = field.keys.find("format");
  if (found == field.keys.end()) return false;
  auto& format = std::get<std::string>(found->second);
  if (format.find("YY") == std::string::npos) return false;
  format.insert(0, "FL");
  return true;
}

DraftColumn numeric_field(size_t line, int64_t start, int64_t length, int64_t decimals) {
  DraftColumn field{line, "", start, length, "", "", {{"null_if", "."}}};
  field.set_number(decimals);
  // Any wider field could hold a fraction, such as .5.
  if (length == 1 && decimals == 0) field.type = "smallint";
  return field;
}

}  // namespace fixedwidth::importing
