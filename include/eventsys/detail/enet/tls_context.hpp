// The TLS settings of a server and of a client, and how the client checks its server.
#pragma once

#include <string>

#include "certificates.hpp"

namespace ev {
namespace detail {

class TlsContext : NonCopyable {
 public:
  ssl_ctx_st& get() const noexcept { return *context_; }

  /// Whether a finished handshake was with eventsys, and not with another service that has the
  /// same certificate.
  static bool has_agreed_on_protocol(const ssl_st& session) noexcept;

 protected:
  explicit TlsContext(bool is_server);
  ~TlsContext() = default;

 private:
  OpenSslPointer<ssl_ctx_st> context_{nullptr, nullptr};
};

class TlsServerContext : public TlsContext {
 public:
  /// Makes a key if both paths are empty. Throws Error if the files are of no use.
  TlsServerContext(const std::string& certificate_file, const std::string& key_file);

  const std::string& fingerprint() const noexcept { return fingerprint_; }

 private:
  std::string fingerprint_;
};

/// For one connection. Its server must pass each check that is not empty.
class TlsClientContext : public TlsContext {
 public:
  /// Throws Error for a fingerprint or a file that is of no use.
  TlsClientContext(const std::string& server_name, const std::string& fingerprint,
                   const std::string& ca_file);

  /// Why the server has failed the check, or nothing.
  std::string objection() const;

 private:
  /// Returns one of OpenSSL's X509_V_ codes.
  int examine(x509_store_ctx_st& chain) noexcept;

  const std::string server_name_;
  const bool checks_fingerprint_;
  const bool checks_authority_;
  Fingerprint expected_ = {};
  Fingerprint seen_ = {};
  int verdict_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "tls_context.ipp"
#endif
