// What writing and reading share: msgpack-cxx, the limits, and the fault that ends either.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "../../error.hpp"

#if !EVENTSYS_HAS_EXCEPTIONS
#error "eventsys: wire.hpp, record.hpp, link.hpp and nats.hpp need exceptions, as msgpack-cxx does"
#endif

#if defined(__has_include) && !defined(MSGPACK_NO_BOOST)
#if !__has_include(<boost/predef/other/endian.h>)
#define MSGPACK_NO_BOOST
#endif
#endif

// msgpack-cxx cannot live with the min and max of windows.h, and would undefine them for good.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace ev {

/// Limits on one message or record, envelope included. They hold for writing and for reading, and
/// a reader checks them before it builds any value.
struct WireLimits {
  std::size_t bytes = std::size_t{1} << 20;     ///< Its encoded size.
  std::size_t depth = 32;                       ///< Arrays within arrays.
  std::size_t elements = std::size_t{1} << 18;  ///< The elements of all its arrays together.
};

namespace detail {

/// Why a message cannot be written or read. Whoever catches it adds the event and reports it.
struct WireFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::string signed_decimal(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? "-" + decimal(0 - bits) : decimal(bits);
}

EVENTSYS_COLD inline std::string past_limit(const char* limit, std::size_t value) {
  return std::string("it exceeds WireLimits::") + limit + ", which is " + decimal(value);
}

/// Counts one message's nesting and elements.
class Budget {
 public:
  /// Enters an array. False if that passes a limit.
  bool open(std::size_t count, const WireLimits& limits) noexcept {
    if (++depth_ > limits.depth || count > limits.elements - elements_) return false;
    elements_ += count;
    return true;
  }
  void close() noexcept { --depth_; }

  /// Why `open` failed.
  std::string excess(const WireLimits& limits) const {
    return depth_ > limits.depth ? past_limit("depth", limits.depth)
                                 : past_limit("elements", limits.elements);
  }

 private:
  std::size_t depth_ = 0;
  std::size_t elements_ = 0;
};

}  // namespace detail
}  // namespace ev
