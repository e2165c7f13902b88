#pragma once

#include <functional>
#include <optional>
#include <string>

#include "import/syntax/translator.h"

namespace fixedwidth::importing {

// Control files, access parameters and the SQL within them have the same tokens.
const Syntax& oracle_syntax();

struct DateMask {
  std::string format;                 // as a spec writes it
  std::optional<int64_t> first_year;  // for a year of two digits
  bool has_short_year = false;
  bool is_exact = false;  // under FX
};

DateMask translate_date_mask(std::string_view mask, size_t line);

// The value of :name, or nothing if there is no such field.
using BindLookup = std::function<std::optional<Sql>(const std::string&)>;

// A field's SQL string. If `mask` is not empty, it is applied to the result.
Sql translate_oracle_sql(std::string_view sql, std::string_view mask, size_t line, const BindLookup& lookup,
                         WorkLimit& work);

}  // namespace fixedwidth::importing
