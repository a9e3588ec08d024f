// Random operations, also inside handlers, destructors and the error handler, must give the same
// log on eventsys as on a naive model of the contract.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

#include "naive_world.hpp"
#include "real_world.hpp"

namespace {

struct Thrown {};

class Player {
 public:
  using Log = std::vector<std::pair<char, long>>;

  // The seed also picks how crowded and how disturbed the bus is, to reach every path.
  Player(World& world, unsigned seed)
      : world_(world),
        random_(seed),
        events_(1 + below(event_count)),
        keys_(1 + below(4)),
        priorities_(1 + below(3)),
        calm_(2 + below(12)),
        rare_paths_(below(2) == 0),
        alike_(one_in(3) ? 12 : 1) {
    world.run = [this](char what, int which) { run(what, which); };
    world.hear = [this](int listener, int value) { return hear(listener, value); };
  }

  Log play() {
    for (int count = below(4) * 25; count > 0; --count) subscribe();
    for (int step = 0; step < 150; ++step) {
      fuel_ = 30;
      act_and_catch();
    }
    for (const int number : subscribed_) note('c', world_.connected(number));
    note('e', world_.errors);
    return log_;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  bool one_in(int count) { return below(count) == 0; }
  Address address() { return Address{below(events_), below(keys_)}; }

  Address address_or_signal() { return one_in(6) ? Address{signal_event, 0} : address(); }

  template <class Number>
  void note(char what, Number number) {
    log_.emplace_back(what, static_cast<long>(number));
  }

  bool hear(int listener, int value) {
    note('h', listener);
    note('v', value);
    note('k', world_.current_key());
    while (fuel_ > 0 && one_in(calm_)) {
      --fuel_;
      one_in(2) ? act() : act_and_catch();
    }
#if EVENTSYS_HAS_EXCEPTIONS
    if (one_in(calm_ * 20)) throw Thrown();
#endif
    return one_in(calm_ * 10);
  }

  void run(char what, int which) {
    if (put_off_ != nullptr) return put_off_->push_back({what, which});
    note(what, which);
    note('k', world_.current_key());
    while (fuel_ > 0 && one_in(2)) {
      --fuel_;
      act_and_catch();
    }
  }

  void act_and_catch() {
#if EVENTSYS_HAS_EXCEPTIONS
    try {
      act();
    } catch (const Thrown&) {
      note('t', 0);
    }
#else
    act();
#endif
  }

  void subscribe() {
    const int number = subscriptions_++;
    const Address at = address_or_signal();
    // Long runs of one type of handler have a thunk of their own.
    if (one_in(alike_)) {
      by_method_ = one_in(2);
      style_ = below(3);
    }
    const int object = by_method_ ? below(object_count) : no_object;
    const bool before_keys = rare_paths_ && at.key == 0 && one_in(4);
    world_.subscribe(
        number, at,
        Terms{below(priorities_), one_in(8 * alike_), one_in(3), before_keys, object, style_});
    subscribed_.push_back(number);
  }

  int recent_subscription() {
    const std::size_t recent = std::min<std::size_t>(subscribed_.size(), 40);
    return subscribed_[subscribed_.size() - 1 - random_() % recent];
  }

  /// The contract gives no order to the destructors of one teardown, so they act after it, sorted.
  void tear_down() {
    Address at = address_or_signal();
    if (at.event != signal_event && one_in(4)) at.key = every;
    const int choice = below(8);
    Log destructors;
    put_off_ = &destructors;
    if (choice == 0 || at.event == signal_event) {
      note('L', world_.clear_listeners(at));
    } else if (choice == 1) {
      note('C', world_.clear(at.key));
    } else if (choice < 4) {
      note('T', world_.clear_timers(at.key));
    } else {
      note('D', world_.discard(Address{choice == 4 ? every : at.event, at.key}));
    }
    put_off_ = nullptr;
    std::sort(destructors.begin(), destructors.end());
    for (const auto& each : destructors) run(each.first, static_cast<int>(each.second));
  }

  void act() {
    const Address at = address();
    const int object = below(object_count);
    const int value = below(1000);
    const int choice = below(44);
    if (choice < 7) return subscribe();
    if (choice < 14) return note('r', world_.raise(address_or_signal(), value));
    if (choice < 17) return world_.post(at, value, value % 2 == 0);
    if (choice < 20 && !subscribed_.empty()) return world_.disconnect(recent_subscription());
    switch (choice) {
      case 20:
        return note('u', world_.unsubscribe(address_or_signal(), object));
      case 21:
        return value % 2 == 0 ? note('a', world_.unsubscribe_all(object)) : world_.replace(object);
      case 22:
      case 23:
        return world_.relocate(object);
      case 24:
      case 25:
        return note(
            'd', world_.drain(value % 3 == 0 ? static_cast<std::size_t>(object) : ~std::size_t{0}));
      case 26:
        ++timers_;
        return value % 4 == 0 ? world_.start_timer(at, value, 3 + object, true)
                              : world_.start_timer(at, value, object, false);
      case 27:
        return timers_ > 0 ? world_.cancel_timer(value % timers_) : void();
      case 28:
        return note('f', world_.advance(value % 4));
      case 29:
        return world_.retain(at.event, rare_paths_ && value % 3 != 0, object == 0);
      case 30:
        return world_.observe(rare_paths_ && value % 2 == 0, rare_paths_ && value % 3 == 0);
      case 31:
        if (value % 8 == 0) return world_.replace_signal();
        return value % 2 == 0 ? world_.move_signal() : world_.shrink_to_fit();
      case 32:
      case 33:
        return subscribed_.empty() ? void() : world_.pause(recent_subscription(), value % 3 == 0);
      case 34:
        return world_.pause_all(object, value % 3 == 0);
      case 35:
        return value % 3 == 0 ? world_.replace_owner(object % owner_count) : world_.move_bus();
      case 36:
        return note('U', world_.unsubscribe_second_method(address_or_signal(), object));
      case 37:
        return tear_down();
      case 38:
      case 39:
        return world_.send(at, value);
      case 40:
        return note('m', world_.drain_mailbox());
      case 41:
      case 42:
        if (timers_ == 0) return;
        note('R', world_.remaining(value % timers_));
        return world_.pause_timer(value % timers_, choice == 41);
      default:
        note('p', world_.pending());
        if (!subscribed_.empty()) note('z', world_.paused(recent_subscription()));
        return note('n', world_.listener_count(address_or_signal()));
    }
  }

  World& world_;
  std::mt19937 random_;
  const int events_;
  const int keys_;
  const int priorities_;
  const int calm_;
  const bool rare_paths_;
  const int alike_;
  bool by_method_ = false;
  int style_ = 0;
  int fuel_ = 0;
  int subscriptions_ = 0;
  int timers_ = 0;
  std::vector<int> subscribed_;
  Log log_;
  Log* put_off_ = nullptr;
};

TEST(Model, RandomOperationsGiveTheContractsCallLog) {
  const char* const wanted = std::getenv("EVENTSYS_MODEL_SEEDS");
  const unsigned long seeds = wanted != nullptr ? std::strtoul(wanted, nullptr, 10) : 150;
  std::size_t entries = 0;
  int errors = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    NaiveWorld naive;
    RealWorld real(seed % 2 == 0);
    const Player::Log expected = Player(naive, seed).play();
    ASSERT_EQ(Player(real, seed).play(), expected) << "seed " << seed;
    entries += expected.size();
    errors += naive.errors;
  }
  EXPECT_GT(entries, seeds * 1000);
  EXPECT_GT(errors, 0);
}

}  // namespace
