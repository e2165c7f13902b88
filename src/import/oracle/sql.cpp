#include "import/oracle/sql.h"

#include <map>

#include "import/names.h"

namespace fixedwidth::importing {
namespace {

using enum Precedence;
using enum ValueKind;

// In Oracle, empty text is NULL.
constexpr Function kFunctions[] = {
    {"abs", 1, {"abs($n1)", Number}},
    {"ascii", 1, {"ascii($t1)", Number}},
    {"ceil", 1, {"ceil($n1)", Number}},
    {"chr", 1, {"chr($n1::integer)", Text}},
    {"concat", 2, {"nullif(concat($t*), '')", Text}},
    {"floor", 1, {"floor($n1)", Number}},
    {"greatest", 2, {"(CASE WHEN $r1 >= $r2 THEN $r1 WHEN $r1 < $r2 THEN $r2 END)"}},
    {"initcap", 1, {"initcap($t1)", Text}},
    {"instr", 2, {"strpos($t*)", Number}},
    {"least", 2, {"(CASE WHEN $r1 <= $r2 THEN $r1 WHEN $r1 > $r2 THEN $r2 END)"}},
    {"length", 1, {"length($t1)", Number}},
    {"lower", 1, {"lower($t1)", Text}},
    {"lpad", 2, {"nullif(lpad($t1, trunc($n2)::integer), '')", Text}},
    {"lpad", 3, {"nullif(lpad($t1, trunc($n2)::integer, $t3), '')", Text}},
    {"ltrim", 1, {"nullif(ltrim($t*), '')", Text}},
    {"ltrim", 2, {"nullif(ltrim($t*), '')", Text}},
    {"mod", 2, {"coalesce($n1 % nullif($n2, 0), $n1 + $n2)", Number}},
    {"nullif", 2, {"(CASE WHEN $c1 = $c2 THEN null ELSE $r1 END)"}},
    {"nvl|coalesce", Function::kAnyNumber, {"coalesce($r*)"}},
    {"nvl2", 3, {"(CASE WHEN $1 IS NOT NULL THEN $r2 ELSE $r3 END)"}},
    {"power", 2, {"trim_scale(power($n1::numeric, $n2))", Number}},
    {"regexp_like", 2, {"($t1 ~ $t2)", Truth}},
    {"regexp_replace", 2, {"nullif(regexp_replace($t*, '', 'g'), '')", Text}},
    {"regexp_replace", 3, {"nullif(regexp_replace($t1, $t2, coalesce($t3, ''), 'g'), '')", Text}},
    {"regexp_substr", 2, {"nullif(regexp_substr($t*), '')", Text}},
    {"replace", 2, {"nullif(replace($t1, coalesce($t2, ''), ''), '')", Text}},
    {"replace", 3, {"nullif(replace($t1, coalesce($t2, ''), coalesce($t3, '')), '')", Text}},
    {"round", 1, {"round($n1::numeric)", Number}},
    {"round", 2, {"round($n1::numeric, $n2::integer)", Number}},
    {"rpad", 2, {"nullif(rpad($t1, trunc($n2)::integer), '')", Text}},
    {"rpad", 3, {"nullif(rpad($t1, trunc($n2)::integer, $t3), '')", Text}},
    {"rtrim", 1, {"nullif(rtrim($t*), '')", Text}},
    {"rtrim", 2, {"nullif(rtrim($t*), '')", Text}},
    {"sign", 1, {"sign($n1::numeric)", Number}},
    {"to_char", 1, {"$t1", Text}},
    {"to_number", 1, {"$n1", Number}},
    {"translate", 3, {"nullif(translate($t*), '')", Text}},
    {"trunc", 1, {"trunc($n1::numeric)", Number}},
    {"trunc", 2, {"trunc($n1::numeric, $n2::integer)", Number}},
    {"upper", 1, {"upper($t1)", Text}}};

constexpr Operator kOperators[] = {{"or", Or, {"($1 OR $2)", Truth}},
                                   {"and", And, {"($1 AND $2)", Truth}},
                                   {"=", Comparison, {"($c1 = $c2)", Truth}},
                                   {"<>|!=|^=", Comparison, {"($c1 <> $c2)", Truth}},
                                   {"<", Comparison, {"($c1 < $c2)", Truth}},
                                   {"<=", Comparison, {"($c1 <= $c2)", Truth}},
                                   {">", Comparison, {"($c1 > $c2)", Truth}},
                                   {">=", Comparison, {"($c1 >= $c2)", Truth}},
                                   {"+", Sum, {"($n1 + $n2)", Number}},
                                   {"-", Sum, {"($n1 - $n2)", Number}},
                                   {"||", Sum, {"nullif(concat($t1, $t2), '')", Text}},
                                   {"*", Product, {"($n1::numeric * $n2)", Number}},
                                   {"/", Product, {"trim_scale($n1::numeric / $n2)", Number}}};

class OracleTranslator final : public SqlTranslator {
 public:
  OracleTranslator(Tokens& tokens, const BindLookup& lookup, WorkLimit& work)
      : SqlTranslator(tokens, {kOperators, kFunctions, "not", Comparison}, work), lookup_(lookup) {}

