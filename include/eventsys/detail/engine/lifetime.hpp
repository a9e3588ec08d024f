// What keeps a source alive. Its contents go when its owner, the last raise and the last Hold have.
// Its own block stays until the last handle has gone too.
#pragma once

#include <cstdint>

#include "core.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE inline void free_block(EventSource& source) noexcept {
  if (source.is_static) return;
  if (source.is_bus()) return deallocate(source.pool.memory(), as_core(source), sizeof(Core));
  deallocate(nullptr, static_cast<Signal*>(&source), sizeof(Signal));
}

/// No subscription or post may be left, so no user's code runs.
EVENTSYS_NOINLINE inline void free_contents(EventSource& source) noexcept {
  ObjectIndex::drop_all(source.indexes, source.pool.memory());
  source.pool.clear();
  if (Core* const core = as_core(source)) {
    core->queue.by_key.clear();
    core->queue.ordinary.shrink_to_fit();
    core->queue.latest.shrink_to_fit();
    core->events.clear();
    core->parts.free_states(&core->memory);
  }
}

/// Lets go of a signal's RefusedSignals, which are its only attachments, and run no user's code.
EVENTSYS_COLD inline void release_ring(EventSource& signal) noexcept {
  signal.has_ring = false;
  signal.pool.for_each([&signal](PoolId id, Subscription& subscription) {
    if (subscription.kind() != SubscriptionKind::attachment) return;
    Box* const refused = subscription.box();
    signal.pool.give_back(id, subscription);
    release(refused);
  });
}

/// All that waits until no raise is under way.
inline void tidy(EventSource& source) noexcept {
  if (source.holds == 0) {
    free_contents(source);
    if (source.handles.drop_contents()) free_block(source);
    return;
  }
  if (Core* const core = as_core(source)) {
    core->keys.clear();
    core->nesting.end_refusals();
    core->update_slow_path();
  }
  source.depth.note_tidied();
  source.is_in_ring = false;
  if (source.has_ring) release_ring(source);
}

/// Tidies now, or when the raises under way have ended.
EVENTSYS_NOINLINE inline void tidy_soon(EventSource& source) noexcept {
  source.depth.request_tidy();
  if (source.depth.count() == 0) tidy(source);
}

EVENTSYS_NOINLINE inline void leave_untidy(EventSource& source) noexcept {
  source.depth.leave();
  tidy_soon(source);
}

/// Keeps the contents alive across users' code, which may destroy their owner.
class Hold : NonCopyable {
 public:
  EVENTSYS_INLINE explicit Hold(EventSource& source) noexcept : source_(source) { ++source.holds; }
  EVENTSYS_INLINE ~Hold() {
    if (EVENTSYS_UNLIKELY(--source_.holds == 0)) tidy_soon(source_);
  }

 private:
  EventSource& source_;
};

/// The first and the last step of a delivery. It keeps the contents alive too.
class RaiseScope : NonCopyable {
 public:
  EVENTSYS_INLINE explicit RaiseScope(EventSource& source) noexcept
      : source_(source), before_(source.depth.enter()) {}
  EVENTSYS_INLINE ~RaiseScope() {
    if (!source_.depth.try_leave(before_)) leave_untidy(source_);
  }

 private:
  EventSource& source_;
  const Depth before_;
};

/// A pointer that may outlive the source's owner, and may be copied and destroyed on any thread.
class SourceRef {
 public:
  SourceRef() = default;

  /// On the thread that is using `source`, whose owner must not be gone.
  explicit SourceRef(EventSource& source) noexcept : source_(&source) {
    source.handles.add_on_own_thread();
  }
  static SourceRef from_any_thread(EventSource& source) noexcept {
    source.handles.add();
    SourceRef counted;
    counted.source_ = &source;
    return counted;
  }
  SourceRef(const SourceRef& other) noexcept : source_(other.source_) {
    if (source_ != nullptr) source_->handles.add();
  }
  SourceRef(SourceRef&& other) noexcept : source_(other.source_) { other.source_ = nullptr; }
  SourceRef& operator=(SourceRef other) noexcept {
    EventSource* const old = source_;
    source_ = other.source_;
    other.source_ = old;
    return *this;
  }
  ~SourceRef() {
    if (source_ != nullptr && source_->handles.drop()) free_block(*source_);
  }

  /// Null once the owner is gone.
  EventSource* get() const noexcept {
    return source_ != nullptr && source_->stage != Stage::closed ? source_ : nullptr;
  }

  /// Even if the owner is gone. Only the `Memory` is of use then.
  EventSource* block() const noexcept { return source_; }

  /// Empties this and returns what `get` did. For a caller that is about to use the source, it
  /// needs no atomic operation.
  EventSource* release_on_own_thread() noexcept {
    EventSource* const source = get();
    if (source != nullptr) {
      source->handles.drop_on_own_thread();
      source_ = nullptr;
    } else {
      *this = SourceRef();
    }
    return source;
  }

 private:
  EventSource* source_ = nullptr;
};

}  // namespace detail
}  // namespace ev
