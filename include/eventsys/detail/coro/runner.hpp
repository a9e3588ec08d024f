// Calling a handler that is a coroutine, and keeping it for as long as its tasks need it.
#pragma once

#include "../extension/core_access.hpp"

namespace ev::detail {

class CoroutineRunner : public TaskRunner {
 public:
  CoroutineRunner(Request& handler, EventSource& source);

  /// See `Request::add_task_runner`.
  static void add_to(Request& request, Request& inner) noexcept;

 private:
  friend class RunnerUse;

  static void call(const Slot& slot, const void* payload, Cursor& cursor);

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
  ~RunnerUse();
  void begin(const TaskCall& call) noexcept;

 private:
  CoroutineRunner* runner_ = nullptr;
  Box* kept_alive_ = nullptr;
  SourceRef memory_owner_;  // A task that is running may outlast its bus.
};

}  // namespace ev::detail

#if !defined(EVENTSYS_COMPILED)
#include "runner.ipp"
#endif
