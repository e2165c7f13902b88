#pragma once

// Statements run as the caller. Their text is in the server's encoding, and depends on no search_path.

#include "load/strategy/rows.h"

namespace fixedwidth::sql {

// What a statement calls the rows that it is given.
inline constexpr const char* kRows = "fixedwidth_rows";
// And those that it reads in place of the table's.
inline constexpr const char* kExcerpt = "fixedwidth_excerpt";

std::string identifier(const char* name);
std::string literal(const char* value);
std::string table_name(Oid table);

// Whether the rows are so many that to look each up in the table has nothing to win over reading all of it.
bool outnumber_blocks(const Rows& rows, Oid table, uint64_t times);

// A statement that reads no rows of ours.
void run(const std::string& statement);

// The next two see all that was committed before the load had its locks, whatever the isolation level.

// Visits the result of a query over `rows` and `table`.
void for_each(const std::string& query, const Rows& rows, Oid table, const Rows::Visitor& visit,
              const std::optional<Rows>& excerpt = std::nullopt);

// Returns the rows that it changed, or the number that it selects.
uint64_t change(const std::string& statement, const Rows& rows, Oid table);

}  // namespace fixedwidth::sql
