#pragma once

#include "server/guard.h"

namespace fixedwidth {

// Whether Citus or TimescaleDB keeps the table's rows elsewhere. It looks like a heap, but a direct insert
// would vanish.
bool is_intercepted(Relation relation);

}  // namespace fixedwidth
