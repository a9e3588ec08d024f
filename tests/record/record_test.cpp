#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <eventsys/mailbox.hpp>
#include <eventsys/record.hpp>
#include <eventsys/timers.hpp>
#include <random>
#include <sstream>

#include "playback.hpp"
#include "support/heap.hpp"

using namespace std::string_literals;

class Sealed {
 public:
  int level() const { return level_; }
  const int serial = 4;

 private:
  int level_ = 3;
};
EVENTSYS_FIELDS_OF(Sealed, it.level(), it.serial);

struct Shipped {
  std::vector<Sealed> crates;
};
EVENTSYS_FIELDS_OF(Shipped, it.crates);

namespace {

std::string header() {
  return "\x92\xb2"
         "eventsys-recording\x01";
}

/// Logs each Ping as `value@key`, and the end of each frame as `|`.
struct Replay {
  explicit Replay(const std::string& bytes) : in(bytes) {
    replayer.track<Ping>();
    bus.subscribe<Ping>(
        [this](const Ping& ping) { log += describe(ping.value, bus.current_key()); });
  }
  static std::string describe(int value, ev::EventKey key) {
    return std::to_string(value) + (key.has_value() ? "@" + std::to_string(key.value()) : "") + " ";
  }
  std::string play() {
    while (replayer.play_frame()) log += '|';
    return log;
  }

  ev::Bus bus;
  Errors errors{bus};
  std::istringstream in;
  ev::Replayer replayer{bus, in};
  std::string log;
};

TEST(Record, PlaysTheGoldenFilesAndCountsWhatIsUntracked) {
  for (const auto& [name, untracked] :
       {std::pair("recording-v1.rec", 2U), {"recording-v3.rec", 3U}}) {
    Playback playback(golden(name));
    playback.replayer->track<Sample>();
    std::vector<Sample> heard;
    playback.bus->subscribe<Sample>([&](const Sample& event) { heard.push_back(event); });
    playback.play();
    EXPECT_TRUE(heard == std::vector{golden_sample()});
    EXPECT_EQ(playback.replayer->skipped(), untracked);
    EXPECT_FALSE(playback.replayer->truncated());
  }
}

TEST(Record, AFileOfVersionOneGivesItsKeysAndFramesAndPlaysUpToACut) {
  const std::string file =
      header() + "\x93\xa4Ping\x07\x91\x01\x00\x01\x93\xa4Ping\xc0\x91\x02\xc0"s;
  EXPECT_EQ(Replay(file).play(), "1@7 ||2 |");
  Replay cut(file.substr(0, file.size() - 2));
  EXPECT_EQ(cut.play(), "1@7 ||");
  EXPECT_TRUE(cut.replayer.truncated());
}

TEST(Record, IsTheSameWithAndWithoutExact) {
  const auto record = [](auto... options) {
    ev::Bus bus;
    std::ostringstream out;
    ev::Recorder recorder(bus, out, options...);
    recorder.track<Ping>();
    bus.post(Ping{1});
    recorder.check(2);
    recorder.close();
    return out.str();
  };
  EXPECT_EQ(printed(record()), "frame 0\n  post Ping [1]\n  check 0x0000000000000002\n");
  EXPECT_EQ(record(ev::exact), record());
  EXPECT_EQ(record(ev::exact, ev::WireLimits()), record());
}

TEST(Record, ReplayGivesTheSameOrderKeysAndFrames) {
  std::mt19937_64 random(5);
  Recording run;
  run.bus.at(1).subscribe<Ping>([](const Ping&) { return ev::Flow::stop; });
  std::string expected;
  for (int step = 0; step < 5000; ++step) {
    if (random() % 3 == 0) {
      run.recorder.next_frame();
      expected += '|';
    } else if (random() % 100 == 0) {
      run.bus.raise(Damage{0, std::string(random() % 20000, 'x')});
    } else {
      const ev::EventKey keys[] = {{}, 0, 1, random()};
      const ev::EventKey key = keys[random() % 4];
      run.bus.at(key).raise(Ping{step});
      expected += Replay::describe(step, key);
    }
  }
  run.bus.raise(Ping{-1});
  EXPECT_EQ(Replay(run.finish()).play(), expected + "-1 |");
}

TEST(Record, WritableParametersAreRecordedAsTheyWereRaised) {
  Recording run;
  run.recorder.track<Divide>();
  run.bus.subscribe<Divide>(divide, ev::priority(INT_MAX));
  int quotient = -1;
  std::string note;
  run.bus.raise<Divide>(7, 2, quotient, note);
  EXPECT_EQ(printed(run.finish()), "frame 0\n  raise Divide [7, 2, -1, \"\"]\n");
}

TEST(Record, TakesFieldsThatCanOnlyBeRead) {
  ev::Bus bus;
  std::ostringstream out;
  ev::Recorder recorder(bus, out);
  recorder.track<Shipped>();
  bus.raise(Shipped{std::vector<Sealed>(1)});
  recorder.close();
  EXPECT_NE(printed(out.str()).find("[[3, 4]]"), std::string::npos) << printed(out.str());
}

/// A Ping leads to Pongs by every route, some through the untracked Key.
struct Game {
  explicit Game(ev::Bus& game_bus) : bus(game_bus) {
    bus.subscribe<Ping>([this](const Ping&) {
      bus.raise(Pong{1});
      bus.raise<Key>(2, true);
      bus.post(Pong{3});
      bus.post<Key>(4, true);
      bus.post_latest(Pong{5});
      timers.after<Pong>(std::chrono::seconds(1), 6);
    });
    bus.subscribe<Key>([this](int value, bool) { bus.raise(Pong{value}); });
  }
  void update() {
    bus.drain();
    timers.advance(std::chrono::seconds(1));
  }

