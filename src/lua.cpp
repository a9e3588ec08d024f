// The compiled bodies of eventsys/lua.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/lua/calls.ipp>
#include <eventsys/detail/lua/changes.ipp>
#include <eventsys/detail/lua/ffi.ipp>
#include <eventsys/detail/lua/handler.ipp>
#include <eventsys/detail/lua/host.ipp>
#include <eventsys/detail/lua/lua.ipp>
#include <eventsys/detail/lua/nesting.ipp>
#include <eventsys/detail/lua/pull.ipp>
#include <eventsys/detail/lua/push.ipp>
#include <eventsys/detail/lua/reach.ipp>
#include <eventsys/detail/lua/roster.ipp>
#include <eventsys/detail/lua/setup.ipp>
