// How an opt-in part refers to its bus.
#pragma once

#include <string>

#include "../../bus.hpp"
#include "core_access.hpp"

namespace ev {
namespace detail {

/// A bus that may be moved, or destroyed first.
class WeakBus {
 public:
  explicit WeakBus(Bus& bus) : core_(Access::core(bus)) {}

  bool is_open() const noexcept { return core() != nullptr && detail::is_open(*core()); }
  /// Null once the bus is gone.
  Core* core() const noexcept { return core_.get(); }
  /// The bus must be open.
  KeyedBus at(EventKey key) const noexcept { return Access::make<KeyedBus>(core(), key); }

  /// The error handler may destroy whatever owns this.
  void report(const std::string& message) const { report_message(core(), message); }

 private:
  WeakCore core_;
};

}  // namespace detail
}  // namespace ev
