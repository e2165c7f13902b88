#pragma once

#include "import/table/record.h"

// Many files have one kind of detail record, which needs no code, after a header or before a trailer.
namespace fixedwidth::importing {

// Moves the detail to the end, so that it takes every record that the others' codes leave. It does so only if
// no detail could be taken for one of them, and returns whether it did.
bool make_detail_the_default(std::vector<TableRecord>& records);

// The tests that choose one of such records alone. There are none if the detail could not be the default.
std::vector<DraftTest> test_beside_default(const std::vector<TableRecord>& records, size_t chosen);

}  // namespace fixedwidth::importing
