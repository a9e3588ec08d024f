// The compiled bodies of eventsys/routing.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/routing/bubbling.ipp>
#include <eventsys/detail/routing/climb.ipp>
#include <eventsys/detail/routing/event_set.ipp>
#include <eventsys/detail/routing/shared_handler.ipp>
