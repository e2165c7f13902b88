#include "import/table/types.h"

#include <re2/re2.h>

#include <algorithm>

#include "decode/natural_type.h"
#include "import/informats.h"
#include "import/table/cells.h"
#include "import/table/date_masks.h"
#include "import/table/scales.h"
#include "spec/picture.h"

namespace fixedwidth::importing {
namespace {

constexpr const char* kHint =
    R"(Give the column's "type" in the overrides, with its "decimals" or "format" if it needs them.)";

enum class Kind { Unstated, Text, Integer, Number, Date, Time, Timestamp };

struct TypeWord {
  Kind kind;
  const char* pattern;
};

constexpr TypeWord kTypeWords[] = {
    {Kind::Timestamp, "date ?/? ?(?:and )?time|timestamp"},
    {Kind::Date, "date|dt|data|datum|fecha"},
    {Kind::Time, "time|tm|hora"},
    {Kind::Text,
     "alpha?[-/ ]?num[a-zé]*|alfa[-/ ]?num[a-zé]*|alph?a[a-z]*|alfa[a-z]*|a ?[/-] "
     "?n|an|ans|nb|ns|nbsm(?:os)?|a|x|c|ch|s|"
     "n?(?:var)?char(?:acters?)?2?|character "
     "varying|string|str|text[eo]?|txt|cara[ck]?t[a-zè]*|\\$|id|code|coded|flag|"
     "enum|bool(?:ean)?|logical|y/"
     "n|const(?:ant)?|literal|blanks?|spaces?|filler|categorical|factor|group|文字"},
    {Kind::Integer, "(?:big|small|tiny)?int(?:eger)?|i|long|short|byte|inteiro|entero|entier|digits?"},
    {Kind::Number,
     "(?:un)?signed(?: num[a-z]*| decimal)?|packed(?: decimal)?|zoned(?: decimal)?|num[a-zé]*|núm[a-z]*|n|9|"
     "dec(?:imal)?|real|float(?:ing(?: point)?)?|double(?: "
     "precision)?|f|e|r|amount|money|currency|数字|数値"}};

bool is_packed_usage(const std::string& cell) {
  static const RE2 kPacked(R"((?:signed )?(?:comp(?:utational)?-3|packed(?:[- ]decimal)?)(?: \(comp-3\))?)");
  return RE2::FullMatch(cell, kPacked);
}

void add_remark(DraftColumn& column, const std::string& remark) {
  column.description += concat(column.description.empty() ? "" : "; ", remark);
}

// What the cells of one row have said so far.
class TypeReader {
 public:
  TypeReader(const FieldRow& row, DraftColumn& column) : row_(row), column_(column) {}

  void run() {
    const auto says_packed = [](const std::string& cell) { return is_packed_usage(lower(cell)); };
    is_packed_ = says_packed(row_.type) || std::ranges::any_of(row_.formats, says_packed);
    if (!row_.type.empty()) read_cell("the type ", row_.type);
    for (const std::string& format : row_.formats) read_cell("the format ", format);
    if (row_.decimals > 0 || (row_.decimals && !decimals_)) set_decimals(*row_.decimals);
    read_lone_mask();
    read_prose(
        lower(concat(row_.name, "; ", row_.description, row_.continuation, "; ", join(row_.notes, "; "))));
    if ((kind_ == Kind::Integer || kind_ == Kind::Number) && names_a_scale(lower(row_.name))) {
      untranslatable(
          row_.line, concat("the scale that ", quote(row_.name), " gives to other fields"),
          R"(In the overrides, give this column its "type", and each of those an "expression" that applies it.)");
    }
    finish();
  }

 private:
  [[noreturn]] void refuse(const std::string& what) const { untranslatable(row_.line, what, kHint); }

  void read_cell(std::string_view what, const std::string& cell) {
    if (read(lower(cell))) return;
    if (!read_as_remark(lower(cell))) refuse(concat(what, quote(cell)));
    add_remark(column_, cell);
  }