  ev::Bus& bus;
  ev::Timers timers{bus};
  Values<Pong> pongs{bus};
};

TEST(Record, WhatATrackedHandlerCausesIsNotDoubled) {
  Recording run;
  Game original(run.bus);
  run.bus.raise(Pong{0});
  run.bus.raise(Ping{0});
  original.update();
  run.recorder.next_frame();
  run.bus.post<Key>(7, true);
  original.update();
  ASSERT_EQ(original.pongs, (Ints{0, 1, 2, 3, 4, 5, 6, 7}));

  Replay replay(run.finish());
  replay.replayer.track<Pong>();
  Game again(replay.bus);
  while (replay.replayer.play_frame()) again.update();
  EXPECT_EQ(again.pongs, original.pongs);
}

TEST(Record, InputThatATrackedHandlerOnlyDrainsIsKept) {
  Recording run;
  ev::Mailbox mailbox(run.bus);
  mailbox.sender().post(Pong{2});
  run.bus.post(Pong{1});
  run.bus.subscribe<Ping>([&](const Ping&) {
    run.bus.drain();
    mailbox.drain();
  });
  run.bus.raise(Ping{0});
  EXPECT_EQ(printed(run.finish()),
            "frame 0\n  post Pong [1]\n  raise Ping [0]\n"
            "  -- drains 1, advances 0, mailbox drains 1, depth 1\n  raise Pong [2]\n");
}

TEST(Record, CatchingUpAndThrowingLeaveNoTrace) {
  Recording run;
  run.bus.retain<Ping>();
  run.bus.raise(Ping{1});
  run.bus.subscribe<Ping>([&](const Ping&) { run.bus.raise(Pong{0}); }, ev::catch_up);
  run.bus.subscribe<Ping>([](const Ping&) { throw std::logic_error(""); }, ev::once);
  EXPECT_THROW(run.bus.raise(Ping{2}), std::logic_error);
  run.bus.raise(Ping{3});
  EXPECT_EQ(printed(run.finish()),
            "frame 0\n  raise Ping [1]\n  raise Ping [2]\n  raise Ping [3]\n");
}

TEST(Record, AFileCutAnywherePlaysEveryWholeRecord) {
  Recording run;
  std::map<std::size_t, std::string> log_by_size = {{0, ""}};
  std::string log;
  for (int value = 250; value < 262; ++value) {
    if (value % 3 == 0) {
      run.recorder.next_frame();
      log += '|';
    } else {
      run.bus.at(value).raise(Ping{value});
      run.recorder.flush();
      log += Replay::describe(value, value);
    }
    log_by_size[run.out.str().size()] = log.back() == '|' ? log : log + '|';
  }
  const std::string bytes = run.finish();
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    Replay replay(bytes.substr(0, size));
    EXPECT_EQ(replay.play(), std::prev(log_by_size.upper_bound(size))->second) << size;
    EXPECT_EQ(replay.replayer.truncated(), size != bytes.size()) << size;
    EXPECT_EQ(replay.errors.count(), 0U) << size;
  }
}

