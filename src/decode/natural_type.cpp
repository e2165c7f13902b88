#include "decode/natural_type.h"

#include <cmath>

#include "common/text.h"
#include "decode/date_format.h"

namespace fixedwidth {
namespace {

std::string stored_type(const Field& field) {
  const ValueFormat& value = field.value;
  if (value.is_float())
    return value.storage == Storage::IeeeFloat && field.length == 4 ? "real" : "double precision";
  // A written point wins over `decimals`, so text has no fixed scale.
  if (value.storage == Storage::Text) return "numeric";

  const int scale = value.decimals.value_or(0);
  const int64_t bits = 8 * int64_t{field.length} - (value.is_signed ? 1 : 0);
  if (value.storage == Storage::Binary && scale == 0 && bits < 64) {
    return bits < 16 ? "smallint" : bits < 32 ? "integer" : "bigint";
  }
  const int64_t digits = value.storage == Storage::Zoned ? field.length
                         : value.storage == Storage::Packed
                             ? 2 * int64_t{field.length} - (value.sign == SignPlace::None ? 0 : 1)
                             : std::llround(std::ceil(static_cast<double>(bits) * std::log10(2)));
  return number_type(digits, scale);
}

}  // namespace

std::string number_type(int64_t digits, int scale) {
  digits = std::max<int64_t>(digits - std::min(scale, 0), scale);
  if (scale <= 0 && digits <= 18) return digits <= 4 ? "smallint" : digits <= 9 ? "integer" : "bigint";
  return digits > 1000 ? "numeric" : concat("numeric(", digits, ",", std::max(scale, 0), ")");
}

std::string natural_type(const Layout& layout, const Field& field) {
  const ValueFormat& value = field.value;
  if (!field.type.empty()) return field.type;
  if (field.source == Source::Parent) return natural_type(layout, layout.field(field.parent));
  if (field.source == Source::Line || field.source == Source::LoadId || field.source == Source::Ordinal)
    return "bigint";
  if (!value.map.empty()) return "text";
  if (!value.format.empty()) {
    const DateFormat format(value.format, value.first_year, "column " + quote(field.name));
    if (!format.has_date()) return format.has_offset() ? "timetz" : "time";
    if (!format.has_time()) return "date";
    return format.has_offset() || !value.time_zone.empty() ? "timestamptz" : "timestamp";
  }
  if (!value.trues.empty() || !value.falses.empty()) return "boolean";
  return value.is_number() ? stored_type(field) : "text";
}

}  // namespace fixedwidth
