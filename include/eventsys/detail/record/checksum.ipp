// The bodies for checksum.hpp.
#pragma once

#include "checksum.hpp"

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

  std::uint32_t after[16][256];
};

EVENTSYS_IMPL std::uint32_t crc32_of(Text bytes, std::uint32_t before) noexcept {
  static const CrcTables tables;
  const auto* at = reinterpret_cast<const unsigned char*>(bytes.data);
  const auto& after = tables.after;
  const auto four = [](const unsigned char* of, int more) {
    return tables.after[more + 3][of[0]] ^ tables.after[more + 2][of[1]] ^
           tables.after[more + 1][of[2]] ^ tables.after[more][of[3]];
  };
  std::uint32_t rest = ~before;
  // Only the first four bytes of a step wait for the step before.
  for (; bytes.size >= 16; bytes.size -= 16, at += 16) {
    const std::uint32_t first = rest ^ (std::uint32_t{at[0]} | std::uint32_t{at[1]} << 8 |
                                        std::uint32_t{at[2]} << 16 | std::uint32_t{at[3]} << 24);
    rest = four(at + 4, 8) ^ four(at + 8, 4) ^ four(at + 12, 0) ^
           ((after[15][first & 0xFF] ^ after[14][first >> 8 & 0xFF]) ^
            (after[13][first >> 16 & 0xFF] ^ after[12][first >> 24]));
  }
  for (; bytes.size != 0; --bytes.size) rest = (rest >> 8) ^ after[0][(rest ^ *at++) & 0xFF];
  return ~rest;
}

}  // namespace detail
}  // namespace ev