TEST(Record, AKilledRecorderLosesAtMostItsLastFrame) {
  const std::string path = testing::TempDir() + "eventsys-killed-" + std::to_string(getpid());
  const auto record_and_die = [&path] {
    ev::Bus bus;
    std::ofstream out(path, std::ios::binary);
    ev::Recorder recorder(bus, out);
    recorder.track<Ping>();
    for (int frame = 0;; ++frame) {
      bus.raise(Ping{frame});
      if (frame == 3) kill(getpid(), SIGKILL);
      recorder.next_frame();
    }
  };
  EXPECT_EXIT(record_and_die(), testing::KilledBySignal(SIGKILL), "");
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::remove(path.c_str());
  Replay replay(bytes.str());
  EXPECT_EQ(replay.play(), "0 |1 |2 |");
  EXPECT_TRUE(replay.replayer.truncated());
}

TEST(Record, ReplayTakesConstantMemory) {
  Recording run;
  for (int event = 0; event < 30000; ++event) run.bus.raise(Pong{event});
  Replay replay(run.finish());
  replay.replayer.track<Pong>();
  std::ptrdiff_t most = PTRDIFF_MIN;
  replay.bus.subscribe<Pong>([&most](const Pong&) { most = std::max(most, heap::live_bytes()); });
  const std::ptrdiff_t before = heap::live_bytes();
  EXPECT_EQ(replay.play(), "|");
  EXPECT_GE(most, before);
  EXPECT_LT(most - before, 16384);
}

TEST(Record, AFailedWriteIsAnErrorAtTheEndOfTheFrame) {
  struct Disk : std::stringbuf {
    int sync() override { return full ? -1 : 0; }
    bool full = false;
  };
  for (const auto mask : {std::ios::goodbit, std::ios::badbit}) {
    Disk disk;
    std::ostream out(&disk);
    out.exceptions(mask);
    ev::Bus bus;
    ev::Recorder recorder(bus, out);
    disk.full = true;
    EXPECT_TRUE(holds(error_of([&] { recorder.next_frame(); }), "writing the recording failed"));
    disk.full = false;
    EXPECT_TRUE(holds(error_of([&] { recorder.close(); }), "writing the recording failed"));
  }
}

TEST(Record, AFailureInTheDestructorIsPrinted) {
  testing::internal::CaptureStderr();
  Recording().out.setstate(std::ios::badbit);
  EXPECT_TRUE(
      holds(testing::internal::GetCapturedStderr(), "eventsys: writing the recording failed"));
}

TEST(Record, AStreamThatIsNotOpenIsAnError) {
  ev::Bus bus;
  std::fstream file(testing::TempDir() + "eventsys-no-such-directory/file");
  EXPECT_TRUE(holds(error_of([&] { const ev::Recorder recorder(bus, file); }),
                    "Check that its file is open"));
  EXPECT_TRUE(holds(error_of([&] { const ev::Replayer replayer(bus, file); }),
                    "Check that its file is open"));
  std::ifstream directory(testing::TempDir());
  EXPECT_TRUE(holds(error_of([&] { const ev::Replayer replayer(bus, directory); }),
                    "reading the recording failed"));
}

TEST(Record, AnEventPastTheLimitsIsReportedAndTheRestAreKept) {
  Recording run({.bytes = 64});
  run.bus.raise(Ping{1});
  run.bus.raise(Damage{0, std::string(64, 'x')});
  run.bus.raise(Ping{2});
  EXPECT_TRUE(holds(error_of([&] { run.recorder.next_frame(); }),
                    "lacks Damage in frame 0: it exceeds WireLimits::bytes, which is 64"));
  EXPECT_EQ(Replay(run.finish()).play(), "1 2 |");
  EXPECT_TRUE(holds(error_of([&] { run.recorder.next_frame(); }), "closed Recorder"));
}

