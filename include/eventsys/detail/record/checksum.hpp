// CRC-32 as in zlib and PNG. It is here so that eventsys::wire needs no library to link.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../fields/text.hpp"

namespace ev {
namespace detail {

/// `after[n][byte]` is the remainder of a byte that `n` more follow.
struct CrcTables {
  CrcTables() noexcept {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t rest = byte;
      for (auto& table : after) {
        for (int bit = 0; bit < 8; ++bit) rest = (rest >> 1) ^ (rest % 2 != 0 ? 0xEDB88320U : 0U);
        table[byte] = rest;
      }
    }
  }

  std::uint32_t after[8][256];
};

/// The checksum of `bytes`, following bytes whose checksum was `before`.
inline std::uint32_t crc32_of(Text bytes, std::uint32_t before = 0) noexcept {
  static const CrcTables tables;
  const auto* at = reinterpret_cast<const unsigned char*>(bytes.data);
  std::uint32_t rest = ~before;
  for (; bytes.size >= 8; bytes.size -= 8, at += 8) {
    const auto& after = tables.after;
    rest = after[7][(rest ^ at[0]) & 0xFF] ^ after[6][(rest >> 8 ^ at[1]) & 0xFF] ^
           after[5][(rest >> 16 ^ at[2]) & 0xFF] ^ after[4][rest >> 24 ^ at[3]] ^ after[3][at[4]] ^
           after[2][at[5]] ^ after[1][at[6]] ^ after[0][at[7]];
  }
  for (; bytes.size != 0; --bytes.size) rest = (rest >> 8) ^ tables.after[0][(rest ^ *at++) & 0xFF];
  return ~rest;
}

}  // namespace detail
}  // namespace ev
