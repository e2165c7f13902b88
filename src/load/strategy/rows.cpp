#include "load/strategy/rows.h"

namespace fixedwidth {

Rows::Rows(TupleDesc descriptor) {
  pg::call([&] {
    store_ = tuplestore_begin_heap(false, false, work_mem);
    slot_ = MakeSingleTupleTableSlot(descriptor, &TTSOpsMinimalTuple);
  });
}

void Rows::rewind() {
  pg::call([&] {
    tuplestore_select_read_pointer(store_, 0);
    tuplestore_rescan(store_);
  });
}

TupleTableSlot* Rows::next() {
  return pg::call([&] {
    CHECK_FOR_INTERRUPTS();
    // A statement may have read them meanwhile, from a position of its own.
    tuplestore_select_read_pointer(store_, 0);
    return tuplestore_gettupleslot(store_, true, false, slot_) ? slot_ : nullptr;
  });
}

void Rows::for_each(const Visitor& visit) {
  rewind();
  pg::call([&] {
    while (tuplestore_gettupleslot(store_, true, false, slot_) && visit(slot_)) CHECK_FOR_INTERRUPTS();
  });
}

Rows Rows::take(uint64_t count) {
  Rows taken(descriptor());
  for (TupleTableSlot* row = nullptr; count > 0 && (row = next()) != nullptr; --count)
    pg::call([&] { taken.add(row); });
  return taken;
}

void Rows::close() {
  pg::call([&] {
    ExecDropSingleTupleTableSlot(slot_);
    tuplestore_end(store_);
  });
}

}  // namespace fixedwidth
