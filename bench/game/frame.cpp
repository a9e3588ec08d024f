// A whole frame of one game, on eventsys and on EnTT.
#include <type_traits>

#include "everyday/sides.hpp"
#include "game.hpp"

namespace bench::game {
namespace {

/// How methods are bound. EnTT has only the first way.
enum class Bound { at_compile_time, at_run_time };

/// The two sides add to the everyday ones what the game needs: listeners at a key that can be
/// ended.
template <Bound How = Bound::at_compile_time>
struct Ours : bench::Ours {
  using Connection = ev::ScopedConnection;

  template <class E, auto Method, class T>
  void listen(T& object) {
    listen_at<E, Method>(ev::EventKey(), object);
  }
  template <class E, auto Method, class T>
  ev::Connection listen_at(ev::EventKey mob, T& object) {
    if constexpr (How == Bound::at_run_time) {
      return bus.at(mob).template subscribe<E>(&object, Method);
    } else {
      return bus.at(mob).template subscribe<E, Method>(&object);
    }
  }
  static void end(Connection& connection) { connection.disconnect(); }
};

#ifdef BENCH_ENTT
/// EnTT's form of keys: a dispatcher with a named queue for each mob and event.
struct NamedQueues {
  template <class E>
  auto sink(std::uint32_t mob) {
    return dispatcher.sink<E>(name_of<E>(mob));
  }
  template <class E>
  EVENTSYS_INLINE void raise(std::uint32_t mob, const E& event) {
    dispatcher.trigger(name_of<E>(mob), event);
  }

  /// Consecutive names never collide in EnTT's table.
  template <class E>
  static entt::id_type name_of(std::uint32_t mob) {
    return mob + mob_count * (std::is_same_v<E, Damage> ? 0 : std::is_same_v<E, Heal> ? 1 : 2);
  }

  entt::dispatcher dispatcher;
};

/// What a game whose ids are small and dense can write instead: an array of signals for each event.
struct SignalArrays {
  template <class E>
  using Signals = std::vector<entt::sigh<void(const E&)>>;

  template <class E>
  auto sink(std::uint32_t mob) {
    return entt::sink(std::get<Signals<E>>(arrays)[mob]);
  }
  template <class E>
  EVENTSYS_INLINE void raise(std::uint32_t mob, const E& event) {
    std::get<Signals<E>>(arrays)[mob].publish(event);
  }

  std::tuple<Signals<Damage>, Signals<Heal>, Signals<Push>> arrays{mob_count, mob_count, mob_count};
};

/// `update` visits every queue of a dispatcher, which for 30,000 would take most of the frame. So
/// the mobs' listeners are kept apart, and a post reaches them through one listener.
template <class Keys>
struct Entt : bench::Entt {
  using Connection = entt::scoped_connection;

  template <class E>
  struct Addressed {
    std::uint32_t mob;
    E event;
  };

  Entt() { listen<Addressed<Heal>, &Entt::pass_on<Heal>>(*this); }

  template <class E, auto Method, class T>
  Connection listen_at(std::uint32_t mob, T& object) {
    return keys.template sink<E>(mob).template connect<Method>(object);
  }
  static void end(Connection& connection) { connection.release(); }

  template <class E>
  EVENTSYS_INLINE void raise_at(std::uint32_t mob, const E& event) {
    keys.raise(mob, event);
  }
  template <class E>
  EVENTSYS_INLINE void post_at(std::uint32_t mob, const E& event) {
    post(Addressed<E>{mob, event});
  }
  template <class E>
  void pass_on(const Addressed<E>& posted) {
    raise_at(posted.mob, posted.event);
  }

  Keys keys;
};
#endif

/// Times the game on `Side`, and fails unless the same frames on `Other` end in the same state.
template <class Side, class Other>
void whole_frame(benchmark::State& state) {
  constexpr int warm_up = 3;
  Game<Side> game;
  for (int frame = 0; frame < warm_up; ++frame) game.play_frame();
  for ([[maybe_unused]] const auto round : state) opaque(&game)->play_frame();
  Game<Other> other;
  for (auto left = warm_up + state.iterations(); left != 0; --left) other.play_frame();
  if (game.state() != other.state()) state.SkipWithError("the two games differ");
}

const Section rows(0, [] {
  // Other load on the shared cache slows EnTT more than us, so each side needs a quiet round.
  constexpr int rounds = 60;
  Work& row = work("A whole frame of a game").rounds(rounds);
#ifdef BENCH_ENTT
  using Named = Entt<NamedQueues>;
  row.ours(whole_frame<Ours<>, Named>)
      .peer("EnTT", whole_frame<Named, Ours<>>, 0.7)
      .peer("EnTT, arrays", whole_frame<Entt<SignalArrays>, Ours<>>);
  work("A whole frame, by run-time method pointers")
      .rounds(rounds)
      .ours(whole_frame<Ours<Bound::at_run_time>, Named>)
      .peer("EnTT", whole_frame<Named, Ours<>>);
#else
  row.ours(whole_frame<Ours<>, Ours<Bound::at_run_time>>).skipped("EnTT");
#endif
});

}  // namespace
}  // namespace bench::game
