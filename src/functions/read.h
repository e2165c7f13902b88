#pragma once

#include "rows/row_source.h"

namespace fixedwidth {

// The rows of one call of fixedwidth_read. The call's arguments must outlive it.
class ReadCall {
 public:
  // With `reads_all`, the caller uses `read_into`, and the threads form the rows' tuples where they can.
  ReadCall(FunctionCallInfo call, TupleDesc columns, bool reads_all);

  RowSource& rows() { return rows_; }
  // Whether an expression or a domain's check may read a table.
  bool may_query() const;
  // Adds all the rows to `store`.
  void read_into(Tuplestorestate* store);

 private:
  TupleDesc columns_;
  std::shared_ptr<const Layout> layout_;
  Files files_;
  BoundSpec bound_;
  RowSource rows_;
};

// False for any other function, and for a fixedwidth_read that has been altered to be STRICT, to be SECURITY
// DEFINER or to SET something. May longjmp.
bool is_plain_read_function(Oid function);

}  // namespace fixedwidth
