#include "rows/backend_pipeline.h"

#include "pg/settings.h"

namespace fixedwidth {

BackendPipeline::BackendPipeline(const ParsePlan& plan, const Files& files, Pipeline::Options options)
    : plan_(plan) {
  const size_t open_at_once =
      std::min(files.entries.size(), options.threads > 0 ? Pipeline::kInputsAhead + 1 : 1);
  options.check_interrupts = pg::check_interrupts;
  options.ahead_bytes = settings::maintenance_bytes();
  if (!options.next_input) {
    options.next_input = [&files, number = size_t{0}]() mutable { return input_of(files, number++); };
  }
  pipeline_.emplace(plan, std::move(options));
  while (descriptors_ < open_at_once && pg::call(AcquireExternalFD)) ++descriptors_;
}

std::optional<Input> BackendPipeline::input_of(const Files& files, size_t number) {
  if (number >= files.entries.size()) return std::nullopt;
  return Input{files.open(number), number, Range()};
}

BackendPipeline::~BackendPipeline() {
  pipeline_.reset();
  for (; descriptors_ > 0; --descriptors_) ReleaseExternalFD();
}

std::vector<MarkUse> find_marks(const ParsePlan& plan, const Files& files, int threads) {
  std::vector<MarkUse> marks;
  // A damaged file ends its pipeline, so each file has its own.
  for (size_t number = 0; number < files.entries.size(); ++number) {
    Pipeline::Options options;
    options.threads = threads;
    std::optional<Input> input = BackendPipeline::input_of(files, number);
    options.next_input = [&] { return std::exchange(input, std::nullopt); };
    BackendPipeline pipeline(plan, files, options);
    while (Batch* batch = pipeline->next()) {
      for (const MarkUse& use : batch->marks) note_mark(marks, use);
      batch->failure.reset();
    }
  }
  return marks;
}

}  // namespace fixedwidth
