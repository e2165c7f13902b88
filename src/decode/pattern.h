#pragma once

#include <re2/re2.h>

#include <memory>
#include <string_view>

namespace fixedwidth {

using Pattern = std::shared_ptr<const re2::RE2>;

// RE2 takes linear time whatever the pattern. Null for an empty one; `place` and `key` name it in errors.
Pattern compile_pattern(std::string pattern, std::string_view place, std::string_view key);

}  // namespace fixedwidth
