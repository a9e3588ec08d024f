// The chain of causes that a pending post carries with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "totals.hpp"

namespace ev {
namespace detail {
namespace trace {

/// `call` is the code outside any handler, or null if that is not known.
inline std::string sentence(const Step& step, const CodePlace* call, Paths paths = Paths::whole) {
  std::string text = step.event->name;
  if (step.key.has_value()) text += " at key " + key_text(step.key);
  text += std::string(": ") + verb_for(step.route);
  if (step.by != nullptr) return text + " by " + step.by->description(paths);
  if (step.sender != 0) text += " by mailbox sender " + decimal(step.sender);
  return text + " from " + (call != nullptr ? call->text(paths) : "an unknown place");
}

/// A copy of an object is a new one, with a count of its own.
struct Holders {
  Holders() = default;
  Holders(const Holders&) noexcept {}
  Holders& operator=(const Holders&) noexcept { return *this; }
  std::size_t operator++() noexcept { return ++count; }
  std::size_t operator--() noexcept { return --count; }

  std::size_t count = 1;
};

/// A step and all that led to it. Posts share the causes that they have in common.
struct Cause {
  Cause(const Step& newest, Shared<Cause> before, std::uint64_t steps_left_out = 0) noexcept
      : step(newest),
        cause(std::move(before)),
        left_out(steps_left_out),
        length(cause.get() != nullptr ? cause->length + 1 : 1) {}

  Step step;
  Shared<Cause> cause;
  Shared<CodePlace> call;  // Only where there is no cause.
  std::uint64_t left_out;  // Steps between this and its cause.
  std::size_t length;
  Holders holders;
};

/// A copy of the `kept` newest links of a longer chain, joined to its first.
inline Shared<Cause> shortened(const Cause& link, std::size_t kept) {
  if (kept > 1) {
    return Shared<Cause>(
        new Cause(link.step, shortened(*link.cause.get(), kept - 1), link.left_out));
  }
  std::uint64_t left_out = link.left_out;
  const Cause* second = &link;
  while (second->length > 2) {
    second = second->cause.get();
    left_out += 1 + second->left_out;
  }
  return Shared<Cause>(new Cause(link.step, second->cause, left_out));
}

/// Bounds a chain that is about to grow. Halving it makes the cost per link constant.
inline void make_room_in(Shared<Cause>& chain) {
  const std::size_t kept = 32;
  if (chain->length >= 2 * kept) chain = shortened(*chain.get(), kept);
}

inline std::string lines_for(const Cause* link) {
  std::string text;
  for (; link != nullptr; link = link->cause.get()) {
    text += "  " + sentence(link->step, link->call.get()) + "\n";
    if (link->left_out != 0) text += "  (" + counted(link->left_out, "step") + " left out)\n";
  }
  return text;
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
