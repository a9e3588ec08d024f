// What lies behind a Listener.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "by_object.hpp"
#include "handles.hpp"

namespace ev {
namespace detail {

/// The first handle lies in the set itself. More take memory from a bus that one of them is on.
class HandleSet : NonCopyable {
 public:
  HandleSet() = default;
  ~HandleSet();

  /// Notes the bytes of an object that has this set in it.
  EVENTSYS_INLINE void note_object(const volatile void* object, std::size_t size) noexcept {
    const std::uintptr_t before = address() - reinterpret_cast<std::uintptr_t>(object);
    if (before < size && size > size_) {  // A virtual base may lie outside.
      before_ = static_cast<std::uint32_t>(before);
      size_ = static_cast<std::uint32_t>(size);
    }
  }

  void add(Dependent& dependent) noexcept {
    moved_with_ = nullptr;
    dependents_.add(dependent);
  }

  /// Makes sure that adding a handle will succeed.
  void reserve(EventSource& source) {
    if (first_.source.block() == nullptr) return;
    if (more_ == nullptr || more_->size == more_->capacity) make_room(source);
  }

  void add(Handle&& handle) noexcept;

  /// `add`, for a method of the set's own object. A weak one stays with the object that it was
  /// given, so it does not follow.
  EVENTSYS_INLINE void add_method(EventSource& source, SubscriptionId which,
                                  const Subscription& subscription) noexcept {
    moved_with_ = nullptr;
    const bool is_first = first_.source.block() == nullptr;
    Handle& handle =
        *::new (is_first ? &first_ : more_->handles() + more_->size++) Handle(source, which);
    handle.follows = true;
    if (EVENTSYS_LIKELY(!is_wrapped(subscription.kind()))) return;
    handle.may_dangle = handle.follows = !subscription.is_weak();
  }

  void set_paused(bool paused) noexcept;

  /// A capture's destructor may also destroy this set.
  void disconnect_all() noexcept;

  /// Ends this set's subscriptions and takes over those of `other`, whose object has moved here.
  void take(HandleSet& other) noexcept;

 private:
  struct alignas(8) Block {
    SourceRef memory_owner;
    std::uint32_t size;
    std::uint32_t capacity;

    Handle* handles() noexcept { return reinterpret_cast<Handle*>(this + 1); }
  };

  EVENTSYS_INLINE std::uintptr_t address() const noexcept {
    return reinterpret_cast<std::uintptr_t>(this);
  }

  /// The first handle counts even if it is empty.
  std::size_t handle_count() const noexcept { return more_ != nullptr ? more_->size + 1 : 1; }
  Handle& handle(std::size_t at) noexcept { return at == 0 ? first_ : more_->handles()[at - 1]; }

  /// Whether it owns nothing.
  bool empty() const noexcept {
    return first_.source.block() == nullptr && more_ == nullptr &&
           (EVENTSYS_LIKELY(dependents_.empty()) || !owns_dependents());
  }

  bool owns_dependents() const noexcept;

  Block* exchange_more(Block* other) noexcept {
    Block* const old = more_;
    more_ = other;
    return old;
  }

  void end_present() noexcept {
    EVENTSYS_LIKELY(dependents_.empty()) ? end_handles() : end_handles_and_dependents();
  }

  void end_handles_and_dependents() noexcept;

  /// Before a move, while the object is still whole: ends the tasks and the callables that would go
  /// on using its old address, and reports that.
  void end_dangling() noexcept;

  void end_and_report(Dependents& tasks, SourceRef source) noexcept;

  void end_handles() noexcept {
    Block* const more = exchange_more(nullptr);
    first_.disconnect_and_release();
    if (more != nullptr) end(*more);
  }

  static void follow(const Handle& handle, std::uintptr_t distance) noexcept {
    if (handle.follows && handle.remains() != nullptr)
      move_object(*handle.source.get(), handle.id, distance);
  }

  static void end(Block& block) noexcept;

  static std::size_t bytes_for(std::size_t capacity) noexcept {
    return sizeof(Block) + capacity * sizeof(Handle);
  }

  static void free_block(Block& block) noexcept;
  void make_room(EventSource& source);

  Handle first_;
  Block* more_ = nullptr;
  Dependents dependents_;
  // The largest object that is known to have this set in it: its bytes before the set, and its
  // size.
  std::uint32_t before_ = 0;
  std::uint32_t size_ = sizeof(HandleSet);
  bool* destroyed_ = nullptr;              // During `disconnect_all`.
  const HandleSet* moved_with_ = nullptr;  // The other side of its last move. Only ever compared.
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "handle_set.ipp"
#endif
