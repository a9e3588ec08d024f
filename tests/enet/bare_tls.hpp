// A client's encryption as docs/formats.md defines it, written apart from the library's.
#pragma once

#include <gtest/gtest.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cstdint>
#include <memory>
#include <string>

namespace over_enet {

template <class T>
using Held = std::unique_ptr<T, void (*)(T*)>;

inline unsigned char* bytes_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

inline std::string drain(BIO* memory) {
  std::string all(BIO_ctrl_pending(memory), '\0');
  BIO_read(memory, all.data(), static_cast<int>(all.size()));
  return all;
}

/// `bytes` after their size, in LEB128.
inline std::string sized(const std::string& bytes) {
  std::string prefix;
  std::size_t size = bytes.size();
  for (; size >= 0x80; size >>= 7) prefix += static_cast<char>(size | 0x80);
  return prefix + static_cast<char>(size) + bytes;
}

class BareTls {
 public:
  /// `protocol` is for ALPN, if it is not empty.
  explicit BareTls(const std::string& protocol = "eventsys/2") {
    SSL_set_bio(ssl(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    std::string list = protocol.empty() ? "" : sized(protocol);
    SSL_set_alpn_protos(ssl(), bytes_of(list), static_cast<unsigned>(list.size()));
    SSL_set1_groups_list(ssl(), "X25519");
    SSL_set_connect_state(ssl());
  }

  SSL* ssl() const { return ssl_.get(); }
  bool is_done() const { return SSL_is_init_finished(ssl()) == 1; }

  std::string answer(const std::string& flight) const {
    feed(flight);
    SSL_do_handshake(ssl());
    ERR_clear_error();
    return drain(SSL_get_wbio(ssl()));
  }

  std::string records_of(const std::string& content) const {
    SSL_write(ssl(), content.data(), static_cast<int>(content.size()));
    return drain(SSL_get_wbio(ssl()));
  }

  std::string content_of(const std::string& records) const {
    feed(records);
    std::string content;
    char part[16384];
    for (std::size_t size = 0; SSL_read_ex(ssl(), part, sizeof part, &size) == 1;)
      content.append(part, size);
    ERR_clear_error();
    return content;
  }

  std::string seal_unreliable(std::uint64_t number, std::string packet) const {
    std::string head, tag(16, '\0');
    for (int shift = 56; shift >= 0; shift -= 8) head += static_cast<char>(number >> shift);
    EXPECT_TRUE(run_cipher(true, head, packet, tag));
    return head + packet + tag;
  }

  std::string open_unreliable(const std::string& sealed) const {
    std::string packet = sealed.substr(8, sealed.size() - 24);
    std::string tag = sealed.substr(sealed.size() - 16);
    EXPECT_TRUE(run_cipher(false, sealed.substr(0, 8), packet, tag));
    return packet;
  }

  /// The four bytes that stand for a reason in a disconnect.
  std::string code_for(std::size_t reason) const { return secrets().substr(64 + 4 * reason, 4); }

 private:
  void feed(const std::string& bytes) const {
    BIO_write(SSL_get_rbio(ssl()), bytes.data(), static_cast<int>(bytes.size()));
  }

  std::string secrets() const {
    std::string all(128, '\0');
    SSL_export_keying_material(ssl(), bytes_of(all), 128, "EXPORTER-eventsys-enet-2", 24, nullptr,
                               0, 0);
    return all;
  }

  bool run_cipher(bool seals, const std::string& number, std::string& packet,
                  std::string& tag) const {
    const Held<EVP_CIPHER_CTX> owned(EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* const cipher = owned.get();
    std::string key = secrets().substr(seals ? 0 : 32, 32), nonce = std::string(4, '\0') + number;
    int size = static_cast<int>(packet.size());
    EVP_CipherInit(cipher, EVP_chacha20_poly1305(), bytes_of(key), bytes_of(nonce), seals ? 1 : 0);
    EVP_CipherUpdate(cipher, bytes_of(packet), &size, bytes_of(packet), size);
    if (!seals) EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, 16, tag.data());
    return EVP_CipherFinal_ex(cipher, bytes_of(packet), &size) == 1 &&
           (!seals || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, 16, tag.data()) == 1);
  }

  Held<SSL_CTX> context_{SSL_CTX_new(TLS_client_method()), &SSL_CTX_free};
  Held<SSL> ssl_{SSL_new(context_.get()), &SSL_free};
};

}  // namespace over_enet
