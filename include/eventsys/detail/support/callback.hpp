// A reference to a callable, for passing one through a function pointer.
#pragma once

namespace ev {
namespace detail {

template <class Signature>
class Callback;

/// The callable must outlive it.
template <class Result, class... Args>
class Callback<Result(Args...)> {
 public:
  template <class F>
  Callback(const F& callable) noexcept
      : callable_(&callable), call_([](const void* own, Args... args) -> Result {
          return (*static_cast<const F*>(own))(args...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, args...); }

 private:
  const void* callable_;
  Result (*call_)(const void* callable, Args... args);
};

}  // namespace detail
}  // namespace ev
