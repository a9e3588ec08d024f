// The bodies for handle_set.hpp.
#pragma once

#include <utility>

#include "captures.hpp"
#include "errors.hpp"
#include "handle_set.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL HandleSet::~HandleSet() {
  // A capture's destructor may subscribe this object again.
  while (!empty()) end_present();
  if (destroyed_ != nullptr) *destroyed_ = true;
}

EVENTSYS_IMPL void HandleSet::add(Handle&& handle) noexcept {
  moved_with_ = nullptr;
  if (first_.source.block() == nullptr) {
    first_ = std::move(handle);
  } else {
    ::new (more_->handles() + more_->size++) Handle(std::move(handle));
  }
}

EVENTSYS_IMPL void HandleSet::set_paused(bool paused) noexcept {
  for (std::size_t at = 0; at < handle_count(); ++at) handle(at).set_paused(paused);
  dependents_.for_each([paused](Dependent& each) { each.set_paused(paused); });
}

EVENTSYS_IMPL void HandleSet::disconnect_all() noexcept {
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

EVENTSYS_NOINLINE EVENTSYS_IMPL void HandleSet::take(HandleSet& other) noexcept {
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

EVENTSYS_NOINLINE EVENTSYS_IMPL bool HandleSet::owns_dependents() const noexcept {
  return dependents_.find(
             [](const Dependent& each) { return each.role != Dependent::Role::member; }) != nullptr;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void HandleSet::end_handles_and_dependents() noexcept {
  set_paused(true);  // The locals of a task may raise events as they are destroyed.
  Dependents ending;
  dependents_.mark_ending_all_but(Dependent::Role::member, ending);
  end_handles();
  ending.end_all();
}

EVENTSYS_IMPL void HandleSet::end_dangling() noexcept {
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

EVENTSYS_COLD EVENTSYS_IMPL void HandleSet::end_and_report(Dependents& tasks,
                                                           SourceRef source) noexcept {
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

EVENTSYS_NOINLINE EVENTSYS_IMPL void HandleSet::end(Block& block) noexcept {
  for (std::size_t at = 0; at < block.size; ++at) block.handles()[at].disconnect_and_release();
  free_block(block);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void HandleSet::free_block(Block& block) noexcept {
  for (std::size_t at = 0; at < block.size; ++at) block.handles()[at].~Handle();
  const SourceRef owner = std::move(block.memory_owner);
  deallocate(owner.block()->pool.memory(), &block, bytes_for(block.capacity));
}

// Forgets ended subscriptions before growing, so that a long-lived object stays small.
EVENTSYS_NOINLINE EVENTSYS_IMPL void HandleSet::make_room(EventSource& source) {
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

}  // namespace detail
}  // namespace ev
