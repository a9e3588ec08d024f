// Random games in random loops, played live and then from their recordings.
#include <algorithm>
#include <eventsys/coro.hpp>
#include <eventsys/mailbox.hpp>
#include <eventsys/record.hpp>
#include <eventsys/timers.hpp>
#include <memory>
#include <random>
#include <sstream>

#include "link/linked.hpp"
#include "support/hub.hpp"

namespace drift {

/// An event's fate: the seed of what its handler does, and how long a chain it may still cause.
struct Fate {
  unsigned seed;
  int fuel;
  EVENTSYS_FIELDS(seed, fuel);
};
DECLARE_EVENT_TRAIT(Said, Fate);   // Tracked.
DECLARE_EVENT_TRAIT(Moved, Fate);  // Tracked.
DECLARE_EVENT_TRAIT(Echo, Fate);   // Not tracked.
DECLARE_EVENT_TRAIT(Frame);        // Input whose handler is the rest of the loop.

enum class Step { drain, drain_two, advance, mailbox, poll, send, send_echo, physics, check };
enum class Way { raise, post, timer, mail, sender, task, call, latest, repeating };
constexpr int frames = 10;

/// A replay keeps the order unless input follows one of the loop's own events directly, or the
/// game's own untracked timers are mixed with some that only the live run has.
enum class Order { kept, within_frame };

class Game {
 public:
  Game(unsigned seed, Order order) : order_(order), loop_(seed), player_(~seed) {
    for (auto left = loop_() % 10; left != 0; --left) {
      const auto step = static_cast<Step>(loop_() % 9);
      const bool depends_on_order = step == Step::drain_two || step == Step::check;
      const bool follows_call = steps_.empty() || steps_.back() <= Step::mailbox;
      if (order == Order::kept ? step != Step::send || follows_call : !depends_on_order) {
        steps_.push_back(step);
      }
    }
    runs_in_handler_ = loop_() % 4 == 0;
    drains_first_ = loop_() % 4 == 0;
    has_own_timers_ = order != Order::kept || loop_() % 2 == 0;
    has_live_timers_ = order != Order::kept || !has_own_timers_;
    bus_.set_error_handler(
        [](const ev::Error& error) { EXPECT_TRUE(holds(error.what(), "unlucky")); });
    bus_.subscribe<Said>([this](Fate fate) { react("Said", fate); });
    bus_.subscribe<Moved>([this](Fate fate) { react("Moved", fate); });
    bus_.subscribe<Echo>([this](Fate fate) { react("Echo", fate); });
    bus_.subscribe<Frame>([this] { run(); });
    bus_.subscribe<Ping>([this](const Ping& event) {
      react("Ping", Fate{static_cast<unsigned>(event.value), 2});
      if (event.value % 16 == 0) throw std::runtime_error("unlucky");
    });
    bus_.subscribe<ev::PeerLeft>([this] { react("Left", Fate{1, 1}); });
    link_.accept<Ping>();
    link_.serve<Ping>();
  }

  std::string record() {
    std::ostringstream out;
    recorder_ = std::make_unique<ev::Recorder>(bus_, out);
    start(*recorder_);
    for (; frame_ < frames; ++frame_) {
      if (drains_first_) bus_.drain();
      give_input();
      runs_in_handler_ ? static_cast<void>(bus_.raise<Frame>()) : run();
      recorder_->next_frame();
    }
    recorder_.reset();
    return out.str();
  }

  void replay(const std::string& file) {
    std::istringstream in(file);
    replayer_ = std::make_unique<ev::Replayer>(bus_, in);
    start(*replayer_);
    for (; frame_ < frames; ++frame_) {
      EXPECT_TRUE(replayer_->play_frame());
      if (drains_first_) bus_.drain();
      if (!runs_in_handler_) run();
    }
    EXPECT_FALSE(replayer_->play_frame());
    replayer_.reset();
  }

