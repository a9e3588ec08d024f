// Raising, beside each peer.
#include <functional>
#include <tuple>
#include <unordered_map>

#include "workload.hpp"

#if __has_include(<boost/signals2.hpp>)
#include <boost/signals2/dummy_mutex.hpp>
#include <boost/signals2/signal_type.hpp>
#define BENCH_BOOST
#endif
#ifdef BENCH_SIGC
#include <sigc++/sigc++.h>
#endif

namespace bench {
namespace {

/// How eventsys is given its handler: a lambda that inlines, one that calls a method which does
/// not, or a method pointer. Each peer binds in its own best way.
enum class Binding { lambda, far, pointer };

template <Binding How>
struct Bound {
  template <class T>
  void connect(T& sum) {
    if constexpr (How == Binding::lambda) {
      bus.subscribe<Added>([&sum](int a, int b) { sum.add(a, b); });
    } else if constexpr (How == Binding::pointer) {
      bus.subscribe<Added>(&sum, &T::add);
    } else {
      bus.subscribe<Added>([&sum](int a, int b) { sum.add_far(a, b); });
    }
  }
  EVENTSYS_INLINE void raise(int a, int b) { bus.raise<Added>(a, b); }

  ev::Bus bus;
};

struct Classic {
  ~Classic() { ev::unsubscribe_event<Added>(object); }
  template <class T>
  void connect(T& sum) {
    object = &sum;
    ev::subscribe_event<Added>(&sum, &T::add);
  }
  EVENTSYS_INLINE void raise(int a, int b) { ev::raise_event<Added>(a, b); }

  void* object = nullptr;
};

#ifdef BENCH_ENTT
template <bool Far = false>
struct Entt {
  template <class T>
  void connect(T& sum) {
    dispatcher.sink<Pair<>>().connect<Far ? &T::take_far : &T::template take<Pair<>>>(sum);
  }
  EVENTSYS_INLINE void raise(int a, int b) { dispatcher.trigger(Pair<>{a, b}); }

  entt::dispatcher dispatcher;
};
#endif

#ifdef BENCH_BOOST
struct Signals2 {
  template <class T>
  void connect(T& sum) {
    signal.connect([&sum](int a, int b) { sum.add(a, b); });
  }
  EVENTSYS_INLINE void raise(int a, int b) { signal(a, b); }

  using NoLock = boost::signals2::keywords::mutex_type<boost::signals2::dummy_mutex>;
  boost::signals2::signal_type<void(int, int), NoLock>::type signal;
};
#endif

#ifdef BENCH_SIGC
struct Sigc {
  template <class T>
  void connect(T& sum) {
    signal.connect([&sum](int a, int b) { sum.add(a, b); });
  }
  EVENTSYS_INLINE void raise(int a, int b) { signal.emit(a, b); }

  sigc::signal<void(int, int)> signal;
};
#endif

struct PointerArray {
  template <class T>
  void connect(T& sum) {
    calls.emplace_back([](void* to, int a, int b) { static_cast<T*>(to)->add(a, b); }, &sum);
  }
  EVENTSYS_INLINE void raise(int a, int b) {
    for (const auto& [function, object] : calls) function(object, a, b);
  }

  std::vector<std::pair<void (*)(void*, int, int), void*>> calls;
};

/// The usual first attempt at an event system, with the cheapest key.
struct Baseline {
  template <class T>
  void connect(T& sum) {
    events[&id].emplace_back(
        std::bind(&T::add, &sum, std::placeholders::_1, std::placeholders::_2));
  }
  EVENTSYS_INLINE void raise(int a, int b) {
    const auto found = events.find(&id);
    if (found == events.end()) return;
    for (const auto& call : found->second) call(a, b);
  }

  static constexpr char id = 0;
  std::unordered_map<const void*, std::vector<std::function<void(int, int)>>> events;
};

template <class Side>
void time_raises(benchmark::State& state, Side& side) {
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown(1), unknown(2));
}

template <class Side, std::size_t Count>
void one_type(benchmark::State& state) {
  std::vector<Sum<>> sums(Count);
  Side side;
  for (Sum<>& sum : sums) side.connect(sum);
  time_raises(state, side);
  expect_calls(state, sums.back().total, 1);
}

template <class Side>
void eight_types(benchmark::State& state) {
  std::tuple<Sum<0>, Sum<1>, Sum<2>, Sum<3>, Sum<4>, Sum<5>, Sum<6>, Sum<7>> sums;
  Side side;
  std::apply([&](auto&... sum) { (side.connect(sum), ...); }, sums);
  time_raises(state, side);
  expect_calls(state, std::apply([](auto&... sum) { return (sum.total + ...); }, sums), 8);
}

/// `body_of(std::type_identity<Side>())` is the work as `Side` does it.
template <class Our, class BodyOf>
void against_all(const std::string& title, [[maybe_unused]] double target, BodyOf body_of) {
  Work& row = work(title).ours(body_of(std::type_identity<Our>()));
  row.BENCH_ENTT_PEER(body_of(std::type_identity<Entt<>>()), target);
#ifdef BENCH_BOOST
  row.peer("Signals2", body_of(std::type_identity<Signals2>()));
#else
  row.skipped("Signals2");
#endif
#ifdef BENCH_SIGC
  row.peer("libsigc++", body_of(std::type_identity<Sigc>()));
#else
  row.skipped("libsigc++");
#endif
  row.peer("pointer array", body_of(std::type_identity<PointerArray>()));
  row.peer("baseline", body_of(std::type_identity<Baseline>()));
}

const Section rows(10, [] {
  against_all<Bound<Binding::lambda>>("Raise to 1 listener", 0.75, [](auto side) {
    return one_type<typename decltype(side)::type, 1>;
  });
  against_all<Bound<Binding::lambda>>(
      "Raise to 8 listeners of different types", 1.05,
      [](auto side) { return eight_types<typename decltype(side)::type>; });
  against_all<Bound<Binding::lambda>>("Raise to 1,000 listeners of one type", 0.45, [](auto side) {
    return one_type<typename decltype(side)::type, 1000>;
  });
  work("raise_event to an inline method")
      .ours(one_type<Classic, 1>)
      .peer("baseline", one_type<Baseline, 1>, 0.85);

  work("Raise to 1, not inlinable")
      .ours(one_type<Bound<Binding::far>, 1>)
      .BENCH_ENTT_PEER(one_type<Entt<true>, 1>);
  work("Raise to 8, not inlinable")
      .ours(eight_types<Bound<Binding::far>>)
      .BENCH_ENTT_PEER(eight_types<Entt<true>>);
  work("Raise to 1,000, not inlinable")
      .ours(one_type<Bound<Binding::far>, 1000>)
      .BENCH_ENTT_PEER(one_type<Entt<true>, 1000>);
  work("Raise to 1,000 by run-time method pointer")
      .ours(one_type<Bound<Binding::pointer>, 1000>)
      .BENCH_ENTT_PEER(one_type<Entt<>, 1000>);
});

}  // namespace
}  // namespace bench
