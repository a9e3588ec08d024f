// The bodies for setup.hpp.
#pragma once

#include <csignal>
#include <cstddef>
#include <stdexcept>

#include "../../error.hpp"
#include "../fields/wire_name.hpp"
#include "setup.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string host_and_port(const std::string& url) {
  const std::size_t scheme = url.find("://");
  const std::size_t at = url.rfind('@');
  return url.substr(at != std::string::npos       ? at + 1
                    : scheme != std::string::npos ? scheme + 3
                                                  : 0);
}

EVENTSYS_IMPL std::string as_json_text(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20) {
      append_hex(escaped += "\\u00", c);
    } else {
      escaped += c;
    }
  }
  return escaped;
}

EVENTSYS_IMPL bool asks_for_tls(const std::string& url) {
  std::string scheme = url.substr(0, url.find("://") + 1);
  for (char& c : scheme) c = static_cast<char>(c | 0x20);  // In lower case, in any locale.
  return scheme == "tls:" || scheme == "ssl:" || scheme == "wss:" || scheme == "https:";
}

EVENTSYS_IMPL std::vector<std::string> split_nats_urls(const std::string& list) {
  std::vector<std::string> urls;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = (list + ',').find(',', start);
    std::string url = list.substr(start, end - start);
    url.erase(0, url.find_first_not_of(" \t\n\v\f\r"));
    url.erase(url.find_last_not_of(" \t\n\v\f\r") + 1);
    const std::string host = host_and_port(url);
    if (host.empty() || (host[0] != '[' && !is_wire_name(Text{host.data(), 1})) ||
        url.find('\0') != std::string::npos) {
      throw Error("a NATS URL has no host. Set NatsOptions::url to the likes of nats://HOST:4222.");
    }
    const std::size_t at = url.rfind('@');
    urls.push_back(at == std::string::npos ? url
                                           : as_json_text(url.substr(0, at)) + url.substr(at));
    start = end + 1;
  }
  return urls;
}

EVENTSYS_IMPL bool is_reply_subject(Text subject) noexcept {
  if (subject.size > 1024) return false;
  char previous = '.';
  for (std::size_t at = 0; at < subject.size; previous = subject.data[at++]) {
    const char c = subject.data[at];
    if (c <= ' ' || c > '~' || c == '*' || c == '>' || (c == '.' && previous == '.')) return false;
  }
  return previous != '.';
}

/// The library's account of a failure on this thread, without the source line that it puts first.
inline std::string nats_failure(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* detailed = nats_GetLastError(&last);
  const std::string text =
      last == status && detailed != nullptr ? detailed : natsStatus_GetText(status);
  const std::size_t place = text.find("): ");
  return text[0] == '(' && place != std::string::npos ? text.substr(place + 3) : text;
}

EVENTSYS_IMPL void require_ok(natsStatus status) {
  if (status != NATS_OK) throw std::runtime_error(nats_failure(status));
}

EVENTSYS_IMPL void open_nats() noexcept {
#if defined(__GLIBC__)
  alignas(int) char scratch[128];
  char* const sequence = ::initstate(1, scratch, sizeof scratch);
#endif
#if defined(SA_SIGINFO)
  struct sigaction before = {};
  ::sigaction(SIGPIPE, nullptr, &before);
#endif
  // It fails if the library is open already; other failures recur in the next call.
  static_cast<void>(nats_Open(-1));
#if defined(SA_SIGINFO)
  if (before.sa_handler != SIG_DFL) ::sigaction(SIGPIPE, &before, nullptr);
#endif
#if defined(__GLIBC__)
  ::setstate(sequence);
#endif
}

}  // namespace detail
}  // namespace ev
