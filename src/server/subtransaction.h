#pragma once

#include "server/guard.h"

namespace fixedwidth::pg {

// Runs `work`, which may throw. An error that a row may be to blame for is returned, with the work undone.
ErrorData* attempt_rows(const std::function<void()>& work);

}  // namespace fixedwidth::pg
