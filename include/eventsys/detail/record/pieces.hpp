// The numbered, checksummed pieces in which a recording is written.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../wire/basics.hpp"
#include "checksum.hpp"

namespace ev {
namespace detail {

/// A recorder hands its records to the stream once they take this much.
constexpr std::size_t piece_bytes = 4096;

/// What precedes a piece's records. It is MessagePack of a fixed size with a checksum of its own,
/// so that a damaged size is not mistaken for a cut.
struct PieceHead {
  enum : std::size_t { encoded_size = 29 };

  std::uint64_t number;
  std::uint64_t size;
  std::uint32_t checksum;  // Of the records of this piece and all before it.

  /// Writes `encoded_size` bytes.
  void write(char* bytes) const noexcept;

  /// Reads `encoded_size` bytes. False if they are damaged.
  bool read(const char* bytes) noexcept;

 private:
  template <class Number>
  static void put(char* tag, Number value) noexcept {
    *tag = sizeof value == 8 ? '\xcf' : '\xce';
    for (std::size_t at = sizeof value; at != 0; --at, value >>= 8) {
      tag[at] = static_cast<char>(value & 0xFF);
    }
  }

  template <class Number>
  static Number get(const char* tag) noexcept {
    Number value = 0;
    for (std::size_t at = 1; at <= sizeof value; ++at) {
      value = value << 8 | static_cast<unsigned char>(tag[at]);
    }
    return value;
  }
};

/// Where a writer or a reader stands among the pieces.
class PieceChain {
 public:
  /// The head of the next piece, which holds these records.
  PieceHead add(Text records) noexcept {
    checksum_ = crc32_of(records, checksum_);
    return PieceHead{count_++, records.size, checksum_};
  }

  /// The next piece's head. Throws a WireFault unless it is that.
  PieceHead read_head(const char* bytes, const WireLimits& limits) const;

  /// Throws a WireFault unless these are the records that `head` was written for.
  void read_records(const PieceHead& head, Text records);

 private:
  WireFault damage() const;

  std::uint64_t count_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "pieces.ipp"
#endif
