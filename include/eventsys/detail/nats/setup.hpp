// Checks what nats.c does not check, and starts it without its side effects on the process.
#pragma once

#include <nats/nats.h>

#include <string>
#include <vector>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

/// Without the user, password or token that may stand before its host.
std::string host_and_port(const std::string& url);

/// nats.c puts credentials into its JSON greeting as they are.
std::string as_json_text(const std::string& text);

/// Whether its scheme promises encryption. Older versions of nats.c ignore the scheme.
bool asks_for_tls(const std::string& url);

/// Splits a list of URLs at commas. Throws Error if one has no host: nats.c would use localhost.
std::vector<std::string> split_nats_urls(const std::string& list);

/// Whether it is safe to publish to a subject that a caller chose. nats.c writes it into the
/// protocol as it is, and the server closes a connection that sends too long a line.
bool is_reply_subject(Text subject) noexcept;

void require_ok(natsStatus status);

/// nats_Open reseeds rand() and ignores SIGPIPE. This keeps glibc's sequence and any handler. A
/// SIGPIPE without a handler stays ignored, or a broken TLS connection would end the process.
void open_nats() noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "setup.ipp"
#endif
