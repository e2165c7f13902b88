// SQL*Loader's control files.

#include <algorithm>
#include <functional>

#include "import/names.h"
#include "import/oracle/external_table.h"
#include "import/oracle/record.h"
#include "import/oracle/sql.h"
#include "import/readers.h"
#include "spec/keys.h"

namespace fixedwidth::importing {
namespace {

class ControlFile {
 public:
  ControlFile(const Tokens& tokens, Answers& answers) : tokens_(tokens), file_(answers) {}

  Draft run() {
    while (tokens_.accept("options")) read_options();
    tokens_.accept("recoverable|unrecoverable");
    tokens_.expect("load");
    tokens_.accept("data");
    while (!tokens_.at("into")) read_file_clause();
    // Records with no line ends join into one longer record.
    if (const auto length = file_.keys.find("record_length"); length != file_.keys.end())
      std::get<int64_t>(length->second) *= std::exchange(file_.lines, 1);
    while (tokens_.accept("into")) read_table();
    refuse_lost_table();

    Draft draft{file_.finish(), std::move(records_)};
    if (draft.records.size() == 1 && !replaces_partition_) return draft;
    if (draft.records.size() > 1) draft.keys["match"] = "all";
    DistinctNames names;
    const bool share_table = std::ranges::count(tables_, tables_.front()) == std::ssize(tables_);
    for (size_t i = 0; i < tables_.size(); ++i) {
      draft.records[i].name = names.add(record_type_name(tables_[i].substr(tables_[i].rfind('.') + 1)));
      if (!share_table || replaces_partition_) draft.records[i].keys["target"] = tables_[i];
    }
    // A record that no table takes is discarded.
    if (std::ranges::none_of(draft.records, [](auto& record) { return record.when.empty(); }))
      draft.records.push_back({.keys = {{"skip", true}}});
    return draft;
  }

 private:
  void read_options() {
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      const std::string option = lower(tokens_.word());
      tokens_.accept("=");
      if (option == "skip") {
        file_.skipped_records = tokens_.number();
      } else if (option == "errors") {
        const bool is_negative = tokens_.accept("-");
        const auto count = to_integer(tokens_.take().text);
        file_.allow_errors(is_negative || count > kLargestNumber ? std::nullopt : count);
      } else if (is_among(option, "date_format|timestamp_format")) {
        (option == "date_format" ? defaults_.date_mask : defaults_.timestamp_mask) = oracle_string(tokens_);
      } else if (option == "trim") {
        if (!accept_trim(tokens_, defaults_.trim)) tokens_.refuse_next();
      } else if (option == "load") {
        if (!tokens_.accept("all") && !tokens_.accept({"-", "1"}))
          tokens_.refuse("a limit on the number of records");
      } else if (is_among(option, kTuning)) {
        tokens_.accept("-");
        tokens_.skip();
      } else {
        tokens_.refuse("the option " + quote(option));
      }
      tokens_.accept(",");
    }
  }

  void skip_file_name() {
    static const Pattern kBare(R"(\S*)");
    if (tokens_.at(Token::Kind::String)) {
      tokens_.take();
    } else {
      tokens_.take_matching(kBare);
    }
  }

  // As in "fix 80" and "str '\r\n'".
  void read_record_format() {
    static const Pattern kLines(R"(\s*(?:str\s*(?:'(?:\\r)?\\n'|x'(?:0d)?0a'))?\s*)");
    static const Pattern kFixed(R"(\s*fix\s*(\d{1,7})\s*)");
    const size_t line = tokens_.line();
    const std::string format = oracle_string(tokens_);
    if (int64_t length = 0; RE2::FullMatch(format, kFixed, &length)) {
      file_.keys.insert({{"framing", "fixed"}, {"record_length", length}});
    } else if (!RE2::FullMatch(format, kLines)) {
      untranslatable(line, "the record format " + quote(format));
    }
  }

  // INSERT appends too, but only to an empty table.
  bool accept_method(bool& replaces) {
    if (!tokens_.at("insert|append|append_parallel|replace|truncate")) return false;
    replaces = is_among(tokens_.take().text, "replace|truncate");
    if (tokens_.accept("using")) tokens_.expect("truncate|delete");
    return true;
  }

