// The bodies for openssl.hpp.
#pragma once

#include <openssl/err.h>
#include <openssl/opensslv.h>

#include <system_error>

#include "../../error.hpp"
#include "openssl.hpp"

#if OPENSSL_VERSION_NUMBER < 0x30000000L
#error "eventsys/enet.hpp needs OpenSSL 3"
#endif

namespace ev {
namespace detail {

EVENTSYS_IMPL OwnErrorQueue::OwnErrorQueue() {
  const char* file = "";
  const char* function = "";
  const char* text = "";
  int line = 0;
  while (const unsigned long code = ERR_get_error_all(&file, &line, &function, &text, nullptr))
    saved_.push_back(Entry{code, file, line, function, text});
}

EVENTSYS_IMPL OwnErrorQueue::~OwnErrorQueue() {
  if (ERR_peek_error() != 0) ERR_clear_error();
  for (const Entry& entry : saved_) {
    ERR_new();
    ERR_set_debug(entry.file.c_str(), entry.line, entry.function.c_str());
    ERR_set_error(ERR_GET_LIB(entry.code), ERR_GET_REASON(entry.code), nullptr);
    if (!entry.text.empty()) ERR_add_error_data(1, entry.text.c_str());
  }
}

EVENTSYS_IMPL std::string openssl_reason() {
  const unsigned long code = ERR_peek_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* const reason = code != 0 ? ERR_reason_error_string(code) : nullptr;
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

EVENTSYS_IMPL void expect_of_openssl(bool has_succeeded) {
  if (!has_succeeded) throw Error("OpenSSL cannot encrypt a connection: " + openssl_reason() + '.');
}

}  // namespace detail
}  // namespace ev
