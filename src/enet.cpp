// The compiled bodies of eventsys/enet.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/enet/certificates.ipp>
#include <eventsys/detail/enet/client.ipp>
#include <eventsys/detail/enet/connection.ipp>
#include <eventsys/detail/enet/datagram.ipp>
#include <eventsys/detail/enet/host.ipp>
#include <eventsys/detail/enet/numbered_cipher.ipp>
#include <eventsys/detail/enet/openssl.ipp>
#include <eventsys/detail/enet/packets.ipp>
#include <eventsys/detail/enet/send_window.ipp>
#include <eventsys/detail/enet/server.ipp>
#include <eventsys/detail/enet/tls_context.ipp>
#include <eventsys/detail/enet/tls_session.ipp>
#include <eventsys/detail/enet/transport.ipp>
#include <eventsys/detail/enet/upkeep.ipp>