  Sql to_date(const Sql& text, std::string_view mask) {
    const DateMask date = translate_date_mask(mask, tokens_.line());
    if (date.format.find("YY") == std::string::npos || date.format.find("TZ") != std::string::npos)
      tokens_.refuse("the mask " + quote(mask));
    const Sql format{sql_literal(date.format), Text};
    // UTC has no hour that is skipped in spring.
    Sql value =
        fill({"(to_timestamp($t1 || ' +00', $2 || ' TZH') AT TIME ZONE 'UTC')", Date}, {text, format});
    if (date.has_short_year) {
      value = fill(
          {"($1 - make_interval(years => 100 * floor((extract(year FROM $1) - $2) / 100)::integer))", Date},
          {value, {std::to_string(date.first_year.value_or(0))}});
    }
    // PostgreSQL takes day 0 for day 1 and ignores what follows the mask, so the digits must come back.
    return fill({"(CASE WHEN regexp_replace(to_char($1, $2), '[^1-9]', '', 'g') = regexp_replace($t3, "
                 "'[^1-9]', '', 'g') "
                 "THEN $1 ELSE ($t3 || ' does not fit ' || $2)::timestamp END)",
                 Date},
                {value, format, text});
  }

 private:
  Sql convert(Sql value, ValueKind kind) override {
    if (value.kind == Any)
      return {value.text + (kind == Number ? "::numeric" : kind == Date ? "::timestamp" : "::text"), kind};
    if (value.kind == Text && kind == Number) return {value.text + "::numeric", kind};
    // Oracle writes no zero before the point.
    if (value.kind == Number && kind == Text)
      return fill({"regexp_replace(trim_scale($1::numeric)::text, '(?<![0-9])0[.]', '.')", Text}, {value});
    tokens_.refuse("a conversion that depends on Oracle's settings");
  }

  Sql combine(const Operator& found, Sql left, Sql right) override {
    if (left.kind != Date || !is_among(found.words, "+|-")) return SqlTranslator::combine(found, left, right);
    if (right.kind == Date && found.words == "-")
      return fill({"trim_scale(extract(epoch FROM $1 - $2) / 86400)", Number}, {left, right});
    return fill({concat("($1 ", found.words, " $n2 * interval '1 day')"), Date}, {left, right});
  }

  Sql primary() override {
    if (tokens_.accept("''")) return {"null"};
    if (tokens_.peek().text.starts_with('"')) tokens_.refuse_next();
    if (!tokens_.accept(":")) return SqlTranslator::primary();
    const std::string bind = tokens_.at(Token::Kind::String) ? tokens_.string() : tokens_.word();
    const std::optional<Sql> value = lookup_(plain_name(bind));
    if (!value) tokens_.refuse("the unknown field " + quote(bind));
    return *value;
  }