  // Vendors also list a field's codes there, or describe it in their own words. Unless those speak of storage
  // or scale, the field is loaded as the text that it is.
  bool read_as_remark(const std::string& format) {
    static const RE2 kNotation(
        R"(^(?:(?:[a-z]?|[ir]b|s[nd]|n[sd])[\d.,]+|(?:p[dk]?|zd?|bi?|fi)[\d.,]*|\d+ ?[pb] ?\d*)$|9\(|9v|pack|zoned|\bbin|\bcomp\b|overp)");
    const bool is_constant = std::ssize(format) == column_.length && std::ranges::all_of(format, is_digit);
    if (kind_ == Kind::Text || is_constant) return true;
    if (kind_ != Kind::Unstated) return read_remark(format);
    if (RE2::PartialMatch(format, kNotation)) return false;
    if (const auto stated = stated_decimals(format, column_.length)) {
      set_decimals(*stated);
      set_kind(Kind::Number);
    }
    return true;
  }

  // D stands for a date, for a decimal number or for dollars.
  bool read_letter_d() {
    static const RE2 kOfDates(R"(dat|fecha|dt\b|\bdt|dob|day|birth|yy|aaaa)");
    const bool fits_a_date = column_.length == 8 ? row_.decimals < 1 : !row_.decimals && column_.length <= 10;
    if (!fits_a_date) return read_word("decimal");
    const std::string words = lower(
        concat(row_.name, ' ', row_.description, ' ', join(row_.formats, " "), ' ', join(row_.notes, " ")));
    return !RE2::PartialMatch(words, kOfDates) || read_word("date");
  }

  bool read(const std::string& cell) {
    if (is_packed_usage(cell)) return read_word("packed");
    if (cell == "display" || (cell == "p" && is_packed_)) return true;
    if (cell == "d") return read_letter_d();
    // A constant in quotes may stand in place of a type.
    static const RE2 kConstant(R"((?:(?:fixed|fixo|fijo|always|value):? )?['"“‘][^'"“‘]*['"”’])");
    // A cell that repeats the length says nothing more. A spreadsheet saves the SAS format "3." so.
    const bool is_width = cell == std::to_string(column_.length);
    return apply(parse_date_mask(cell)) || read_picture(with_standard_pictures(cell)) || read_word(cell) ||
           RE2::FullMatch(cell, kConstant) || is_width;
  }

  void set_decimals(int64_t decimals) {
    if (decimals_.value_or(0) != 0 && decimals_ != decimals)
      invalid(row_.line,
              concat(quote(row_.name), " is said to have ", *decimals_, " and ", decimals, " decimals"));
    decimals_ = decimals;
  }

  void set_kind(Kind kind) {
    // A format refines a type, but a picture of X does not undo "date".
    if (kind_ <= Kind::Text || kind > kind_) kind_ = kind;
  }

  void suggest_length(int64_t length) {
    if (column_.length == 0) column_.length = length;
  }

  bool apply(const std::optional<VendorMask>& mask) {
    if (!mask) return false;
    suggest_length(mask->length);
    if (mask->is_whole) {
      if (mask->length > column_.length && !column_.keys.contains("storage"))
        invalid(row_.line, concat(quote(mask->format), " is longer than the field ", quote(row_.name)),
                kHint);
      column_.set_date(mask->format);
    } else if (kind_ >= Kind::Date) {
      kind_ = Kind::Text;
    }
    return true;
  }

  Picture picture_of(const std::string& symbols) const {
    try {
      return parse_picture(symbols, "");
    } catch (const Error& error) {
      invalid(row_.line, error.message, kHint);
    }
  }

