// What ends with a Listener or with a subscription, besides subscriptions.
#pragma once

#include "../support/intrusive_list.hpp"

namespace ev {
namespace detail {

struct Core;

/// Something of an opt-in part's, as its owner sees it. It leaves the owner's list by itself when
/// it is over.
class Dependent : public ListItem<Dependent> {
 public:
  enum class Role {
    movable,  // It is owned, and follows a move of its owner.
    pinned,   // It is owned, and may use its owner's address, so a move ends it.
    member    // It uses the address of a Listener that need not own it.
  };

  /// Called once it has left its list. This may run users' code.
  virtual void end() noexcept = 0;
  virtual void set_paused(bool /*paused*/) noexcept {}
  /// A bus that it waits on, or null.
  virtual Core* bus() const noexcept { return nullptr; }

  const Role role;
  bool is_ending = false;  // Its end is near, and until then it must not run.

 protected:
  explicit Dependent(Role its_role) noexcept : role(its_role) {}
  ~Dependent() = default;
};

class Dependents : public IntrusiveList<Dependent> {
 public:
  /// Moves all that do not have the role `staying` to `ending`.
  void mark_ending_all_but(Dependent::Role staying, Dependents& ending) const noexcept;

  /// The list must outlive the users' code that this runs.
  void end_all() noexcept;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "dependents.ipp"
#endif
