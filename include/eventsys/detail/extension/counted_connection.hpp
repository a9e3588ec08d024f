// Tells when the last copy of a Connection is gone, so that nobody can end what it stands for.
#pragma once

#include "core_access.hpp"

namespace ev {
namespace detail {

/// A bus counts all of its handles together. So the Connection is to a Signal of its own, which
/// passes on a `disconnect`.
class CountedConnection : NonCopyable {
 public:
  CountedConnection() = default;
  /// The copies are no longer connected.
  ~CountedConnection();

  /// Returns the Connection that stands for `target`. Call it once.
  Connection open(const Connection& target);

  /// Whether it was opened, and no copy is left.
  bool is_abandoned() const noexcept {
    return signal_ != nullptr && !signal_->handles.has_handles();
  }

 private:
  Signal* signal_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "counted_connection.ipp"
#endif
