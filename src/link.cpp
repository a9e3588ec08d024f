// The compiled bodies of eventsys/link.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/link/audience.ipp>
#include <eventsys/detail/link/backlog.ipp>
#include <eventsys/detail/link/calls.ipp>
#include <eventsys/detail/link/events.ipp>
#include <eventsys/detail/link/field_digest.ipp>
#include <eventsys/detail/link/format.ipp>
#include <eventsys/detail/link/inbox.ipp>
#include <eventsys/detail/link/incidents.ipp>
#include <eventsys/detail/link/link.ipp>
#include <eventsys/detail/link/outbox.ipp>
#include <eventsys/detail/link/port.ipp>
#include <eventsys/detail/link/quotas.ipp>
#include <eventsys/detail/link/receipt.ipp>
#include <eventsys/detail/link/receiver.ipp>
#include <eventsys/detail/link/retained_values.ipp>
#include <eventsys/detail/link/roster.ipp>
#include <eventsys/detail/link/send_backlogs.ipp>
#include <eventsys/detail/link/send_order.ipp>
#include <eventsys/detail/link/state.ipp>
#include <eventsys/detail/link/transport.ipp>
#include <eventsys/detail/link/unhandled.ipp>
