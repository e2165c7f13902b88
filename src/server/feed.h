#pragma once

#include "pipeline/pipeline.h"
#include "server/files.h"

namespace fixedwidth {

// A pipeline inside the backend: its descriptors are accounted for, it answers interrupts, and its threads
// end before the process does.
class Feed {
 public:
  // Without `next_input`, it reads all of `files` in order. `plan` and `files` must outlive it.
  Feed(const Plan& plan, const Files& files, Pipeline::Options options);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  // The whole of one file; nothing past the last.
  static std::optional<Input> input_of(const Files& files, size_t number);

  Pipeline* operator->() { return &*pipeline_; }
  const Plan& plan() const { return plan_; }

 private:
  static void stop_all(int code, Datum argument);

  const Plan& plan_;
  std::optional<Pipeline> pipeline_;
  size_t descriptors_ = 0;
};

}  // namespace fixedwidth
