// The compiled bodies of eventsys/timers.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/timers/blocks.ipp>
#include <eventsys/detail/timers/heap.ipp>
#include <eventsys/detail/timers/schedule.ipp>
#include <eventsys/detail/timers/timers.ipp>
