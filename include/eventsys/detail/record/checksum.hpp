// CRC-32 as in zlib and PNG. It is here so that eventsys::wire needs no library to link.
#pragma once

#include <cstdint>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

/// The checksum of `bytes`, following bytes whose checksum was `before`.
std::uint32_t crc32_of(Text bytes, std::uint32_t before = 0) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "checksum.ipp"
#endif
