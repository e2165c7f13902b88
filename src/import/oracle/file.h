#pragma once

#include "import/draft.h"
#include "import/syntax/tokens.h"

namespace fixedwidth::importing {

// What a layout says of the whole file, and what its fields have needed so far.
struct OracleFile {
  explicit OracleFile(Answers& answers) : answers(answers) {}

  // Takes CHARACTERSET's name.
  void read_character_set(Tokens& tokens);
  // More bad records than these fail the load; none stands for any number.
  void allow_errors(std::optional<int64_t> count);
  // The keys of the whole file.
  DraftKeys finish();

  Answers& answers;
  DraftKeys keys;
  std::string byte_order;
  bool is_multibyte = true;
  bool lengths_count_characters = false;
  bool positions_count_characters = false;
  bool discards_blank_rows = true;  // a table gets no row whose fields are all NULL
  int64_t skipped_records = 0;
  int64_t lines = 1;
  int64_t cursor = 1;         // where a field with no position starts; 0 if that varies
  size_t first_in_bytes = 0;  // the line of such a field
  size_t first_in_characters = 0;
  WorkLimit work;
};

}  // namespace fixedwidth::importing
