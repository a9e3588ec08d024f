// What lies behind a Listener.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "captures.hpp"
#include "handles.hpp"

namespace ev {
namespace detail {

/// The first handle lies in the set itself. More take memory from a bus that one of them is on.
class HandleSet : NonCopyable {
 public:
  HandleSet() = default;
  ~HandleSet() {
    // A capture's destructor may subscribe this object again.
    while (!empty()) end_present();
    if (destroyed_ != nullptr) *destroyed_ = true;
  }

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

  void set_paused(bool paused) noexcept {
    for (std::size_t at = 0; at < handle_count(); ++at) handle(at).set_paused(paused);
    dependents_.for_each([paused](Dependent& each) { each.set_paused(paused); });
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
    other.end_dangling();
    Dependents old_dependents;
    dependents_.mark_ending_all_but(Dependent::Role::member, old_dependents);
    other.dependents_.for_each([this](Dependent& each) { dependents_.add(each); });
    Handle old_first = std::move(first_);
    Block* const old_more = exchange_more(other.exchange_more(nullptr));
    first_ = std::move(other.first_);
    moved_with_ = &other;
    other.moved_with_ = this;
    before_ = other.before_;
    size_ = other.size_;
    for (std::size_t at = 0; at < handle_count(); ++at)
      follow(handle(at), address() - other.address());
    old_first.disconnect_and_release();
    if (old_more != nullptr) end(*old_more);
    old_dependents.end_all();
  }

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

  EVENTSYS_NOINLINE bool owns_dependents() const noexcept {
    return dependents_.find([](const Dependent& each) {
      return each.role != Dependent::Role::member;
    }) != nullptr;
  }

  Block* exchange_more(Block* other) noexcept {
    Block* const old = more_;
    more_ = other;
    return old;
  }

  void end_present() noexcept {
    EVENTSYS_LIKELY(dependents_.empty()) ? end_handles() : end_handles_and_dependents();
  }

  EVENTSYS_NOINLINE void end_handles_and_dependents() noexcept {
    set_paused(true);  // The locals of a task may raise events as they are destroyed.
    Dependents ending;
    dependents_.mark_ending_all_but(Dependent::Role::member, ending);
    end_handles();
    ending.end_all();
  }

  /// Before a move, while the object is still whole: ends the tasks and the callables that would go
  /// on using its old address, and reports that.
  void end_dangling() noexcept {
    Dependents tasks;
    if (!dependents_.empty()) dependents_.mark_ending_all_but(Dependent::Role::movable, tasks);
    const AddressRange object = {address() - before_, address() - before_ + size_};
    bool has_dangling = false;
    SourceRef source;
    for (std::size_t at = 0; at < handle_count(); ++at) {
      const Handle& each = handle(at);
      const Subscription* const subscription = each.may_dangle ? each.remains() : nullptr;
      if (subscription == nullptr) continue;
      const TaskRunner* const runner = each.follows ? subscription->task_runner() : nullptr;
      if (runner != nullptr) runner->tasks.mark_ending_all_but(Dependent::Role::movable, tasks);
      if (has_captured(*each.source.get(), *subscription, object)) {
        has_dangling = true;
        source = each.source;
        each.disconnect();
      }
    }
    if (has_dangling || !tasks.empty()) end_and_report(tasks, std::move(source));
  }

  EVENTSYS_COLD void end_and_report(Dependents& tasks, SourceRef source) noexcept {
    tasks.for_each([&source](const Dependent& task) {
      if (source.get() == nullptr && task.bus() != nullptr) source = SourceRef(*task.bus());
    });
    if (source.get() == nullptr) source = first_.source;
    tasks.end_all();
    report_without_throwing(
        source.get() != nullptr ? as_core(*source.get()) : nullptr,
        "a Listener was moved, which ended its waiting coroutines and its lambdas that had "
        "captured it. Keep such an object in one place, as std::unique_ptr or std::list does.");
  }

  void end_handles() noexcept {
    Block* const more = exchange_more(nullptr);
    first_.disconnect_and_release();
    if (more != nullptr) end(*more);
  }

  static void follow(const Handle& handle, std::uintptr_t distance) noexcept {
    if (handle.follows && handle.remains() != nullptr)
      move_object(*handle.source.get(), handle.id, distance);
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
