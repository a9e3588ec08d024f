// Help for tests of code that uses a bus, in any test framework.
//
//   ev::ScopedDefaultBus fresh;                  // classic code starts from an empty bus
//   ev::Shuffle shuffle(ev::default_bus(), 42);  // and may not rely on subscription order
//   ev::Spy<Damage> damage;
//   explode(barrel);
//   assert(damage.count() == 1 && damage.last().amount == 50);
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <type_traits>
#include <vector>

#include "bus.hpp"
#include "detail/extension/core_access.hpp"

namespace ev {
namespace detail {

// Asked of each value, since a tuple of an abstract class cannot even be asked.
template <class Values>
struct AllCopyable;
template <class... Values>
struct AllCopyable<Types<Values...>> : AllOf<std::is_copy_constructible<Bare<Values>>::value...> {};

/// Puts back the default bus that it found.
class DefaultBusRestorer : NonCopyable {
 public:
  ~DefaultBusRestorer() { set_default_bus(previous_); }

 private:
  Bus* previous_ = default_bus_state.current.load(std::memory_order_acquire);
};

}  // namespace detail

/// Records each raise of `E` before any listener hears it; a post counts when it is delivered. It
/// is an observer, so no listener can hide a raise from it, and `listener_count` does not change.
/// It may outlive the bus. A `catch_up` delivery does not count.
///
/// It copies the events if it can. Pass `false` as `Copies` to only count them, which is needed for
/// a type that wrongly claims to be copyable, such as one that holds a vector of `unique_ptr`.
template <class E, bool Copies = detail::AllCopyable<typename detail::Form<E>::Seen>::value>
class Spy : Observer {
 public:
  /// `E` itself for a struct, and a tuple of the parameters' values for a trait. References are
  /// copied as they were at the raise, and pointers stay pointers.
  using Value = typename detail::Form<E>::Copy;

  /// Sees raises at every key and at none.
  explicit Spy(Bus& bus = default_bus()) : Spy(detail::Access::core(bus), EventKey()) {}

  /// Sees only the raises at `bus.at(key)`.
  explicit Spy(KeyedBus bus) : Spy(detail::Access::core(bus), detail::Access::key(bus)) {}

  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;

  ~Spy() override {
    if (watching_.connected()) detail::unpin(*channel_);
  }

  std::size_t count() const noexcept { return count_; }

  /// The events, oldest first. If copying one threw, this, `last` and `keys` throw that exception
  /// until `clear`. The raise itself goes on.
  const std::vector<Value>& events() const {
    static_assert(Copies, "eventsys: this Spy does not copy its event; use count() and keys()");
    check_whole();
    return reinterpret_cast<const std::vector<Value>&>(events_);  // Spares a second error.
  }

  /// The newest event. It is an Error if there is none.
  const Value& last() const {
    if (events().empty()) {
      detail::fail(Error("the Spy has seen no " + detail::name_of(detail::TypeOf<E>::value) +
                         ". Check count() before last(), and drain what was posted."));
    }
    return events().back();
  }

  /// The key of each raise, oldest first.
  const std::vector<EventKey>& keys() const {
    check_whole();
    return keys_;
  }

  /// Forgets what it has seen, and goes on recording.
  void clear() noexcept {
    count_ = 0;
    failure_ = nullptr;
    keys_.clear();
    events_.clear();
  }

 private:
  Spy(detail::Core& core, EventKey only_key) : only_key_(only_key) {
    // Opening the channel reports an `E` that another module declares differently.
    channel_ = detail::open_channel(core, detail::TypeOf<E>::value);
    if (channel_ == nullptr) return;
    watching_ = detail::observe(core, *this, detail::Interest::raises);
    if (watching_.connected()) detail::pin(*channel_);
  }

  void on_raise_begin(const RaiseInfo& raise) noexcept override {
    if (raise.event.id != id_ || raise.route == Route::retained) return;
    if (only_key_.has_value() && raise.key != only_key_) return;
    ++count_;
#if EVENTSYS_HAS_EXCEPTIONS
    try {
      keep(raise);
    } catch (...) {
      failure_ = std::current_exception();
    }
#else
    keep(raise);
#endif
  }

  struct Append {
    std::vector<Value>& events;

    template <class... Seen>
    void operator()(const Seen&... seen) const {
      events.emplace_back(seen...);
    }
  };

  void keep(const RaiseInfo& raise) {
    keys_.push_back(raise.key);
    copy(detail::Flag<Copies>(), raise.payload);
  }
  template <class Yes>
  void copy(Yes, const void* payload) {
    const Append append = {events_};
    detail::Form<E>::call(append, *static_cast<const typename detail::Form<E>::View*>(payload));
  }
  void copy(std::false_type, const void*) noexcept {}

  void check_whole() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  const std::uint64_t id_ = detail::identify(detail::TypeOf<E>::value);
  const EventKey only_key_;
  detail::Channel* channel_ = nullptr;
  std::size_t count_ = 0;
  std::vector<EventKey> keys_;
  std::vector<detail::Select<Copies, Value, char>> events_;
  std::exception_ptr failure_;
  ScopedConnection watching_;
};

/// While this lives, `default_bus()` is a new, empty bus. Afterwards the previous one is back, as
/// it was. Several may nest, and must end in the reverse order.
class ScopedDefaultBus {
 public:
  ScopedDefaultBus() { set_default_bus(&bus_); }

 private:
  // The bus ends while it is still the default, so that its handlers' destructors cannot reach the
  // previous one.
  detail::DefaultBusRestorer restorer_;
  Bus bus_;
};

/// While this lives, each raise calls listeners of equal priority and key in a new random order.
/// A seed gives the same orders on every run and platform. It may outlive the bus.
class Shuffle : detail::OrderingObserver {
 public:
  /// A second one on the same bus is an error.
  Shuffle(Bus& bus, std::uint64_t seed);
  Shuffle(const Shuffle&) = delete;
  Shuffle& operator=(const Shuffle&) = delete;

 private:
  bool call_listeners(const detail::ListenerList& list, detail::ObservedRaise& raise) override;
  std::vector<detail::SubscriptionId> shuffled(const detail::ListenerList& list,
                                               detail::ObservedRaise& raise);

  const std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  ScopedConnection watching_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/testing/testing.ipp"
#endif

EVENTSYS_END_HEADER
