// What writing and reading share: the limits, and the fault that ends either.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "../support/config.hpp"

#if !EVENTSYS_HAS_EXCEPTIONS
#error "eventsys: wire.hpp, record.hpp, link.hpp and nats.hpp need exceptions, as msgpack-cxx does"
#endif

namespace ev {

/// Limits on one message or record, envelope included. They hold for writing and for reading, and
/// a reader checks them before it builds the values that would pass them.
struct WireLimits {
  std::size_t bytes = std::size_t{1} << 20;     ///< Its encoded size.
  std::size_t depth = 32;                       ///< Arrays within arrays.
  std::size_t elements = std::size_t{1} << 18;  ///< The elements of all its arrays together.
  /// The bytes that its strings and containers take once read. Zero stands for 64 MiB, or for 64
  /// times `bytes` if that is more. An array of objects takes their size times its length, however
  /// few bytes it came in, so this is checked before each container is built. The count is an
  /// estimate for node-based containers, and leaves out what default constructors allocate.
  std::size_t memory = 0;
};

namespace detail {

/// Why a message cannot be written or read. Whoever catches it adds the event and reports it.
struct WireFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string past_limit(const char* limit, std::size_t value);

/// Counts what one message's strings and containers take once read.
class MemoryBudget {
 public:
  explicit MemoryBudget(const WireLimits& limits) noexcept
      : limit_(limits.memory != 0 ? limits.memory : default_for(limits.bytes)), left_(limit_) {}

  void reset() noexcept { left_ = limit_; }

  /// False if that passes the limit.
  bool take(std::size_t count, std::size_t each) noexcept;

  std::string excess() const;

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
  bool open(std::size_t count, const WireLimits& limits) noexcept;
  void close() noexcept { --depth_; }

  /// Why `open` failed.
  std::string excess(const WireLimits& limits) const;

 private:
  std::size_t depth_ = 0;
  std::size_t elements_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "basics.ipp"
#endif
