// What every use of OpenSSL here needs. Its headers stay in the bodies, since they take names such
// as UI in the global namespace.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "../support/scope.hpp"

struct evp_cipher_ctx_st;
struct ssl_ctx_st;
struct ssl_st;
struct x509_st;
struct x509_store_ctx_st;

namespace ev {
namespace detail {

template <class T>
using OpenSslPointer = std::unique_ptr<T, void (*)(T*)>;

/// Gives its scope an empty error queue, and then puts back what the game had left there. A mark
/// would not do, since a handshake clears the queue.
class OwnErrorQueue : NonCopyable {
 public:
  OwnErrorQueue();
  ~OwnErrorQueue();

 private:
  struct Entry {
    unsigned long code;
    std::string file;
    int line;
    std::string function;
    std::string text;
  };

  std::vector<Entry> saved_;
};

/// The reason of the oldest error in the queue, which is the cause of the others.
std::string openssl_reason();

/// Throws Error unless `has_succeeded`. It is for calls that fail only for lack of memory, or
/// because OpenSSL was configured without an algorithm.
void expect_of_openssl(bool has_succeeded);

template <class T>
OpenSslPointer<T> own_from_openssl(T* made, void (*destroy)(T*)) {
  expect_of_openssl(made != nullptr);
  return OpenSslPointer<T>(made, destroy);
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "openssl.ipp"
#endif
