#include "load/load.h"

#include <iomanip>

#include "common/text.h"
#include "load/loader.h"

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

}  // namespace

Counts load(const Layout& layout, const Files& files, Oid target, Oid schema) {
  const TimestampTz started = GetCurrentTimestamp();
  if (!OidIsValid(target) && !layout.has_records) {
    throw Error(sqlstate::kNullArgument, "the target is NULL",
                R"(Only a spec whose "records" name their own targets can do without one.)");
  }
  for (const RecordType& type : layout.types) {
    if (type.writing.strategy == Strategy::Append) continue;
    throw Error(sqlstate::kNotSupported,
                concat("cannot yet load by ", quote(name_of(type.writing.strategy))));
  }
  // We run inside a query, but our rows must be those of a command of their own.
  pg::call([] {
    PreventCommandIfParallelMode("fixedwidth_load");
    PreventCommandDuringRecovery("fixedwidth_load");
    CommandCounterIncrement();
    PushCopiedSnapshot(GetTransactionSnapshot());
    UpdateActiveSnapshotCommandId();
  });

  History history(schema);
  Targets targets(layout, {target, false, history.load_id()});
  for (const Table& table : targets.tables()) {
    if (!table.relation()->rd_islocaltemp) pg::call(PreventCommandIfReadOnly, "fixedwidth_load");
  }
  const Counts counts = Loader(targets, files, history).run();
  targets.close();
  history.flush();

  pg::call([] {
    PopActiveSnapshot();
    CommandCounterIncrement();
  });
  announce(counts, files.total_size(), started);
  return counts;
}

}  // namespace fixedwidth
