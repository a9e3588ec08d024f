// Random games in random loops, played live and then from their exact recordings.
#include <eventsys/mailbox.hpp>
#include <eventsys/record.hpp>
#include <eventsys/timers.hpp>
#include <memory>
#include <random>
#include <sstream>

#include "link/linked.hpp"
#include "support/hub.hpp"

namespace drift {

// An event's value is how long a chain it may still cause.
DECLARE_EVENT_TRAIT(Said, int, std::string);  // Input, as Ping is.
DECLARE_EVENT_TRAIT(Echo, int);               // Only input causes it.
DECLARE_EVENT_TRAIT(Tick, int);               // The loop raises it, and it causes only its like.
DECLARE_EVENT_TRAIT(Frame);                   // Input whose handler is the rest of the loop.

enum class Step { drain, drain_two, advance, mailbox, poll, raise_tick, post_tick, physics, check };
constexpr int frames = 12;

class Game {
 public:
  explicit Game(unsigned seed) : rules_(seed), player_(~seed) {
    for (auto* steps : {&before_input_, &after_input_}) {
      const bool brings_input = steps == &after_input_;
      for (auto left = rules_() % (brings_input ? 9 : 3); left != 0; --left) {
        const auto step = static_cast<Step>(rules_() % 9);
        if (brings_input || step == Step::drain || step >= Step::raise_tick) steps->push_back(step);
      }
    }
    runs_in_handler_ = rules_() % 4 == 0;
    bus.subscribe<Ping>([this](const Ping& event) { react("Ping", event.value); });
    bus.subscribe<Said>([this](int fuel, const std::string& text) { react(text, fuel); });
    bus.subscribe<Echo>([this](int fuel) { react("Echo", fuel); });
    bus.subscribe<Tick>([this](int fuel) { react("Tick", fuel); });
    bus.subscribe<Frame>([this] { run(after_input_); });
    bus.subscribe<ev::PeerJoined>([this] { react("Joined", 1); });
    bus.subscribe<ev::PeerLeft>([this] { react("Left", 1); });
    link_.accept<Ping>();
  }

  template <class... Options>
  std::string record(Options... options) {
    std::ostringstream out;
    recorder_ = std::make_unique<ev::Recorder>(bus, out, options...);
    track(*recorder_);
    checks_ = sizeof...(options) != 0;
    for (const auto peer : {1U, 2U}) hub_.inbox()->join(ev::PeerId{peer}, "");
    for (frame_ = 0; frame_ < frames; ++frame_) {
      run(before_input_);
      give_input();
      runs_in_handler_ ? static_cast<void>(bus.raise<Frame>()) : run(after_input_);
      recorder_->next_frame();
    }
    recorder_.reset();
    return out.str();
  }

  void replay(const std::string& file) {
    std::istringstream in(file);
    replayer_ = std::make_unique<ev::Replayer>(bus, in);
    track(*replayer_);
    for (frame_ = 0; frame_ < frames; ++frame_) {
      run(before_input_);
      EXPECT_TRUE(replayer_->play_frame());
      if (!runs_in_handler_) run(after_input_);
    }
    EXPECT_FALSE(replayer_->play_frame());
    replayer_.reset();
  }

  ev::Bus bus;
  std::string log;

 private:
  static void track(auto& tracker) {
    tracker.template track<Ping>();
    tracker.template track<Said>();
    tracker.template track<Frame>();
    tracker.template track<ev::PeerJoined>();
    tracker.template track<ev::PeerLeft>();
  }

  void run(const std::vector<Step>& steps) {
    for (const Step step : steps) {
      std::size_t delivered = 0;
      if (step == Step::drain) delivered = bus.drain();
      if (step == Step::drain_two) bus.drain_up_to(2);
      if (step == Step::advance) delivered = timers_.advance(std::chrono::seconds(2));
      if (step == Step::mailbox) delivered = mailbox_.drain();
      while (step == Step::poll && link_.poll() != 0) log += "again\n";
      if (step == Step::raise_tick) bus.raise<Tick>(1);
      if (step == Step::post_tick) bus.post<Tick>(1);
      if (step == Step::physics) log += "physics\n";
      if (step == Step::check && replayer_) replayer_->check(log.size());
      if (step == Step::check && checks_) recorder_->check(log.size());
      const bool may_follow = step <= Step::advance && &steps == &after_input_ && !runs_in_handler_;
      if (may_follow && recorder_ && player_() % 4 == 0) give_input();
      if (delivered != 0) log += std::to_string(delivered) + " delivered\n";
    }
  }

