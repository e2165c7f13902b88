#include "import/oracle/record.h"

#include <set>

#include "import/names.h"
#include "import/oracle/sql.h"

namespace fixedwidth::importing {
namespace {

constexpr const char* kLineNumber = ":line number";
constexpr const char* kOrdinal = ":ordinal";

std::string type_of(ValueKind kind) {
  return kind == ValueKind::Number ? "numeric" : kind == ValueKind::Date ? "timestamp" : "text";
}

// Oracle's default in an American session. It takes a year of either length.
std::string default_mask(const DraftColumn& column) {
  return concat(column.length == 11 ? "DD-MON-YYYY" : "DD-MON-RR",
                column.type == "date" ? "" : " HH.MI.SSXFF AM");
}

std::string trim_of(const DraftColumn& column) {
  const auto trim = column.keys.find("trim");
  return trim == column.keys.end() ? "right" : std::get<std::string>(trim->second);
}

// The commonest SQL strings only do what a column's keys can, and those are decoded on the helper threads.
void simplify_sql(OracleField& field) {
  static const Pattern kCall(
      R"(\s*(trim|ltrim|rtrim|to_number|to_date)\s*\((.*?)(?:,\s*'([^']*)'\s*)?\)\s*)");
  static const Pattern kBind(R"re(\s*:"?([\w$#]+)"?\s*)re");
  constexpr size_t kLongestSimple = 300;
  if (field.column.length == 0 || field.column.keys.contains("storage") || field.sql.size() > kLongestSimple)
    return;
  OracleField simple = field;
  std::string rest = field.sql;
  std::string function;
  std::string mask;
  bool left = is_among(trim_of(field.column), "left|both");
  bool right = is_among(trim_of(field.column), "right|both");
  for (bool is_outermost = true; RE2::FullMatch(std::string(rest), kCall, &function, &rest, &mask);
       is_outermost = false) {
    function = lower(function);
    if (function.starts_with("to_") ? !is_outermost || (function == "to_date") == mask.empty()
                                    : !mask.empty())
      return;
    if (function == "to_number") simple.column.set_number();
    if (function == "to_date") simple.mask = mask;
    left |= function == "trim" || function == "ltrim";
    right |= function == "trim" || function == "rtrim";
    simple.column.keys.erase("blank");
  }
  std::string bind;
  if (!RE2::FullMatch(rest, kBind, &bind) || plain_name(bind) != field.column.name) return;
  simple.sql.clear();
  simple.column.keys["trim"] = left ? (right ? "both" : "left") : (right ? "right" : "none");
  field = std::move(simple);
}

class RecordBuilder {
 public:
  RecordBuilder(std::vector<OracleField> fields, OracleFile& file) : fields_(std::move(fields)), file_(file) {
    for (const OracleField& field : fields_) by_name_.emplace(field.column.name, &field);
  }

  DraftRecord run(const FieldCondition& when) {
    record_.when = tests_of(when);
    if (file_.discards_blank_rows && std::ranges::all_of(fields_, is_null_if_blank))
      record_.when.push_back({.negated = tests_for_blanks()});
    for (OracleField field : fields_) {
      if (field.terminator.empty()) simplify_sql(field);
      add(field);
    }
    std::ranges::move(hidden_, std::back_inserter(record_.columns));
    return std::move(record_);
  }

 private:
  // A field is compared without its trailing blanks, and a position with a literal that is padded with them.
  // That comes to the same.
  DraftTest test_of(const FieldTest& test) const {
    if (!test.negated.empty()) return {.negated = tests_of(test.negated)};
    DraftTest raw{"", test.start, test.length, {std::string(without_trailing_blanks(test.value))}};
    file_.work.charge(sizeof(DraftTest) + test.value.size(), test.line);
    if (!test.field.empty()) {
      const auto found = by_name_.find(test.field);
      if (found == by_name_.end() || found->second->column.length == 0)
        invalid(test.line, "there is no field " + quote(test.field));
      const DraftColumn& column = found->second->column;
      if (column.keys.contains("storage") && column.keys.at("storage") != DraftKeys::mapped_type("zoned") &&
          !test.value.empty())
        untranslatable(test.line, "a test of the binary field " + quote(test.field));
      if (!found->second->terminator.empty())
        untranslatable(test.line, "a test of the TERMINATED field " + quote(test.field));
      raw.start = column.start;
      raw.length = column.length;
      // A field that is trimmed at the left may hold the value at any offset.
      const bool trims_left = is_among(trim_of(column), "left|both") && !raw.values[0].empty();
      while (trims_left && std::ssize(raw.values.back()) < raw.length) {
        file_.work.charge(raw.values.back().size() + sizeof(std::string), test.line);
        raw.values.push_back(' ' + raw.values.back());
      }
    }
    if (static_cast<int64_t>(count_characters(raw.values[0])) > raw.length)
      invalid(test.line, concat(quote(test.value), " is longer than what it is compared with"));
    return test.is_equal ? raw : DraftTest{.negated = {raw}};
  }

  std::vector<DraftTest> tests_of(const FieldCondition& condition) const {
    std::vector<DraftTest> tests;
    for (const FieldTest& test : condition) tests.push_back(test_of(test));
    return tests;
  }

  static bool is_null_if_blank(const OracleField& field) {
    const DraftColumn& column = field.column;
    return column.length > 0 && field.terminator.empty() && field.default_if.empty() &&
           !column.keys.contains("blank") && !column.keys.contains("storage") && column.type != "bytea";
  }

  // Fields that follow each other share a test. The first stands alone, since it decides for most records.
  std::vector<DraftTest> tests_for_blanks() const {
    std::vector<DraftTest> tests;
    for (const OracleField& field : fields_) {
      if (tests.size() > 1 && tests.back().start + tests.back().length == field.column.start) {
        tests.back().length += field.column.length;
      } else {
        tests.push_back({"", field.column.start, field.column.length, {""}});
      }
    }
    return tests;
  }

  static bool is_own_blanks(const OracleField& field, const FieldCondition& condition) {
    const FieldTest& test = condition.front();
    return condition.size() == 1 && test.is_equal && strip(test.value).empty() &&
           test.field == field.column.name;
  }

  // The field as the loader reads it, before any SQL string.
  DraftColumn read(const OracleField& field) const {
    DraftColumn column = field.column;
    for (const auto* conditions : {&field.null_if, &field.default_if}) {
      for (const FieldCondition& condition : *conditions) {
        const bool is_blanks = is_own_blanks(field, condition);
        if (is_blanks) column.keys.erase("blank");
        if (!is_blanks) column.when.push_back({.negated = tests_of(condition)});
      }
    }
    if (!column.is_text()) column.keys.erase("blank");
    return column;
  }

  // A SQL string sees text, whatever the field's datatype or its column's.
  DraftColumn as_bound(const OracleField& field) const {
    DraftColumn column = read(field);
    if (!column.keys.contains("storage")) column.type = "text";
    column.keys["load"] = false;
    return column;
  }

  std::optional<Sql> bind(const std::string& name, const OracleField& user) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return std::nullopt;
    const OracleField& field = *found->second;
    if (field.column.keys.contains("constant"))
      return Sql{sql_literal(std::get<std::string>(field.column.keys.at("constant"))), ValueKind::Text};
    if (field.column.length == 0 || (field.is_number && !field.default_if.empty())) return std::nullopt;
    if (!field.terminator.empty()) return Sql{terminated(field), ValueKind::Text};
    DraftColumn column = as_bound(field);
    if (name != user.column.name) column.name.insert(0, ":");
    const Sql value{is_padded(column) ? unpadded(column) : sql_name(column.name),
                    column.is_text() ? ValueKind::Text : ValueKind::Number};
    if (name != user.column.name) hide(std::move(column));
    return value;
  }

  // A load fills up a short line with blanks. They would show in text that keeps its trailing blanks.
  bool is_padded(const DraftColumn& column) const {
    return column.is_text() && is_among(trim_of(column), "none|left") && !file_.keys.contains("framing");
  }

  // The name in SQL of a field that runs from the column's start to the end of the record.
  std::string rest_from(const DraftColumn& column, const std::string& trim) {
    DraftColumn rest{column.source_line, concat(":from ", column.start, " trim ", trim), column.start, 0,
                     "text"};
    rest.keys = {{"trim", trim}, {"blank", "keep"}};
    rest.run_to_end();
    hide(rest);
    return sql_name(rest.name);
  }

  std::string unpadded(const DraftColumn& column) {
    return concat("nullif(left(", sql_name(column.name), ", length(", rest_from(column, trim_of(column)),
                  ")), '')");
  }

  // The loader trims no blanks from a field that a terminator ends.
  std::string terminated(const OracleField& field) {
    const DraftColumn& column = field.column;
    if (!field.null_if.empty() || !field.default_if.empty() || is_among(trim_of(column), "left|both"))
      untranslatable(column.source_line, "NULLIF, DEFAULTIF or trimming on a TERMINATED field");
    const std::string text =
        concat("split_part(", rest_from(column, "none"), ", ", sql_literal(field.terminator), ", 1)");
    if (trim_of(column) == "none") return concat("nullif(", text, ", '')");
    return concat("CASE WHEN btrim(", text, ") <> '' THEN ", text, " END");
  }

  void hide(DraftColumn column) {
    column.keys["load"] = false;
    if (hidden_names_.insert(column.name).second) hidden_.push_back(std::move(column));
  }

  void add_expression(const OracleField& field, const std::string& sql, const std::string& type) {
    record_.columns.push_back(
        {field.column.source_line, field.column.name, 0, 0, type, "", {{"expression", sql}}});
  }

  void add(const OracleField& field) {
    if (!field.terminator.empty()) return add_terminated(field);
    if (field.is_filler)
      return record_.columns.push_back(
          {field.column.source_line, "", field.column.start, field.column.length});
    if (field.sequence) return add_sequence(field, *field.sequence);
    if (field.is_record_number) return add_record_number(field);
    if (!field.sql.empty()) return add_sql(field);
    DraftColumn column = read(field);
    if (field.mask.empty() && is_padded(column)) {
      record_.columns.push_back(as_bound(field));
      return add_expression(field, unpadded(column), "text");
    }
    const bool is_date = !field.mask.empty() || column.type == "date" || column.type == "timestamp";
    if (is_date && !file_.answers.column_has(column.name, "format")) {
      const DateMask mask =
          translate_date_mask(field.mask.empty() ? default_mask(column) : field.mask, column.source_line);
      column.set_date(mask.is_exact ? mask.format : "FL" + mask.format);
      if (mask.first_year) column.keys["first_year"] = *mask.first_year;
    }
    // The loader takes what there is of a field at the end of a short line.
    if (!column.is_text() && !column.keys.contains("storage") && column.length > 0)
      column.keys["align"] = "left";
    if (field.is_number && !field.default_if.empty()) return add_defaulted(field, std::move(column));
    record_.columns.push_back(std::move(column));
  }

  // DEFAULTIF makes a number zero. A field that trimming has made NULL is not tested by its name.
  void add_defaulted(const OracleField& field, DraftColumn column) {
    std::vector<std::string> held;
    for (const FieldCondition& condition : field.default_if) {
      if (is_own_blanks(field, condition) && !field.column.keys.contains("blank")) continue;
      // The flag is NULL unless its tests hold.
      DraftColumn flag{
          column.source_line, concat(":default ", hidden_.size()), 0, 0, "bigint", "", {{"from", "line"}},
          tests_of(condition)};
      for (const FieldCondition& null_if : field.null_if) flag.when.push_back({.negated = tests_of(null_if)});
      held.push_back(sql_name(flag.name) + " IS NOT NULL");
      hide(std::move(flag));
    }
    if (!held.empty()) column.keys["load"] = false;
    record_.columns.push_back(std::move(column));
    if (!held.empty())
      add_expression(
          field,
          concat("CASE WHEN ", join(held, " OR "), " THEN 0 ELSE ", sql_name(field.column.name), " END"),
          "numeric");
  }

  void add_sql(const OracleField& field) {
    const DraftColumn& column = field.column;
    if (column.length > 0 && field.terminator.empty()) record_.columns.push_back(as_bound(field));
    if (file_.answers.column_has(column.name, "expression")) return add_expression(field, "", "text");
    const bool is_date = column.type == "date" || column.type == "timestamp";
    const Sql value = translate_oracle_sql(
        field.sql, is_date && field.mask.empty() ? default_mask(column) : field.mask, column.source_line,
        [&](const std::string& name) { return bind(name, field); }, file_.work);
    // Text goes into a column of any type, and so does a NULL that is text.
    add_expression(field, value.kind == ValueKind::Any ? value.text + "::text" : value.text,
                   field.is_number ? "numeric" : type_of(value.kind));
  }

  void add_terminated(OracleField field) {
    if (field.is_filler) return;
    const std::string value = concat(":\"", field.column.name, "\"");
    if (field.sql.empty()) field.sql = field.is_number ? concat("to_number(", value, ")") : value;
    add_sql(field);
  }

  // Oracle takes one number for each record that some table loads or rejects, and gives it to all the tables.
  void add_sequence(const OracleField& field, const OracleField::Sequence& sequence) {
    hide({field.column.source_line, kOrdinal, 0, 0, "bigint", "", {{"from", "ordinal"}}});
    add_expression(field, concat(sequence.first, " + (", sql_name(kOrdinal), " - 1) * ", sequence.step),
                   "bigint");
  }

  void add_record_number(const OracleField& field) {
    const size_t line = field.column.source_line;
    if (file_.lines == 1)
      return record_.columns.push_back({line, field.column.name, 0, 0, "bigint", "", {{"from", "line"}}});
    hide({line, kLineNumber, 0, 0, "bigint", "", {{"from", "line"}}});
    add_expression(field, concat("(", sql_name(kLineNumber), " - 1) / ", file_.lines, " + 1"), "bigint");
  }

  const std::vector<OracleField> fields_;
  OracleFile& file_;
  std::map<std::string, const OracleField*> by_name_;
  DraftRecord record_;
  std::vector<DraftColumn> hidden_;
  std::set<std::string> hidden_names_;
};

}  // namespace

DraftRecord record_of(std::vector<OracleField> fields, const FieldCondition& when, OracleFile& file) {
  return RecordBuilder(std::move(fields), file).run(when);
}

}  // namespace fixedwidth::importing
