// Asks addr2line for the functions and lines of addresses. As a program of its own it needs no flag
// or library from the user, and it can read a plugin that has been unloaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../extension/shared.hpp"
#include "../extension/system.hpp"
#include "../support/scope.hpp"
#include "subprocess.hpp"
#include "text.hpp"

namespace ev {
namespace detail {
namespace trace {

/// An address, in terms that outlast its module. All but `module` is printable.
struct CodePlace {
  std::string text(Paths paths) const;

  std::string module;
  std::uint64_t version = 0;  // Of the module's file.
  std::uint64_t offset = 0;
  bool is_call = false;  // Otherwise it is the start of a function.
  std::string function;  // Empty while unknown.
  std::string line;      // Empty while unknown.
  std::size_t holders = 1;
};

/// `Mob::hit` for `(anonymous namespace)::Mob::hit(Damage const&) const`.
std::string without_parameters(std::string function);

#if EVENTSYS_HAS_SYMBOLISER

/// Changes when the file is replaced, where the system can tell. 0 if it cannot be read.
std::uint64_t version_of(const std::string& path) noexcept;

class Symboliser : NonCopyable {
 public:
  void add(const Shared<CodePlace>& place);

  /// Fills in what it can of the places that were added. Unless `waits`, it returns at once,
  /// whatever the program does, and later calls take the answers.
  void work(bool waits);

 private:
  /// Starts the program on the waiting places of one module.
  void ask();

  /// Each address is followed by a function and a line for each level of inlining, innermost first.
  void take_answers();

  /// A raise is inlined, so the user's line is the first that is not in these headers.
  static bool is_ours(const std::string& file);

  static void note(CodePlace& place, const std::string& function, const std::string& line);

  std::vector<Shared<CodePlace>> waiting_;
  std::vector<Shared<CodePlace>> asked_;  // Empty unless answers are yet to be taken.
  Subprocess program_;
};

#else

inline std::uint64_t version_of(const std::string&) noexcept { return 0; }

struct Symboliser {
  void add(const Shared<CodePlace>&) noexcept {}
  void work(bool) noexcept {}
};

#endif

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "symboliser.ipp"
#endif
