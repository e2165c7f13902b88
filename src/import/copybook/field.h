#pragma once

#include <string>

#include "import/copybook/entries.h"
#include "import/overrides.h"

namespace fixedwidth::importing {

// What the compiler and its machine decide, and a copybook does not say. Each is empty until the user says.
struct Dialect {
  std::string floats;
  std::string padded;
  std::string native_byte_order;
  std::string decimal_mark;
  bool native_order_in_doubt = false;  // the file comes from a machine that is no mainframe
};

// The column keys that say how a placed, elementary item is stored, and its SQL type.
Json field_keys(const Item& field, const Dialect& dialect);

}  // namespace fixedwidth::importing
