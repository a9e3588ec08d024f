// Runs a program and collects its output, without having to wait for it.
#pragma once

#include <cstdio>
#include <string>

#include "../extension/system.hpp"
#include "../support/scope.hpp"

namespace ev {
namespace detail {
namespace trace {

#if EVENTSYS_HAS_SYMBOLISER

/// The program is no child of this process, so nothing here waits for it to end. One that is
/// abandoned finds its output closed.
class Subprocess : NonCopyable {
 public:
  ~Subprocess() { abandon(); }

  /// `text` as one word of a command.
  static std::string shell_word(const std::string& text);

  /// Starts a simple command of the shell. If that fails, its output is empty.
  void start(const std::string& command);

  /// Takes more of the output, and returns whether that is now whole. Unless `waits`, it takes only
  /// a bounded part of what is ready.
  bool read(bool waits);

  const std::string& output() const noexcept { return output_; }

 private:
  void abandon() noexcept;

  std::FILE* pipe_ = nullptr;
  std::string output_;
};

#endif

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "subprocess.ipp"
#endif
