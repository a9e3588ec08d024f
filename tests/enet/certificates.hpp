// Keys and certificates that a test makes for itself, and the files that hold them.
#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "bare_tls.hpp"

namespace over_enet {

class Certificate {
 public:
  struct Terms {
    std::string names = "IP:127.0.0.1";  // Empty for an authority.
    const Certificate* issuer = nullptr;
    long valid_from = -3600;  // In seconds from now.
    long valid_until = 3600;
    std::string key_type = "EC";
    std::string curve = "P-256";
  };

  explicit Certificate(const Terms& terms)
      : key_(terms.key_type == "RSA"
                 ? EVP_RSA_gen(2048)
                 : EVP_PKEY_Q_keygen(nullptr, nullptr, terms.key_type.c_str(), terms.curve.c_str()),
             &EVP_PKEY_free) {
    static int made = 0;
    std::string name = "test " + std::to_string(++made);
    X509* const own = certificate_.get();
    const Certificate& issuer = terms.issuer != nullptr ? *terms.issuer : *this;
    X509_set_version(own, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(own), made);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC, bytes_of(name), -1,
                               -1, 0);
    X509_set_issuer_name(own, X509_get_subject_name(issuer.certificate_.get()));
    X509_gmtime_adj(X509_getm_notBefore(own), terms.valid_from);
    X509_gmtime_adj(X509_getm_notAfter(own), terms.valid_until);
    X509_set_pubkey(own, key_.get());
    const Held<X509_EXTENSION> extension(
        terms.names.empty()
            ? X509V3_EXT_conf_nid(nullptr, nullptr, NID_basic_constraints, "critical,CA:TRUE")
            : X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, terms.names.c_str()),
        &X509_EXTENSION_free);
    X509_add_ext(own, extension.get(), -1);
    EXPECT_GT(X509_sign(own, issuer.key_.get(), nullptr), 0);
  }

  std::string pem() const {
    const Held<BIO> out(BIO_new(BIO_s_mem()), &BIO_vfree);
    PEM_write_bio_X509(out.get(), certificate_.get());
    return drain(out.get());
  }

  std::string der() const {
    const Held<BIO> out(BIO_new(BIO_s_mem()), &BIO_vfree);
    i2d_X509_bio(out.get(), certificate_.get());
    return drain(out.get());
  }

  std::string key_pem(std::string passphrase = "") const {
    const Held<BIO> out(BIO_new(BIO_s_mem()), &BIO_vfree);
    PEM_write_bio_PrivateKey(out.get(), key_.get(),
                             passphrase.empty() ? nullptr : EVP_aes_128_cbc(), nullptr, 0, nullptr,
                             passphrase.data());
    return drain(out.get());
  }

 private:
  Held<EVP_PKEY> key_;
  Held<X509> certificate_{X509_new(), &X509_free};
};

/// A directory of the test's own.
class Files {
 public:
  Files() { EXPECT_NE(::mkdtemp(directory_.data()), nullptr); }
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() { std::filesystem::remove_all(directory_); }

  const std::string& directory() const { return directory_; }

  /// Returns the new file's path.
  std::string add(const std::string& content) {
    std::string path = directory_ + '/' + std::to_string(++count_) + ".pem";
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  std::string directory_ = std::filesystem::temp_directory_path() / "eventsys-tls-XXXXXX";
  int count_ = 0;
};

}  // namespace over_enet
