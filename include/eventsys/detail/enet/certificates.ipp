// The bodies for certificates.hpp.
#pragma once

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <ctime>

#include "../../error.hpp"
#include "../extension/text.hpp"
#include "certificates.hpp"

namespace ev {
namespace detail {

inline std::string file_option(const char* option, const std::string& path) {
  return option + (' ' + quote(text_of(path)));
}

/// For an option whose file OpenSSL has just failed to load.
inline Error unusable_file(const char* option, const std::string& path, const char* content) {
  const std::string reason = openssl_reason();
  // Its PEM reader takes a failure to read, as of a directory, for the end of the file.
  ERR_clear_error();
  const OpenSslPointer<BIO> file(BIO_new_file(path.c_str(), "rb"), &BIO_vfree);
  char first = 0;
  if (file == nullptr || BIO_read(file.get(), &first, 1) < 0)
    return Error(file_option(option, path) + " cannot be read: " + openssl_reason() + '.');
  return Error(file_option(option, path) + " holds no usable " + content + " in PEM form (" +
               reason + ").");
}

inline const char* path_for_openssl(const char* option, const std::string& path) {
  if (path.find('\0') != std::string::npos) throw Error(file_option(option, path) + " is no path.");
  return path.c_str();
}

inline std::string date_of(const ASN1_TIME* time) {
  std::tm parts = {};
  char text[32] = "";
  expect_of_openssl(ASN1_TIME_to_tm(time, &parts) == 1);
  return std::string(text, std::strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &parts));
}

inline void load_key(SSL_CTX& context, const std::string& path) {
  const char* const option = "EnetServerOptions::key_file";
  bool has_passphrase = false;
  SSL_CTX_set_default_passwd_cb_userdata(&context, &has_passphrase);
  const auto forget =
      finally([&context] { SSL_CTX_set_default_passwd_cb_userdata(&context, nullptr); });
  if (SSL_CTX_use_PrivateKey_file(&context, path_for_openssl(option, path), SSL_FILETYPE_PEM) == 1)
    return;
  if (!has_passphrase) throw unusable_file(option, path, "private key");
  throw Error(file_option(option, path) +
              " needs a passphrase. `openssl pkey -in FILE` writes the key without one.");
}

inline void load_certificate(SSL_CTX& context, const std::string& path) {
  const char* const option = "EnetServerOptions::certificate_file";
  if (SSL_CTX_use_certificate_chain_file(&context, path_for_openssl(option, path)) != 1)
    throw unusable_file(option, path, "certificate");
  const X509* const certificate = SSL_CTX_get0_certificate(&context);
  const ASN1_TIME* const start = X509_get0_notBefore(certificate);
  const ASN1_TIME* const end = X509_get0_notAfter(certificate);
  if (X509_cmp_current_time(end) < 0)
    throw Error(file_option(option, path) + " has expired: it was valid until " + date_of(end) +
                '.');
  if (X509_cmp_current_time(start) > 0)
    throw Error(file_option(option, path) + " is not valid until " + date_of(start) + '.');
}

EVENTSYS_IMPL bool take_fingerprint(const X509& certificate, Fingerprint& fingerprint) noexcept {
  return X509_digest(&certificate, EVP_sha256(), fingerprint.data(), nullptr) == 1;
}

EVENTSYS_IMPL std::string fingerprint_text(const Fingerprint& fingerprint) {
  char text[3 * sizeof(Fingerprint)] = "";
  OPENSSL_buf2hexstr_ex(text, sizeof text, nullptr, fingerprint.data(), fingerprint.size(), ':');
  return text;
}

EVENTSYS_IMPL Fingerprint parse_fingerprint(const std::string& typed) {
  const char* const space = " \t\r\n";
  std::string digits = typed.substr(0, typed.find_last_not_of(space) + 1);
  digits.erase(0, digits.find_first_not_of(space));
  Fingerprint fingerprint = {};
  std::size_t size = 0;
  if (digits.find('\0') != std::string::npos ||
      OPENSSL_hexstr2buf_ex(fingerprint.data(), fingerprint.size(), &size, digits.c_str(), ':') !=
          1 ||
      size != fingerprint.size()) {
    throw Error("EnetClientOptions::fingerprint is " + quote(text_of(typed)) +
                ", but a SHA-256 fingerprint is 64 hexadecimal digits, with or without colons.");
  }
  return fingerprint;
}

EVENTSYS_IMPL void use_new_certificate(SSL_CTX& context) {
  const OpenSslPointer<EVP_PKEY> key =
      own_from_openssl(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), &EVP_PKEY_free);
  const OpenSslPointer<X509> owned = own_from_openssl(X509_new(), &X509_free);
  X509* const certificate = owned.get();
  const OpenSslPointer<X509_NAME> name = own_from_openssl(X509_NAME_new(), &X509_NAME_free);
  const unsigned char common_name[] = "eventsys";
  expect_of_openssl(
      X509_NAME_add_entry_by_txt(name.get(), "CN", MBSTRING_ASC, common_name, -1, -1, 0) == 1 &&
      X509_set_subject_name(certificate, name.get()) == 1 &&
      X509_set_issuer_name(certificate, name.get()) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
      X509_set_pubkey(certificate, key.get()) == 1 &&
      X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
      SSL_CTX_use_cert_and_key(&context, certificate, key.get(), nullptr, 1) == 1);
}

EVENTSYS_IMPL void use_certificate_files(SSL_CTX& context, const std::string& certificate_file,
                                         const std::string& key_file) {
  if (certificate_file.empty() || key_file.empty()) {
    throw Error(
        "EnetServerOptions needs both certificate_file and key_file, or neither. They may name "
        "one file that holds both.");
  }
  // OpenSSL would ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(&context, [](char*, int, int, void* was_asked) {
    if (was_asked != nullptr) *static_cast<bool*>(was_asked) = true;
    return -1;
  });
  // In this order, any mismatch is left for the check below.
  load_key(context, key_file);
  load_certificate(context, certificate_file);
  if (SSL_CTX_check_private_key(&context) == 1) return;
  throw Error(file_option("EnetServerOptions::key_file", key_file) +
              " does not match the first certificate in " + quote(text_of(certificate_file)) + '.');
}

EVENTSYS_IMPL void use_authorities(SSL_CTX& context, const std::string& ca_file,
                                   const std::string& server_name) {
  const char* const option = "EnetClientOptions::ca_file";
  if (SSL_CTX_load_verify_file(&context, path_for_openssl(option, ca_file)) != 1)
    throw unusable_file(option, ca_file, "certificate");
  X509_VERIFY_PARAM* const rules = SSL_CTX_get0_param(&context);
  // Whatever the file holds is trusted, be it a root or not.
  expect_of_openssl(X509_VERIFY_PARAM_set_flags(rules, X509_V_FLAG_PARTIAL_CHAIN) == 1 &&
                    (X509_VERIFY_PARAM_set1_ip_asc(rules, server_name.c_str()) == 1 ||
                     X509_VERIFY_PARAM_set1_host(rules, server_name.c_str(), 0) == 1));
}

}  // namespace detail
}  // namespace ev
