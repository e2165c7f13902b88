#include "server/feed.h"

#include <set>

namespace fixedwidth {
namespace {

std::set<Feed*>& live_feeds() {
  static std::set<Feed*> feeds;
  return feeds;
}

}  // namespace

Feed::Feed(const Plan& plan, const Files& files, Pipeline::Options options) : plan_(plan) {
  static bool registered = false;
  if (!registered) pg::call(before_shmem_exit, &Feed::stop_all, Datum{0});
  registered = true;

  const size_t open_at_once =
      std::min(files.entries.size(), options.threads > 0 ? Pipeline::kInputsAhead + 1 : 1);
  options.check_interrupts = pg::check_interrupts;
  if (!options.next_input) {
    options.next_input = [&files, number = size_t{0}]() mutable { return input_of(files, number++); };
  }
  pipeline_.emplace(plan, std::move(options));
  live_feeds().insert(this);
  while (descriptors_ < open_at_once && pg::call(AcquireExternalFD)) ++descriptors_;
}

std::optional<Input> Feed::input_of(const Files& files, size_t number) {
  if (number >= files.entries.size()) return std::nullopt;
  return Input{files.open(number), number, Range()};
}

Feed::~Feed() {
  pipeline_.reset();
  live_feeds().erase(this);
  for (; descriptors_ > 0; --descriptors_) ReleaseExternalFD();
}

// A FATAL error unwinds nothing.
void Feed::stop_all(int /*code*/, Datum /*argument*/) {
  for (Feed* feed : live_feeds()) feed->pipeline_.reset();
}

}  // namespace fixedwidth
