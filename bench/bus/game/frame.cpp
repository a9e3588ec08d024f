// A whole frame of one game, on eventsys and on EnTT.
#include <type_traits>

#include "bus/everyday/sides.hpp"
#include "game.hpp"

namespace bench::game {
namespace {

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
  row.BENCH_OURS(whole_frame, Named)
      .peer("EnTT", whole_frame<Named, Ours<Form::lambda>>, 0.7)
      .peer("EnTT, arrays", whole_frame<Entt<SignalArrays>, Ours<Form::lambda>>);
#else
  row.BENCH_OURS(whole_frame, Ours<Form::method>).skipped("EnTT");
#endif
});

}  // namespace
}  // namespace bench::game
