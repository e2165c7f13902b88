#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fixedwidth::importing {

inline constexpr size_t kLongestName = 63;

// A name that SQL reads without quotes: "Amount ($)" becomes amount, and "S/N" becomes s_n.
// It is empty if the text has no letter or digit.
std::string plain_name(std::string_view text);

// The name of the record type that has this code. It may start with a digit, but holds no dot.
std::string record_type_name(std::string_view code);

// Makes the names of one table distinct, within the length that the server keeps.
class DistinctNames {
 public:
  // The name itself, or else the first of name_2, name_3 and so on that is free.
  std::string add(std::string_view name);

 private:
  std::map<std::string, int> last_numbers_;
};

}  // namespace fixedwidth::importing
