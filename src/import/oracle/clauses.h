#pragma once

#include "import/oracle/file.h"

// The clauses that may stand in a field as well as before a list of fields.
namespace fixedwidth::importing {

// One comparison of a WHEN, NULLIF or DEFAULTIF clause.
struct FieldTest {
  size_t line = 0;
  std::string field{};  // empty for a position
  int64_t start = 0;
  int64_t length = 0;
  bool is_equal = true;
  std::string value{};               // empty for BLANKS
  std::vector<FieldTest> negated{};  // if there are any, the test holds unless all of these do
};

// All of them must hold.
using FieldCondition = std::vector<FieldTest>;

// A position's parenthesis is told from a condition's by the number in it.
bool at_position(Tokens tokens);
std::string field_name(Tokens& tokens);
FieldCondition read_condition(Tokens& tokens, const OracleFile& file);
// Takes the operator and the value.
void read_comparison(Tokens& tokens, const OracleFile& file, FieldTest& test);
// Takes TERMINATED BY and ENCLOSED BY. False if there is neither.
bool accept_delimiters(Tokens& tokens);
// Takes a clause such as PRESERVE BLANKS or LRTRIM.
bool accept_trim(Tokens& tokens, std::string& trim);
// The value of a string in either kind of quotes.
std::string oracle_string(Tokens& tokens);

}  // namespace fixedwidth::importing
