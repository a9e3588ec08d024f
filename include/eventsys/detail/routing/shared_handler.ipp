// The bodies for shared_handler.hpp.
#pragma once

#include "../engine/teardown.hpp"
#include "shared_handler.hpp"

namespace ev {
namespace detail {

/// A group whose end is that of its listeners.
class OwningGroup : public ListenerGroup {
 public:
  OwningGroup(Core& core, std::size_t count) : ListenerGroup(core.pool.memory()), core_(core) {
    members.reserve_more(count);
  }
  ~OwningGroup() { end_all_but(members.size()); }

  void end_all_but(std::size_t spared) noexcept {
    EndedListeners ended(core_);
    for (std::size_t at = 0; at < members.size(); ++at) {
      const SubscriptionId member = members[at];
      if (at != spared && core_.pool.find(member.id, member.serial) != nullptr)
        ended.end(member.id);
    }
  }

 private:
  Core& core_;
};

EVENTSYS_IMPL SharedHandler::SharedHandler(Request request, Core& core)
    : is_once_(request.traits.once) {
  is_spent = [](const Wrapper&) { return false; };
  request.put_in(*this, core);
}

EVENTSYS_IMPL ListenerGroup* SharedHandler::listeners() const noexcept {
  const Subscription* const subscription = group_.remains();
  return subscription != nullptr ? subscription->group() : nullptr;
}

EVENTSYS_IMPL void SharedHandler::open_group(Core& core, std::size_t count) {
  core.pool.reserve();
  OwningGroup* const group = new_box<OwningGroup>(memory, core, count);
  group_ = Handle(core, attach_box(core, *group, SubscriptionKind::group));
  release(group);
}

EVENTSYS_IMPL bool SharedHandler::add_member(Core& core, EventType& type, Request request,
                                             Thunk thunk) {
  const auto share = [](EventSource&, void* self) -> Box* {
    Box* const box = static_cast<SharedHandler*>(self);
    ++box->holders;
    return box;
  };
  request.wrap(thunk, is_indexed(request.kind()), share, this);
  const bool catches_up = request.traits.catches_up;
  request.traits.catches_up = false;
  const SubscriptionId added = subscribe_boxed(core, type, request);
  Subscription* const listener = core.pool.find(added.id, added.serial);
  if (listener == nullptr) return false;
  listener->traits.catches_up = catches_up;
  listeners()->members.push_back(added);
  return true;
}

EVENTSYS_IMPL bool SharedHandler::catch_up(Core& core) {
  // The handler may end any of it.
  for (std::size_t at = 0; listeners() != nullptr && at < listeners()->members.size(); ++at) {
    const SubscriptionId member = listeners()->members[at];
    const Subscription* const listener = core.pool.find(member.id, member.serial);
    if (listener == nullptr) continue;
    Channel& channel = channel_of(core, *listener);
    if (channel.retention == nullptr) continue;
    if (!may_deliver(core, channel.name)) return false;
    channel.retention->type().catch_up(core, channel, member);
  }
  return true;
}

EVENTSYS_IMPL void SharedHandler::call(const Slot& slot, MemberCall member, Cursor& cursor) {
  SharedHandler& self = *static_cast<SharedHandler*>(slot.box());
  const BoxHold hold(self);
  const Slot handler = self.inner_for(slot);
  // The event's own listener ends as any `once` or weak one does.
  const bool is_last_call = self.is_once_ || (is_wrapped(self.kind) && self.nested()->is_expired());
  if (is_last_call && self.listeners() != nullptr) {
    static_cast<OwningGroup*>(self.listeners())->end_all_but(member.index);
  }
  handler.thunk(handler, &member, cursor);
}

}  // namespace detail
}  // namespace ev
