// Under NO_STRICT a module's handle has another type in windows.h, whether that comes first or
// last.
#if defined(WINDOWS_FIRST)
#define NO_STRICT
#include <windows.h>
#endif

#include <eventsys/plugin.hpp>
#include <eventsys/trace.hpp>

#if !defined(WINDOWS_FIRST)
#define NO_STRICT
#include <windows.h>
#endif

static_assert(std::is_same<HMODULE, void*>::value, "NO_STRICT is in force");
