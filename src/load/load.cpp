#include "load/load.h"

#include <iomanip>

#include "common/text.h"
#include "load/loader.h"
#include "load/strategy/attach.h"
#include "load/strategy/delivery.h"
#include "load/strategy/locks.h"
#include "load/strategy/swap.h"
#include "load/strategy/truncation.h"

namespace fixedwidth {
namespace {

void announce(const Counts& counts, uint64_t bytes, TimestampTz started) {
  const double seconds =
      static_cast<double>(std::max<int64_t>(GetCurrentTimestamp() - started, 1)) / USECS_PER_SEC;
  pg::notice(concat("loaded ", counts.loaded, counts.loaded == 1 ? " row" : " rows", ", rejected ",
                    counts.rejected, counts.skipped > 0 ? concat(", skipped ", counts.skipped) : "",
                    counts.nulled > 0 ? concat(", nulled ", counts.nulled) : "", ", in ", std::fixed,
                    std::setprecision(3), seconds, " s (", std::setprecision(0),
                    static_cast<double>(counts.loaded) / seconds, " rows/s, ", std::setprecision(1),
                    static_cast<double>(bytes) / 1e6 / seconds, " MB/s)"));
}

// Else a file of bad records would replace good rows.
void require_reject_limit(const Layout& layout, const Recipients& recipients) {
  for (const Recipient& recipient : recipients.all) {
    if (!layout.tolerant() || layout.reject_limit || recipient.writing.only_adds()) continue;
    throw spec_error("",
                     concat("the strategy ", quote(name_of(recipient.writing.strategy)),
                            R"( needs "reject_limit", unless "on_error" is "stop")"),
                     R"(Say how many bad records may be left out, such as 10 or "1%".)");
  }
}

Counts deliver(const Layout& layout, Recipients recipients, const Delivery& delivery, History& history) {
  std::vector<Attachment> attachments;
  for (const auto& [index, partition] : delivery.partitions) {
    Recipient& recipient = recipients.all[index];
    recipient.receiver =
        attachments.emplace_back(recipient.target, partition, recipients.all.size() == 1).table();
  }
  // We run inside a query, but our rows must be those of a command of their own.
  pg::call([] {
    CommandCounterIncrement();
    PushCopiedSnapshot(GetTransactionSnapshot());
    UpdateActiveSnapshotCommandId();
  });
  Targets targets(layout, recipients, {.load_id = history.load_id()});
  const Counts counts = Loader(targets, delivery.files, history).run();
  targets.close();
  history.flush();
  pg::call([] {
    PopActiveSnapshot();
    CommandCounterIncrement();
  });
  for (const Attachment& attachment : attachments) attachment.finish();
  return counts;
}

}  // namespace

Counts load(const Layout& layout, const Files& files, Oid target, Oid schema) {
  const TimestampTz started = GetCurrentTimestamp();
  if (!OidIsValid(target) && !layout.has_records) {
    throw Error(sqlstate::kNullArgument, "the target is NULL",
                R"(Only a spec whose "records" name their own targets can do without one.)");
  }
  pg::call([] {
    PreventCommandIfParallelMode("fixedwidth_load");
    PreventCommandDuringRecovery("fixedwidth_load");
  });
  const Recipients recipients = lock_recipients(layout, target);
  require_reject_limit(layout, recipients);
  const std::vector<Delivery> deliveries = split_by_partition(layout, recipients, files);

  History history(schema);
  truncate_tables(recipients.targets(Strategy::Overwrite));
  const Swap swap(recipients.targets(Strategy::Swap));
  Counts counts;
  for (const Delivery& delivery : deliveries) counts += deliver(layout, recipients, delivery, history);
  swap.check_references();
  swap.shut_readers_out();
  announce(counts, files.total_size(), started);
  return counts;
}

}  // namespace fixedwidth
