#pragma once

// The stored form of numeric, which pg_upgrade keeps the same in every release.

#include "decode/decimal.h"

namespace fixedwidth {

// Rounds to the type's scale and checks its precision, as the server does.
Outcome to_numeric(const Decimal& number, const ValueType& type, Buffer& scratch, Value& out);

// Of what to_numeric made.
Decimal from_numeric(std::string_view bytes);

// Of two finite numerics: negative, zero or positive.
int compare_numerics(std::string_view a, std::string_view b);

// Orders finite numerics as far as their first three groups of digits tell.
int64_t abbreviate_numeric(std::string_view bytes);

}  // namespace fixedwidth
