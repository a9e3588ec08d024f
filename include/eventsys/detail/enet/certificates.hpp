// Who a server is: its certificate and key, and the fingerprint by which clients know it.
#pragma once

#include <array>
#include <string>

#include "openssl.hpp"

namespace ev {
namespace detail {

/// The SHA-256 of a certificate.
using Fingerprint = std::array<unsigned char, 32>;

/// False if OpenSSL fails.
bool take_fingerprint(const x509_st& certificate, Fingerprint& fingerprint) noexcept;

/// In upper case with colons, as the `openssl` command prints it.
std::string fingerprint_text(const Fingerprint& fingerprint);

// The rest throw Error, which names the option that is at fault.

/// Takes either case, with or without colons, and with white space around it.
Fingerprint parse_fingerprint(const std::string& typed);

/// Gives a server a new key, and a self-signed certificate that never expires.
void use_new_certificate(ssl_ctx_st& context);

void use_certificate_files(ssl_ctx_st& context, const std::string& certificate_file,
                           const std::string& key_file);

/// Has a client trust the certificates in `ca_file`, and no others, to vouch for `server_name`.
void use_authorities(ssl_ctx_st& context, const std::string& ca_file,
                     const std::string& server_name);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "certificates.ipp"
#endif
