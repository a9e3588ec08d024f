// The compiled bodies of eventsys/coro.hpp. It needs C++20.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/support/config.hpp>

#if EVENTSYS_HAS_COROUTINES
#include <eventsys/detail/coro/cancel.ipp>
#include <eventsys/detail/coro/coro.ipp>
#include <eventsys/detail/coro/runner.ipp>
#include <eventsys/detail/coro/task_state.ipp>
#include <eventsys/detail/coro/waits.ipp>
#endif
