#pragma once

// PostgreSQL 15 extends a table by writing each page as zeros, so it writes every page twice. Later versions
// allocate all the pages that a batch needs with one fallocate, and these functions do the same for 15.

#include "table/table.h"

namespace fixedwidth {

// How table_multi_insert would spread rows over pages.
struct PagePlan {
  static constexpr size_t kMostPages = 64;

  uint16_t on_current_page = 0;
  size_t pages = 0;
  std::array<uint16_t, kMostPages> on_new_page{};
};

// Plans as many of the rows as it can. It plans no page where a few would gain nothing.
PagePlan plan_pages(Relation relation, BulkInsertState bulk, std::span<PendingRow* const> rows);

// Adds up to `count` empty pages, and returns the first and the end of their blocks: none at the start of a
// segment. Returns nothing if the file system cannot allocate them, and leaves any error to the server.
std::optional<std::pair<BlockNumber, BlockNumber>> add_pages(Relation relation, BulkInsertState bulk,
                                                             size_t count);

}  // namespace fixedwidth
