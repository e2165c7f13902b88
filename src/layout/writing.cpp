#include "layout/writing.h"

namespace fixedwidth {

void read_writing(Keys& keys, Writing& writing) {
  set_if(writing.strategy, keys.keyword<Strategy>("strategy", {"append"}));
}

Schedule read_schedule(Keys& /*keys*/) { return {}; }

}  // namespace fixedwidth
