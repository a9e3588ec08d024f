// Calling a handler that is a coroutine, and keeping it for as long as its tasks need it.
#pragma once

#include "../extension/core_access.hpp"

namespace ev::detail {

class CoroutineRunner : public TaskRunner {
 public:
  CoroutineRunner(Request& handler, EventSource& source)
      : source_(source), is_once_(handler.traits.once) {
    is_task_runner = true;
    is_spent = [](const Wrapper& self) {
      return static_cast<const CoroutineRunner&>(self).is_spent_;
    };
    handler.put_in(*this, source);
  }

  /// See `Request::add_task_runner`.
  static void add_to(Request& request, Request& inner) noexcept {
    const auto make = [](EventSource& source, void* handler) -> Box* {
      return new_box<CoroutineRunner>(source.pool.memory(), *static_cast<Request*>(handler),
                                      source);
    };
    request.wrap(&call, is_indexed(request.kind()), make, &inner);
  }

 private:
  friend class RunnerUse;

  static inline void call(const Slot& slot, const void* payload, Cursor& cursor);

  EventSource& source_;
  PoolId id_ = 0;  // From its first call.
  const bool is_once_;
  bool is_spent_ = false;
};

/// Keeps a handler's captures alive, and the object of a weak one. The last use of a `once` ends
/// its subscription.
class RunnerUse : NonCopyable {
 public:
  RunnerUse() = default;
  ~RunnerUse() {
    if (runner_ == nullptr) return;
    if (--runner_->users == 0 && runner_->is_spent_ && !runner_->has_ended) {
      end_subscription(runner_->source_, runner_->id_);
    }
    release(runner_);
    release(kept_alive_);
  }

  void begin(const TaskCall& call) noexcept {
    runner_ = &static_cast<CoroutineRunner&>(call.runner);
    kept_alive_ = call.kept_alive;
    memory_owner_ = SourceRef(runner_->source_);
    ++runner_->users;
    ++runner_->holders;
    if (kept_alive_ != nullptr) ++kept_alive_->holders;
  }

 private:
  CoroutineRunner* runner_ = nullptr;
  Box* kept_alive_ = nullptr;
  SourceRef memory_owner_;  // A task that is running may outlast its bus.
};

void CoroutineRunner::call(const Slot& slot, const void* payload, Cursor& cursor) {
  CoroutineRunner& self = *static_cast<CoroutineRunner*>(slot.box());
  if (self.is_spent_) return;
  self.is_spent_ = self.is_once_;
  Slot handler = self.inner;
  handler.tag = self.id_ = slot.id();
  if (is_indexed(self.kind)) handler.set_object(slot.object());  // It follows a Listener's moves.
  TaskCall this_call = {self, nullptr};
  RunnerUse use;
  use.begin(this_call);
  EVENTSYS_POINT_AT_LOCAL(cursor.task_call = &this_call;)
  handler.thunk(handler, payload, cursor);
}

}  // namespace ev::detail