  // The clauses that may stand before the tables, or in one of them.
  bool accept_default(FieldDefaults& defaults) {
    if (tokens_.accept({"fields", "csv"})) {
      defaults.is_delimited = true;
      tokens_.accept({"with|without", "embedded"});
    } else if (accept_delimiters(tokens_)) {
      defaults.is_delimited = true;
    } else if (tokens_.accept({"date", "format"})) {
      defaults.date_mask = oracle_string(tokens_);
    } else if (tokens_.accept({"timestamp", "format"})) {
      defaults.timestamp_mask = oracle_string(tokens_);
    } else if (tokens_.accept("nullif")) {
      read_comparison(tokens_, file_, defaults.null_if.emplace());
    } else {
      return accept_trim(tokens_, defaults.trim) || tokens_.accept("fields") ||
             tokens_.accept({"trailing", "nullcols"});
    }
    return true;
  }

  void read_file_clause() {
    if (tokens_.accept("infile|indd|inddn")) {
      skip_file_name();
      if (tokens_.at(Token::Kind::String)) read_record_format();
    } else if (tokens_.accept("badfile|baddn|discardfile|discarddn|discardmax|discards|readbuffers|"
                              "maxrecordsize|byteordermark")) {
      skip_file_name();
    } else if (tokens_.accept("characterset")) {
      file_.read_character_set(tokens_);
    } else if (tokens_.accept("length")) {
      tokens_.accept("semantics");
      file_.lengths_count_characters = !tokens_.at("byte");
      tokens_.expect("byte|char|character");
    } else if (tokens_.accept("byteorder")) {
      file_.byte_order = lower(tokens_.peek().text);
      tokens_.expect("big|little");
      tokens_.accept("endian");
    } else if (tokens_.accept("concatenate")) {
      tokens_.accept("(");
      file_.lines = tokens_.number(1);
      tokens_.accept(")");
    } else if (tokens_.at("continueif")) {
      untranslatable(
          tokens_.line(), "CONTINUEIF",
          "If every record has the same number of lines, write CONCATENATE in its place, and count "
          "the continuation marks in the positions.");
    } else if (!accept_method(replaces_) && !accept_default(defaults_)) {
      tokens_.refuse_next();
    }
  }

