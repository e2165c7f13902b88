#include "import/oracle/fields.h"

#include "import/syntax/translator.h"

namespace fixedwidth::importing {
namespace {

class FieldReader {
 public:
  FieldReader(Tokens& tokens, OracleFile& file, const FieldDefaults& defaults, const std::string& table)
      : tokens_(tokens),
        file_(file),
        defaults_(defaults),
        table_(table),
        is_delimited_(defaults.is_delimited) {}

  OracleField run() {
    column_.source_line = tokens_.line();
    column_.name = field_name(tokens_);
    column_.type = "text";
    if (read_generated()) return std::move(field_);
    std::string trim = defaults_.trim;
    bool takes_default_test = defaults_.null_if.has_value();
    while (!tokens_.at(",|)")) {
      if (tokens_.accept("filler|boundfiller")) {
        field_.is_filler = true;
      } else if (tokens_.accept("position") || at_position(tokens_)) {
        read_position();
      } else if (tokens_.accept("nullif")) {
        field_.null_if.push_back(read_condition(tokens_, file_));
      } else if (tokens_.accept("defaultif")) {
        field_.default_if.push_back(read_condition(tokens_, file_));
      } else if (tokens_.at(Token::Kind::String) && field_.sql.empty()) {
        field_.sql = oracle_string(tokens_);
      } else if (tokens_.at("terminated|optionally|enclosed")) {
        read_delimiters();
      } else if (tokens_.accept({"no", "nullif"})) {
        takes_default_test = false;
      } else if (!accept_trim(tokens_, trim)) {
        read_datatype();
      }
    }
    place();
    if (takes_default_test && field_.null_if.empty() && !is_binary_) {
      field_.null_if.push_back({*defaults_.null_if});
      field_.null_if.back().back().field = column_.name;
    }
    if (trim != "right") column_.keys["trim"] = trim;
    if (trim == "none") column_.keys["blank"] = "keep";
    return std::move(field_);
  }

 private:
  // The kinds of column that take nothing from the record.
  bool read_generated() {
    if (tokens_.accept("constant")) {
      static const Pattern kBare(R"([^\s,)]*)");
      const std::string value = tokens_.at(Token::Kind::String)
                                    ? oracle_string(tokens_)
                                    : std::string(tokens_.take_matching(kBare).rest());
      if (value.empty()) field_.sql = "null";
      if (!value.empty()) column_.keys["constant"] = value;
    } else if (tokens_.accept("expression")) {
      field_.sql = oracle_string(tokens_);
    } else if (tokens_.accept("sysdate")) {
      field_.sql = "sysdate";
    } else if (tokens_.accept("recnum")) {
      field_.is_record_number = true;
    } else if (tokens_.accept("sequence")) {
      read_sequence();
    } else {
      return false;
    }
    return true;
  }

  void read_delimiters() {
    Tokens clause = tokens_;
    accept_delimiters(tokens_);
    const bool was_delimited = std::exchange(is_delimited_, true);
    field_.terminator.clear();
    if (was_delimited || !clause.accept("terminated")) return;
    clause.accept("by");
    if (!clause.at(Token::Kind::String)) return;
    const std::string terminator = oracle_string(clause);
    if (!clause.at("optionally|enclosed") && terminator.find('\\') == std::string::npos)
      field_.terminator = terminator;
  }

  void read_sequence() {
    OracleField::Sequence& sequence = field_.sequence.emplace(OracleField::Sequence{"1"});
    if (!tokens_.accept("(")) return;
    const std::string start = lower(tokens_.peek().text);
    if (!tokens_.accept("max|count")) sequence.first = std::to_string(tokens_.number());
    if (tokens_.accept(",")) sequence.step = tokens_.number(1);
    tokens_.expect(")");
    if (start != "max" && start != "count") return;
    sequence.first =
        concat("(SELECT ", start == "max" ? "coalesce(max(" + sql_name(column_.name) + "), 0)" : "count(*)",
               " + ", sequence.step, " FROM ", table_, ")");
  }

  void read_position() {
    tokens_.expect("(");
    if (tokens_.accept("*")) {
      const bool is_back = tokens_.at("-");
      start_ = cursor() + (tokens_.accept("+|-") ? tokens_.number() * (is_back ? -1 : 1) : 0);
    } else {
      start_ = tokens_.number(1);
      is_absolute_ = *start_ > 1;
    }
    if (tokens_.accept(":|-"))
      span_ = tokens_.accept("+") ? tokens_.number(1) : tokens_.number(*start_) - *start_ + 1;
    tokens_.expect(")");
  }

  std::optional<int64_t> size() {
    if (!tokens_.accept("(")) return std::nullopt;
    const int64_t size = tokens_.number(1);
    tokens_.expect(")");
    return size;
  }

  void read_datatype() {
    const bool is_unsigned = tokens_.accept("unsigned");
    if (tokens_.accept("char|character")) {
      length_ = size();
      default_length_ = 1;
    } else if (tokens_.accept({"integer|decimal|float|double|zoned", "external"})) {
      length_ = size();
      set_number();
    } else if (tokens_.accept("date_format") || tokens_.at("date|timestamp")) {
      read_date();
    } else if (tokens_.at("zoned|decimal")) {
      read_decimal();
    } else if (tokens_.at("integer|smallint|byteint")) {
      const int64_t usual = tokens_.at("integer") ? 4 : tokens_.at("smallint") ? 2 : 1;
      tokens_.take();
      set_binary("binary", size().value_or(usual));
      column_.keys["signed"] = !is_unsigned && !tokens_.at("unsigned");
      tokens_.accept("signed|unsigned");
    } else if (tokens_.at("float|double")) {
      set_binary("ieee_float", is_among(tokens_.take().text, "float") ? 4 : 8);
    } else {
      tokens_.expect("raw");
      length_ = size();
      column_.type = "bytea";
      is_binary_ = true;
    }
  }

