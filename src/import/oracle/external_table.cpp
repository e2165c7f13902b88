#include "import/oracle/external_table.h"

#include <algorithm>

#include "decode/natural_type.h"
#include "import/oracle/record.h"

namespace fixedwidth::importing {
namespace {

class ExternalTable {
 public:
  ExternalTable(const Tokens& tokens, Answers& answers) : tokens_(tokens), file_(answers) {
    file_.discards_blank_rows = false;
  }

  Draft run() {
    while (!tokens_.done() && !tokens_.at("(")) tokens_.take();
    read_columns();
    while (!tokens_.done() && !tokens_.accept({"access", "parameters"})) {
      if (tokens_.accept("type") && !tokens_.at("oracle_loader")) tokens_.refuse_next();
      tokens_.take();
    }
    tokens_.expect("(");
    while (!tokens_.accept(")")) read_parameter();
    if (fields_.empty())
      untranslatable(tokens_.line(),
                     "an external table with no list of fields, which is TERMINATED BY commas");
    while (!tokens_.done() && !tokens_.at(";|/|create")) {
      if (!tokens_.accept({"reject", "limit"})) {
        tokens_.take();
      } else {
        file_.allow_errors(tokens_.accept("unlimited") ? std::nullopt : std::optional(tokens_.number()));
      }
    }
    apply_columns();
    DraftRecord record = record_of(std::move(fields_), when_, file_);
    return {file_.finish(), {std::move(record)}};
  }

 private:
  struct Column {
    size_t line;
    std::string name;
    std::string type;
  };

  std::string read_type() {
    std::string word = lower(tokens_.word());
    int64_t precision = 0;
    int64_t scale = 0;
    if (is_among(word, "number|numeric|decimal") && tokens_.accept("(")) {
      precision = tokens_.accept("*") ? 38 : tokens_.number(1);
      if (tokens_.accept(",")) scale = tokens_.number();
      tokens_.expect(")");
    }
    // Oracle rounds a fraction that has too many digits, and so does numeric.
    if (precision > 0)
      return scale == 0 ? number_type(precision, 0)
                        : concat("numeric(", std::max(precision, scale), ",", scale, ")");
    if (is_among(word,
                 "number|numeric|decimal|integer|int|smallint|float|real|double|binary_float|binary_double"))
      return "numeric";
    if (is_among(word, "date|timestamp")) return word;
    if (!is_among(word, "char|character|nchar|varchar|varchar2|nvarchar2|clob|nclob"))
      tokens_.refuse("the type " + quote(word));
    return "text";
  }

  void read_columns() {
    tokens_.expect("(");
    do {
      const size_t line = tokens_.line();
      const std::string name = field_name(tokens_);
      columns_.push_back({line, name, read_type()});
      while (!tokens_.done() && !tokens_.at(",|)")) {
        if (tokens_.at("as|generated")) tokens_.refuse("a virtual column");
        tokens_.skip();
      }
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  void skip_file_name() {
    tokens_.take();
    if (tokens_.accept(":")) tokens_.take();
  }

  void read_parameter() {
    if (tokens_.accept("records|fields|nobadfile|nologfile|nodiscardfile|disable_directory_link_check") ||
        tokens_.accept({"missing", "field", "values", "are", "null"}) ||
        tokens_.accept({"byteordermark", "check|nocheck"}) || accept_trim(tokens_, defaults_.trim)) {
      return;
    }
    if (tokens_.accept({"delimited", "by"})) {
      tokens_.accept("detected");
      if (tokens_.accept({"0", "x"})) {
        tokens_.expect("'0a'|'0d0a'");
      } else {
        tokens_.expect(R"(newline|'\n'|"\n"|'\r\n'|"\r\n")");
      }
    } else if (tokens_.accept({"reject", "rows", "with", "all", "null", "fields"})) {
      file_.discards_blank_rows = true;
    } else if (tokens_.accept("fixed")) {
      file_.keys.insert({{"framing", "fixed"}, {"record_length", tokens_.number(1)}});
    } else if (tokens_.accept("characterset")) {
      file_.read_character_set(tokens_);
    } else if (tokens_.accept({"string", "sizes", "are", "in"})) {
      file_.positions_count_characters = is_among(tokens_.word(), "characters");
    } else if (tokens_.accept({"data", "is"})) {
      file_.byte_order = lower(tokens_.word());
      tokens_.expect("endian");
    } else if (tokens_.accept("skip")) {
      file_.skipped_records = tokens_.number();
    } else if (tokens_.accept({"load", "when"})) {
      when_ = read_condition(tokens_, file_);
    } else if (tokens_.accept("badfile|logfile|discardfile|readsize|date_cache")) {
      skip_file_name();
    } else if (tokens_.accept({"date_format", "date", "mask"})) {
      defaults_.date_mask = oracle_string(tokens_);
    } else if (tokens_.accept({"date_format", "timestamp", "mask"})) {
      defaults_.timestamp_mask = oracle_string(tokens_);
    } else if (tokens_.accept("nullif")) {
      read_comparison(tokens_, file_, defaults_.null_if.emplace());
    } else if (tokens_.accept("csv") || accept_delimiters(tokens_)) {
      defaults_.is_delimited = true;
    } else {
      fields_ = read_fields(tokens_, file_, defaults_, "");
    }
  }

  // The table's columns say which fields are loaded, and as what.
  void apply_columns() {
    std::map<std::string, OracleField*> by_name;
    for (OracleField& field : fields_) {
      field.is_filler = true;
      by_name.emplace(field.column.name, &field);
    }
    for (const Column& column : columns_) {
      if (!by_name.contains(column.name))
        invalid(column.line, "there is no field for the column " + quote(column.name));
      OracleField& field = *by_name.at(column.name);
      field.is_filler = false;
      if (column.type == "text" || !field.mask.empty()) continue;
      field.column.type = column.type;
      if (column.type == "date") field.mask = defaults_.date_mask;
      if (column.type == "timestamp") field.mask = defaults_.timestamp_mask;
    }
  }

  Tokens tokens_;
  OracleFile file_;
  FieldDefaults defaults_;
  FieldCondition when_;
  std::vector<Column> columns_;
  std::vector<OracleField> fields_;
};

}  // namespace

Draft read_external_table(const Tokens& tokens, Answers& answers) {
  return ExternalTable(tokens, answers).run();
}

}  // namespace fixedwidth::importing
