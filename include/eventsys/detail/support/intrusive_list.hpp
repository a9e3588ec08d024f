// A list whose items hold its links, so that joining and leaving need no memory.
#pragma once

#include "scope.hpp"

namespace ev {
namespace detail {

/// The base of an item `T`. It leaves its list when it is destroyed.
template <class T>
class ListItem : NonCopyable {
 public:
  /// Does nothing if it is in no list.
  void leave() noexcept {
    if (link_ == nullptr) return;
    *link_ = next_;
    if (next_ != nullptr) next_->link_ = link_;
    link_ = nullptr;
  }

 protected:
  ListItem() = default;
  ~ListItem() { leave(); }

 private:
  template <class>
  friend class IntrusiveList;

  ListItem* next_ = nullptr;
  ListItem** link_ = nullptr;
};

/// Newest first. Its items may outlive it.
template <class T>
class IntrusiveList : NonCopyable {
 public:
  IntrusiveList() = default;
  ~IntrusiveList() {
    while (first_ != nullptr) first_->leave();
  }

  bool empty() const noexcept { return first_ == nullptr; }
  /// Null if it is empty.
  T* first() const noexcept { return static_cast<T*>(first_); }

  /// Takes the item out of any other list.
  void add(ListItem<T>& item) noexcept {
    item.leave();
    item.next_ = first_;
    item.link_ = &first_;
    if (first_ != nullptr) first_->link_ = &item.next_;
    first_ = &item;
  }

  /// `visit` may move the item that it is given to another list, and must change no other.
  template <class Visit>
  void for_each(Visit visit) const {
    for (ListItem<T>* next = first_; ListItem<T>* const each = next;) {
      next = each->next_;
      visit(static_cast<T&>(*each));
    }
  }

  /// The newest item that `matches`, or null.
  template <class Matches>
  T* find(Matches matches) const {
    ListItem<T>* each = first_;
    while (each != nullptr && !matches(static_cast<const T&>(*each))) each = each->next_;
    return static_cast<T*>(each);
  }

 private:
  ListItem<T>* first_ = nullptr;
};

}  // namespace detail
}  // namespace ev
