// The bodies for runner.hpp.
#pragma once

#include "../extension/core_access.hpp"
#include "runner.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL CoroutineRunner::CoroutineRunner(Request& handler, EventSource& source)
    : source_(source), is_once_(handler.traits.once) {
  is_task_runner = true;
  is_spent = [](const Wrapper& self) {
    return static_cast<const CoroutineRunner&>(self).is_spent_;
  };
  handler.put_in(*this, source);
}

EVENTSYS_IMPL void CoroutineRunner::add_to(Request& request, Request& inner) noexcept {
  const auto make = [](EventSource& source, void* handler) -> Box* {
    return new_box<CoroutineRunner>(source.pool.memory(), *static_cast<Request*>(handler), source);
  };
  request.wrap(&call, is_indexed(request.kind()), make, &inner);
}

EVENTSYS_IMPL RunnerUse::~RunnerUse() {
  if (runner_ == nullptr) return;
  if (--runner_->users == 0 && runner_->is_spent_ && !runner_->has_ended) {
    end_subscription(runner_->source_, runner_->id_);
  }
  release(runner_);
  release(kept_alive_);
}

EVENTSYS_IMPL void RunnerUse::begin(const TaskCall& call) noexcept {
  runner_ = &static_cast<CoroutineRunner&>(call.runner);
  kept_alive_ = call.kept_alive;
  memory_owner_ = SourceRef(runner_->source_);
  ++runner_->users;
  ++runner_->holders;
  if (kept_alive_ != nullptr) ++kept_alive_->holders;
}

EVENTSYS_IMPL void CoroutineRunner::call(const Slot& slot, const void* payload, Cursor& cursor) {
  CoroutineRunner& self = *static_cast<CoroutineRunner*>(slot.box());
  if (self.is_spent_) return;
  self.is_spent_ = self.is_once_;
  self.id_ = slot.id();
  const Slot handler = self.inner_for(slot);
  TaskCall this_call = {self, nullptr};
  RunnerUse use;
  use.begin(this_call);
  EVENTSYS_POINT_AT_LOCAL(cursor.task_call = &this_call;)
  handler.thunk(handler, payload, cursor);
}

}  // namespace detail
}  // namespace ev
