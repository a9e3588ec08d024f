// The bodies for tls_context.hpp.
#pragma once

#include <openssl/ssl.h>

#include "../extension/text.hpp"
#include "tls_context.hpp"

namespace ev {
namespace detail {

/// For ALPN, after its length. Unlike the version in ENet's connect, it cannot be changed on the
/// way.
inline const unsigned char* tls_protocol_list() noexcept {
  return reinterpret_cast<const unsigned char*>("\012eventsys/2");
}

inline unsigned tls_protocol_list_size() noexcept { return 1U + tls_protocol_list()[0]; }

inline int choose_tls_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* size,
                               const unsigned char* offered, unsigned offered_size,
                               void* /*data*/) {
  unsigned char* found = nullptr;
  const int result = SSL_select_next_proto(&found, size, tls_protocol_list(),
                                           tls_protocol_list_size(), offered, offered_size);
  *chosen = found;
  return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

EVENTSYS_IMPL TlsContext::TlsContext(bool is_server) {
  const OwnErrorQueue errors;
  context_ = own_from_openssl(SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method()),
                              &SSL_CTX_free);
  SSL_CTX* const context = context_.get();
  // ChaCha20 needs no help from the processor, and no new key however long a connection lasts.
  // What else is set here could have been changed by the system's openssl.cnf.
  expect_of_openssl(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 &&
                    SSL_CTX_set_max_proto_version(context, TLS1_3_VERSION) == 1 &&
                    SSL_CTX_set_ciphersuites(context, "TLS_CHACHA20_POLY1305_SHA256") == 1 &&
                    SSL_CTX_set1_groups_list(context, "X25519") == 1 &&
                    SSL_CTX_set_block_padding(context, 0) == 1 &&
                    SSL_CTX_set_num_tickets(context, 0) == 1);
  SSL_CTX_set_verify(context, is_server ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  // A read stops at a record without data, such as a key update, so that none can be piled up.
  SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
}

EVENTSYS_IMPL bool TlsContext::has_agreed_on_protocol(const SSL& session) noexcept {
  const unsigned char* name = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(&session, &name, &size);
  return size == tls_protocol_list()[0] && std::memcmp(name, tls_protocol_list() + 1, size) == 0;
}

EVENTSYS_IMPL TlsServerContext::TlsServerContext(const std::string& certificate_file,
                                                 const std::string& key_file)
    : TlsContext(true) {
  const OwnErrorQueue errors;
  SSL_CTX_set_alpn_select_cb(&get(), &choose_tls_protocol, nullptr);
  certificate_file.empty() && key_file.empty()
      ? use_new_certificate(get())
      : use_certificate_files(get(), certificate_file, key_file);
  Fingerprint own = {};
  expect_of_openssl(take_fingerprint(*SSL_CTX_get0_certificate(&get()), own));
  fingerprint_ = fingerprint_text(own);
}

EVENTSYS_IMPL TlsClientContext::TlsClientContext(const std::string& server_name,
                                                 const std::string& fingerprint,
                                                 const std::string& ca_file)
    : TlsContext(false),
      server_name_(server_name),
      checks_fingerprint_(!fingerprint.empty()),
      checks_authority_(!ca_file.empty()) {
  const OwnErrorQueue errors;
  if (checks_fingerprint_) expected_ = parse_fingerprint(fingerprint);
  if (checks_authority_) use_authorities(get(), ca_file, server_name);
  expect_of_openssl(
      SSL_CTX_set_alpn_protos(&get(), tls_protocol_list(), tls_protocol_list_size()) == 0);
  const auto callback = [](X509_STORE_CTX* chain, void* data) {
    TlsClientContext& self = *static_cast<TlsClientContext*>(data);
    self.verdict_ = self.examine(*chain);
    X509_STORE_CTX_set_error(chain, self.verdict_);
    return self.verdict_ == X509_V_OK ? 1 : 0;
  };
  SSL_CTX_set_cert_verify_callback(&get(), callback, this);
}

EVENTSYS_IMPL int TlsClientContext::examine(X509_STORE_CTX& chain) noexcept {
  const X509* const certificate = X509_STORE_CTX_get0_cert(&chain);
  if (checks_fingerprint_) {
    if (!take_fingerprint(*certificate, seen_)) return X509_V_ERR_UNSPECIFIED;
    if (seen_ != expected_) return X509_V_ERR_CERT_REJECTED;
    if (X509_cmp_current_time(X509_get0_notAfter(certificate)) <= 0)
      return X509_V_ERR_CERT_HAS_EXPIRED;
  }
  if (!checks_authority_ || X509_verify_cert(&chain) == 1) return X509_V_OK;
  const int error = X509_STORE_CTX_get_error(&chain);
  return error != X509_V_OK ? error : X509_V_ERR_UNSPECIFIED;
}

EVENTSYS_IMPL std::string TlsClientContext::objection() const {
  if (verdict_ == X509_V_OK) return std::string();
  if (seen_ != expected_) {
    return "the server's fingerprint is " + fingerprint_text(seen_) +
           ", but EnetClientOptions::fingerprint is " + fingerprint_text(expected_);
  }
  return "the certificate of the server " + quote(text_of(server_name_)) + " fails the check" +
         (checks_authority_ ? " against EnetClientOptions::ca_file: " : ": ") +
         X509_verify_cert_error_string(verdict_);
}

}  // namespace detail
}  // namespace ev
