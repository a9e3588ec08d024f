// Seals the unreliable packets of one direction. TLS cannot, since it allows no loss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../extension/text.hpp"
#include "openssl.hpp"

namespace ev {
namespace detail {

/// ChaCha20-Poly1305, with each packet's number as its nonce. It either seals or opens. Use it
/// within an OwnErrorQueue.
class NumberedCipher {
 public:
  enum : std::size_t { key_bytes = 32, number_bytes = 8, tag_bytes = 16 };

  void set_key(const unsigned char* key, bool seals);

  std::string seal(Text packet);

  /// Whether a packet claims to follow the last that was opened. No other is worth opening.
  bool is_newer(Text sealed) const noexcept;

  /// False if it is not newer, or not authentic.
  bool open(Text sealed, std::string& packet);

 private:
  static std::uint64_t number_of(Text sealed) noexcept;

  /// Encrypts `in`, or decrypts it if there is a tag. `number` points to the packet's.
  bool transform(const char* number, Text in, char* out, char* expected_tag = nullptr) noexcept;

  OpenSslPointer<evp_cipher_ctx_st> cipher_{nullptr, nullptr};
  std::uint64_t last_number_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "numbered_cipher.ipp"
#endif
