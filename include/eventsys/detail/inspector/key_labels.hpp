// The game's names for its keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../../observer.hpp"
#include "../extension/shared.hpp"
#include "../support/table.hpp"

namespace ev {
namespace detail {
namespace inspector {

class KeyLabels : NonCopyable {
 public:
  using Function = std::function<std::string(EventKey)>;
  enum : std::uint64_t { every_event = 0 };

  /// An empty function removes the one that was set.
  void set(std::uint64_t event, KeyKind kind, Function function);

  /// A key from a script, a link or the form has no kind, so it takes that of its event's
  /// listeners.
  void note_listener(const SubscriptionInfo& listener);

  /// Printable, and empty if there is none. It runs users' code, which may change all that is being
  /// drawn, and destroy the bus.
  std::string label(std::uint64_t event, EventKey key);

  /// The key's number and `label`. Empty for no key.
  std::string text(std::uint64_t event, EventKey key);

  /// How often users' code has run.
  std::uint64_t calls() const noexcept { return calls_; }

 private:
  struct Labeller {
    std::uint64_t event;
    KeyKind kind;
    Function function;
    std::size_t holders;
  };

  /// Null if there is none.
  Labeller* find(std::uint64_t event, KeyKind kind) const noexcept;

  std::vector<Shared<Labeller>> labellers_;
  Table<KeyKind> listeners_kinds_;  // By event. `unknown` where they differ.
  std::uint64_t calls_ = 0;
};

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "key_labels.ipp"
#endif