  bool read_picture(const std::string& cell) {
    // As in NACHA's tables.
    static const RE2 kDollars(R"(\$+((?:c|¢)+))");
    static const RE2 kPicture(
        R"((?:pic(?:ture)?\.? (?:is )?)?([-+$s]?(?:[x9azvp$*,.+-] ?(?:\( ?\d+ ?\))?)+?(?:cr|db)?)\.?)"
        R"((?: (?:usage )?(comp(?:utational)?-3|packed(?:-decimal)?|display))?\.?( \([a-z].*\))?)");
    static const RE2 kOtherNotation(R"([x9a$]|a9+|\$?9+\.|[^x9z(]*|\$[\d.]+|9\.9)");
    std::string symbols;
    std::string usage;
    std::string remark;
    if (RE2::FullMatch(cell, kDollars, &symbols)) {
      set_kind(Kind::Number);
      set_decimals(static_cast<int64_t>(count_characters(symbols)));
      return true;
    }
    if (RE2::FullMatch(cell, kOtherNotation) || !RE2::FullMatch(cell, kPicture, &symbols, &usage, &remark))
      return false;
    std::erase(symbols, ' ');
    const Picture picture = picture_of(symbols);
    const bool is_packed = is_packed_ || (!usage.empty() && usage != "display");
    const int64_t length = is_packed ? picture.packed_size(true) : picture.length;
    suggest_length(length);
    // One more position holds a sign of its own.
    const bool has_separate_sign = picture.has_s && !is_packed && column_.length == length + 1;
    // Where the positions are certain, a miscounted picture matters only if it could hide a scale or a
    // storage.
    const bool is_miscounted = row_.certainty == Certainty::Confirmed && !is_packed && !picture.has_s &&
                               (picture.kind != Picture::Kind::Number || column_.length > length);
    if (column_.length != length && !has_separate_sign && !is_miscounted) {
      invalid(row_.line,
              concat("the picture ", quote(cell), " takes ", length, " positions, but ", quote(row_.name),
                     " has ", column_.length),
              kHint);
    }
    if (picture.kind == Picture::Kind::Text) {
      set_kind(Kind::Text);
      return true;
    }
    set_kind(picture.scale == 0 && picture.kind == Picture::Kind::Number && !is_packed ? Kind::Integer
                                                                                       : Kind::Number);
    if (picture.scale != 0 && !picture.has_point) set_decimals(picture.scale);
    if (is_packed || (picture.has_s && !has_separate_sign))
      column_.keys["storage"] = is_packed ? "packed" : "zoned";
    if (picture.has_groups) column_.keys["group_mark"] = ",";
    if (picture.has_stars) column_.keys["fill"] = "*";
    if (!picture.currency.empty()) column_.keys["currency"] = picture.currency;
    return read_remark(remark);
  }

  bool read_word(const std::string& cell) {
    // A signed picture that was not understood is not the type S with a length of 9.
    if (cell.starts_with("s9") || cell.starts_with("9v")) return false;
    static const RE2 kInformat(R"((\$?[a-z]*)(\d{0,5})\.(\d{0,2}))");
    std::string word;
    std::string width;
    std::string decimals;
    if (RE2::FullMatch(cell, kInformat, &word, &width, &decimals) && read_sas_format(word, width, decimals))
      return true;
    static const std::vector<std::unique_ptr<RE2>> kPatterns = [] {
      std::vector<std::unique_ptr<RE2>> patterns;
      for (const TypeWord& type : kTypeWords) {
        patterns.push_back(std::make_unique<RE2>(concat(
            R"((?:(\d{1,5}) ?)?()", type.pattern,
            R"()(?:( ?\( ?|[ /-]| - )?(\d{1,5})(?: ?[.,;v] ?(\d{1,2}))?(?: ?(?:byte|char)s?)? ?\)?)?((?:[ ,;(/.:-].*)?))")));
      }
      return patterns;
    }();
    for (size_t i = 0; i < kPatterns.size(); ++i) {
      std::string before;
      std::string opener;
      std::string rest;
      if (!RE2::FullMatch(cell, *kPatterns[i], &before, &word, &opener, &width, &decimals, &rest)) continue;
      if (strip(rest).starts_with("dec") || strip(rest).starts_with("impl"))
        rest.insert(0, std::exchange(width, {}));
      // In EDI, N2 has two implied decimals. Elsewhere it has two digits.
      if (word == "n" && opener.empty() && decimals.empty() && !width.empty() && column_.length != 0 &&
          std::stoll(width) != column_.length && width != "0") {
        return false;
      }
      if ((word.starts_with("num") || word.starts_with("dec")) && !opener.empty() && decimals.empty() &&
          width.size() == 1 && std::stoll(width) + 2 < column_.length)
        digits_or_decimals_ = std::stoll(width);
      set_kind(kTypeWords[i].kind);
      if (!decimals.empty()) set_decimals(std::stoll(decimals));
      if (word.starts_with("packed") || word.starts_with("zoned")) {
        column_.keys["storage"] = word.starts_with("packed") ? "packed" : "zoned";
      } else if (!(before + width).empty() && (word.size() == 1 || !opener.empty() || kind_ == Kind::Text)) {
        suggest_length(std::stoll(width.empty() ? before : width));
      }
      return read_remark(rest);
    }
    return false;
  }

