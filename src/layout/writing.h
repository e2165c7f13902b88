#pragma once

// The keys that say how and when rows are written.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "layout/keys.h"

namespace fixedwidth {

enum class Strategy : uint8_t { Append };

struct Writing {
  Strategy strategy = Strategy::Append;
};

struct Schedule {};

// Leaves alone what `keys` does not give, so that a record type can override the top of the spec.
void read_writing(Keys& keys, Writing& writing);

Schedule read_schedule(Keys& keys);

}  // namespace fixedwidth
