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

/// `call` is the code outside any handler, or null if that is not known. `key_label` must be
/// printable.
std::string sentence(const Step& step, const CodePlace* call, Paths paths = Paths::whole,
                     const std::string& key_label = std::string());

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
Shared<Cause> shortened(const Cause& link, std::size_t kept);

/// Bounds a chain that is about to grow. Halving it makes the cost per link constant.
inline void make_room_in(Shared<Cause>& chain) {
  const std::size_t kept = 32;
  if (chain->length >= 2 * kept) chain = shortened(*chain.get(), kept);
}

std::string lines_for(const Cause* link);

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "causes.ipp"
#endif
