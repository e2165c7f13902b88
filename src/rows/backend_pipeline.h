#pragma once

#include "files/files.h"
#include "pg/exit_callback.h"
#include "pipeline/pipeline.h"

namespace fixedwidth {

// A pipeline inside the backend: its descriptors are accounted for, it answers interrupts, and its threads
// end before the process does.
class BackendPipeline {
 public:
  // Without `next_input`, it reads all of `files` in order. `plan` and `files` must outlive it.
  BackendPipeline(const ParsePlan& plan, const Files& files, Pipeline::Options options);
  BackendPipeline(const BackendPipeline&) = delete;
  BackendPipeline& operator=(const BackendPipeline&) = delete;
  ~BackendPipeline();

  // The whole of one file; nothing past the last.
  static std::optional<Input> input_of(const Files& files, size_t number);

  Pipeline* operator->() { return &*pipeline_; }
  const ParsePlan& plan() const { return plan_; }

 private:
  const ParsePlan& plan_;
  std::optional<Pipeline> pipeline_;
  pg::ExitCallback at_exit_{[this] { pipeline_.reset(); }};
  size_t descriptors_ = 0;
};

// Reads all the files for the ledger marks that the plan's fields have. Bad data is left to the scan that
// asks.
std::vector<MarkUse> find_marks(const ParsePlan& plan, const Files& files, int threads);

}  // namespace fixedwidth
