// Our headers after those of Xlib and libev, and after the macros of windows.h, Qt and Unreal.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <ev++.h>
// These must come second.
#include "../support/foreign_macros.hpp"
// And these third.
#include "every_header.hpp"

static_assert(None == 0 && min(1, 2) == 1, "the macros are still the user's");
