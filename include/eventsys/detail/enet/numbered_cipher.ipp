// The bodies for numbered_cipher.hpp.
#pragma once

#include <openssl/evp.h>

#include <cstring>

#include "numbered_cipher.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void NumberedCipher::set_key(const unsigned char* key, bool seals) {
  cipher_ = own_from_openssl(EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
  expect_of_openssl(EVP_CipherInit_ex2(cipher_.get(), EVP_chacha20_poly1305(), key, nullptr,
                                       seals ? 1 : 0, nullptr) == 1);
}

EVENTSYS_IMPL std::string NumberedCipher::seal(Text packet) {
  std::string sealed(number_bytes + packet.size + tag_bytes, '\0');
  ++last_number_;
  for (std::size_t at = 0; at < number_bytes; ++at)
    sealed[at] = static_cast<char>(last_number_ >> (8 * (number_bytes - 1 - at)));
  expect_of_openssl(transform(sealed.data(), packet, &sealed[number_bytes]) &&
                    EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_AEAD_GET_TAG, tag_bytes,
                                        &sealed[number_bytes + packet.size]) == 1);
  return sealed;
}

EVENTSYS_IMPL bool NumberedCipher::is_newer(Text sealed) const noexcept {
  return sealed.size >= number_bytes + tag_bytes && number_of(sealed) > last_number_;
}

EVENTSYS_IMPL bool NumberedCipher::open(Text sealed, std::string& packet) {
  if (!is_newer(sealed)) return false;
  const Text body = {sealed.data + number_bytes, sealed.size - number_bytes - tag_bytes};
  packet.resize(body.size);
  char tag[tag_bytes];
  std::memcpy(tag, body.data + body.size, tag_bytes);
  if (!transform(sealed.data, body, &packet[0], tag)) return false;
  last_number_ = number_of(sealed);
  return true;
}

EVENTSYS_IMPL std::uint64_t NumberedCipher::number_of(Text sealed) noexcept {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < number_bytes; ++at)
    number = number << 8 | static_cast<unsigned char>(sealed.data[at]);
  return number;
}

EVENTSYS_IMPL bool NumberedCipher::transform(const char* number, Text in, char* out,
                                             char* expected_tag) noexcept {
  unsigned char nonce[12] = {};
  std::memcpy(nonce + sizeof nonce - number_bytes, number, number_bytes);
  EVP_CIPHER_CTX* const cipher = cipher_.get();
  auto* const to = reinterpret_cast<unsigned char*>(out);
  int size = 0;
  return EVP_CipherInit_ex2(cipher, nullptr, nullptr, nonce, -1, nullptr) == 1 &&
         (expected_tag == nullptr ||
          EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, tag_bytes, expected_tag) == 1) &&
         EVP_CipherUpdate(cipher, to, &size, reinterpret_cast<const unsigned char*>(in.data),
                          static_cast<int>(in.size)) == 1 &&
         EVP_CipherFinal_ex(cipher, to + size, &size) == 1;
}

}  // namespace detail
}  // namespace ev
