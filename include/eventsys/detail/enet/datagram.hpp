// Reads an ENet datagram before ENet does.
#pragma once

#include <enet/enet.h>

#include <cstddef>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

/// The index of the peer that a datagram is for. It is past all peers if there is none.
std::size_t peer_index_of(Text datagram) noexcept;

/// Whether it claims a packet of more fragments than bytes. ENet 1.3.17 would clear 128 KiB for
/// each such claim of 25 bytes.
bool has_false_fragment(Text datagram) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "datagram.ipp"
#endif
