// Shared ownership for the opt-in parts. std::shared_ptr would keep a pointer into the module that
// made the object.
#pragma once

#include <utility>

#include "../support/config.hpp"

namespace ev {
namespace detail {

/// A type that does not come from `new` overloads this.
template <class T>
void delete_shared(T* object) noexcept {
  delete object;
}

/// Shares an object that counts its `holders`, from 1.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T* fresh) noexcept : object_(fresh) {}
  /// Another share of an object that has one. It may be null.
  static Shared again(T* object) noexcept {
    if (object != nullptr) ++object->holders;
    return Shared(object);
  }
  Shared(const Shared& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) ++object_->holders;
  }
  Shared(Shared&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() {
    if (object_ != nullptr) release(object_);
  }

  T* get() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }

 private:
  // Inlined, it makes g++ warn of a use after free that the count rules out.
  EVENTSYS_NOINLINE static void release(T* object) noexcept {
    if (--object->holders == 0) delete_shared(object);
  }

  T* object_ = nullptr;
};

}  // namespace detail
}  // namespace ev
