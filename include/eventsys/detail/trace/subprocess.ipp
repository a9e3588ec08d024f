// The bodies for subprocess.hpp.
#pragma once

#include <cerrno>
#include <cstddef>

#include "subprocess.hpp"

namespace ev {
namespace detail {
namespace trace {

#if EVENTSYS_HAS_SYMBOLISER

EVENTSYS_IMPL std::string Subprocess::shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

EVENTSYS_IMPL void Subprocess::start(const std::string& command) {
  abandon();
  output_.clear();
  // pclose waits for the shell, so that leaves the program in the background and ends at once.
  pipe_ = ::popen(("exec </dev/null 2>/dev/null; " + command + " &").c_str(), "re");
}

EVENTSYS_IMPL bool Subprocess::read(bool waits) {
  while (pipe_ != nullptr) {
    os::PolledFile ready = {::fileno(pipe_), os::PolledFile::readable, 0};
    if (!waits && os::poll_files(&ready, 1, 0) != 1) break;
    char part[8192];
    const std::ptrdiff_t size = os::read_file(ready.file, part, sizeof part);
    if (size > 0) output_.append(part, static_cast<std::size_t>(size));
    if (size == 0 || (size < 0 && errno != EINTR)) abandon();
    if (!waits) break;
  }
  return pipe_ == nullptr;
}

EVENTSYS_IMPL void Subprocess::abandon() noexcept {
  if (pipe_ != nullptr) ::pclose(pipe_);
  pipe_ = nullptr;
}

#endif

}  // namespace trace
}  // namespace detail
}  // namespace ev