  bool read_sas_format(const std::string& name, const std::string& width, const std::string& decimals) {
    DraftColumn read{row_.line, column_.name, 0, width.empty() ? column_.length : std::stoll(width)};
    if (!apply_informat(name, decimals.empty() ? 0 : std::stoll(decimals), read)) return false;
    suggest_length(read.length);
    set_kind(read.is_text() ? Kind::Text : Kind::Number);
    // SAS's own rules for blanks, dots and short years do not come with its notation.
    for (const char* key : {"trim", "null_if", "first_year", "decimals"}) read.keys.erase(key);
    column_.keys.merge(read.keys);
    if (!decimals.empty() && !read.is_text()) set_decimals(std::stoll(decimals));
    return true;
  }

  // What follows the type's word, as in "Date (YYYYMMDD)" and "Numeric, zero filled".
  bool read_remark(std::string remark) {
    static const RE2 kEdges(R"(^[ ,;(/.:-]+|[ .]+$)");
    static const RE2 kBearsOnValue(R"(\d|dec|impl|pack|zon|bin|comp|overp|cent|hundredth|tenth|yy)");
    const bool is_bracketed = remark.find('(') < remark.find_first_not_of(" (") && remark.ends_with(')');
    if (is_bracketed) remark.pop_back();
    RE2::GlobalReplace(&remark, kEdges, "");
    if (remark.empty() || apply(parse_date_mask(remark)) || read_picture(remark)) return true;
    return read_decimals_of_type(remark) || apply(find_date_mask(remark)) || kind_ == Kind::Text ||
           !RE2::PartialMatch(remark, kBearsOnValue);
  }

  // Within a type or a format, any count of decimals is the field's scale, and "dec" cannot be the month.
  bool read_decimals_of_type(std::string words) {
    static const RE2 kShort(R"(\bdec\b)");
    RE2::GlobalReplace(&words, kShort, "decimals");
    std::optional<int64_t> decimals = stated_decimals(words, column_.length);
    if (!decimals) decimals = mentioned_decimals(words);
    if (decimals) set_decimals(*decimals);
    return decimals.has_value();
  }

  // A cell that holds nothing but the mask of a whole date is the field's format, under any heading.
  void read_lone_mask() {
    static const RE2 kLabel(R"((?i)^formato?:? | format$|\.$)");
    if (kind_ == Kind::Text || column_.keys.contains("format") || decimals_.value_or(0) != 0) return;
    std::vector<std::string> cells = row_.notes;
    cells.push_back(row_.description);
    for (std::string& cell : cells) {
      RE2::GlobalReplace(&cell, kLabel, "");
      const std::optional<VendorMask> mask = parse_date_mask(lower(cell));
      if (mask && mask->length == column_.length && mask->format.find("YY") != std::string::npos &&
          mask->format.find("DD") != std::string::npos)
        apply(mask);
    }
  }

