#include "import/copybook/field.h"

#include <cmath>

#include "import/source.h"

namespace fixedwidth::importing {
namespace {

using Kind = Usage::Kind;

[[noreturn]] void unreadable(const Item& field, const char* what) {
  untranslatable(field.line, concat(label(field), ", which is ", what),
                 "Rename it FILLER to load the other fields.");
}

Json number_keys(const char* storage, const Picture& picture) {
  Json keys{{"storage", storage}, {"type", number_type(picture.digits, picture.scale)}};
  if (picture.scale != 0 && !picture.has_point) keys["decimals"] = picture.scale;
  return keys;
}

Json float_keys(const Item& field, const Dialect& dialect) {
  const std::string floats = field.usage->kind == Kind::IeeeFloat ? "ieee" : dialect.floats;
  if (floats.empty()) {
    invalid(field.line, "copybook does not say which kind of floats " + label(field) + " holds",
            R"(Set "floats" in the overrides: "ibm" for a mainframe's hexadecimal floats, or "ieee".)");
  }
  // IBM's short float has a wider range than real.
  return {{"storage", floats + "_float"},
          {"type", field.size == 4 && floats == "ieee" ? "real" : "double precision"}};
}

Json binary_keys(const Item& field) {
  Picture picture = field.picture.value_or(Picture{});
  const bool is_signed = field.picture ? picture.has_s : field.usage->is_signed;
  // The picture limits the values of COMP, but COMP-5 and COMP-X use every bit.
  const bool uses_all_bits = field.usage->native || field.usage->kind == Kind::CompactBinary;
  const int64_t bits = 8 * field.size - (is_signed ? 1 : 0);
  if (uses_all_bits)
    picture.digits = static_cast<int64_t>(std::ceil(static_cast<double>(bits) * std::log10(2.0)));
  Json keys = number_keys("binary", picture);
  if (uses_all_bits && picture.scale == 0 && bits < 64)
    keys["type"] = bits < 16 ? "smallint" : bits < 32 ? "integer" : "bigint";
  keys["signed"] = is_signed;
  return keys;
}

Json display_number_keys(const Item& field, const Dialect& dialect) {
  const Picture& picture = *field.picture;
  const bool zoned = picture.kind == Picture::Kind::Number || picture.has_s;
  Json keys = number_keys(zoned ? "zoned" : "text", picture);
  if (zoned && !picture.has_s && !field.sign) keys["signed"] = false;
  if (field.sign && field.sign->leading) keys["sign"] = "leading";
  if (picture.has_groups) keys["group_mark"] = dialect.decimal_mark == "," ? "." : ",";
  if (!picture.currency.empty()) keys["currency"] = picture.currency;
  if (!picture.starred_zero.empty()) keys["null_if"] = Json::array({picture.starred_zero});
  if (picture.suppresses_zero || field.blank_when_zero) keys["default"] = "0";
  return keys;
}

Json display_keys(const Item& field, const Dialect& dialect) {
  switch (field.picture->kind) {
    case Picture::Kind::WideText: unreadable(field, "double-byte text");
    case Picture::Kind::Floating: return {{"type", "double precision"}};
    case Picture::Kind::Text:
      return field.justified ? Json{{"type", "text"}, {"trim", "both"}} : Json{{"type", "text"}};
    default: return display_number_keys(field, dialect);
  }
}

Json storage_keys(const Item& field, const Dialect& dialect) {
  switch (field.usage->kind) {
    case Kind::Wide: unreadable(field, "double-byte text");
    case Kind::UnsignedPacked: unreadable(field, "packed without a sign");
    case Kind::Float:
    case Kind::IeeeFloat: return float_keys(field, dialect);
    case Kind::Binary:
    case Kind::CompactBinary: return binary_keys(field);
    case Kind::Packed: {
      Json keys = number_keys("packed", *field.picture);
      if (!field.picture->has_s) keys["signed"] = false;
      return keys;
    }
    default: return display_keys(field, dialect);
  }
}

}  // namespace

Json field_keys(const Item& field, const Dialect& dialect) {
  Json keys = storage_keys(field, dialect);
  if (!field.usage->native || field.size == 1) return keys;
  if (!dialect.native_byte_order.empty()) {
    keys["byte_order"] = dialect.native_byte_order;
  } else if (dialect.native_order_in_doubt && keys["storage"] != "ibm_float") {
    invalid(
        field.line, "copybook does not say in which byte order " + label(field) + " is stored",
        R"(Set "native_byte_order" in the overrides: "little" for a file written on x86 or ARM, else "big".)");
  }
  return keys;
}

}  // namespace fixedwidth::importing
