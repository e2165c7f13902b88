#include "import/statistics/spss_layout.h"

#include <algorithm>

#include "import/informats.h"
#include "import/statistics/spss_commands.h"

namespace fixedwidth::importing {
namespace {

struct DateStyle {
  std::string_view name;
  std::string_view order;
  char separator;
};

constexpr DateStyle kDateStyles[] = {{"date", "dby", '-'},  {"adate", "mdy", '/'}, {"edate", "dmy", '.'},
                                     {"sdate", "ymd", '/'}, {"jdate", "yj", '-'},  {"moyr", "by", ' '}};

std::string take_file_name(Tokens& tokens) {
  static const Pattern kBare(R"([^\s/]*)");
  return tokens.at(Token::Kind::String) ? take_spss_string(tokens)
                                        : lower(tokens.take_matching(kBare).rest());
}

bool accept_option(Tokens& tokens, std::string_view names) {
  if (tokens.accept({"/", names, "="})) return true;
  if (!tokens.accept(names)) return false;
  tokens.accept("=");
  return true;
}

}  // namespace

void SpssLayout::read_settings(Tokens& tokens) {
  while (!tokens.done()) {
    if (accept_option(tokens, "dec*imal")) {
      has_decimal_comma_ = tokens.at("com*ma");
    } else if (accept_option(tokens, "epo*ch")) {
      first_year_ = tokens.at(Token::Kind::Number) ? std::optional(tokens.number(1)) : std::nullopt;
    } else if (accept_option(tokens, "bla*nks")) {
      reads_blanks_as_zero_ = tokens.at("0");
      tokens.expect("0|sys*mis");
    } else {
      tokens.take();
    }
  }
}

void SpssLayout::read_file_handle(Tokens& tokens) {
  const std::string name = lower(tokens.take().text);
  handles_.insert_or_assign(name, tokens);
}

void SpssLayout::use_handle(Tokens tokens) {
  bool is_image = false;
  while (!tokens.done()) {
    if (accept_option(tokens, "mod*e")) {
      is_image = tokens.at("ima*ge");
      tokens.expect("ima*ge|cha*racter");
    } else if (accept_option(tokens, "lre*cl")) {
      record_length_ = tokens.number(1);
    } else if (accept_option(tokens, "tab*width")) {
      if (const int64_t stops = tokens.number(); stops > 0) keys_["tabs"] = stops;
    } else if (!tokens.at("enc*oding") || !accept_file_option(tokens)) {
      tokens.take();
    }
  }
  if (!is_image) return;
  if (!record_length_) tokens.refuse("MODE=IMAGE with no LRECL");
  keys_.insert({{"framing", "fixed"}, {"record_length", *record_length_}});
}

Draft SpssLayout::finish(std::vector<DraftRecord> records) const {
  if (record_length_) check_record_length(records, *record_length_, "LRECL");
  return draft_of(std::move(records), lines_, keys_);
}

bool SpssLayout::accept_file_option(Tokens& tokens) {
  if (accept_option(tokens, "fil*e")) {
    if (const auto handle = handles_.extract(lower(take_file_name(tokens)))) use_handle(handle.mapped());
  } else if (accept_option(tokens, "enc*oding")) {
    const std::string encoding = take_file_name(tokens);
    if (!is_among(encoding, "locale|auto")) keys_["encoding"] = encoding;
  } else {
    return false;
  }
  return true;
}

void SpssLayout::move_to_line(Tokens& tokens) {
  line_ = tokens.at(Token::Kind::Number) ? tokens.number(1) : line_ + 1;
  lines_ = std::max(lines_, line_);
  column_ = 1;
}

void SpssLayout::read_data_list(Tokens& tokens, Dataset& data) {
  line_ = 0;
  while (true) {
    if (tokens.at("fre*e|lis*t")) {
      tokens.hint = "COPY loads delimited files.";
      tokens.refuse("data that is not FIXED");
    } else if (accept_option(tokens, "rec*ords")) {
      tokens.accept("(");
      lines_ = tokens.number(1);
      tokens.accept(")");
    } else if (accept_option(tokens, "ski*p")) {
      keys_["header"] = tokens.number();
    } else if (!accept_file_option(tokens) && !tokens.accept("fix*ed|tab*le|not*able|,")) {
      break;
    }
  }
  if (!tokens.at("/")) line_ = 1;
  while (!tokens.done()) {
    if (tokens.accept("/")) {
      move_to_line(tokens);
    } else if (!tokens.accept(",")) {
      const std::vector<std::string> names = take_new_names(tokens, "to", data.program().work);
      if (tokens.at("(")) {
        std::span<const std::string> left = names;
        read_fortran_list(tokens, left, data, 0);
        if (!left.empty()) invalid(tokens.line(), "there is no format for " + quote(left.front()));
      } else {
        read_columns(tokens, names, data);
      }
    }
  }
}

// As in: q1 TO q5 11-20 (F, 1)
void SpssLayout::read_columns(Tokens& tokens, const std::vector<std::string>& names, Dataset& data) {
  const size_t line = tokens.line();
  column_ = tokens.number(1);
  Format format{.width =
                    share_of(tokens.accept("-") ? tokens.number(column_) - column_ + 1 : 1, names, line)};
  if (tokens.accept("(")) {
    if (tokens.at(Token::Kind::Word)) {
      const Format stated = take_format(tokens);
      if (stated.width != 0 && stated.width != format.width)
        invalid(line, "the format's width disagrees with the columns");
      format = {stated.name, format.width, stated.decimals};
    }
    tokens.accept(",");
    if (tokens.at(Token::Kind::Number)) format.decimals = tokens.number();
    tokens.expect(")");
  }
  for (const std::string& name : names) add(name, format, line, data);
}

// As in: (2F3.1, 2X, A5, T40, 3(F1, 1X))
void SpssLayout::read_fortran_list(Tokens& tokens, std::span<const std::string>& names, Dataset& data,
                                   size_t depth) {
  check_depth(depth, tokens.line());
  for (tokens.expect("("); !tokens.accept(")"); tokens.accept(",")) {
    const int64_t count = tokens.at(Token::Kind::Number) ? tokens.number(1) : 1;
    const Tokens item = tokens;
    for (int64_t i = 0; i < count; ++i) {
      tokens = item;
      data.program().work.charge(sizeof(Dataset::Variable), item.line());
      if (tokens.at("(")) {
        read_fortran_list(tokens, names, data, depth + 1);
      } else if (tokens.accept("/")) {
        lines_ = std::max(lines_, ++line_);
        column_ = 1;
      } else if (const Format format = take_format(tokens); format.name == "x") {
        column_ += count;
        break;
      } else if (format.name == "t") {
        column_ = format.width;
      } else {
        if (names.empty() || format.width == 0)
          item.refuse(names.empty() ? "a format with no variable" : "a format with no width");
        add(names.front(), format, item.line(), data);
        names = names.subspan(1);
      }
    }
  }
}

SpssLayout::Format SpssLayout::take_format(Tokens& tokens) {
  static const Pattern kFormat(R"(([a-z]+)(\d{0,7})(?:\.(\d{0,2}))?)");
  Format format;
  std::string width;
  std::string decimals;
  if (!RE2::FullMatch(lower(tokens.peek().text), kFormat, &format.name, &width, &decimals))
    tokens.refuse_next();
  tokens.take();
  if (!width.empty()) format.width = std::stoll(width);
  if (!decimals.empty()) format.decimals = std::stoll(decimals);
  return format;
}

void SpssLayout::add(const std::string& name, const Format& format, size_t line, Dataset& data) {
  DraftColumn field = numeric_field(line, column_, format.width, format.decimals);
  const auto* date = std::ranges::find(kDateStyles, format.name, &DateStyle::name);
  const std::string mask = date != std::end(kDateStyles)
                               ? date_format_for(date->order, format.width, date->separator, true)
                           : format.name == "time" && format.width == 8      ? "FMHH24:MI:SS"
                           : format.name == "time" && format.width == 5      ? "FMHH24:MI"
                           : format.name == "datetime" && format.width == 17 ? "DD-MON-YYYY HH24:MI"
                           : format.name == "datetime" && format.width == 20 ? "DD-MON-YYYY HH24:MI:SS"
                                                                             : "";
  if (format.name == "a") {
    field = {line, "", column_, format.width, "text"};
  } else if (!mask.empty()) {
    field.set_date(mask);
    if (make_date_flexible(field) && first_year_) field.keys["first_year"] = *first_year_;
  } else if (is_among(format.name, "f|n|e|comma|dot|dollar|pct|z|p|pk")) {
    // COMMA and DOT follow the setting too, and so swap their marks.
    const bool has_comma = (format.name == "dot") != (has_decimal_comma_ && format.name != "dollar");
    if (has_comma) field.keys["decimal_mark"] = ",";
    if (is_among(format.name, "comma|dot|dollar")) field.keys["group_mark"] = has_comma ? "." : ",";
    if (is_among(format.name, "dollar|pct")) field.keys["currency"] = format.name == "pct" ? "%" : "$";
    if (reads_blanks_as_zero_) field.keys["blank"] = "zero";
    if (is_among(format.name, "z|p|pk")) {
      field.keys["storage"] = format.name == "z" ? "zoned" : "packed";
      field.keys.erase("null_if");
    }
    if (format.name == "pk") field.keys["sign"] = "none";
  } else {
    untranslatable(line, concat("the format ", quote(concat(format.name, format.width)), " of ", quote(name)),
                   "Read the field as (A) in the program, and give the column's keys in the overrides.");
  }
  column_ = field.end();
  data.add_field(name, std::move(field), line_);
}

void SpssLayout::read_get_data(Tokens& tokens, Dataset& data) {
  bool is_fixed = false;
  while (!accept_option(tokens, "var*iables")) {
    if (accept_option(tokens, "typ*e")) {
      tokens.expect("txt");
    } else if (accept_option(tokens, "arr*angement")) {
      tokens.expect("fix*ed");
      is_fixed = true;
    } else if (accept_option(tokens, "fix*case")) {
      lines_ = tokens.number(1);
    } else if (accept_option(tokens, "fir*stcase")) {
      keys_["header"] = tokens.number(1) - 1;
    } else if (accept_option(tokens, "imp*ortcases")) {
      tokens.expect("all");
    } else if (accept_option(tokens, "del*case")) {
      tokens.expect("lin*e");
    } else if (!accept_file_option(tokens)) {
      tokens.expect("/");
    }
  }
  if (!is_fixed) tokens.refuse("data that is not FIXED");
  for (line_ = 1; !tokens.done();) {
    if (tokens.accept("/")) {
      move_to_line(tokens);
      continue;
    }
    const size_t line = tokens.line();
    const std::string name = tokens.word();
    // Here the columns count from 0.
    column_ = tokens.number() + 1;
    const int64_t width = tokens.accept("-") ? tokens.number(column_ - 1) + 2 - column_ : 1;
    // The Text Wizard writes a field that is left out as 3X.
    if (tokens.at(Token::Kind::Number)) {
      tokens.take();
      tokens.expect("x");
      continue;
    }
    // Unlike DATA LIST, this command takes the decimals of a format only for display.
    add(name, {take_format(tokens).name, width, 0}, line, data);
  }
}

std::string SpssLayout::read_file_type(Tokens& tokens, Dataset& data) {
  std::string name = "#record";
  for (line_ = 1; !tokens.done();) {
    if (accept_option(tokens, "rec*ord")) {
      if (tokens.at(Token::Kind::Word)) name = tokens.word();
      read_columns(tokens, {name}, data);
    } else if (accept_option(tokens, "wil*d")) {
      tokens.take();
    } else if (!accept_file_option(tokens)) {
      tokens.expect("/");
    }
  }
  if (data.find(name) == nullptr) tokens.refuse("FILE TYPE with no RECORD");
  return name;
}

}  // namespace fixedwidth::importing
