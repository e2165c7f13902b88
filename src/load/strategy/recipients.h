#pragma once

#include <vector>

#include "layout/layout.h"
#include "server/guard.h"

namespace fixedwidth {

// The table that a record type goes to, if any.
Oid target_of(const Layout& layout, const RecordType& type, Oid call_target);

// A target, and how it is written.
struct Recipient {
  Oid target = InvalidOid;
  Oid receiver = InvalidOid;  // takes the rows: the target, or the partition that `attach` builds
  Writing writing;
  bool staged = false;  // its rows wait until the input has ended

  bool is(Strategy strategy) const { return writing.strategy == strategy; }
  // `relation "t"`
  std::string name() const;
};

// The distinct targets of a spec's record types. Finding them takes no lock.
struct Recipients {
  static constexpr int kNone = -1;

  Recipients(const Layout& layout, Oid call_target);

  // Of the recipients with that strategy.
  std::vector<Oid> targets(Strategy strategy) const;

  std::vector<Recipient> all;
  std::vector<int> of_type;  // an index of `all`, or kNone
};

}  // namespace fixedwidth
