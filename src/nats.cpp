// The compiled bodies of eventsys/nats.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/nats/callbacks.ipp>
#include <eventsys/detail/nats/nats.ipp>
#include <eventsys/detail/nats/session.ipp>
#include <eventsys/detail/nats/setup.ipp>
