#pragma once

namespace fixedwidth::settings {

extern int threads;
extern char* directories;

}  // namespace fixedwidth::settings
