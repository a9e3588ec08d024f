// What lies behind a Connection and behind a Listener.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "by_object.hpp"

namespace ev {
namespace detail {

inline void disconnect(EventSource& source, Subscribed which) noexcept {
  EVENTSYS_CHECK_THREAD(source, );
  if (Subscription* record = source.pool.find(which.id, which.serial)) {
    remove(source, which.id, *record);
  }
}

struct Handle {
  Handle() = default;
  EVENTSYS_INLINE Handle(EventSource& of, Subscribed which) noexcept
      : source(which.id != 0 ? SourceRef(of) : SourceRef()), serial(which.serial), id(which.id) {}

  /// Null once there is nothing left to end. An expired subscription still has its captures.
  Subscription* remains() const noexcept {
    return source.get() != nullptr ? source.block()->pool.find(id, serial) : nullptr;
  }

  /// Null once the subscription has ended or expired.
  Subscription* record() const noexcept {
    Subscription* const found = remains();
    return found != nullptr && !found->is_expired() ? found : nullptr;
  }
  bool is_live() const noexcept { return record() != nullptr; }

  /// False if it is live but no listener, and so cannot be paused.
  bool set_paused(bool paused) const noexcept {
    Subscription* const live = record();
    if (live == nullptr || !live->is_listener()) return live == nullptr;
    EVENTSYS_CHECK_THREAD(*source.get(), true);
    live->traits.paused = paused;
    slot_of(*source.get(), *live).tag = paused || live->traits.once ? id | Slot::withheld : id;
    return true;
  }

  void disconnect() const noexcept {
    if (source.get() != nullptr) detail::disconnect(*source.get(), {serial, id});
  }

  /// Leaves this empty before any user's code runs.
  void disconnect_and_release() noexcept {
    if (EventSource* const from = source.release_on_own_thread()) {
      detail::disconnect(*from, {serial, id});
    }
  }

  SourceRef source;
  Serial serial = Serial::none;
  SubscriptionId id = 0;
  bool follows = false;  // In a HandleSet: its object moves with the set.
};

/// The first handle lies in the set itself. More take memory from a bus that one of them is on.
class HandleSet : NonCopyable {
 public:
  HandleSet() = default;
  ~HandleSet() {
    // A capture's destructor may subscribe this object again.
    while (!empty()) end_present();
    if (destroyed_ != nullptr) *destroyed_ = true;
  }

  /// Makes sure that `add` will succeed.
  void reserve(EventSource& source) {
    if (first_.source.block() == nullptr) return;
    if (more_ == nullptr || more_->size == more_->capacity) make_room(source);
  }

  void add(Handle&& handle) noexcept {
    moved_with_ = nullptr;
    if (first_.source.block() == nullptr) {
      first_ = std::move(handle);
    } else {
      ::new (more_->handles() + more_->size++) Handle(std::move(handle));
    }
  }

  /// `add`, for a method of the set's own object. A weak one stays with the object that it was
  /// given, so it does not follow.
  EVENTSYS_INLINE void add_method(EventSource& source, Subscribed which, bool follows) noexcept {
    moved_with_ = nullptr;
    const bool is_first = first_.source.block() == nullptr;
    (::new (is_first ? &first_ : more_->handles() + more_->size++) Handle(source, which))->follows =
        follows;
  }

  void set_paused(bool paused) noexcept {
    first_.set_paused(paused);
    for (std::size_t at = 0; more_ != nullptr && at < more_->size; ++at) {
      more_->handles()[at].set_paused(paused);
    }
  }

  /// A capture's destructor may also destroy this set.
  void disconnect_all() noexcept {
    moved_with_ = nullptr;
    bool destroyed = false;
    bool* const outer = destroyed_;
    EVENTSYS_POINT_AT_LOCAL(destroyed_ = &destroyed;)
    while (!destroyed && !empty()) end_present();
    if (!destroyed) {
      destroyed_ = outer;
    } else if (outer != nullptr) {
      *outer = true;
    }
  }

  /// Ends this set's subscriptions and takes over those of `other`, whose object has moved here.
  EVENTSYS_NOINLINE void take(HandleSet& other) noexcept {
    // A class that has a Listener as a virtual base along two paths assigns it twice.
    if (this == &other || (moved_with_ == &other && other.moved_with_ == this && other.empty())) {
      return;
    }
    Handle old_first = std::move(first_);
    Block* const old_more = exchange_more(other.exchange_more(nullptr));
    first_ = std::move(other.first_);
    moved_with_ = &other;
    other.moved_with_ = this;
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(this) - reinterpret_cast<std::uintptr_t>(&other);
    follow(first_, distance);
    for (std::size_t at = 0; more_ != nullptr && at < more_->size; ++at) {
      follow(more_->handles()[at], distance);
    }
    old_first.disconnect_and_release();
    if (old_more != nullptr) end(*old_more);
  }

 private:
  struct alignas(8) Block {
    SourceRef memory_owner;
    std::uint32_t size;
    std::uint32_t capacity;

    Handle* handles() noexcept { return reinterpret_cast<Handle*>(this + 1); }
  };

  bool empty() const noexcept { return first_.source.block() == nullptr && more_ == nullptr; }

  Block* exchange_more(Block* other) noexcept {
    Block* const old = more_;
    more_ = other;
    return old;
  }

  void end_present() noexcept {
    Block* const more = exchange_more(nullptr);
    first_.disconnect_and_release();
    if (more != nullptr) end(*more);
  }

  static void follow(const Handle& handle, std::uintptr_t distance) noexcept {
    if (handle.follows && handle.is_live()) move_object(*handle.source.get(), handle.id, distance);
  }

  EVENTSYS_NOINLINE static void end(Block& block) noexcept {
    for (std::size_t at = 0; at < block.size; ++at) block.handles()[at].disconnect_and_release();
    free_block(block);
  }

  static std::size_t bytes_for(std::size_t capacity) noexcept {
    return sizeof(Block) + capacity * sizeof(Handle);
  }

  EVENTSYS_NOINLINE static void free_block(Block& block) noexcept {
    for (std::size_t at = 0; at < block.size; ++at) block.handles()[at].~Handle();
    const SourceRef owner = std::move(block.memory_owner);
    deallocate(owner.block()->pool.memory(), &block, bytes_for(block.capacity));
  }

  // Forgets ended subscriptions before growing, so that a long-lived object stays small.
  EVENTSYS_NOINLINE void make_room(EventSource& source) {
    if (more_ == nullptr && first_.remains() == nullptr) {
      first_ = Handle();
      return;
    }
    std::uint32_t live = 0;
    for (std::size_t at = 0; more_ != nullptr && at < more_->size; ++at) {
      Handle& handle = more_->handles()[at];
      if (handle.remains() != nullptr) std::swap(more_->handles()[live++], handle);
    }
    if (more_ != nullptr && live <= more_->capacity / 2) {
      while (more_->size != live) more_->handles()[--more_->size].~Handle();
      return;
    }
    const std::uint32_t capacity = 2 * live + 2;
    void* const memory = allocate(source.pool.memory(), bytes_for(capacity));
    Block* const old = exchange_more(::new (memory) Block{SourceRef(source), 0, capacity});
    for (std::size_t at = 0; at < live; ++at) add(std::move(old->handles()[at]));
    if (old != nullptr) free_block(*old);
  }

  Handle first_;
  Block* more_ = nullptr;
  bool* destroyed_ = nullptr;              // During `disconnect_all`.
  const HandleSet* moved_with_ = nullptr;  // The other side of its last move. Only ever compared.
};

}  // namespace detail
}  // namespace ev