TEST(Record, LimitsThatLeaveNoRoomForItsOwnRecordsAreNamed) {
  Recording run({.elements = 6});
  run.bus.drain();
  run.bus.raise(Ping{1});
  EXPECT_TRUE(holds(error_of([&] { run.recorder.close(); }), "exceeds WireLimits::elements"));
}

TEST(Record, BadFilesAreClearErrors) {
  const std::string ping = "\x93\xa4Ping\xc0\x91\x01";
  const std::string cases[][3] = {
      {"GIF89a", "", "not an eventsys recording"},
      {header().replace(20, 1, "\x04") + ping, "", "has version 4, but this build reads up to 3"},
      {header() + ping + "\x05" + ping, "1 |",
       "at byte 30, expected the end of frame 0 but found 5"},
      {header() + "\x93\xa4Ping\xc0\xc1" + ping, "",
       "Ping in frame 0: at byte 28, it is not MessagePack"},
      {header() + "\x93\xa4Ping\xc0\xdd\xff\xff\xff\xff", "",
       "Ping in frame 0: at byte 28, it exceeds WireLimits::elements"},
      {header() + "\x93\xa4Ping\xc0\xdb\xff\xff\xff\xff" + std::string(2 << 20, 'x'), "",
       "WireLimits::bytes"},
      {header() + "\x93\xa4Ping\xc0\x91\xc3" + ping + "\xc0", "1 |",
       "Ping in frame 0 of the recording does not fit this build's event: at byte 29"}};
  for (const auto& [bytes, log, error] : cases) {
    Replay replay(bytes);
    EXPECT_EQ(replay.play(), log);
    EXPECT_TRUE(replay.errors.one_with(error));
    EXPECT_FALSE(replay.replayer.truncated());
  }
}

std::string three_pings() {
  Recording run;
  for (const int value : {1, 2, 3}) run.bus.raise(Ping{value});
  run.recorder.next_frame();
  return run.finish();
}

TEST(Record, AFrameGoesOnAfterAnException) {
  Replay replay(three_pings());
  replay.bus.subscribe<Ping>([](const Ping&) { throw std::logic_error(""); }, ev::once);
  EXPECT_THROW(replay.play(), std::logic_error);
  EXPECT_EQ(replay.play(), "1 2 3 |");
}

TEST(Record, PlayingFromAHandlerIsAnError) {
  Replay replay(three_pings());
  replay.bus.subscribe<Ping>([&](const Ping&) { replay.replayer.play_frame(); }, ev::once);
  EXPECT_EQ(replay.play(), "1 2 3 |");
  EXPECT_TRUE(replay.errors.one_with("Call it from the main loop"));
}

TEST(Record, AHandlerMayDestroyTheBusTheRecorderOrTheReplayer) {
  for (const int victim : {0, 1, 2}) {
    std::istringstream in(three_pings());
    std::ostringstream out;
    auto bus = std::make_unique<ev::Bus>();
    auto recorder = std::make_unique<ev::Recorder>(*bus, out);
    auto replayer = std::make_unique<ev::Replayer>(*bus, in);
    recorder->track<Ping>();
    replayer->track<Ping>();
    const Values<Ping> heard(*bus);
    bus->subscribe<Ping>([&](const Ping&) {
      victim == 0 ? bus.reset() : victim == 1 ? recorder.reset() : replayer.reset();
    });
    EXPECT_TRUE(replayer->play_frame());
    EXPECT_EQ(heard.size(), victim == 1 ? 3U : 1U);
    EXPECT_FALSE(replayer && replayer->play_frame());
    recorder.reset();
    EXPECT_EQ(Replay(out.str()).play(), "1 |");
  }
}

TEST(Print, ShowsTheGoldenFile) {
  EXPECT_EQ(printed(golden("recording-v1.rec")), golden("recording-v1.txt"));
}

TEST(Print, TextStaysText) {
  EXPECT_EQ(
      printed(header() +
              "\x93\xa2\n!\xc0\x92\xa7\x1b\"\\\xc2\x9b\xff.\x81\x01\xcb\x7f\xf8\0\0\0\0\0\0"s),
      "frame 0\n"
      R"(  "\x0a!" ["\x1b\"\\\xc2\x9b\xff.", {1: nan}])"
      "\n");
}

}  // namespace
