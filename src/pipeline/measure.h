#pragma once

#include "input/splitter.h"
#include "pipeline/plan.h"

namespace fixedwidth {

// The lengths of the records of one origin, where nothing separates them. `origin` must outlive the result.
RecordLengths lengths_of_records(const Plan& plan, const Origin& origin);

}  // namespace fixedwidth
