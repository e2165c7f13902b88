#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fixedwidth::importing {

// What a column of a layout table holds. Of two columns that could name the fields, the earlier role wins.
enum class Role {
  Unknown,
  Ignored,
  Identifier,      // "SAS name", "short name"
  Name,            // "field name", "variable"
  NameOrPosition,  // "column"
  Field,           // "field", "item": a name or a serial number
  Description,
  Start,
  End,
  Length,
  Position,          // a start or a range
  PositionOrLength,  // "bytes"
  Type,
  Format,
  Decimals,
  Precision,  // the decimals, or all the digits
  Factor,
  Repeat,
  NullMarker,
  RecordType,
  Level,  // as in COBOL
  Value,  // what the field always holds
  Example,
  Note,
};

inline bool names_fields(Role role) { return role >= Role::Identifier && role <= Role::Description; }
inline bool places_fields(Role role) { return role >= Role::Start && role <= Role::PositionOrLength; }

// The headings that a kind of table may have.
class Vocabulary {
 public:
  // The usual spellings, after the caller's own: from a heading to the name of a role, or to "" to ignore it.
  static Vocabulary usual(const std::map<std::string, std::string>& own);
  static Vocabulary of_csvkit();

  Role role_of(std::string_view heading) const;
  bool knows_usual() const { return knows_usual_; }

 private:
  std::map<std::string, Role> exact_;
  bool knows_usual_ = false;
};

}  // namespace fixedwidth::importing
