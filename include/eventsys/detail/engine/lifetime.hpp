// What keeps a source alive. Its contents go when its owner, the last raise and the last Hold have.
// Its own block stays until the last handle has gone too.
#pragma once

#include "../storage/source.hpp"

namespace ev {
namespace detail {

void free_block(EventSource& source) noexcept;

/// No subscription or post may be left, so no user's code runs.
void free_contents(EventSource& source) noexcept;

/// All that waits until no raise is under way.
void tidy(EventSource& source) noexcept;

/// Tidies now, or when the raises under way have ended.
void tidy_soon(EventSource& source) noexcept;

void leave_untidy(EventSource& source) noexcept;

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

#if !defined(EVENTSYS_COMPILED)
#include "lifetime.ipp"
#endif
