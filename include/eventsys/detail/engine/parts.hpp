// The places outside a bus where its events wait, and how they hear of what happens to the bus.
#pragma once

#include <cstddef>

#include "../../observer.hpp"
#include "../support/callback.hpp"
#include "../support/scope.hpp"

namespace ev {
namespace detail {

/// Tells whether an address lies in a module.
using InModule = Callback<bool(const void*)>;

/// The base of such a place. All calls come on the bus's thread.
class Store : NonCopyable {
 public:
  // These two run no user's code. They return how many things they ended, and leave the payloads
  // for `destroy_ended`.
  virtual std::size_t end_at(KeyFilter keys) noexcept = 0;
  virtual std::size_t end_from(InModule module) noexcept = 0;

  /// May run users' code, which may destroy the store.
  virtual void destroy_ended() noexcept = 0;

  /// Ends all, for good, and calls `leave` first.
  virtual void close() noexcept = 0;

  virtual void shrink_to_fit() noexcept = 0;
  virtual void set_observed(bool /*is_observed*/) noexcept {}

  const Route route;  // How its events are raised.

 protected:
  explicit Store(Route its_route) noexcept : route(its_route) {}
  ~Store() = default;

  void leave() noexcept {
    if (link_ == nullptr) return;
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
    link_ = nullptr;
  }

 private:
  friend class StoreList;

  Store** link_ = nullptr;
  Store* next_ = nullptr;
  bool has_ended_events_ = false;
};

class StoreList : NonCopyable {
 public:
  void add(Store& store) noexcept {
    store.link_ = &first_;
    store.next_ = first_;
    if (first_ != nullptr) first_->link_ = &store.next_;
    first_ = &store;
  }

  /// `visit` must run no user's code.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Store* store = first_; store != nullptr; store = store->next_) visit(*store);
  }

  /// Sums `end(store)`, which is a call of `end_at` or `end_from`.
  template <class End>
  std::size_t end_in_each(End end) noexcept {
    std::size_t sum = 0;
    for_each([&](Store& store) {
      const std::size_t count = end(store);
      store.has_ended_events_ = store.has_ended_events_ || count != 0;
      sum += count;
    });
    return sum;
  }

  void destroy_ended() noexcept {
    while (Store* const store = find([](const Store& each) { return each.has_ended_events_; })) {
      store->has_ended_events_ = false;
      store->destroy_ended();
    }
  }

  /// Returns how many it closed.
  template <class Matches>
  std::size_t close_where(Matches matches) noexcept {
    std::size_t count = 0;
    for (; Store* const store = find(matches); ++count) store->close();
    return count;
  }

 private:
  /// Users' code may change the list, so loops that run it search afresh each time.
  template <class Matches>
  Store* find(Matches matches) const noexcept {
    Store* store = first_;
    while (store != nullptr && !matches(*store)) store = store->next_;
    return store;
  }

  Store* first_ = nullptr;
};

}  // namespace detail
}  // namespace ev
