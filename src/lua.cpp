// The compiled bodies of eventsys/lua.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/lua/calls.ipp>
#include <eventsys/detail/lua/handler.ipp>
#include <eventsys/detail/lua/host.ipp>
#include <eventsys/detail/lua/lua.ipp>
#include <eventsys/detail/lua/pull.ipp>
#include <eventsys/detail/lua/push.ipp>
#include <eventsys/detail/lua/setup.ipp>
