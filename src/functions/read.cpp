#include "functions/read.h"

#include "functions/arguments.h"
#include "pg/settings.h"

namespace fixedwidth {
namespace {

Destination column_definition_list(TupleDesc columns, bool as_tuples) {
  Destination wanted;
  wanted.descriptor = columns;
  wanted.name = "the column definition list";
  wanted.takes_tuples = as_tuples;
  return wanted;
}

Pipeline::Options read_options(const ParsePlan& plan, const Files& files, bool reads_all) {
  Pipeline::Options options;
  options.threads = settings::threads;
  if (!reads_all) options.find_marks = [&] { return find_marks(plan, files, settings::threads); };
  return options;
}

}  // namespace

ReadCall::ReadCall(FunctionCallInfo call, TupleDesc columns, bool reads_all)
    : columns_(columns),
      layout_(layout_argument(call)),
      files_(Files::of_argument(call, 1)),
      bound_(*layout_, RowSource::destinations(*layout_, column_definition_list(columns, reads_all))),
      rows_(bound_, files_, read_options(*bound_.plan, files_, reads_all)) {}

bool ReadCall::may_query() const {
  return std::ranges::any_of(
      bound_.makers, [](const RowMaker& maker) { return maker.may_query() || maker.may_read_new_rows(); });
}

void ReadCall::read_into(Tuplestorestate* store) {
  pg::call([&] {
    TupleTableSlot* slot = ExecStoreAllNullTuple(MakeSingleTupleTableSlot(columns_, &TTSOpsVirtual));
    for (HeapTuple formed = nullptr; rows_.next(slot->tts_values, slot->tts_isnull, &formed);
         formed = nullptr) {
      if (formed != nullptr) {
        tuplestore_puttuple(store, formed);
      } else {
        tuplestore_putvalues(store, columns_, slot->tts_values, slot->tts_isnull);
      }
    }
    ExecDropSingleTupleTableSlot(slot);
  });
}

// Runs only where the planner has kept the Function Scan. See read_planning.cpp.
FIXEDWIDTH_FUNCTION(fixedwidth_read) {
  const ResultSet result(fcinfo);
  ReadCall call(fcinfo, result.descriptor(), true);
  call.read_into(result.store());
  call.rows().report();
  return 0;
}

// Answers no request. The planner loads this library in order to ask, which installs our hook in time.
FIXEDWIDTH_FUNCTION(fixedwidth_read_support) { PG_RETURN_POINTER(nullptr); }

bool is_plain_read_function(Oid function) {
  // Looking up another extension's function would load its library.
  if (!OidIsValid(get_func_support(function))) return false;
  FmgrInfo info;
  fmgr_info(function, &info);
  return info.fn_addr == fixedwidth_read && !info.fn_strict;
}

}  // namespace fixedwidth
