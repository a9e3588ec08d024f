// One connection's encryption: the TLS handshake, and then sealing and opening its packets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "numbered_cipher.hpp"
#include "packets.hpp"
#include "tls_context.hpp"

namespace ev {
namespace detail {

/// A reliable packet is sealed in TLS records, each with so many bytes of it but the last.
constexpr std::size_t record_content = 16384;
constexpr std::size_t record_overhead = 22;

/// The most that a packet takes once it is sealed, with either delivery.
constexpr std::size_t sealed_size(std::size_t packet) noexcept {
  return packet + longest_size_prefix +
         record_overhead * ((packet + longest_size_prefix) / record_content + 1);
}

/// What sealing adds to a packet of under 16 KiB, at most: a record and a size of two bytes, or a
/// number and a tag.
constexpr std::size_t batch_seal = 24;

/// A connection gives back a buffer that a burst has grown past this.
constexpr std::size_t kept_buffer_bytes = 2048;

/// The largest packet that the other end takes until the handshake is done.
constexpr std::size_t largest_client_flight = 16384;
constexpr std::size_t largest_server_flight = 65536;

/// After a call for the handshake or a reliable packet has returned false, `failure` tells why, and
/// `take_output` may hold an alert for the other end. The session is of no further use then.
class TlsSession : NonCopyable {
 public:
  explicit TlsSession(const TlsContext& context);

  bool is_established() const noexcept { return is_established_; }
  const std::string& failure() const noexcept { return failure_; }

  /// Takes the other end's next flight, which must be whole. A client begins with an empty one.
  bool shake_hands(Text flight);

  /// What the handshake or a failure has left to be sent.
  std::string take_output();

  /// Reliable packets must be sent in the order in which they were sealed.
  std::string seal(Text packet, Delivery delivery);

  bool open_reliable(Text sealed, std::string& packet);

  /// False for one that repeats or is late, and is not worth opening.
  bool is_newer(Text unreliable) const noexcept { return incoming_.is_newer(unreliable); }

  /// False if it is not newer, or not authentic. That does the session no harm.
  bool open_unreliable(Text sealed, std::string& packet);

  /// Stands for a reason in ENet's disconnect, which is not sealed. Only the two ends know it.
  std::uint32_t code_for(LeaveReason reason) const noexcept;

  /// False, with `reason` unchanged, if the code is not from the other end.
  bool read_code(std::uint32_t code, LeaveReason& reason) const noexcept;

 private:
  enum : std::size_t { code_count = 16, code_bytes = 4 };

  void feed(Text bytes);
  bool has_unread_input() const noexcept;
  void append_output(std::string& out);
  void export_secrets();

  /// Returns false. `otherwise` is the cause if OpenSSL knows of none.
  bool fail(const char* otherwise);

  OpenSslPointer<ssl_st> ssl_{nullptr, nullptr};
  NumberedCipher outgoing_;
  NumberedCipher incoming_;
  unsigned char codes_[code_count][code_bytes] = {};
  bool is_established_ = false;
  std::string failure_;
};

/// Answers a client in memory, and throws Error if that shows that no client could join.
void rehearse_handshake(const TlsServerContext& context);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "tls_session.ipp"
#endif
