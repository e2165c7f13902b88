#pragma once

#include "import/draft.h"
#include "import/table/fields.h"

namespace fixedwidth::importing {

// The rows of a layout table that describe one kind of record.
struct TableRecord {
  std::string title;                  // over its table, or in the column for the record type
  std::vector<const FieldRow*> rows;  // one for each column of the draft
  DraftRecord draft{};
  std::optional<LayoutError> fault{};
  bool is_summary = false;  // it lists the fields of an earlier type again, and is no type itself
};

// Makes a column of each row. A fault waits in the record until that is known to be wanted.
void add_columns(TableRecord& record, int64_t origin, const Answers& answers);

}  // namespace fixedwidth::importing
