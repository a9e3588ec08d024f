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

// msgpack-cxx cannot live with the macros of windows.h, Objective-C and Unreal, and would undefine
// some for good.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("nil")
#pragma push_macro("check")
#undef min
#undef max
#undef nil
#undef check
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#pragma pop_macro("check")
#pragma pop_macro("nil")
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace ev {

/// Limits on one message or record, envelope included. They hold for writing and for reading, and
/// a reader checks them before it builds the values that would pass them.
struct WireLimits {
  std::size_t bytes = std::size_t{1} << 20;     ///< Its encoded size.
  std::size_t depth = 32;                       ///< Arrays within arrays.
  std::size_t elements = std::size_t{1} << 18;  ///< The elements of all its arrays together.
  /// The bytes that its strings and containers take once read. Zero stands for 64 MiB, or for 64
  /// times `bytes` if that is more.
  std::size_t memory = 0;
};

namespace detail {

/// Why a message cannot be written or read. Whoever catches it adds the event and reports it.
struct WireFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

EVENTSYS_COLD inline std::string past_limit(const char* limit, std::size_t value) {
  return std::string("it exceeds WireLimits::") + limit + ", which is " + decimal(value);
}

/// Counts what one message's strings and containers take once read.
class MemoryBudget {
 public:
  explicit MemoryBudget(const WireLimits& limits) noexcept
      : limit_(limits.memory != 0 ? limits.memory : default_for(limits.bytes)), left_(limit_) {}

  void reset() noexcept { left_ = limit_; }

  /// False if that passes the limit.
  bool take(std::size_t count, std::size_t each) noexcept {
    if (count > left_ / each) return false;
    left_ -= count * each;
    return true;
  }

  std::string excess() const { return past_limit("memory", limit_); }

 private:
  static std::size_t default_for(std::size_t bytes) noexcept {
    const std::size_t mebibyte = std::size_t{1} << 20;
    return bytes > SIZE_MAX / 64 ? SIZE_MAX : 64 * (bytes > mebibyte ? bytes : mebibyte);
  }

  std::size_t limit_;
  std::size_t left_;
};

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
