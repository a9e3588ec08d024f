// Timers and tasks, as the Listener or the subscription that they end with sees them.
#pragma once

#include "../support/scope.hpp"

namespace ev {
namespace detail {

struct Core;

/// A place in a list of Dependents. It leaves the list by itself when it is over.
class Dependent : NonCopyable {
 public:
  enum class Role {
    owned_timer,
    owned_task,
    member_task  // A coroutine that has the Listener as its object, whoever owns it.
  };

  /// It has left its list. This may run users' code.
  virtual void end() noexcept = 0;
  virtual void set_paused(bool /*paused*/) noexcept {}
  /// A bus that it waits on, or null.
  virtual Core* bus() const noexcept { return nullptr; }

  void leave() noexcept {
    if (link_ == nullptr) return;
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
    link_ = nullptr;
  }

  const Role role;
  bool is_ending = false;  // Its end is near, and until then it must not run.

 protected:
  explicit Dependent(Role its_role) noexcept : role(its_role) {}
  ~Dependent() { leave(); }

 private:
  friend class Dependents;

  Dependent* next_ = nullptr;
  Dependent** link_ = nullptr;
};

/// Newest first.
class Dependents : NonCopyable {
 public:
  Dependents() = default;
  ~Dependents() {
    while (first_ != nullptr) first_->leave();
  }

  bool empty() const noexcept { return first_ == nullptr; }

  void add(Dependent& dependent) noexcept {
    dependent.leave();
    dependent.next_ = first_;
    dependent.link_ = &first_;
    if (first_ != nullptr) first_->link_ = &dependent.next_;
    first_ = &dependent;
  }

  /// `visit` may move the one that it is given to another list.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Dependent* next = first_; Dependent* const each = next;) {
      next = each->next_;
      visit(*each);
    }
  }

  /// Moves all that do not have the role `staying` to `ending`.
  EVENTSYS_NOINLINE void mark_ending_all_but(Dependent::Role staying,
                                             Dependents& ending) const noexcept {
    for_each([&](Dependent& each) {
      if (each.role == staying) return;
      each.is_ending = true;
      ending.add(each);
    });
  }

  /// The list must outlive the users' code that this runs.
  EVENTSYS_NOINLINE void end_all() noexcept {
    while (Dependent* const first = first_) {
      first->leave();
      first->end();
    }
  }

 private:
  Dependent* first_ = nullptr;
};

}  // namespace detail
}  // namespace ev
