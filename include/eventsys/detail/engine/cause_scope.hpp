// Setting the cause of what a bus does.
#pragma once

#include "core.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

/// Makes a cause, or none, the current one for as long as it lives. It holds the core.
class CauseScope : NonCopyable {
 public:
  CauseScope(Core& core, const Cause& cause) noexcept
      : hold_(core), core_(core), outer_(core.cause) {
    ++core.cause_scopes;
    set(cause);
  }
  // Fibers may end scopes in any order, and the last must leave no cause behind.
  ~CauseScope() { set(--core_.cause_scopes != 0 ? outer_ : Cause()); }

 private:
  void set(const Cause& cause) const noexcept {
    core_.cause = cause;
    core_.queue.set_stores_causes(cause.is_set());
  }

  const Hold hold_;
  Core& core_;
  const Cause outer_;
};

}  // namespace detail
}  // namespace ev
