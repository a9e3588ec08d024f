// The bodies for tls_session.hpp.
#pragma once

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cstring>

#include "../../error.hpp"
#include "tls_session.hpp"

namespace ev {
namespace detail {

inline BIO* new_memory_bio() {
  return own_from_openssl(BIO_new(BIO_s_mem()), &BIO_vfree).release();
}

EVENTSYS_IMPL TlsSession::TlsSession(const TlsContext& context) {
  const OwnErrorQueue errors;
  ssl_ = own_from_openssl(SSL_new(&context.get()), &SSL_free);
  SSL* const ssl = ssl_.get();
  SSL_set0_rbio(ssl, new_memory_bio());
  SSL_set0_wbio(ssl, new_memory_bio());
  SSL_is_server(ssl) == 1 ? SSL_set_accept_state(ssl) : SSL_set_connect_state(ssl);
}

EVENTSYS_IMPL bool TlsSession::shake_hands(Text flight) {
  const OwnErrorQueue errors;
  SSL* const ssl = ssl_.get();
  feed(flight);
  const int result = SSL_do_handshake(ssl);
  const bool has_answered =
      SSL_get_error(ssl, result) == SSL_ERROR_WANT_READ && BIO_ctrl_pending(SSL_get_wbio(ssl)) != 0;
  if ((result != 1 && !has_answered) || has_unread_input())
    return fail("a packet held no whole step of it");
  if (result != 1) return true;
  if (!TlsContext::has_agreed_on_protocol(*ssl)) return fail("the other end is no eventsys peer");
  export_secrets();
  return is_established_ = true;
}

EVENTSYS_IMPL std::string TlsSession::take_output() {
  const OwnErrorQueue errors;
  std::string output;
  append_output(output);
  return output;
}

EVENTSYS_IMPL std::string TlsSession::seal(Text packet, Delivery delivery) {
  const OwnErrorQueue errors;
  if (delivery == Delivery::unreliable) return outgoing_.seal(packet);
  // TLS protects a stream, so without its size a packet could be cut between two records.
  std::string sized;
  sized.reserve(longest_size_prefix + packet.size);
  append_message(sized, packet);
  std::string sealed;
  sealed.reserve(sealed_size(packet.size));
  for (std::size_t at = 0; at < sized.size(); at += record_content) {
    const auto size = static_cast<int>((std::min)(sized.size() - at, std::size_t{record_content}));
    expect_of_openssl(SSL_write(ssl_.get(), &sized[at], size) == size);
    append_output(sealed);
  }
  if (sealed.size() > kept_buffer_bytes) SSL_set0_wbio(ssl_.get(), new_memory_bio());
  return sealed;
}

EVENTSYS_IMPL bool TlsSession::open_reliable(Text sealed, std::string& packet) {
  const OwnErrorQueue errors;
  const char* const misshapen = "its records are not those of one packet";
  packet.resize(sealed.size);
  std::size_t opened = 0;
  for (std::size_t at = 0; at < sealed.size;) {
    const std::size_t record = (std::min)(sealed.size - at, record_content + record_overhead);
    feed(Text{sealed.data + at, record});
    const int size = SSL_read(ssl_.get(), &packet[opened], static_cast<int>(record));
    if (size <= 0 || static_cast<std::size_t>(size) + record_overhead != record)
      return fail(misshapen);
    opened += static_cast<std::size_t>(size);
    at += record;
  }
  std::size_t count = 0;
  std::size_t size = 0;
  const auto measure = [&](Text each) {
    ++count;
    size = each.size;
  };
  if (!split_messages(Text{packet.data(), opened}, measure) || count != 1) return fail(misshapen);
  if (sealed.size > kept_buffer_bytes) SSL_set0_rbio(ssl_.get(), new_memory_bio());
  packet.resize(opened);
  packet.erase(0, opened - size);
  return true;
}

EVENTSYS_IMPL bool TlsSession::open_unreliable(Text sealed, std::string& packet) {
  const OwnErrorQueue errors;
  return incoming_.open(sealed, packet);
}

EVENTSYS_IMPL std::uint32_t TlsSession::code_for(LeaveReason reason) const noexcept {
  std::uint32_t code = 0;
  for (const unsigned char byte : codes_[static_cast<std::size_t>(reason) % code_count])
    code = code << 8 | byte;
  return code;
}

EVENTSYS_IMPL bool TlsSession::read_code(std::uint32_t code, LeaveReason& reason) const noexcept {
  for (std::uint32_t number = 0; is_established_ && number < code_count; ++number) {
    if (code_for(static_cast<LeaveReason>(number)) != code) continue;
    reason = reason_of(number);
    return true;
  }
  return false;
}

EVENTSYS_IMPL void TlsSession::feed(Text bytes) {
  const auto size = static_cast<int>(bytes.size);
  expect_of_openssl(size == 0 || BIO_write(SSL_get_rbio(ssl_.get()), bytes.data, size) == size);
}

EVENTSYS_IMPL bool TlsSession::has_unread_input() const noexcept {
  return BIO_ctrl_pending(SSL_get_rbio(ssl_.get())) != 0;
}

EVENTSYS_IMPL void TlsSession::append_output(std::string& out) {
  BIO* const output = SSL_get_wbio(ssl_.get());
  const std::size_t size = BIO_ctrl_pending(output);
  if (size == 0) return;
  out.resize(out.size() + size);
  BIO_read(output, &out[out.size() - size], static_cast<int>(size));
}

EVENTSYS_IMPL void TlsSession::export_secrets() {
  const Text label = text_of("EXPORTER-eventsys-enet-2");
  unsigned char secrets[2 * NumberedCipher::key_bytes + sizeof codes_];
  const auto wipe = finally([&secrets] { OPENSSL_cleanse(secrets, sizeof secrets); });
  expect_of_openssl(SSL_export_keying_material(ssl_.get(), secrets, sizeof secrets, label.data,
                                               label.size, nullptr, 0, 0) == 1);
  const unsigned char* const clients_key = secrets;
  const unsigned char* const servers_key = clients_key + NumberedCipher::key_bytes;
  const bool is_server = SSL_is_server(ssl_.get()) == 1;
  outgoing_.set_key(is_server ? servers_key : clients_key, true);
  incoming_.set_key(is_server ? clients_key : servers_key, false);
  std::memcpy(codes_, servers_key + NumberedCipher::key_bytes, sizeof codes_);
}

EVENTSYS_IMPL bool TlsSession::fail(const char* otherwise) {
  const unsigned long code = ERR_peek_error();
  const int alert =
      ERR_GET_LIB(code) == ERR_LIB_SSL ? ERR_GET_REASON(code) - SSL_AD_REASON_OFFSET : 0;
  failure_ = is_established_ ? "a packet was changed on the way: " : "the TLS handshake failed: ";
  if (alert > 0 && alert < 256) {
    failure_ += std::string("the other end reports \"") + SSL_alert_desc_string_long(alert) + '"';
  } else {
    failure_ += code != 0 ? openssl_reason() : otherwise;
  }
  return false;
}

EVENTSYS_IMPL void rehearse_handshake(const TlsServerContext& context) {
  const TlsClientContext any_server("", "", "");
  TlsSession client(any_server);
  TlsSession server(context);
  expect_of_openssl(client.shake_hands(text_of("")));
  if (!server.shake_hands(text_of(client.take_output()))) {
    throw Error(
        "TLS 1.3 cannot use the key of EnetServerOptions::key_file. It takes RSA, Ed25519, and "
        "ECDSA on P-256, P-384 or P-521. In a trial, " +
        server.failure() + '.');
  }
  if (server.take_output().size() > largest_server_flight)
    throw Error(
        "EnetServerOptions::certificate_file holds more than the 64 KiB of certificates that a "
        "client takes.");
}

}  // namespace detail
}  // namespace ev