  void read_storage(const std::string& prose) {
    static const RE2 kStorage(
        R"((?:^|[;,(] ?)(?:signed,? )?(?:(packed(?: decimal)?|comp-3)|overpunch(?:ed)?(?: sign)?)(?:$|[;,.)])|\b(?:in|as) (packed) decimal)");
    std::string packed;
    std::string packed_in_sentence;
    if (column_.keys.contains("storage") || !RE2::PartialMatch(prose, kStorage, &packed, &packed_in_sentence))
      return;
    column_.keys["storage"] = packed.empty() && packed_in_sentence.empty() ? "zoned" : "packed";
    set_kind(Kind::Number);
  }

  // Many tables state a scale or a mask only in words.
  void read_prose(const std::string& prose) {
    if (column_.keys.contains("format")) return;
    if (kind_ >= Kind::Date) {
      apply(find_date_mask(prose));
      return;
    }
    // Some tables call every field text, and say only in words which are amounts.
    if (kind_ == Kind::Text && (speaks_of_codes(prose) || !says_point_is_implied(prose))) return;
    read_storage(prose);
    if (decimals_.value_or(0) != 0) return;
    if (const auto stated = stated_decimals(prose, column_.length)) {
      set_decimals(*stated);
      return set_kind(Kind::Number);
    }
    if (decimals_) return;
    // "2 decimal digits" in a field of 2 could be a whole number.
    if (const auto remarked = remarked_decimals(prose); remarked > 0 && remarked < column_.length) {
      set_decimals(*remarked);
      return set_kind(Kind::Number);
    }
    // A field with no type is loaded as the text that it is, so a scale in doubt cannot make it wrong.
    if (kind_ <= Kind::Text) return;
    if (digits_or_decimals_ == 2 && prose.find("cents") != std::string::npos) return set_decimals(2);
    if (digits_or_decimals_ != 0) refuse(concat("the type ", quote(row_.type), ", which may count decimals"));
    if (says_point_is_implied(prose)) refuse(concat("the implied decimals of ", quote(row_.name)));
    if (mentioned_decimals(prose).value_or(0) != 0)
      refuse(concat("the decimals that the description of ", quote(row_.name), " mentions"));
  }

  void finish() {
    if (column_.keys.contains("format")) return column_.type.clear();
    if (decimals_.value_or(0) != 0 && kind_ <= Kind::Number) return column_.set_number(*decimals_);
    switch (kind_) {
      case Kind::Integer: column_.type = row_.runs_to_end ? "numeric" : number_type(column_.length, 0); break;
      case Kind::Number: column_.set_number(); break;
      // Six digits could be read in three orders.
      case Kind::Date: column_.type = column_.length < 8 ? "text" : "date"; break;
      case Kind::Time: column_.type = "time"; break;
      case Kind::Timestamp: column_.type = "timestamp"; break;
      default: column_.type = "text";
    }
  }

  const FieldRow& row_;
  DraftColumn& column_;
  Kind kind_ = Kind::Unstated;
  bool is_packed_ = false;
  int64_t digits_or_decimals_ = 0;  // the 2 of "Numeric(2)", in a much longer field
  std::optional<int64_t> decimals_;
};

}  // namespace

void read_type(const FieldRow& row, DraftColumn& column) { TypeReader(row, column).run(); }

bool is_text_type(const std::string& cell) {
  static const RE2 kText(
      concat("(?i)(?:", std::ranges::find(kTypeWords, Kind::Text, &TypeWord::kind)->pattern,
             R"()(?: ?\(?\d+\)?)?)"));
  return RE2::FullMatch(cell, kText);
}

void keep_short_year_as_text(DraftColumn& column) {
  const auto found = column.keys.find("format");
  if (found == column.keys.end() || column.keys.contains("storage")) return;
  const std::string format = std::get<std::string>(found->second);
  if (format.find("YY") == std::string::npos || format.find("YYYY") != std::string::npos) return;
  column.keys.erase(found);
  column.type = "text";
  add_remark(column, format);
}

}  // namespace fixedwidth::importing
