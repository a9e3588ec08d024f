// The compiled bodies of eventsys/enet.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/enet/connection.ipp>
#include <eventsys/detail/enet/enet.ipp>
#include <eventsys/detail/enet/host.ipp>
#include <eventsys/detail/enet/packets.ipp>
#include <eventsys/detail/enet/send_window.ipp>
#include <eventsys/detail/enet/transport.ipp>
#include <eventsys/detail/enet/upkeep.ipp>
