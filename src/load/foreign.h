#pragma once

#include "load/relay.h"

namespace fixedwidth {

// For a foreign table whose insert has begun; null where it takes only one row at a time. May longjmp.
Relay* new_foreign_relay(ModifyTableState* state, ResultRelInfo* info);

}  // namespace fixedwidth
