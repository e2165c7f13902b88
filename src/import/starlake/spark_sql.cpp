#include "import/starlake/spark_sql.h"

#include <re2/re2.h>

#include <map>
#include <vector>

#include "import/source.h"
#include "import/starlake/java_date.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kMostWork = 8 * limits::kSpecBytes;
constexpr int kAnyNumber = -1;

// By name and number of arguments. $1 to $3 are the arguments, and $* is all of them.
const std::map<std::pair<std::string, int>, std::string_view> kFunctions{
    {{"abs", 1}, "abs($1)"},
    {{"ceil", 1}, "ceil($1)"},
    {{"char_length", 1}, "length($1::text)"},
    {{"coalesce", kAnyNumber}, "coalesce($*)"},
    {{"concat_ws", kAnyNumber}, "concat_ws($*)"},
    {{"contains", 2}, "(strpos($1::text, $2) > 0)"},
    {{"current_date", 0}, "current_date"},
    {{"current_timestamp", 0}, "current_timestamp"},
    {{"date_add", 2}, "($1::date + $2::integer)"},
    {{"date_sub", 2}, "($1::date - $2::integer)"},
    {{"datediff", 2}, "($1::date - $2::date)"},
    {{"day", 1}, "extract(day FROM $1)::integer"},
    {{"dayofmonth", 1}, "extract(day FROM $1)::integer"},
    {{"endswith", 2}, "starts_with(reverse($1::text), reverse($2))"},
    {{"floor", 1}, "floor($1)"},
    {{"greatest", kAnyNumber}, "greatest($*)"},
    {{"hour", 1}, "extract(hour FROM $1)::integer"},
    {{"if", 3}, "(CASE WHEN $1 THEN $2 ELSE $3 END)"},
    {{"ifnull", 2}, "coalesce($*)"},
    {{"instr", 2}, "strpos($1::text, $2)"},
    {{"isnotnull", 1}, "($1 IS NOT NULL)"},
    {{"isnull", 1}, "($1 IS NULL)"},
    {{"least", kAnyNumber}, "least($*)"},
    {{"left", 2}, "left($1::text, greatest($2::integer, 0))"},
    {{"length", 1}, "length($1::text)"},
    {{"lower", 1}, "lower($1::text)"},
    {{"lpad", 3}, "lpad($1::text, $2::integer, $3)"},
    {{"ltrim", 1}, "ltrim($1::text)"},
    {{"md5", 1}, "md5($1::text)"},
    {{"minute", 1}, "extract(minute FROM $1)::integer"},
    {{"month", 1}, "extract(month FROM $1)::integer"},
    {{"now", 0}, "current_timestamp"},
    {{"nullif", 2}, "nullif($*)"},
    {{"nvl", 2}, "coalesce($*)"},
    {{"quarter", 1}, "extract(quarter FROM $1)::integer"},
    {{"repeat", 2}, "repeat($1::text, $2::integer)"},
    {{"replace", 2}, "replace($1::text, $2, '')"},
    {{"replace", 3}, "replace($1::text, $2, $3)"},
    {{"reverse", 1}, "reverse($1::text)"},
    {{"right", 2}, "right($1::text, greatest($2::integer, 0))"},
    {{"round", 1}, "round($1::numeric)"},
    {{"round", 2}, "round($1::numeric, $2::integer)"},
    {{"rpad", 3}, "rpad($1::text, $2::integer, $3)"},
    {{"rtrim", 1}, "rtrim($1::text)"},
    {{"startswith", 2}, "starts_with($1::text, $2)"},
    {{"translate", 3}, "translate($1::text, $2, $3)"},
    {{"trim", 1}, "btrim($1::text)"},
    {{"upper", 1}, "upper($1::text)"},
    {{"year", 1}, "extract(year FROM $1)::integer"}};

const std::map<std::string, std::string> kTypes{
    {"bigint", "bigint"},        {"boolean", "boolean"},         {"date", "date"},
    {"decimal", "numeric"},      {"double", "double precision"}, {"float", "real"},
    {"int", "integer"},          {"integer", "integer"},         {"long", "bigint"},
    {"short", "smallint"},       {"smallint", "smallint"},       {"string", "text"},
    {"timestamp", "timestamptz"}};

