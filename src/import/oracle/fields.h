#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/oracle/clauses.h"

// The field lists of SQL*Loader and of ORACLE_LOADER, which differ little.
namespace fixedwidth::importing {

struct OracleField {
  DraftColumn column;
  bool is_filler = false;
  bool is_number = false;
  std::string mask{};
  std::string sql{};
  std::string terminator{};  // if there is one, the field runs from its start up to it
  std::vector<FieldCondition> null_if{};
  std::vector<FieldCondition> default_if{};
  // SEQUENCE numbers the records from `first`, which is SQL.
  struct Sequence {
    std::string first;
    int64_t step = 1;
  };
  std::optional<Sequence> sequence{};
  bool is_record_number = false;
};

// What holds for every field of a list, unless the field says otherwise.
struct FieldDefaults {
  std::string trim = "right";
  bool is_delimited = false;
  std::string date_mask{};
  std::string timestamp_mask{};
  std::optional<FieldTest> null_if{};
};

// Takes the list with its parentheses. `table` is the target's name in SQL.
std::vector<OracleField> read_fields(Tokens& tokens, OracleFile& file, const FieldDefaults& defaults,
                                     const std::string& table);

}  // namespace fixedwidth::importing
