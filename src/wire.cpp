// The compiled bodies of eventsys/wire.hpp.
#if !defined(EVENTSYS_COMPILED)
#define EVENTSYS_COMPILED
#endif

#include <eventsys/detail/wire/basics.ipp>
#include <eventsys/detail/wire/codec.ipp>
#include <eventsys/detail/wire/failure_text.ipp>
#include <eventsys/detail/wire/layout.ipp>
#include <eventsys/detail/wire/peer_board.ipp>
#include <eventsys/detail/wire/reader.ipp>
#include <eventsys/detail/wire/tokens.ipp>
#include <eventsys/detail/wire/writer.ipp>
