#include "functions/arguments.h"
#include "server/rows.h"
#include "server/settings.h"

namespace fixedwidth {

FIXEDWIDTH_FUNCTION(fixedwidth_read) {
  const Layout layout = layout_argument(fcinfo);
  const Files files = Files::of_argument(fcinfo, 1);
  const ResultSet result(fcinfo);
  Destination wanted;
  wanted.descriptor = result.descriptor();
  wanted.name = "the column definition list";
  Bound bound(layout, Rows::destinations(layout, wanted));
  Pipeline::Options options;
  options.threads = settings::threads;
  Rows rows(bound, files, options);

  pg::call([&] {
    TupleTableSlot* slot = ExecStoreAllNullTuple(MakeSingleTupleTableSlot(wanted.descriptor, &TTSOpsVirtual));
    while (rows.next_easily(slot->tts_values, slot->tts_isnull) ||
           rows.next(slot->tts_values, slot->tts_isnull)) {
      tuplestore_putvalues(result.store(), wanted.descriptor, slot->tts_values, slot->tts_isnull);
    }
    ExecDropSingleTupleTableSlot(slot);
  });
  rows.report();
  return 0;
}

}  // namespace fixedwidth
