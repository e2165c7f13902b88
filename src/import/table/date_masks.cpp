#include "import/table/date_masks.h"

#include <re2/re2.h>

#include <map>
#include <set>

#include "common/text.h"

namespace fixedwidth::importing {

std::optional<VendorMask> parse_date_mask(const std::string& cell) {
  static const std::string kAnyPart =
      "ccyy|yyyy|aaaa|jjjj|yy|aa|mmm|mon|mm|ddd|jjj|dd|jj|tt|hh24|hh|mi|nnnnnn|ffffff|nn|sss|ss";
  static const RE2 kWhole(concat("(?:(?:", kAnyPart, ")[-/.:t ]?)+"));
  static const RE2 kPart(concat("(", kAnyPart, "|.)"));
  static const std::map<std::string, std::string> kParts{
      {"ccyy", "YYYY"}, {"yyyy", "YYYY"}, {"aaaa", "YYYY"}, {"jjjj", "YYYY"}, {"yy", "YY"},    {"aa", "YY"},
      {"mmm", "MON"},   {"mon", "MON"},   {"mm", "MM"},     {"ddd", "DDD"},   {"jjj", "DDD"},  {"dd", "DD"},
      {"jj", "DD"},     {"tt", "DD"},     {"hh24", "HH24"}, {"hh", "HH24"},   {"mi", "MI"},    {"nn", "MI"},
      {"sss", "MS"},    {"ss", "SS"},     {"t", "T"},       {"nnnnnn", "US"}, {"ffffff", "US"}};
  // These also stand for letters and for digits.
  if (cell == "aa" || cell == "aaaa" || cell.starts_with("nn") || !RE2::FullMatch(cell, kWhole))
    return std::nullopt;
  const bool is_german = cell.find("tt") != std::string::npos;
  VendorMask mask;
  bool in_time = false;
  std::set<std::string> parts;
  re2::StringPiece rest(cell);
  for (std::string part; RE2::Consume(&rest, kPart, &part);) {
    in_time |= part.starts_with("hh");
    if (part == "mm" && in_time) part = "mi";
    if (part == "jj" && is_german) part = "yy";
    mask.format += kParts.contains(part) ? kParts.at(part) : part;
    mask.length += part == "hh24" ? 2 : std::ssize(part);
    // A routing number is described as TTTTAAAA.
    if (part.size() > 1 && !parts.insert(kParts.at(part)).second) return std::nullopt;
  }
  mask.is_whole =
      parts.size() > 1 && (mask.format.find("YY") != std::string::npos || mask.format.starts_with("HH24"));
  return mask;
}

std::optional<VendorMask> find_date_mask(const std::string& prose) {
  static const RE2 kMask(R"(\b([cyamdjthsni]{2,}(?:[-/.:][cyamdjthsni]{2,})*(?: hh[24:.mins]+)?)\b)");
  re2::StringPiece rest(prose);
  for (std::string word; RE2::FindAndConsume(&rest, kMask, &word);) {
    if (auto mask = parse_date_mask(word); mask && word.size() >= 4) return mask;
  }
  return std::nullopt;
}

}  // namespace fixedwidth::importing