// From the loosest binding to the tightest.
const std::vector<std::map<std::string, std::string_view>> kOperators{
    {{"or", "($1 OR $2)"}},
    {{"and", "($1 AND $2)"}},
    {{"=", "($1 = $2)"},
     {"==", "($1 = $2)"},
     {"<>", "($1 <> $2)"},
     {"!=", "($1 <> $2)"},
     {"<", "($1 < $2)"},
     {"<=", "($1 <= $2)"},
     {">", "($1 > $2)"},
     {">=", "($1 >= $2)"},
     {"<=>", "($1 IS NOT DISTINCT FROM $2)"}},
    {{"+", "($1 + $2)"}, {"-", "($1 - $2)"}, {"||", "($1::text || $2::text)"}},
    {{"*", "($1 * $2)"}, {"/", "($1::numeric / nullif($2::numeric, 0))"}, {"%", "($1 % nullif($2, 0))"}}};
constexpr size_t kComparisons = 2;

std::string quoted_with(char mark, std::string_view text) {
  std::string result(1, mark);
  for (const char c : text) result.append(c == mark || (c == '\\' && mark == '\'') ? 2 : 1, c);
  return result + mark;
}

// E'...' means the same under any standard_conforming_strings.
std::string sql_literal(std::string_view text) {
  return (text.find('\\') == std::string_view::npos ? "" : "E") + quoted_with('\'', text);
}

// Every result is a primary or in parentheses, so it may be cast or combined without more.
class Translator {
 public:
  Translator(std::string_view sql, size_t line, const ColumnLookup& lookup, size_t& work)
      : sql_(sql), rest_(sql.data(), sql.size()), line_(line), lookup_(lookup), work_(work) {}

  std::string run() {
    if (sql_.find("{{") != std::string_view::npos || sql_.find("${") != std::string_view::npos)
      refuse("a template variable");
    advance();
    std::string result = expression();
    if (!token_.empty()) refuse(quote(token_));
    return result;
  }

 private:
  using Arguments = std::vector<std::string>;

  [[noreturn]] void refuse(const std::string& what) const {
    untranslatable(
        line_, what + " in " + quote(sql_),
        R"(Give PostgreSQL's SQL in the overrides: "where" for a filter, or the column's "expression".)");
  }

