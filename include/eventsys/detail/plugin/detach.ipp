// The bodies for detach.hpp.
#pragma once

#include <cstdint>
#include <cstring>

#include "../engine/discard.hpp"
#include "../engine/errors.hpp"
#include "../engine/retention.hpp"
#include "../engine/teardown.hpp"
#include "../engine/thread_check.hpp"
#include "../extension/loader.hpp"
#include "detach.hpp"

namespace ev {
namespace detail {

/// Tells whether addresses lie in one module. The loader is slow, and most are asked many times.
class ModuleTest {
 public:
  explicit ModuleTest(const void* any_address) noexcept
      : identity_(module_holding(any_address).identity) {}

  bool is_possible() const noexcept { return identity_ != nullptr; }

  bool holds(const void* address) noexcept {
    Answer& answer = answers_[scatter(reinterpret_cast<std::uintptr_t>(address)) % 64];
    if (answer.address != address)
      answer = {address, module_holding(address).identity == identity_};
    return answer.holds;
  }

  template <class Function>
  bool holds_code(Function* function) noexcept {
    return holds(reinterpret_cast<const void*>(function));
  }

  /// For a pointer that lies first in `bytes`.
  bool holds_first_word_of(const void* bytes) noexcept {
    const void* word = nullptr;
    std::memcpy(static_cast<void*>(&word), bytes, sizeof word);
    return holds(word);
  }

 private:
  struct Answer {
    const void* address;
    bool holds;
  };

  const void* identity_;
  Answer answers_[64] = {};
};

/// A module may use another's copy of a template, so no one of these pointers would tell.
inline bool points_into(ModuleTest& module, Core& core, const Subscription& subscription) noexcept {
  if (subscription.group() != nullptr) return false;  // It ends with its listeners.
  if (subscription.box() != nullptr && module.holds_code(subscription.box()->destroy)) return true;
  if (subscription.kind() == SubscriptionKind::retention) {
    const Retention& retention = *static_cast<Retention*>(subscription.box());
    const Retention::Type& type = retention.type();
    return module.holds(retention.module) || module.holds_code(type.copy) ||
           module.holds_code(type.store) || module.holds_code(type.payload.destroy) ||
           module.holds_code(type.with_copy) || module.holds_code(type.catch_up) ||
           module.holds_code(type.catch_up_latecomers);
  }
  if (subscription.kind() == SubscriptionKind::attachment) {
    return module.holds(static_cast<Attachment*>(subscription.box())->origin);
  }
  if (subscription.kind() == SubscriptionKind::observer) {
    // Its first word points at its virtual functions.
    return module.holds(subscription.extra.observer) ||
           module.holds_first_word_of(subscription.extra.observer);
  }
  Slot& slot = slot_of(core, subscription);
  return module.holds(subscription.file) || module.holds_code(slot.thunk) ||
         module.holds_code(subscription.handler_in(slot).thunk) ||
         module.holds(subscription.code_in(slot)) ||
         (subscription.is_method() && module.holds(slot.object()));
}

/// Returns how many things it ended. Their destructors may have made more.
inline std::size_t detach_once(Core& core, ModuleTest& module) {
  std::size_t count = 0;
  const auto is_listening = [&](const Subscription& subscription) {
    // The weak pointer of any expired listener may be to an object that the module made.
    const bool ends = subscription.is_garbage() || points_into(module, core, subscription);
    count += ends;
    return ends;
  };
  const auto was_stored = [&](StoredEvent& stored) { return module.holds(stored.origin()); };
  const auto holds = [&](const void* address) { return module.holds(address); };

  EndedListeners ended(core);
  Discarding posts(core);
  ended.end_where(is_listening);
  count += core.parts.end_in_each([&](PartHook& hook) { return hook.end_from(holds); });
  count += posts.where(every_key(), was_stored);
  core.parts.destroy_ended();
  // A hook's first word points at its virtual functions.
  count += core.parts.close_where(
      [&](const PartHook& hook) { return module.holds_first_word_of(&hook); });
  core.pool.for_each([&](PoolId id, Subscription& subscription) {
    if (subscription.is_listener() || !points_into(module, core, subscription)) return;
    remove(core, id, subscription);
    ++count;
  });
  if (core.errors.handler != nullptr &&
      (module.holds(core.errors.origin) || module.holds_code(core.errors.call) ||
       module.holds_code(core.errors.handler->destroy))) {
    replace_error_handler(core, nullptr);
    ++count;
  }
  return count;
}

EVENTSYS_IMPL std::size_t detach_module_at(Core& core, const void* address) {
  EVENTSYS_CHECK_THREAD(core, 0);
  ModuleTest module(address);
  if (!module.is_possible()) {
    report(&core, {"detach_module cannot tell modules apart on this platform."});
    return 0;
  }
  const Hold hold(core);
  std::size_t count = 0;
  for (int round = 0; round < 100; ++round) {
    const std::size_t ended = core.is_open() ? detach_once(core, module) : 0;
    if (ended == 0) return count;
    count += ended;
  }
  report(&core, {"detach_module gave up after 100 rounds: destructors or other threads keep "
                 "subscribing or posting from the module. It must not be unloaded."});
  return count;
}

}  // namespace detail
}  // namespace ev
