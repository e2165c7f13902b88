#include "load/check.h"

#include "load/seen_keys.h"
#include "load/strategy/delivery.h"
#include "load/targets.h"
#include "server/judge.h"
#include "server/settings.h"

namespace fixedwidth {
namespace {

class Checker {
 public:
  Checker(Targets& targets, const Files& files, const std::function<void(const Finding&)>& report)
      : targets_(targets), files_(files), report_(report) {}

  // Damage ends the reading of one file, and the next is read by a new feed.
  void run() {
    while (next_file_ < files_.entries.size()) read_on();
  }

 private:
  void read_on() {
    Pipeline::Options options;
    options.threads = settings::threads;
    options.next_input = [this, number = next_file_]() mutable { return Feed::input_of(files_, number++); };
    options.lists_mismatches = true;
    Feed feed(*targets_.bound().plan, files_, options);
    Screen screen(targets_.bound(), feed->describer(), &targets_, true);
    const auto list = [&](const Batch& batch, const Row& row, const Problem& problem, Judge::Fate /*fate*/) {
      report_mismatches(batch, row.record);
      report_({batch.chunk.origin->path, batch.line(row.record),
               describe(feed->describer(), batch.chunk, problem)});
    };
    Judge judge(feed, screen, list, true);

    while (Batch* batch = feed->next()) {
      next_mismatch_ = 0;
      for (size_t done = 0; done < batch->rows.size();) {
        const std::span<Candidate> candidates = screen.run(*batch, done);
        pg::call([&] { judge_all(*batch, candidates, judge); });
        done += candidates.size();
      }
      report_mismatches(*batch, UINT32_MAX);
      if (batch->failure) {
        Finding finding{
            batch->chunk.origin ? batch->chunk.origin->path : files_.entries[next_file_].path, {}, {}};
        finding.words.problem = batch->failure->message;
        report_(finding);
      }
      if (batch->failure || batch->ends_file()) ++next_file_;
      if (batch->failure) break;
    }
    screen.finish();
  }

  void report_mismatches(const Batch& batch, uint32_t before) {
    for (; next_mismatch_ < batch.mismatches.size(); ++next_mismatch_) {
      const auto& [record, problem] = batch.mismatches[next_mismatch_];
      if (record >= before) return;
      Finding finding{batch.chunk.origin->path, batch.line(record), {}};
      finding.words.problem = problem;
      report_(finding);
    }
  }

  void judge_all(const Batch& batch, std::span<Candidate> candidates, Judge& judge) {
    for (Candidate& candidate : candidates) {
      if (!judge.admit(batch, candidate)) continue;
      const Row& row = *candidate.row;
      if (ErrorData* duplicate = find_duplicate(candidate)) {
        judge.reject(batch, row, {{Outcome::Deferred, row.record, row.type}, duplicate});
      } else {
        judge.accept(batch, candidate);
      }
    }
  }

  // A merge deals with the keys that repeat, and a trigger may change any.
  ErrorData* find_duplicate(Candidate& candidate) {
    const int index = targets_.table_of(candidate.row->type);
    if (index == Targets::kNone) return nullptr;
    const Writing& writing = targets_.recipients().all[index].writing;
    if (candidate.leaf->unique_indexes == NIL || candidate.leaf->has_row_triggers || writing.upserts())
      return nullptr;
    CHECK_FOR_INTERRUPTS();
    Table& table = targets_.tables()[index];
    Leaf& leaf = *candidate.leaf;
    ResetPerTupleExprContext(table.estate());
    MemoryContext caller = MemoryContextSwitchTo(GetPerTupleMemoryContext(table.estate()));
    ExecStoreHeapTuple(&candidate.tuple, leaf.slot, false);
    const bool keeps_rows = writing.strategy == Strategy::Append && leaf.relation()->rd_tableam != nullptr;
    ErrorData* duplicate = keeps_rows ? table.find_duplicate(leaf) : nullptr;
    if (duplicate == nullptr) {
      if (const Oid repeated = seen_.add(leaf, table.estate())) duplicate = Table::duplicate_in(repeated);
    }
    MemoryContextSwitchTo(caller);
    return duplicate;
  }

  Targets& targets_;
  const Files& files_;
  const std::function<void(const Finding&)>& report_;
  size_t next_file_ = 0;
  size_t next_mismatch_ = 0;  // of the batch at hand
  SeenKeys seen_;
};

}  // namespace

void check(const Layout& layout, const Files& files, Oid target,
           const std::function<void(const Finding&)>& report) {
  // It fits an integer column, and is no earlier load's.
  constexpr int64_t kLoadId = INT32_MAX;
  const Recipients recipients(layout, target);
  for (const Delivery& delivery : split_by_partition(layout, recipients, files)) {
    Targets targets(layout, recipients,
                    {.dry_run = true, .load_id = kLoadId, .partitions = delivery.partitions});
    Checker(targets, delivery.files, report).run();
    targets.close();
  }
}

}  // namespace fixedwidth
