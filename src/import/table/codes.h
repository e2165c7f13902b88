#pragma once

#include "import/table/fields.h"

// Reads the codes that a row or a title gives to a field of `length` positions. Empty results mean none.
namespace fixedwidth::importing {

// What the row says that the field always holds, as in: Always "H".
std::string certain_constant_of(const FieldRow& row, int64_t length);

// The same, or else the one code in words such as: Value "H".
std::string constant_of(const FieldRow& row, int64_t length);

// A field that is named for the record type needs no such word: "H = header" is enough, and so is its title.
std::string type_code_of(const FieldRow& row, const std::string& title, int64_t length);

// A word such as "HEADER" in quotes needs no explanation, if it fills its field.
std::string marker_word_of(const FieldRow& row, int64_t length);

// One layout may serve several codes, as in "D1 or D2".
std::vector<std::string> listed_codes(const FieldRow& row, int64_t length);

// As in "Record 04" and "Records 01 / 07". A single digit could merely count the records.
std::vector<std::string> numbers_in_title(const std::string& title, int64_t length);

}  // namespace fixedwidth::importing
