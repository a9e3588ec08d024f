// The compiled bodies of eventsys/mailbox.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/mailbox/chain.ipp>
#include <eventsys/detail/mailbox/envelope.ipp>
#include <eventsys/detail/mailbox/lane.ipp>
#include <eventsys/detail/mailbox/lane_reader.ipp>
#include <eventsys/detail/mailbox/lane_writer.ipp>
#include <eventsys/detail/mailbox/lanes.ipp>
#include <eventsys/detail/mailbox/spare_chunks.ipp>
#include <eventsys/detail/mailbox/wakeups.ipp>