  std::string log() {
    if (order_ == Order::within_frame) std::ranges::sort(lines_);
    std::string all;
    for (const std::string& line : lines_) all += line + '\n';
    return all;
  }

 private:
  using Random = std::minstd_rand;

  void start(auto& tracker) {
    bus_.post<Said>(Fate{1, 1});
    timers_.every<Moved>(std::chrono::seconds(7), Fate{2, 1});
    tracker.template track<Said>();
    tracker.template track<Moved>();
    tracker.template track<Ping>();
    tracker.template track<Frame>();
    tracker.template track<ev::PeerLeft>();
    send<Said>(loop_, 2);
  }

  void run() {
    for (const Step step : steps_) {
      if (step == Step::drain) bus_.drain();
      if (step == Step::drain_two) bus_.drain_up_to(2);
      if (step == Step::advance) timers_.advance(std::chrono::seconds(2));
      if (step == Step::mailbox) mailbox_.drain();
      if (step == Step::poll) link_.poll();
      if (step == Step::send) send<Said>(loop_, 2);
      if (step == Step::send_echo) send_echo();
      if (step == Step::physics) note("physics");
      if (step == Step::check && replayer_) replayer_->check(lines_.size());
      if (step == Step::check && recorder_) recorder_->check(lines_.size());
      const bool may_follow = step <= Step::mailbox && !runs_in_handler_;
      if (may_follow && recorder_ && player_() % 4 == 0) give_input();
    }
  }

  void send_echo() {
    if (order_ == Order::within_frame) return send<Echo>(loop_, 2);
    bus_.raise<Echo>(Fate{0, 0});
    if (has_own_timers_) bus_.post<Echo>(Fate{static_cast<unsigned>(loop_()), 2});
  }

  /// Only a live game calls this.
  void give_input() {
    for (auto left = player_() % 5; left != 0; --left) {
      const ev::PeerId peer{1 + player_() % (last_peer_ + 1)};
      const auto value = static_cast<char>(player_() % 128);
      const auto kind = player_() % 16;
      if (kind < 2) hub_.inbox()->join(ev::PeerId{++last_peer_}, "");
      if (kind == 2) hub_.inbox()->leave(peer, ev::LeaveReason::closed, "");
      if (kind == 3 || kind == 4) hub_.arrive(peer, ping(value));
      if (kind == 5) hub_.arrive(peer, std::string("\x96\x01\x01\x01\xa4Ping\xc0\x91") + value);
      if (kind == 6 || kind == 7) answer_calls(peer);
      if (kind > 7) send<Moved>(player_, 2);
    }
  }

  void answer_calls(ev::PeerId peer) {
    for (const std::string& sent : std::exchange(hub_.sent[peer], {})) {
      const std::string id = sent.substr(3, sent.find("\xa4Pong") - 3);
      if (sent[2] == 1) hub_.arrive(peer, "\x95\x01\x02" + id + "\xc2\x90");
    }
  }

  void note(const std::string& text) { lines_.push_back(std::to_string(frame_) + ": " + text); }

  void react(const std::string& name, Fate fate) {
    std::ostringstream line;
    line << name << ' ' << fate.seed << " at " << key_text(bus_) << " from "
         << static_cast<std::uint64_t>(link_.current_peer()) << ", " << timers_.now().count();
    if (order_ == Order::kept) line << ", peers " << link_.peers().size();
    note(line.str());
    const unsigned scattered = fate.seed * 2654435761U;
    Random random(scattered);
    if (order_ == Order::kept && random() % 64 == 0 && link_.drop(link_.current_peer()))
      note("dropped");
    for (auto left = fate.fuel == 0 ? 0 : random() % 3; left != 0; --left) {
      const auto kind = random() % 3;
      if (kind == 0) send<Echo>(random, fate.fuel - 1);
      if (kind == 1) send<Said>(random, fate.fuel - 1);
      if (kind == 2) send<Moved>(random, fate.fuel - 1);
    }
  }

