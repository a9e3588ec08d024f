// Every header that needs no library, and each other one whose WITH_ macro is defined.
#include <eventsys.h>

#include <eventsys/catalog.hpp>
#include <eventsys/mailbox.hpp>
#include <eventsys/plugin.hpp>
#include <eventsys/routing.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/timers.hpp>
#include <eventsys/trace.hpp>
#if defined(__cpp_impl_coroutine)
#include <eventsys/coro.hpp>
#endif
#if defined(WITH_WIRE)
#include <eventsys/link.hpp>
#include <eventsys/record.hpp>
#endif
#if defined(WITH_NATS)
#include <eventsys/nats.hpp>
#endif
#if defined(WITH_ENET)
#include <eventsys/enet.hpp>
#endif
#if defined(WITH_LUA)
#include <eventsys/lua.hpp>
#endif
#if defined(WITH_INSPECTOR)
#include <eventsys/inspector.hpp>
#endif