  // Oracle folds names to upper case, and PostgreSQL to lower case.
  std::string object_name() {
    static const Pattern kName(R"((?:"[^"]*"|[^\s")(])*)");
    std::string name = lower(tokens_.take_matching(kName).rest());
    std::erase(name, '"');
    return name;
  }

  static std::string table_in_sql(const std::string& name) {
    static const RE2 kPlain("[a-z_][a-z0-9_]*");
    return join(split(name, '.'), ".", [](std::string_view part) {
      return RE2::FullMatch({part.data(), part.size()}, kPlain) ? std::string(part) : sql_name(part);
    });
  }

  void read_table() {
    tokens_.expect("table");
    const std::string name = object_name();
    std::string partition;
    FieldDefaults defaults = defaults_;
    FieldCondition when;
    bool replaces = replaces_;
    while (!tokens_.at("(")) {
      if (tokens_.accept("when")) {
        when = read_condition(tokens_, file_);
      } else if (tokens_.accept("options|exceptions") || tokens_.accept({"sorted", "indexes"})) {
        tokens_.skip();
      } else if (tokens_.accept("partition|subpartition")) {
        tokens_.expect("(");
        partition = object_name();
        tokens_.expect(")");
      } else if (!tokens_.accept("singlerow|reenable|disabled_constraints|evaluate|check_constraints") &&
                 !accept_method(replaces) && !accept_default(defaults)) {
        tokens_.refuse_next();
      }
    }
    // The server routes each row to its partition, but "overwrite" would empty them all. In Oracle, several
    // tables may have partitions of one name, so the partition's own name could be another table's.
    const bool is_partition = replaces && !partition.empty();
    replaces_partition_ |= is_partition;
    const std::string& table =
        tables_.emplace_back(table_in_sql(is_partition ? concat(name, "_", partition) : name));
    DraftRecord& record =
        records_.emplace_back(record_of(read_fields(tokens_, file_, defaults, table), when, file_));
    if (replaces) record.keys["strategy"] = "overwrite";
    // Oracle empties a table even for a file that has no record for it. Only a whole file must not be empty.
    if (replaces && !record.when.empty() && (records_.size() > 1 || tokens_.at("into")))
      record.keys["min_rows"] = 0;
  }

  // Data or the rest of a script may follow, but no table may be hidden behind a slip.
  void refuse_lost_table() {
    for (Tokens rest = tokens_; !rest.done() && !rest.at("begindata"); rest.take()) {
      if (rest.accept({"into", "table"})) tokens_.refuse_next();
    }
    if (tokens_.at(",")) tokens_.refuse_next();
  }

  static constexpr std::string_view kTuning =
      "bindsize|readsize|rows|direct|parallel|silent|columnarrayrows|streamsize|multithreading|date_cache|"
      "resumable|"
      "resumable_name|resumable_timeout|skip_index_maintenance|skip_unusable_indexes|discardmax|discard|bad|"
      "log|data|"
      "file|external_table|degree_of_parallelism|direct_path_lock_wait|no_index_errors|userid";

  Tokens tokens_;
  OracleFile file_;
  FieldDefaults defaults_;
  bool replaces_ = false;
  bool replaces_partition_ = false;
  std::vector<std::string> tables_;
  std::vector<DraftRecord> records_;
};

struct Statement {
  size_t from;
  size_t line;
  bool is_external;
  std::string_view text{};

  Tokens tokens() const { return {text, line, oracle_syntax()}; }

  // Whether it has delimiters and no position.
  bool is_delimited() const {
    bool has_delimiter = false;
    for (Tokens rest = tokens(); !rest.done() && !rest.at("begindata"); rest.take()) {
      if (Tokens ahead = rest; ahead.accept({"position", "("})) return false;
      has_delimiter |= rest.at("terminated|enclosed");
    }
    return has_delimiter;
  }
};

// The layouts in a script start at the beginning of a line.
std::vector<Statement> find_layouts(std::string_view source) {
  constexpr std::string_view kGap = R"((?:\s|--[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/))";
  static const Pattern kStart(
      concat(R"((?m)^[ \t]*(?:(create)", kGap, R"(+table\b)|(?:options)", kGap, R"(*\((?:)", kGap,
             R"(|[^()]|\([^()]*\))*\))", kGap, "*)*(?:(?:un)?recoverable", kGap, "+)?load", kGap,
             R"(+(?:data|infile|characterset|into|append|insert|replace|truncate)\b))"));
  static const Pattern kExternal(concat("organization", kGap, "+external"));
  std::vector<Statement> found;
  re2::StringPiece match[2];
  size_t line = 1;
  for (size_t at = 0, counted = 0;
       kStart.Match({source.data(), source.size()}, at, source.size(), RE2::UNANCHORED, match, 2);) {
    const size_t from = match[0].data() - source.data();
    at = from + match[0].size();
    line += std::count(source.begin() + counted, source.begin() + from, '\n');
    counted = from;
    found.push_back({from, line, !match[1].empty()});
  }
  std::vector<Statement> layouts;
  for (size_t i = 0; i < found.size(); ++i) {
    const std::string_view text = found[i].text =
        source.substr(found[i].from, i + 1 < found.size() ? found[i + 1].from - found[i].from : SIZE_MAX);
    if (!found[i].is_external || RE2::PartialMatch({text.data(), text.size()}, kExternal))
      layouts.push_back(found[i]);
  }
  return layouts;
}

}  // namespace

Draft read_sqlldr(std::string_view source, Answers& answers) {
  std::vector<Statement> layouts = find_layouts(source);
  if (layouts.empty()) invalid(1, "there is no LOAD DATA, and no CREATE TABLE with ORGANIZATION EXTERNAL");
  // Layouts of delimited files need not be chosen against.
  if (layouts.size() > 1 && !answers.has("table") &&
      std::ranges::count(layouts, false, &Statement::is_delimited) == 1)
    std::erase_if(layouts, std::mem_fn(&Statement::is_delimited));
  const Statement& layout = layouts[answers.take_table(lines_of(layouts))];
  const Tokens tokens = layout.tokens();
  return layout.is_external ? read_external_table(tokens, answers) : ControlFile(tokens, answers).run();
}

}  // namespace fixedwidth::importing
