// Listeners that last only as long as a shared object does.
#pragma once

#include <utility>

#include "subscribe.hpp"

namespace ev {
namespace detail {

/// Called for each new weak listener. One whose event is never raised again would stay for ever, so
/// now and then this looks at all, seldom enough to take amortised constant time.
void sweep_expired_in_turn(EventSource& source) noexcept;

void end_expired(EventSource& source, PoolId id) noexcept;

/// Keeps an object alive for the task that its weak listener starts.
template <class Strong>
struct KeptAlive : Box {
  KeptAlive(Strong alive, Box* outer_objects) noexcept
      : object(std::move(alive)), outer(outer_objects) {
    if (outer != nullptr) ++outer->holders;
  }
  ~KeptAlive() { release(outer); }

  const Strong object;
  Box* const outer;  // That of an enclosing `while_alive`, or null.
};

/// `Weak` is a `std::weak_ptr`.
template <class Weak>
class WeakWrapper : public Wrapper {
 public:
  WeakWrapper(Request request, const Weak& owner, EventSource& source) : owner_(owner) {
    is_weak = true;
    is_spent = [](const Wrapper& self) {
      return static_cast<const WeakWrapper&>(self).owner_.expired();
    };
    request.put_in(*this, source);
  }

  /// The Thunk, for every event.
  static void call(const Slot& slot, const void* payload, Cursor& cursor) {
    WeakWrapper& self = *static_cast<WeakWrapper*>(slot.box());
    const auto alive = self.owner_.lock();
    if (alive.use_count() == 0) return end_expired(cursor.source, slot.id());
    const BoxHold hold(self);
    self.inner.tag = slot.id();
    self.inner.thunk(self.inner, payload, cursor);
  }

  /// The Thunk within a TaskRunner.
  static void call_coroutine(const Slot& slot, const void* payload, Cursor& cursor) {
    using Kept = KeptAlive<decltype(std::declval<const Weak&>().lock())>;
    const WeakWrapper& self = *static_cast<WeakWrapper*>(slot.box());
    Box* const kept = new_box<Kept>(self.memory, self.owner_.lock(), cursor.task_call->kept_alive);
    const auto let_go = finally([kept] { release(kept); });
    cursor.task_call->kept_alive = kept;
    call(slot, payload, cursor);
  }

 private:
  const Weak owner_;
};

/// Makes a Request or another WeakRequest weak. The result of the conversion refers to this.
template <class Weak, class Inner = Request>
class WeakRequest {
 public:
  using Strong = decltype(std::declval<const Weak&>().lock());

  /// `alive` is the result of locking `owner`, and keeps the object until it is subscribed.
  WeakRequest(const Inner& inner, const Weak& owner, const Strong& alive) noexcept
      : inner_(inner), owner_(owner), alive_(alive) {}

  operator Request() noexcept {
    Request outer = inner_;
    const bool is_method = outer.kind() == SubscriptionKind::method;
    outer.wrap(outer.returns_task ? &WeakWrapper<Weak>::call_coroutine : &WeakWrapper<Weak>::call,
               is_method, &make_box, this);
    // To have expired is no mistake, since another thread may drop the object at any time.
    const bool ever_owned = owner_.owner_before(Weak()) || Weak().owner_before(owner_);
    outer.is_null = !ever_owned || (outer.is_null && (!is_method || alive_.use_count() != 0));
    return outer;
  }

 private:
  static Box* make_box(EventSource& source, void* from) {
    WeakRequest& self = *static_cast<WeakRequest*>(from);
    const Request inner = self.inner_;
    sweep_expired_in_turn(source);
    return new_box<WeakWrapper<Weak>>(source.pool.memory(), inner, self.owner_, source);
  }

  Inner inner_;
  Weak owner_;
  Strong alive_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "weak.ipp"
#endif
