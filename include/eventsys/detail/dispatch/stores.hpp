// The places outside a bus where its events wait, so that `detach_module` can find them.
#pragma once

#include <atomic>

#include "../support/scope.hpp"

namespace ev {
namespace detail {

struct StoreList;

/// The base of such a place. It must leave its list before it lets go of the bus.
class Store : NonCopyable {
 public:
  /// These two may run on any thread.
  void join(StoreList& list) noexcept;
  void leave() noexcept;

 private:
  friend struct StoreList;

  StoreList* list_ = nullptr;
  Store** link_ = nullptr;
  Store* next_ = nullptr;
};

struct StoreList {
  /// The store that follows `store`, or the first if that is null.
  Store* after(const Store* store) noexcept {
    const SpinLock lock(locked);
    return store != nullptr ? store->next_ : first;
  }

  std::atomic<bool> locked;
  Store* first;
};

inline void Store::join(StoreList& list) noexcept {
  const SpinLock lock(list.locked);
  list_ = &list;
  link_ = &list.first;
  next_ = list.first;
  if (next_ != nullptr) next_->link_ = &next_;
  list.first = this;
}

inline void Store::leave() noexcept {
  const SpinLock lock(list_->locked);
  *link_ = next_;
  if (next_ != nullptr) next_->link_ = link_;
}

}  // namespace detail
}  // namespace ev