  Sql name(const Token& word) override {
    if (is_among(word.text, "sysdate|current_date")) return {"date_trunc('second', localtimestamp)", Date};
    if (is_among(word.text, "systimestamp|current_timestamp|localtimestamp")) return {"localtimestamp", Date};
    if (is_among(word.text, "user")) return {"current_user::text", Text};
    std::string sequence = sql_name(lower(word.text));
    while (tokens_.accept(".")) {
      if (tokens_.accept("nextval")) return {concat("nextval(", sql_literal(sequence), ")"), Number};
      sequence += '.' + sql_name(lower(tokens_.word()));
    }
    tokens_.refuse("the name " + quote(word.text));
  }

  std::optional<Sql> pattern_test(const Sql& operand) override {
    if (!tokens_.accept("like")) return std::nullopt;
    return fill({"($t1 LIKE $t2 ESCAPE '')", Truth}, {operand, expression(Sum)});
  }

  Sql call(const std::string& function) override {
    if (function == "trim") return trim();
    if (is_among(function, "to_date|to_timestamp|to_char|to_number")) {
      const Sql value = expression();
      if (!tokens_.accept(",")) {
        tokens_.expect(")");
        return call_listed(function, {value});
      }
      const std::string mask = tokens_.string();
      tokens_.expect(")");
      return function == "to_number" ? to_number(value, mask)
             : function == "to_char" ? to_char(value, mask)
                                     : to_date(value, mask);
    }
    const std::vector<Sql> list = arguments();
    if (function == "decode" && list.size() > 2) return decode(list);
    if (function == "substr" && (list.size() == 2 || list.size() == 3)) return substring(list);
    if (function == "trunc" && list.size() == 1 && list[0].kind == Date)
      return fill({"date_trunc('day', $1)", Date}, list);
    return call_listed(function, list);
  }

  Sql trim() {
    const Form form{tokens_.at("leading")    ? "nullif(ltrim($t*), '')"
                    : tokens_.at("trailing") ? "nullif(rtrim($t*), '')"
                                             : "nullif(btrim($t*), '')",
                    Text};
    tokens_.accept("leading|trailing|both");
    std::vector<Sql> list;
    if (!tokens_.at("from")) list.push_back(expression());
    if (tokens_.accept("from")) list.insert(list.begin(), expression());
    tokens_.expect(")");
    return fill(form, list);
  }

  Sql substring(std::vector<Sql> list) {
    list[1] = position_from_either_end(list[0], list[1]);
    // A position before the start gives NULL.
    if (!is_digit(list[1].text.front())) list[1] = fill({"nullif(greatest($1, 0), 0)"}, {list[1]});
    return fill({list.size() == 2 ? "nullif(substr($t1, $2), '')"
                                  : "nullif(substr($t1, $2, greatest(trunc($n3), 0)::integer), '')",
                 Text},
                list);
  }

  Sql decode(const std::vector<Sql>& list) {
    std::vector<Sql> conditions;
    std::vector<Sql> results;
    for (size_t i = 1; i < list.size(); i += 2) {
      const bool is_default = i + 1 == list.size();
      if (!is_default)
        conditions.push_back(fill({"($c1 IS NOT DISTINCT FROM $c2)", Truth}, {list[0], list[i]}));
      results.push_back(list[is_default ? i : i + 1]);
    }
    return choose(conditions, results);
  }

