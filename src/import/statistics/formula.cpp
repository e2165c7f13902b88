#include "import/statistics/formula.h"

#include <algorithm>

namespace fixedwidth::importing {
namespace {

using enum Precedence;
using enum ValueKind;

constexpr int kAny = Function::kAnyNumber;

// Where two of the tools have one of these names, it means the same in both.
constexpr Function kFunctions[] = {
    {"abs", 1, {"abs($n1)", Number}},
    {"ceil", 1, {"ceil($n1)", Number}},
    {"floor", 1, {"floor($n1)", Number}},
    {"int|trunc", 1, {"trunc($n1::numeric)", Number}},
    {"exp", 1, {"exp($n1::numeric)", Number}},
    {"log|ln", 1, {"ln(nullif(greatest($n1::numeric, 0), 0))", Number}},
    {"sqrt", 1, {"trim_scale(sqrt(CASE WHEN $n1 >= 0 THEN $n1::numeric END))", Number}},
    {"max", kAny, {"greatest($n*)", Number}},
    {"min", kAny, {"least($n*)", Number}},
    {"coalesce", kAny, {"coalesce($n*)", Number}},
    {"mean", kAny, {"(SELECT trim_scale(avg(v)) FROM unnest(ARRAY[$n*]::numeric[]) v)", Number}},
    {"mdy|date.mdy", 3, {"make_date($n3::integer, $n1::integer, $n2::integer)", Date}},
    {"date.dmy", 3, {"make_date($n3::integer, $n2::integer, $n1::integer)", Date}},
    {"year|xdate.year", 1, {"extract(year FROM $d1)", Number}},
    {"month|xdate.month", 1, {"extract(month FROM $d1)", Number}},
    {"day|xdate.mday", 1, {"extract(day FROM $d1)", Number}},
    {"upcase|upper|strupper", 1, {"upper($t1)", Text}},
    {"lowcase|lower|strlower", 1, {"lower($t1)", Text}},
    {"strip|strtrim", 1, {"btrim($t1)", Text}},
    {"ltrim", 1, {"ltrim($t1)", Text}},
    {"rtrim|trimn", 1, {"rtrim($t1)", Text}},
    {"concat", kAny, {"concat($t*)", Text}},
    {"real", 1, {"$n1", Number}}};

// In SAS a missing value is below every other.
constexpr Operator kSasOperators[] = {{"or|!", Or, {"($b1 OR $b2)", Truth}},
                                      {"|", Or, {"($b1 OR $b2)", Truth}},
                                      {"and|&", And, {"($b1 AND $b2)", Truth}},
                                      {"=|eq", Comparison, {"($c1 IS NOT DISTINCT FROM $c2)", Truth}},
                                      {"^=|~=|ne", Comparison, {"($c1 IS DISTINCT FROM $c2)", Truth}},
                                      {"<|lt", Comparison, {"coalesce($c1 < $c2, $c2 IS NOT NULL)", Truth}},
                                      {"<=|le", Comparison, {"coalesce($c1 <= $c2, $c1 IS NULL)", Truth}},
                                      {">|gt", Comparison, {"coalesce($c1 > $c2, $c1 IS NOT NULL)", Truth}},
                                      {">=|ge", Comparison, {"coalesce($c1 >= $c2, $c2 IS NULL)", Truth}},
                                      {"||", Sum, {"($t1 || $t2)", Text}},
                                      {"+", Sum, {"($n1 + $n2)", Number}},
                                      {"-", Sum, {"($n1 - $n2)", Number}},
                                      {"*", Product, {"($n1::numeric * $n2)", Number}},
                                      {"/", Product, {"trim_scale($n1::numeric / nullif($n2, 0))", Number}},
                                      {"**", Power, {"trim_scale(power($n1::numeric, $n2))", Number}}};

// In Stata it is above every other.
constexpr Operator kStataOperators[] = {{"|", Or, {"($b1 OR $b2)", Truth}},
                                        {"&", And, {"($b1 AND $b2)", Truth}},
                                        {"==", Comparison, {"($c1 IS NOT DISTINCT FROM $c2)", Truth}},
                                        {"!=|~=", Comparison, {"($c1 IS DISTINCT FROM $c2)", Truth}},
                                        {"<", Comparison, {"coalesce($c1 < $c2, $c1 IS NOT NULL)", Truth}},
                                        {"<=", Comparison, {"coalesce($c1 <= $c2, $c2 IS NULL)", Truth}},
                                        {">", Comparison, {"coalesce($c1 > $c2, $c2 IS NOT NULL)", Truth}},
                                        {">=", Comparison, {"coalesce($c1 >= $c2, $c1 IS NULL)", Truth}},
                                        {"+", Sum, {"($n1 + $n2)", Number}},
                                        {"-", Sum, {"($n1 - $n2)", Number}},
                                        {"*", Product, {"($n1::numeric * $n2)", Number}},
                                        {"/", Product, {"trim_scale($n1::numeric / nullif($n2, 0))", Number}},
                                        {"^", Power, {"trim_scale(power($n1::numeric, $n2))", Number}}};

// In SPSS it is as NULL is in SQL, but zero times or divided by anything is zero.
constexpr Operator kSpssOperators[] = {
    {"or", Or, {"($b1 OR $b2)", Truth}},
    {"|", Or, {"($b1 OR $b2)", Truth}},
    {"and|&", And, {"($b1 AND $b2)", Truth}},
    {"=|eq", Comparison, {"($c1 = $c2)", Truth}},
    {"~=|<>|ne", Comparison, {"($c1 <> $c2)", Truth}},
    {"<|lt", Comparison, {"($c1 < $c2)", Truth}},
    {"<=|le", Comparison, {"($c1 <= $c2)", Truth}},
    {">|gt", Comparison, {"($c1 > $c2)", Truth}},
    {">=|ge", Comparison, {"($c1 >= $c2)", Truth}},
    {"+", Sum, {"($n1 + $n2)", Number}},
    {"-", Sum, {"($n1 - $n2)", Number}},
    {"*", Product, {"(CASE WHEN 0 IN ($n1, $n2) THEN 0 ELSE $n1::numeric * $n2 END)", Number}},
    {"/", Product, {"trim_scale(CASE WHEN $n1 = 0 THEN 0 ELSE $n1::numeric / nullif($n2, 0) END)", Number}},
    {"**", Power, {"trim_scale(power($n1::numeric, $n2))", Number}}};

Translator::Language language_of(Tool tool) {
  if (tool == Tool::Spss) return {kSpssOperators, kFunctions, "not|~", Comparison};
  if (tool == Tool::Sas) return {kSasOperators, kFunctions, "not|^|~", Primary};
  return {kStataOperators, kFunctions, "!|~", Primary};
}

// The functions in which the tools differ.
struct OwnFunction {
  Tool tool;
  Function function;
};

constexpr OwnFunction kOwnFunctions[] = {
    {Tool::Sas, {"round", 1, {"round($n1::numeric)", Number}}},
    {Tool::Sas, {"round", 2, {"(round($n1::numeric / $n2) * $n2)", Number}}},
    {Tool::Sas, {"mod", 2, {"($n1 % nullif($n2, 0))", Number}}},
    {Tool::Sas, {"sum", kAny, {"(SELECT sum(v) FROM unnest(ARRAY[$n*]::numeric[]) v)", Number}}},
    {Tool::Sas, {"substr", 2, {"substr($t1, $n2::integer)", Text}}},
    {Tool::Sas, {"substr", 3, {"substr($t1, $n2::integer, $n3::integer)", Text}}},
    {Tool::Sas, {"trim", 1, {"coalesce(nullif(rtrim($t1), ''), ' ')", Text}}},
    {Tool::Sas, {"left", 1, {"rpad(ltrim($t1), length($t1))", Text}}},
    {Tool::Stata, {"round", 1, {"floor($n1 + 0.5)", Number}}},
    {Tool::Stata, {"round", 2, {"(floor($n1::numeric / $n2 + 0.5) * $n2)", Number}}},
    {Tool::Stata, {"mod", 2, {"($n1 - $n2 * floor($n1::numeric / nullif($n2, 0)))", Number}}},
    {Tool::Stata, {"cond", 3, {"(CASE WHEN $b1 THEN $r2 ELSE $r3 END)"}}},
    {Tool::Stata, {"trim", 1, {"btrim($t1)", Text}}},
    {Tool::Stata,
     {"substr",
      3,
      {"coalesce(substr($t1, nullif(greatest(CASE WHEN $n2 < 0 THEN length($t1) + 1 + $n2 ELSE $n2 END, 0), "
       "0)::integer, "
       "coalesce($n3, length($t1))::integer), '')",
       Text}}},
    {Tool::Stata,
     {"inrange",
      3,
      {"($n1 IS NOT NULL AND coalesce($n1 >= $n2, true) AND coalesce($n1 <= $n3, true))", Truth}}},
    {Tool::Spss, {"rnd", 1, {"round($n1::numeric)", Number}}},
    {Tool::Spss,
     {"mod", 2, {"(CASE WHEN $n1 = 0 AND $n2 IS NULL THEN 0 ELSE $n1 % nullif($n2, 0) END)", Number}}},
    {Tool::Spss, {"sum", kAny, {"(SELECT sum(v) FROM unnest(ARRAY[$n*]::numeric[]) v)", Number}}},
    {Tool::Spss, {"substr|char.substr", 2, {"substr($t1, $n2::integer)", Text}}},
    {Tool::Spss, {"substr|char.substr", 3, {"substr($t1, $n2::integer, $n3::integer)", Text}}},
    {Tool::Spss, {"range", 3, {"($n1 BETWEEN $n2 AND $n3)", Truth}}}};

// As in .a, which says why a value is missing. NULL cannot.
bool at_special_missing(const Tokens& tokens) {
  const std::string_view text = tokens.peek().text;
  return text.size() == 2 && text[0] == '.' && !is_digit(text[1]);
}

}  // namespace

Formula::Formula(Tokens& tokens, Dataset& data, std::string guard)
    : Translator(tokens, language_of(data.program().tool), data.program().work),
      data_(data),
      tool_(data.program().tool),
      guard_(std::move(guard)) {
  tokens.hint = kSkipHint;
}

std::string Formula::condition() {
  const Sql holds = fill({"$b1"}, {expression()});
  return guard_.empty() ? holds.text : fill({"($1 AND $2)"}, {{guard_}, holds}).text;
}

Sql Formula::value() { return at_special_missing(tokens_) ? literal() : expression(); }

void Formula::assign(const std::string& name, Sql value) {
  const auto known = data_.program().kinds.find(tool_ == Tool::Stata ? name : lower(name));
  const bool is_new =
      known == data_.program().kinds.end() || (tool_ == Tool::Stata && data_.find(name) == nullptr);
  const ValueKind kind = !is_new                                    ? known->second
                         : value.kind == Text || value.kind == Date ? value.kind
                                                                    : Number;
  if (value.kind != kind) value = convert(std::move(value), kind);
  if (kind == Text && tool_ != Tool::Stata) value = fit_width(name, value);
  if (!guard_.empty()) {
    const Sql before = is_new ? convert({"null"}, kind) : raw_value(name);
    value = fill({"(CASE WHEN $1 THEN $2 ELSE $3 END)", kind}, {{guard_}, value, before});
  }
  data_.assign(name, value, tokens_.line());
}

// SAS and SPSS cut or pad text to its variable's width. In SAS, the first literal that is assigned settles
// it.
Sql Formula::fit_width(const std::string& name, const Sql& text) {
  static const Pattern kLiteral("'([^']+)'");
  std::map<std::string, int64_t>& widths = data_.program().widths;
  const Dataset::Variable* variable = data_.find(name);
  if (variable != nullptr && variable->field.length > 0) widths.emplace(lower(name), variable->field.length);
  if (std::string literal; variable == nullptr && RE2::FullMatch(text.text, kLiteral, &literal))
    widths.emplace(lower(name), literal.size());
  const auto width = widths.find(lower(name));
  return width == widths.end() ? text : fill({"rpad($1, $2)", Text}, {text, {std::to_string(width->second)}});
}

Sql Formula::raw_value(const std::string& name) {
  const std::optional<Sql> value = data_.value_of(name, tokens_.line());
  if (!value) tokens_.refuse("the unknown variable " + quote(name));
  names_[value->text] = name;
  return *value;
}

Sql Formula::convert(Sql value, ValueKind kind) {
  if (value.kind == Any && kind == Text) return {"''", Text};
  if (value.kind == Any && kind == Date) return {"null::date", Date};
  if (value.kind == Any) value = {"null::numeric", Number};
  if (value.kind == Truth && kind == Number) return {value.text + "::integer", Number};
  if (value.kind == Text && kind == Number)
    return fill({"nullif(nullif(btrim($1), ''), '.')::numeric", Number}, {value});
  if (value.kind == Number && kind == Truth) {
    return fill({tool_ == Tool::Sas     ? "coalesce($1 <> 0, false)"
                 : tool_ == Tool::Stata ? "coalesce($1 <> 0, true)"
                                        : "($1 <> 0)",
                 Truth},
                {value});
  }
  if (value.kind != kind) tokens_.refuse("a conversion between numbers, dates and text");
  return value;
}

Sql Formula::name(const Token& word) {
  if (tool_ == Tool::Spss && is_among(word.text, "$sysmis")) return {"null"};
  const std::string name(word.text);
  Sql value = raw_value(name);
  data_.program().used.insert(lower(name));
  const Dataset::Variable* variable = data_.find(name);
  if (variable == nullptr || variable->missing.empty() || value.kind != Number) return value;
  return fill({concat("(CASE WHEN ", variable->missing, " THEN null ELSE $1 END)"), Number}, {value});
}

Sql Formula::primary() {
  if (tool_ != Tool::Spss && tokens_.accept(".")) return {"null"};
  // A macro may stand within a string.
  const std::string_view text = tokens_.peek().text;
  const std::string_view macros = tool_ == Tool::Sas ? "&" : tool_ == Tool::Stata ? "$`" : "";
  if (text.starts_with('"') && text.find_first_of(macros) != std::string_view::npos) tokens_.refuse_next();
  return Translator::primary();
}

Sql Formula::comparable(const Sql& value) {
  if (value.kind != Text) return value;
  return fill({tool_ == Tool::Stata ? R"(($1 COLLATE "C"))" : R"((rtrim($1) COLLATE "C"))", Text}, {value});
}

// The tools tell .a from a plain dot in a comparison. As NULL it would take the wrong branch.
void Formula::compare_with_dot(const Sql& value) {
  const auto name = names_.find(value.text);
  if (name != names_.end()) data_.refuse_special_missing(name->second);
}

Sql Formula::compare(const Form& form, const Sql& left, const Sql& right) {
  if (left.kind == Any) compare_with_dot(right);
  if (right.kind == Any) compare_with_dot(left);
  return fill(form, {comparable(left), comparable(right)});
}

Sql Formula::combine(const Operator& found, Sql left, Sql right) {
  if (tool_ == Tool::Stata && found.words == "+" && left.kind == Text)
    return fill({"($t1 || $t2)", Text}, {left, right});
  if (found.precedence != Comparison) return fill(found.form, {left, right});
  // Stata's x < . is its usual test for any missing value.
  if (tool_ == Tool::Stata && (found.words == "<" || found.words == ">=") && right.kind == Any &&
      left.kind == Number)
    right = convert(right, Number);
  Sql result = compare(found.form, left, right);
  // In SAS, 1 < x < 5 is two comparisons.
  while (const Operator* next = tool_ == Tool::Sas ? operator_at(Comparison) : nullptr) {
    tokens_.take();
    left = std::exchange(right, expression(Sum));
    result = fill({"($1 AND $2)", Truth}, {result, compare(next->form, left, right)});
  }
  return result;
}

Sql Formula::is_in(const Sql& value, const std::vector<Sql>& list) {
  const Form equal{tool_ == Tool::Spss ? "$c1 = $c2" : "$c1 IS NOT DISTINCT FROM $c2"};
  return {
      concat("(", join(list, " OR ", [&](const Sql& item) { return compare(equal, value, item).text; }), ")"),
      Truth};
}

Sql Formula::is_missing(const Sql& value) {
  return fill({value.kind == Text ? "(rtrim($1) = '')" : "($1 IS NULL)", Truth}, {value});
}

Sql Formula::predicate(Sql operand) {
  if (tool_ != Tool::Sas) return operand;
  const bool negated = tokens_.accept({"not|^|~", "in"});
  if (!negated && !tokens_.accept("in")) return operand;
  tokens_.expect("(");
  std::vector<Sql> list;
  do {
    if (at_special_missing(tokens_)) tokens_.refuse_next();
    list.push_back(literal());
    tokens_.accept(",");
  } while (!tokens_.accept(")"));
  return fill({negated ? "(NOT $1)" : "$1", Truth}, {is_in(operand, list)});
}

Sql Formula::call(const std::string& function) {
  if (tool_ == Tool::Spss && is_among(function, "sysmis|value")) {
    const Sql value = raw_value(tokens_.word());
    tokens_.expect(")");
    return function == "value" ? value : is_missing(value);
  }
  const std::vector<Sql> list = arguments();
  if (is_among(function, "missing|mi") && list.size() == 1 && (tool_ != Tool::Spss || list[0].kind != Text))
    return is_missing(list[0]);
  if (function == (tool_ == Tool::Spss ? "any" : "inlist") && list.size() > 1)
    return is_in(list[0], {list.begin() + 1, list.end()});
  if (tool_ == Tool::Sas && function == "cats" && !list.empty()) {
    const auto stripped = [&](const Sql& item) { return fill({"btrim($t1)", Text}, {item}).text; };
    return {concat("concat(", join(list, ", ", stripped), ")"), Text};
  }
  for (const OwnFunction& own : kOwnFunctions) {
    if (own.tool == tool_ && own.function.fits(function, list.size())) return fill(own.function.form, list);
  }
  return call_listed(function, list);
}

Sql Formula::literal() {
  if (at_special_missing(tokens_)) {
    tokens_.take();
    return {"null"};
  }
  const bool is_negative = tokens_.accept("-");
  if (!tokens_.at(Token::Kind::Number) &&
      (is_negative || (!tokens_.at(Token::Kind::String) && !tokens_.at("."))))
    tokens_.refuse_next();
  return is_negative ? fill({"(-$1)", Number}, {primary()}) : primary();
}

Sql Formula::among(const Sql& value, const std::string& missing) {
  std::vector<std::string> tests;
  do {
    if (tokens_.accept("else|*")) {
      tests.emplace_back("true");
    } else if (tokens_.at("sysmis|mis*sing|.")) {
      if (tokens_.at(".")) compare_with_dot(value);
      const bool has_codes = !is_among(tokens_.take().text, "sysmis") && !missing.empty();
      tests.push_back(fill({has_codes ? concat("$1 IS NULL OR ", missing) : "$1 IS NULL"}, {value}).text);
    } else if (tokens_.accept("nonm*issing")) {
      tests.push_back(fill({"$1 IS NOT NULL"}, {value}).text);
    } else {
      if (at_special_missing(tokens_)) tokens_.refuse_next();
      const Sql low = tokens_.accept("lo*west|min") ? Sql{"'-Infinity'::numeric", Number} : literal();
      if (tokens_.accept("thr*u|/")) {
        const Sql high = tokens_.accept("hi*ghest|max") ? Sql{"'Infinity'::numeric", Number} : literal();
        tests.push_back(fill({"$n1 BETWEEN $n2 AND $n3"}, {value, low, high}).text);
      } else {
        tests.push_back(fill({"$c1 = $c2"}, {comparable(value), comparable(low)}).text);
      }
    }
    tokens_.accept(",");
  } while (!tokens_.at("=|)") && !tokens_.done());
  return {concat("(", join(tests, " OR "), ")"), Truth};
}

void Formula::recode(const std::string& from, const std::string& into) {
  const Sql value = raw_value(from);
  const Dataset::Variable* source = data_.find(from);
  const std::string missing = source == nullptr ? "" : source->missing;
  // Where no rule holds, SPSS leaves the target as it is, and Stata copies the value.
  const Sql otherwise = tool_ == Tool::Stata
                            ? value
                            : data_.value_of(into, tokens_.line()).value_or(Sql{"null::numeric", Number});
  std::string cases;
  while (tokens_.accept("(")) {
    const Sql test = among(value, missing);
    tokens_.expect("=");
    const Sql result = tokens_.accept("copy") ? value : tokens_.accept("sysmis") ? Sql{"null"} : literal();
    cases += fill({" WHEN $1 THEN $2"},
                  {test, result.kind == otherwise.kind ? result : convert(result, otherwise.kind)})
                 .text;
    // Stata may label the new value.
    if (tool_ == Tool::Stata && tokens_.at(Token::Kind::String)) tokens_.take();
    tokens_.expect(")");
  }
  if (cases.empty()) tokens_.refuse_next();
  assign(into, fill({"(CASE$1 ELSE $2 END)", otherwise.kind}, {{cases}, otherwise}));
}

}  // namespace fixedwidth::importing
