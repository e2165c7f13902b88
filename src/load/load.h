#pragma once

#include "layout/layout.h"
#include "load/history.h"
#include "server/files.h"

namespace fixedwidth {

// Loads the files, all or nothing, and records that in the history of the extension in `schema`. `target` is
// the call's, and may be invalid.
Counts load(const Layout& layout, const Files& files, Oid target, Oid schema);

}  // namespace fixedwidth