  void set_number() {
    column_.set_number();
    field_.is_number = true;
  }

  void set_binary(const char* storage, int64_t length) {
    if (length > 1 && file_.byte_order.empty() && !file_.answers.has("byte_order")) {
      invalid(
          column_.source_line, concat(quote(column_.name), " is a binary number, of no stated byte order"),
          R"(If the file holds digits, add EXTERNAL to the type. Otherwise set "byte_order" in the overrides.)");
    }
    column_.type.clear();
    column_.keys["storage"] = storage;
    field_.is_number = is_binary_ = true;
    length_ = length;
  }

  void read_decimal() {
    const bool is_zoned = is_among(tokens_.take().text, "zoned");
    column_.type.clear();
    column_.keys["storage"] = is_zoned ? "zoned" : "packed";
    field_.is_number = is_binary_ = true;
    if (!tokens_.accept("(")) return;
    const int64_t digits = tokens_.number(1);
    length_ = is_zoned ? digits : digits / 2 + 1;
    if (const int64_t scale = tokens_.accept(",") ? tokens_.number() : 0; scale > 0)
      column_.keys["decimals"] = scale;
    tokens_.expect(")");
  }

  void read_date() {
    const bool is_timestamp = tokens_.at("timestamp");
    tokens_.accept("date|timestamp");
    tokens_.accept("external");
    // A timestamp's number is its precision.
    if (const auto given = size(); given && !is_timestamp) length_ = given;
    if (tokens_.accept("with")) {
      tokens_.accept("local");
      if (!tokens_.accept("timezone") && !tokens_.accept({"time", "zone"})) tokens_.refuse_next();
    }
    tokens_.accept("mask");
    field_.mask = is_timestamp ? defaults_.timestamp_mask : defaults_.date_mask;
    if (tokens_.at(Token::Kind::String)) field_.mask = oracle_string(tokens_);
    if (!field_.mask.empty()) default_length_ = std::ssize(field_.mask);
    column_.type = is_timestamp ? "timestamp" : "date";
  }

  int64_t cursor() const {
    if (file_.cursor == 0) {
      untranslatable(column_.source_line,
                     concat("the field ", quote(column_.name), ", which follows one that is TERMINATED"),
                     "COPY loads delimited files.");
    }
    return file_.cursor;
  }

  void place() {
    const size_t line = column_.source_line;
    // With a start and an end, Oracle ignores the delimiters.
    if (span_ || is_binary_ || !is_absolute_) field_.terminator.clear();
    if (is_delimited_ && !span_ && !is_binary_ && field_.terminator.empty()) {
      untranslatable(line,
                     concat("the field ", quote(column_.name),
                            ", which is TERMINATED or ENCLOSED and has no end position"),
                     "COPY loads delimited files.");
    }
    column_.start = start_ ? *start_ : cursor();
    if (!field_.terminator.empty()) length_ = span_ = 1;
    // The datatype's length overrides the position's.
    column_.length = length_.value_or(span_.value_or(default_length_.value_or(column_.is_text() ? 1 : 0)));
    if (column_.length == 0 || column_.start < 1)
      invalid(line, concat("cannot tell where ", quote(column_.name), " lies"));
    if (const auto fixed = file_.keys.find("record_length");
        fixed != file_.keys.end() && column_.end() - 1 > std::get<int64_t>(fixed->second) &&
        !file_.answers.has("record_length")) {
      invalid(line, concat(quote(column_.name), " ends at ", column_.end() - 1, ", but a record has only ",
                           std::get<int64_t>(fixed->second), " bytes"));
    }
    file_.cursor = field_.terminator.empty() ? column_.end() : 0;
    const bool in_characters =
        file_.lengths_count_characters && file_.is_multibyte && !is_binary_ && column_.length != span_;
    if (in_characters && file_.first_in_characters == 0) file_.first_in_characters = line;
    if ((!in_characters || is_absolute_) && file_.first_in_bytes == 0) file_.first_in_bytes = line;
  }

  Tokens& tokens_;
  OracleFile& file_;
  const FieldDefaults& defaults_;
  const std::string& table_;
  OracleField field_;
  DraftColumn& column_ = field_.column;
  std::optional<int64_t> start_;
  std::optional<int64_t> span_;    // from the position
  std::optional<int64_t> length_;  // from the datatype
  std::optional<int64_t> default_length_;
  bool is_delimited_;
  bool is_absolute_ = false;
  bool is_binary_ = false;
};

}  // namespace

std::vector<OracleField> read_fields(Tokens& tokens, OracleFile& file, const FieldDefaults& defaults,
                                     const std::string& table) {
  std::vector<OracleField> fields;
  tokens.expect("(");
  do {
    if (tokens.at(")") && !fields.empty()) break;
    file.work.charge(sizeof(OracleField) + table.size() + defaults.date_mask.size() +
                         defaults.timestamp_mask.size() +
                         (defaults.null_if ? defaults.null_if->value.size() : 0),
                     tokens.line());
    fields.push_back(FieldReader(tokens, file, defaults, table).run());
  } while (tokens.accept(","));
  tokens.expect(")");
  return fields;
}

}  // namespace fixedwidth::importing
