// Listeners that last only as long as a shared object does.
#pragma once

#include <cstdint>
#include <utility>

#include "subscribe.hpp"

namespace ev {
namespace detail {

/// Called for each new weak listener. One whose event is never raised again would stay for ever, so
/// now and then this looks at all, seldom enough to take amortised constant time.
inline void sweep_expired_in_turn(EventSource& source) noexcept {
  if (source.pool.weak_until_sweep-- > 1) return;
  source.pool.weak_until_sweep = 0xFFFFFFFF;  // The destructors of captures may subscribe.
  std::uint32_t left = 0;
  source.pool.for_each([&](SubscriptionId id, Subscription& record) {
    if (record.is_expired()) return remove(source, id, record);
    ++left;
  });
  source.pool.weak_until_sweep = 8 + left / 2 + source.pool.id_limit() / 256;
}

EVENTSYS_COLD inline void end_expired(EventSource& source, SubscriptionId id) noexcept {
  if (id != 0) remove(source, id, source.pool[id]);  // A `once` has ended already.
}

/// `Weak` is a `std::weak_ptr`.
template <class Weak>
class WeakBoxOf : public WeakBox {
 public:
  WeakBoxOf(Request request, const Weak& owner, EventSource& source) : owner_(owner) {
    is_expired = [](const WeakBox& self) {
      if (static_cast<const WeakBoxOf&>(self).owner_.expired()) return true;
      const WeakBox* const nested =
          is_weak(self.kind) ? static_cast<WeakBox*>(self.inner.box()) : nullptr;
      return nested != nullptr && nested->is_expired(*nested);
    };
    kind = request.kind();
    method_name = request.extra.method_name;
    if (has_box(kind)) request.build_box(source);
    inner = request.slot;
  }
  ~WeakBoxOf() {
    if (has_box(kind)) release(inner.box());
  }

  /// The Thunk, for every event.
  static void call(const Slot& slot, const void* payload, Cursor& cursor) {
    WeakBoxOf& self = *static_cast<WeakBoxOf*>(slot.box());
    const auto alive = self.owner_.lock();
    if (alive.use_count() == 0) return end_expired(cursor.source, slot.id());
    const BoxHold hold(self);
    self.inner.tag = slot.id();
    self.inner.thunk(self.inner, payload, cursor);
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
    const SubscriptionKind kind =
        is_method ? SubscriptionKind::weak_method : SubscriptionKind::weak_callable;
    outer.slot.thunk = outer.run_thunk = &WeakBoxOf<Weak>::call;
    outer.traits.kind = static_cast<std::uint32_t>(kind) & 15;
    outer.make_box = &make_box;
    outer.boxed_from = this;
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
    return new_box<WeakBoxOf<Weak>>(source.pool.memory(), inner, self.owner_, source);
  }

  Inner inner_;
  Weak owner_;
  Strong alive_;
};

}  // namespace detail
}  // namespace ev