  // PostgreSQL's to_number passes over what does not fit, so the text is only rid of what the mask allows.
  Sql to_number(Sql text, const std::string& mask) {
    static const Pattern kPlain(R"((?:fm)?s?\$?[90,]*(?:\.[90]*)?(?:s|mi)?)");
    if (!RE2::FullMatch(mask, kPlain)) tokens_.refuse("the mask " + quote(mask));
    if (mask.find(',') != std::string::npos) text = fill({"replace($t1, ',', '')", Text}, {text});
    if (mask.find('$') != std::string::npos) text = fill({"replace($t1, chr(36), '')", Text}, {text});
    if (is_letter(mask.empty() ? '9' : mask.back()))
      text = fill({R"(regexp_replace($t1, '^ *(.*)([-+])', E'\\2\\1'))", Text}, {text});
    return fill({"$n1", Number}, {text});
  }

  Sql to_char(const Sql& value, const std::string& mask) {
    static const Pattern kSameInBoth(R"((?:yyyy|yy|mm|mon|ddd|dd|hh24|hh12|mi|ss|[-/:., ])+)");
    static const Pattern kZeros("(?:fm)?0+");
    if (RE2::FullMatch(mask, kZeros)) return fill({"to_char($n1, $2)", Text}, {value, {sql_literal(mask)}});
    if (!RE2::FullMatch(mask, kSameInBoth)) tokens_.refuse("the mask " + quote(mask));
    return fill({"to_char($d1, $2)", Text}, {value, {sql_literal(mask)}});
  }

  const BindLookup& lookup_;
};

}  // namespace

const Syntax& oracle_syntax() {
  static const Syntax kSyntax{
      Pattern(R"((?:\s+|--[^\n]*|/\*.*?(?:\*/|$))*)"), Pattern(R"('(?:[^']|'')*'?|"(?:[^"\\]|\\.)*"?)"),
      Pattern(R"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"),
      Pattern(R"(\xC2\xAC=|[a-z_\x80-\xff][\w$#\x80-\xff]*)"), Pattern(R"([<>!^]=|<>|\|\|)")};
  return kSyntax;
}

DateMask translate_date_mask(std::string_view mask, size_t line) {
  static const Pattern kPart(
      R"((yyyy|rrrr|yy|rr|month|mon|mm|ddd|dd|day|dy|hh24|hh12|hh|mi|ss|x?ff[1-9]?|[ap]m|[ap]\.m\.|)"
      R"(tzh|tzm|fx|"[^"]*"|[-/:;,._ ]))");
  static const std::map<std::string, std::string> kDifferent{
      {"rrrr", "YYYY"}, {"rr", "YY"}, {"ff", "FMFF9"}, {"xff", ".FMFF9"}, {"fx", ""}};
  DateMask date;
  re2::StringPiece rest(mask.data(), mask.size());
  for (std::string part; RE2::Consume(&rest, kPart, &part);) {
    const std::string name = lower(part);
    // Until 2049, RR means 1950 to 2049 and YY means this century.
    if (is_among(name, "rr|rrrr|yy")) date.first_year = name == "yy" ? 2000 : 1950;
    date.has_short_year |= is_among(name, "rr|yy");
    date.is_exact |= name == "fx";
    if (kDifferent.contains(name)) part = kDifferent.at(name);
    if (!part.starts_with('"'))
      std::ranges::transform(part, part.begin(), [](char c) {
        return c == 'x' || c == 'X' ? '.' : is_letter(c) ? c & ~' ' : c;
      });
    date.format += part;
  }
  if (!rest.empty() || mask.empty()) {
    untranslatable(line, "the date mask " + quote(mask), R"(Give the column's "format" in the overrides.)");
  }
  return date;
}

Sql translate_oracle_sql(std::string_view sql, std::string_view mask, size_t line, const BindLookup& lookup,
                         WorkLimit& work) {
  Tokens tokens(sql, line, oracle_syntax());
  tokens.hint = R"(Give PostgreSQL's SQL as the column's "expression" in the overrides.)";
  OracleTranslator translator(tokens, lookup, work);
  const Sql value = translator.expression();
  tokens.expect_end();
  return mask.empty() || value.kind == Date ? value : translator.to_date(value, mask);
}

}  // namespace fixedwidth::importing