  template <class E>
  void send(Random& random, int fuel) {
    const Fate fate = {static_cast<unsigned>(random()), fuel};
    const ev::EventKey key = random() % 2 == 0 ? ev::EventKey() : ev::EventKey(1);
    const auto way = random() % 40 == 0 ? Way::repeating : static_cast<Way>(random() % 8);
    const std::chrono::seconds delay(random() % 5);
    if (way == Way::raise) bus_.at(key).raise<E>(fate);
    if (way == Way::post) bus_.at(key).post<E>(fate);
    if (way == Way::latest && order_ == Order::kept) bus_.at(key).post_latest<E>(fate);
    if (way == Way::timer) timers_.at(key).after<E>(delay, fate);
    if (way == Way::repeating) timers_.at(key).every<E>(delay + std::chrono::seconds(9), fate);
    if (way == Way::mail) mailbox_.at(key).post<E>(fate);
    if (way == Way::sender) sender_.at(key).post<E>(fate);
    const bool may_wait =
        &random == &player_ ? has_live_timers_ : &random != &loop_ || has_own_timers_;
    if (way == Way::task && may_wait) tasks_.push_back(raise_later<E>(delay, fate));
    if (way == Way::call) call(fate);
  }

  template <class E>
  ev::Task raise_later(std::chrono::seconds delay, Fate fate) {
    co_await ev::delay(timers_, delay);
    bus_.raise<E>(fate);
  }

  /// A replay's calls all fail, so what their ends bring must be tracked.
  void call(Fate fate) {
    const ev::PeerId peer{1 + fate.seed % 3};
    if (fate.seed % 2 == 0 && has_live_timers_) return tasks_.push_back(await_call(peer, fate));
    link_.call(Pong{0})
        .to(peer)
        .timeout(std::chrono::hours(1))
        .then([this, fate](const ev::Reply<Pong>& reply) {
          bus_.raise<Said>(Fate{fate.seed + (reply ? 1U : 0U), fate.fuel});
        });
  }

  ev::Task await_call(ev::PeerId peer, Fate fate) {
    const ev::Reply<Pong> reply =
        co_await link_.call(Pong{0}).to(peer).timeout(std::chrono::hours(1));
    co_await ev::delay(timers_, std::chrono::seconds(reply ? 1 : 3));
    bus_.post<Moved>(fate);
  }

  const Order order_;
  Random loop_;    // The game's own chance, which a replay repeats.
  Random player_;  // Only a live game draws on it.
  std::vector<Step> steps_;
  bool runs_in_handler_ = false;
  bool drains_first_ = false;
  bool has_own_timers_ = false;
  bool has_live_timers_ = false;
  int frame_ = 0;
  std::uint64_t last_peer_ = 0;
  std::vector<std::string> lines_;

  ev::Bus bus_;
  ev::Timers timers_{bus_};
  ev::Mailbox mailbox_{bus_};
  ev::Sender sender_ = mailbox_.sender();
  std::vector<ev::Task> tasks_;
  Hub hub_;
  ev::Link link_{bus_, hub_};
  std::unique_ptr<ev::Recorder> recorder_;
  std::unique_ptr<ev::Replayer> replayer_;
};

void expect_same_deliveries(Order order) {
  std::size_t deliveries = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    Game live(seed * 7919, order), again(seed * 7919, order);
    again.replay(live.record());
    ASSERT_EQ(again.log(), live.log()) << "seed " << seed;
    deliveries += static_cast<std::size_t>(std::ranges::count(live.log(), '\n'));
  }
  EXPECT_GT(deliveries, 5000U);
}

TEST(Drift, AReplayGivesTheSameDeliveriesInTheSameOrder) { expect_same_deliveries(Order::kept); }

TEST(Drift, InputAmongTheLoopsOwnEventsArrivesOnceAndInItsFrame) {
  expect_same_deliveries(Order::within_frame);
}

}  // namespace drift