  void give_input() {
    if (player_() % 20 == 0) hub_.inbox()->leave(ev::PeerId{2}, ev::LeaveReason::closed, "");
    if (player_() % 50 == 0) link_.close();
    for (auto left = player_() % 5; left != 0; --left) {
      const auto kind = player_() % 5;
      if (kind == 0) mailbox_.at(key_from(player_)).post(Ping{2});
      if (kind == 1) hub_.arrive(ev::PeerId{1 + player_() % 2}, ping(2));
      if (kind == 2) send<Said>(player_, 2, "Said " + std::to_string(player_() % 100));
      if (kind > 2) send<Ping>(player_, 2);
    }
  }

  void react(const std::string& name, int fuel) {
    std::ostringstream line;
    line << frame_ << ": " << name << ' ' << fuel << " at " << key_text(bus) << " from "
         << static_cast<std::uint64_t>(link_.current_peer()) << ", " << timers_.now().count()
         << '\n';
    log += line.str();
    for (auto left = fuel == 0 ? 0 : rules_() % 3; left != 0; --left) {
      const auto kind = name == "Tick" ? 0 : 1 + rules_() % 3;
      if (kind == 0) send<Tick>(rules_, fuel - 1);
      if (kind == 1) send<Echo>(rules_, fuel - 1);
      if (kind == 2) send<Ping>(rules_, fuel - 1);
      if (kind == 3) send<Said>(rules_, fuel - 1, "Said again");
    }
  }

  static ev::EventKey key_from(std::mt19937& random) {
    return random() % 2 == 0 ? ev::EventKey() : ev::EventKey(1);
  }

  template <class E>
  void send(std::mt19937& random, const auto&... arguments) {
    const ev::EventKey key = key_from(random);
    const auto way = random() % 33;
    const std::chrono::seconds delay(random() % 5);
    if (way == 32) timers_.at(key).every<E>(delay + std::chrono::seconds(9), arguments...);
    if (way / 8 == 0) bus.at(key).raise<E>(arguments...);
    if (way / 8 == 1) bus.at(key).post<E>(arguments...);
    if (way / 8 == 2) bus.at(key).post_latest<E>(arguments...);
    if (way / 8 == 3) timers_.at(key).after<E>(delay, arguments...);
  }

  std::mt19937 rules_;   // The game's own chance, which a replay repeats.
  std::mt19937 player_;  // Only a live game draws on it.
  std::vector<Step> before_input_;
  std::vector<Step> after_input_;
  bool runs_in_handler_ = false;
  bool checks_ = false;
  int frame_ = 0;

  ev::Timers timers_{bus};
  ev::Mailbox mailbox_{bus};
  Hub hub_;
  ev::Link link_{bus, hub_};
  std::unique_ptr<ev::Recorder> recorder_;
  std::unique_ptr<ev::Replayer> replayer_;
};

TEST(Drift, AnExactReplayGivesTheSameDeliveriesInTheSameFrames) {
  std::size_t deliveries = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    Game live(seed), again(seed);
    again.replay(live.record(ev::exact));
    ASSERT_EQ(again.log, live.log) << "seed " << seed;
    deliveries += static_cast<std::size_t>(std::ranges::count(live.log, '\n'));
  }
  EXPECT_GT(deliveries, 10000U);
}

TEST(Drift, TheSameGamesDriftWithoutExact) {
  int drifted = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Game live(seed), again(seed);
    again.replay(live.record());
    drifted += again.log != live.log ? 1 : 0;
  }
  EXPECT_GT(drifted, 5);
}

}  // namespace drift
