#pragma once

// The one thing that crosses from the threads to the backend.

#include <vector>

#include "decode/decoder.h"
#include "input/chunk.h"
#include "tuple/cells.h"

namespace fixedwidth {

struct Reading;

// What is wrong with a record. `describe` puts it in words.
struct Flaw {
  Outcome outcome = Outcome::Invalid;
  uint32_t record = 0;  // in its chunk
  int type = -1;
  const Reading* reading = nullptr;
  uint32_t start = 0;                   // of the value, or of the trouble
  uint32_t expected = 0;                // the record's length, or the largest count
  uint32_t line = 0;                    // within the record, where there is no reading
  std::optional<uint32_t> length = {};  // of a value whose length is counted
};

struct Row {
  enum class Form : uint8_t { Tuple, Cells, Bad };

  uint32_t record;
  uint32_t offset;  // in the batch's data; of a bad row, the index of its flaw
  uint32_t size;    // of a tuple
  uint16_t type;    // kNoType for a bad row that has none
  Form form;
  bool complete;     // of cells: each is a value or NULL
  uint64_t parents;  // the bits of the parent types that it read from

  static constexpr uint16_t kNoType = UINT16_MAX;
};

// A sum or count over a stretch of records, and what the trailer or header that ends it states.
struct Tally {
  size_t total = 0;
  Decimal sum;
  uint64_t records = 0;
  bool overflowed = false;
  std::optional<uint32_t> trailer;  // its record
  std::optional<Decimal> stated;
};

// The fields of the latest parents, one for each ParentField of the plan.
using Lineage = std::vector<OwnedValue>;

// The rows of a chunk, or of a part of it where they grow too large.
struct Batch {
  static constexpr uint64_t kListStart = 0;
  static constexpr uint64_t kListEnd = 1;

  Chunk chunk;
  size_t next_record = 0;
  Lineage lineage;       // at `next_record`
  uint64_t ordinal = 0;  // of the last record before that

  std::vector<Row> rows;
  Buffer data;
  std::vector<Cell> items;  // of lists; Outcome::List starts or ends one
  std::vector<Flaw> flaws;
  std::vector<Flaw> nulled;  // the values that became NULL, in order
  uint64_t skipped = 0;
  std::vector<Tally> tallies;
  std::vector<MarkUse> marks;
  // Of a dry run: a trailer, or the end of what a header covers, and what is wrong with its total.
  std::vector<std::pair<uint32_t, std::string>> mismatches;

  // The lengths of the lines, by which a short last one with no line end is judged.
  uint32_t shortest = UINT32_MAX;
  uint32_t longest = 0;
  std::optional<Flaw> doubtful_end;

  std::optional<Error> failure;  // raised once the rows are dealt with

  bool exhausted() const { return next_record == chunk.records.size(); }
  bool ends_file() const { return exhausted() && chunk.ends_file && !failure; }
  uint64_t line(uint32_t record) const { return chunk.first_line + record; }
  Cells cells(const Row& row, size_t count) const { return {data.data() + row.offset, count}; }
};

}  // namespace fixedwidth
