#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace fixedwidth::importing {

using Json = nlohmann::json;

// A number that a double would change, such as -99.90 or one of 20 digits, stays as written, in a string.
Json from_text(std::string_view text);

std::string to_text(const Json& value);

// A few lines of a layout can stand for very many columns, so a spec's size is checked while it grows.
class SpecBudget {
 public:
  void charge(const Json& part);
  // Charges for `entry`, and appends it to `list`.
  void add(Json& list, Json entry);

 private:
  size_t spent_ = 0;
};

}  // namespace fixedwidth::importing
