#include "import/informats.h"

#include <algorithm>

#include "common/text.h"

namespace fixedwidth::importing {
namespace {

struct DateInformat {
  std::string_view name;
  int64_t default_width;
  std::string_view order;
  char separator;
};

constexpr DateInformat kDates[] = {
    {"mmddyy", 6, "mdy", '/'}, {"ddmmyy", 6, "dmy", '/'},  {"yymmdd", 6, "ymd", '-'},
    {"date", 7, "dby", '-'},   {"julian", 5, "yj", '-'},   {"yymmn", 4, "ym", '-'},
    {"monyy", 5, "by", '-'},   {"b8601da", 8, "ymd", '-'}, {"e8601da", 10, "ymd", '-'}};

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool apply_date(std::string_view name, DraftColumn& column) {
  std::string format;
  if (const auto* date = std::ranges::find(kDates, name, &DateInformat::name); date != std::end(kDates)) {
    if (column.length == 0) column.length = date->default_width;
    format = date_format_for(date->order, column.length, date->separator, false);
  } else if (name == "time" || name == "hhmmss") {
    if (column.length == 0) column.length = 8;
    format = column.length == 8                       ? "FMHH24:MI:SS"
             : name == "time" && column.length == 5   ? "FMHH24:MI"
             : name == "hhmmss" && column.length == 6 ? "HH24MISS"
                                                      : "";
  } else if (name == "datetime") {
    if (column.length == 0) column.length = 18;
    format = column.length == 16 ? "DDMONYY:HH24:MI:SS" : column.length >= 18 ? "DDMONYYYY:HH24:MI:SS" : "";
  }
  if (format.empty()) return false;
  column.set_date(format);
  return true;
}

bool apply_number(std::string_view name, int64_t decimals, DraftColumn& column) {
  DraftKeys& keys = column.keys;
  if (is_one_of(name, {"comma", "dollar", "commax", "dollarx"})) {
    keys["currency"] = "$";
    keys["group_mark"] = name.ends_with('x') ? "." : ",";
  } else if (is_one_of(name, {"zd", "zdv", "s370fzd", "s370fzdu"})) {
    keys["storage"] = "zoned";
  } else if (is_one_of(name, {"pd", "s370fpd", "s370fpdu"})) {
    keys["storage"] = "packed";
  } else if (is_one_of(name, {"s370fib", "s370fpib", "s370fibu"})) {
    keys.insert({{"storage", "binary"}, {"signed", name == "s370fib"}});
  } else if (!is_one_of(name, {"", "f", "best", "d", "e", "z", "numx", "trailsgn", "s370ff"})) {
    return false;
  }
  if (name.ends_with('x')) keys["decimal_mark"] = ",";
  if (name == "s370ff" || name.starts_with("s370fzd")) keys["encoding"] = "ibm-037";
  column.set_number(decimals);
  return true;
}

}  // namespace

bool apply_informat(std::string_view name, int64_t decimals, DraftColumn& column) {
  if (is_one_of(name, {"$char", "$ascii", "$ebcdic"})) {
    column.type = "text";
    if (name == "$ebcdic") column.keys["encoding"] = "ibm-037";
    return true;
  }
  if (is_one_of(name, {"$", "$f"})) {
    column.type = "text";
    column.keys["trim"] = "both";
  } else if (!apply_number(name, decimals, column) && !apply_date(name, column)) {
    return false;
  }
  if (!column.keys.contains("storage")) column.keys["null_if"] = ".";
  return true;
}

std::string date_format_for(std::string_view order, int64_t width, char separator, bool prefers_separator) {
  std::string widest;
  for (const bool has_separator : {prefers_separator, !prefers_separator}) {
    const std::string_view between(&separator, has_separator ? 1 : 0);
    for (const char* year : {"YYYY", "YY"}) {
      std::string format = join(order, between, [&](char part) {
        return part == 'y' ? year : part == 'm' ? "MM" : part == 'b' ? "MON" : part == 'd' ? "DD" : "DDD";
      });
      if (std::ssize(format) <= width && format.size() > widest.size()) widest = std::move(format);
    }
  }
  return widest;
}

}  // namespace fixedwidth::importing
