#pragma once

#include "pipeline/describe.h"

namespace fixedwidth {

// Checks what only the whole of a file shows: its control totals, whether its last line was cut off, and
// whether a column has both credits and debits.
class ControlTotals {
 public:
  // Returns the ledger marks of all the input, for a scan that may read only some of it. It is called when
  // the first mark is met.
  using FindMarks = std::function<std::vector<MarkUse>()>;

  ControlTotals(const ParsePlan& plan, Describer& describer, bool lists_mismatches, FindMarks find_marks)
      : plan_(plan),
        describer_(describer),
        lists_mismatches_(lists_mismatches),
        find_marks_(std::move(find_marks)) {
    restart();
  }

  // Sees every batch, in order. One that fails loses the rows after the fault, and gets a failure.
  void audit(Batch& batch);

 private:
  // The record that states a total, and what it states.
  struct Statement {
    uint64_t line = 0;
    std::optional<Decimal> value;
  };

  void restart();
  void fail_at(Batch& batch, uint32_t first_dropped, Error error);
  void check_marks(Batch& batch);
  void check_tally(Batch& batch, const Tally& tally);
  void compare(Batch& batch, size_t index, const Statement& statement, uint32_t record);
  void check_last_line(Batch& batch);
  void check_end(Batch& batch);

  const ParsePlan& plan_;
  Describer& describer_;
  bool lists_mismatches_;
  FindMarks find_marks_;
  std::vector<Tally> running_;
  std::vector<std::optional<Statement>> headers_;  // of each total that stands ahead: the latest
  std::vector<MarkUse> marks_;                     // in all files so far
  uint32_t first_dropped_ = 0;                     // of the current batch, if it has failed here
  bool seen_trailer_ = false;
  uint32_t shortest_ = UINT32_MAX;
  uint32_t longest_ = 0;
};

}  // namespace fixedwidth
