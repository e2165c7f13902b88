#pragma once

#include <map>
#include <set>

#include "import/statistics/dataset.h"

namespace fixedwidth::importing {

// Where the next field is read.
struct SasPointer {
  int64_t column = 1;
  int64_t line = 0;
  int64_t lines = 0;     // the most that it has reached
  bool is_held = false;  // by a trailing @
};

struct SasInformat {
  std::string name;  // in lower case, and empty for w.d
  int64_t width = 0;
  std::string decimals;
  std::vector<std::string> missing_markers{};
};

// What other statements have said about reading.
struct SasInputRules {
  std::set<std::string> text_variables;    // in lower case; declared by LENGTH, for one
  std::map<std::string, int64_t> lengths;  // of those that LENGTH has declared first
  std::set<std::string> missing_letters;   // of the MISSING statements, in both cases
  int64_t first_year = 1926;               // SAS 9.4's default YEARCUTOFF
  std::map<std::string, SasInformat> own_informats;
};

// Reads an INVALUE statement, from just after its keyword. Its informat is known only if it makes some codes
// missing and leaves all other text to a standard informat.
void read_sas_invalue(Tokens tokens, SasInputRules& rules);

// Reads an INPUT statement, from just after its keyword.
void read_sas_input(Tokens& tokens, const SasInputRules& rules, SasPointer& pointer, Dataset& data);

// Takes a name, which may be a literal such as 'paid on'n, or a range of names.
std::vector<std::string> take_sas_names(Tokens& tokens, Dataset& data);

}  // namespace fixedwidth::importing
