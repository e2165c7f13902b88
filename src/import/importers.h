#pragma once

#include <string_view>

#include "import/overrides.h"

// Each importer reads a layout whose lines end in LF, and takes out of the overrides the keys meant for it.
namespace fixedwidth::importing {

Json import_copybook(std::string_view source, Overrides& overrides);
Json import_csvkit(std::string_view source, Overrides& overrides);
Json import_ddi(std::string_view source, Overrides& overrides);
Json import_fairway(std::string_view source, Overrides& overrides);
Json import_starlake(std::string_view source, Overrides& overrides);
Json import_starlake_reference(std::string_view source, Overrides& overrides);

}  // namespace fixedwidth::importing