  void advance() {
    static const RE2 kToken(
        R"re((?s)\s*([rR]?'(?:[^'\\]|\\.)*'|[rR]?"(?:[^"\\]|\\.)*"|`[^`]+`|\d*\.?\d+\w*|[\pL_][\pL\w]*|<=>|[<>=!]=|<>|\|\||--|.|$))re");
    if (!RE2::Consume(&rest_, kToken, &token_)) refuse("text that is not UTF-8");
  }

  bool accept(std::string_view word) {
    if (!equal_ignoring_case(token_, word)) return false;
    advance();
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse(token_.empty() ? "the early end" : quote(token_));
  }

  std::string fill(std::string_view form, const Arguments& arguments) const {
    std::string result;
    for (size_t at = 0; at < form.size(); ++at) {
      if (form[at] != '$') {
        result += form[at];
      } else {
        result += form[++at] == '*' ? join(arguments, ", ") : arguments[form[at] - '1'];
      }
    }
    work_ += result.size();
    if (work_ > kMostWork) too_large(line_, "the layout's SQL passes the limit on its size");
    return result;
  }

  std::string expression(size_t level = 0) {
    if (++depth_ > limits::kLayoutDepth)
      too_large(line_, concat("SQL nests deeper than the limit of ", limits::kLayoutDepth));
    std::string result = operation(level);
    --depth_;
    return result;
  }

  std::string operation(size_t level) {
    if (level == kOperators.size()) return accept("-") ? fill("(- $1)", {expression(level)}) : primary();
    if (level == kComparisons && (accept("not") || accept("!"))) return fill("(NOT $1)", {expression(level)});
    std::string left = operation(level + 1);
    while (kOperators[level].contains(lower(token_))) {
      const std::string_view form = kOperators[level].at(lower(token_));
      advance();
      left = fill(form, {left, operation(level + 1)});
    }
    return level == kComparisons ? predicate(left) : left;
  }

  std::string predicate(const std::string& value) {
    const bool is = accept("is");
    const bool negated = accept("not");
    const auto operand = [&] { return operation(kComparisons + 1); };
    std::string test;
    if (is) {
      expect("null");
      test = fill("($1 IS NULL)", {value});
    } else if (accept("like")) {
      test = fill("($1::text LIKE $2)", {value, operand()});
    } else if (accept("ilike")) {
      test = fill("($1::text ILIKE $2)", {value, operand()});
    } else if (accept("rlike") || accept("regexp")) {
      test = fill("($1::text ~ $2)", {value, regular_expression()});
    } else if (accept("in")) {
      expect("(");
      test = fill("($1 IN ($2))", {value, join(arguments(), ", ")});
    } else if (accept("between")) {
      const std::string low = operand();
      expect("and");
      test = fill("($1 BETWEEN $2 AND $3)", {value, low, operand()});
    } else {
      if (negated) refuse(quote(token_));
      return value;
    }
    return negated ? fill("(NOT $1)", {test}) : test;
  }

  bool at_string() const { return token_.size() > 1 && (token_.back() == '\'' || token_.back() == '"'); }

  std::string string() {
    if (!at_string()) refuse(quote(token_));
    const bool raw = is_letter(token_.front());
    std::string text;
    for (size_t at = raw ? 2 : 1; at + 1 < token_.size(); ++at) {
      char c = token_[at];
      if (c == '\\' && !raw) {
        c = token_[++at];
        if (is_digit(c) || std::string_view("uUbZ").find(c) != std::string_view::npos)
          refuse(concat("the escape \\", c));
        if (c == '%' || c == '_') text += '\\';
        c = c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
      }
      text += c;
    }
    advance();
    return text;
  }

  // Java's syntax is PostgreSQL's but for word boundaries and a few rare forms.
  std::string regular_expression() {
    std::string pattern = string();
    for (size_t at = pattern.find('\\'); at != std::string::npos && at + 1 < pattern.size();
         at = pattern.find('\\', at + 2)) {
      char& escape = pattern[at + 1];
      if (escape == 'b' || escape == 'B') {
        escape += 'y' - 'b';
      } else if (escape == 'z') {
        escape = 'Z';
      } else if (is_letter(escape) &&
                 std::string_view("dDsSwWAZtnrfu").find(escape) == std::string_view::npos) {
        refuse(concat("the escape \\", escape));
      }
    }
    if (pattern.find("&&") != std::string::npos) refuse("\"&&\"");
    return sql_literal(pattern);
  }

  Arguments arguments() {
    Arguments list;
    if (accept(")")) return list;
    do {
      list.push_back(expression());
    } while (accept(","));
    expect(")");
    return list;
  }

  std::string primary() {
    if (at_string()) return sql_literal(string());
    if (accept("(")) {
      std::string inner = expression();
      expect(")");
      return inner;
    }
    if (accept("case")) return case_expression();
    std::string word = lower(token_);
    static const RE2 kLiteral(R"(\d*\.?\d+|null|true|false)");
    static const RE2 kName(R"(`.+`|[\pL_][\pL\w]*)");
    if (RE2::FullMatch(word, kLiteral)) {
      advance();
      return word;
    }
    if (!RE2::FullMatch(word, kName)) refuse(word.empty() ? "the early end" : quote(token_));
    advance();
    if (accept("(")) {
      if (word == "cast") return cast();
      return word == "to_date" || word == "to_timestamp" || word == "date_format" ? date_call(word)
                                                                                  : call(word, arguments());
    }
    if (word == "current_date" || word == "current_timestamp") return word;
    const std::string column =
        lookup_(column_name(word.front() == '`' ? word.substr(1, word.size() - 2) : word));
    if (column.empty()) refuse("the unknown name " + quote(word));
    return fill("$1", {column});
  }

  std::string case_expression() {
    std::string result = "(CASE";
    if (!equal_ignoring_case(token_, "when")) result += " " + expression();
    expect("when");
    do {
      const std::string condition = expression();
      expect("then");
      result = fill("$1 WHEN $2 THEN $3", {result, condition, expression()});
    } while (accept("when"));
    if (accept("else")) result += " ELSE " + expression();
    expect("end");
    return result + " END)";
  }

  std::string cast() {
    const std::string value = expression();
    expect("as");
    const auto found = kTypes.find(lower(token_));
    if (found == kTypes.end()) refuse("the type " + quote(token_));
    advance();
    std::string type = found->second;
    if (type == "numeric") type += accept("(") ? fill("($*)", arguments()) : "(10)";
    expect(")");
    return spark_cast(value, type);
  }

  // The pattern must be a literal, for it is translated too.
  std::string date_call(const std::string& name) {
    const std::string value = expression();
    const bool writes = name == "date_format";
    if (!writes && accept(")")) return spark_cast(value, name == "to_date" ? "date" : "timestamptz");
    expect(",");
    const std::string pattern = string();
    expect(")");
    const JavaDate date = translate_java_date(pattern, line_);
    // Spark and PostgreSQL spell names and offsets differently, and put short years in different centuries.
    if (date.has_names || pattern.find_first_of("_XxZ") != std::string::npos ||
        (date.has_short_year && !writes)) {
      refuse("the date pattern " + quote(pattern));
    }
    return fill(writes ? "to_char($1::timestamptz, $2)" : name + "($1::text, $2)",
                {value, sql_literal(date.format)});
  }

  // Spark reads position 0 as 1, and counts a negative one from the end.
  std::string substring(const Arguments& given) const {
    Arguments list = given;
    if (list[1] == "0") {
      list[1] = "1";
    } else if (list[1].find_first_not_of("0123456789") != std::string::npos) {
      list[1] = fill(
          "($2 + CASE WHEN $2 > 0 THEN 0 WHEN $2 = 0 THEN 1 ELSE length($1::text) + 1 END)::integer", given);
    }
    return fill(list.size() == 2 ? "substr($1::text, $2)" : "substr($1::text, $2, $3::integer)", list);
  }

  std::string call(const std::string& name, const Arguments& list) const {
    const int count = static_cast<int>(list.size());
    // PostgreSQL's concat skips a NULL, where Spark's gives NULL.
    if (name == "concat" && count > 0) return fill("($1::text)", {join(list, "::text || ")});
    if ((name == "substr" || name == "substring") && (count == 2 || count == 3)) return substring(list);
    if (name == "sha2" && count == 2 &&
        (list[1] == "224" || list[1] == "256" || list[1] == "384" || list[1] == "512")) {
      return fill("encode(sha$2(convert_to($1::text, 'UTF8')), 'hex')", list);
    }
    for (const int arity : {count, kAnyNumber}) {
      if (const auto found = kFunctions.find({name, arity}); found != kFunctions.end())
        return fill(found->second, list);
    }
    refuse(concat("the function ", quote(name), " with ", count, count == 1 ? " argument" : " arguments"));
  }

  std::string_view sql_;
  re2::StringPiece rest_;
  size_t line_;
  const ColumnLookup& lookup_;
  size_t& work_;
  std::string token_;  // empty at the end
  size_t depth_ = 0;
};

}  // namespace

std::string translate_spark_sql(std::string_view sql, size_t line, const ColumnLookup& lookup, size_t& work) {
  return Translator(strip(sql), line, lookup, work).run();
}

std::string spark_cast(const std::string& value, const std::string& sql_type) {
  const bool whole = sql_type == "smallint" || sql_type == "integer" || sql_type == "bigint";
  return (whole ? "trunc(" + value + "::numeric)" : value) + "::" + sql_type;
}

std::string sql_name(std::string_view name) { return quoted_with('"', name); }

}  // namespace fixedwidth::importing
