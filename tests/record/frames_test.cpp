// Pieces, hashes, and when in its frame each input is played. drift_test.cpp holds that over random
// programs.
#include <eventsys/mailbox.hpp>
#include <eventsys/record.hpp>
#include <eventsys/routing.hpp>
#include <eventsys/timers.hpp>
#include <memory>
#include <random>
#include <sstream>

#include "link/linked.hpp"
#include "playback.hpp"
#include "support/heap.hpp"
#include "support/hub.hpp"

namespace replayed_frames {

using namespace std::chrono_literals;

DECLARE_EVENT_TRAIT(Writable, int&);
struct Posted {
  int value;
  EVENTSYS_FIELDS(value);
};

}  // namespace replayed_frames

EVENTSYS_WIRE_NAME(replayed_frames::Posted, "Writable");

namespace replayed_frames {

/// Frame n raises Ping{n}, and is one piece. `ends` gets where the header and each piece end.
std::string counting(int frames, std::vector<std::size_t>& ends) {
  Recording take;
  ends = {take.out.str().size()};
  for (int frame = 0; frame < frames; ++frame) {
    take.bus.raise(Ping{frame});
    take.recorder.next_frame();
    ends.push_back(take.out.str().size());
  }
  return take.finish();
}

std::string counted_to(std::size_t frames) {
  std::string log;
  for (std::size_t frame = 0; frame < frames; ++frame) log += std::to_string(frame) + " |";
  return log;
}

std::size_t whole_pieces(const std::vector<std::size_t>& ends, std::size_t bytes) {
  return static_cast<std::size_t>(std::ranges::upper_bound(ends, bytes) - ends.begin()) - 1;
}

TEST(Replay, ABubblingInputIsRecordedOnceAndClimbsAgain) {
  const auto climb = [](ev::Bus& bus, std::string& log) {
    ev::bubble<Ping>(bus,
                     [](ev::EventKey key) { return key == 2 ? ev::EventKey(1) : ev::EventKey(); });
    bus.at(1).subscribe<Ping>(Note{&log, '^'});
  };
  std::string recorded;
  Recording take;
  climb(take.bus, recorded);
  take.bus.at(2).raise(Ping{7});
  take.recorder.next_frame();
  Playback playback(take.finish());
  climb(*playback.bus, playback.log);
  EXPECT_EQ(recorded, "^");
  EXPECT_EQ(playback.play(), "^7 |");
}

TEST(Frames, WritesTheGoldenFile) {
  Recording take;
  ev::Timers timers(take.bus);
  ev::Mailbox mailbox(take.bus);
  Hub hub;
  ev::Link link(take.bus, hub);
  link.accept<Ping>();
  take.recorder.track<Key>();
  take.recorder.track<ev::PeerJoined>();
  take.recorder.track<Sample>();

  take.bus.raise<Key>(65, true);
  take.bus.at(7).post(Damage{5, "trap"});
  take.bus.post_latest(Ping{1});
  timers.after(1s, Ping{2});
  take.bus.drain();
  take.recorder.check(0xFEEDFACECAFEBEEF);
  take.recorder.next_frame();
  take.recorder.next_frame();
  mailbox.post(Ping{3});
  hub.inbox()->join(ev::PeerId{9}, "there", "hi");
  hub.arrive(ev::PeerId{9}, ping(4));
  timers.advance(1s);
  mailbox.drain();
  link.poll();
  take.bus.at(Team::blue).raise(golden_sample());
  take.recorder.next_frame();
  EXPECT_EQ(take.finish(), golden("recording-v3.rec"));
}

TEST(Frames, PlaysAndPrintsTheGoldenFiles) {
  for (const auto& [name, untracked] : {std::pair("recording-v2", 3U), {"recording-v3", 4U}}) {
    const std::string file = golden(name + std::string(".rec"));
    Playback playback(file);
    EXPECT_EQ(playback.play(), "1 ||2 3 4 |");
    EXPECT_EQ(playback.replayer->skipped(), untracked);
    EXPECT_FALSE(playback.replayer->truncated());
    EXPECT_EQ(printed(file), golden(name + std::string(".txt")));
  }
}

TEST(Frames, TheChecksumIsThatOfZlib) {
  using ev::detail::crc32_of;
  using ev::detail::text_of;
  EXPECT_EQ(crc32_of(text_of("123456789")), 0xCBF43926U);
  EXPECT_EQ(crc32_of(text_of("jumps over the lazy dog"), crc32_of(text_of("The quick brown fox "))),
            0x414FA339U);
}

TEST(Frames, WhatAPostCausesKeepsItsFrameAndInputReplacesAHandlersLatestPost) {
  const auto add_rules = [](ev::Bus& bus) {
    bus.subscribe<Ping>([&bus](const Ping& ping) {
      if (ping.value == 1) bus.post(Ping{2});
      if (ping.value == 3) bus.post_latest(Ping{4});
    });
  };
  Recording take;
  add_rules(take.bus);
  for (int frame = 0; frame < 2; ++frame) {
    if (frame == 0) take.bus.post(Ping{1});
    if (frame == 1) take.bus.raise(Ping{3});
    if (frame == 1) take.bus.post_latest(Ping{5});
    take.bus.drain();
    take.recorder.next_frame();
  }
  Playback playback(take.finish());
  add_rules(*playback.bus);
  EXPECT_EQ(playback.play(), "1 |3 2 5 |");
}

TEST(Frames, ACutFilePlaysItsWholePieces) {
  std::vector<std::size_t> ends;
  const std::string file = counting(4, ends);
  for (std::size_t size = ends[0]; size < file.size(); ++size) {
    Playback playback(file.substr(0, size));
    EXPECT_EQ(playback.play(), counted_to(whole_pieces(ends, size)));
    EXPECT_TRUE(playback.replayer->truncated());
    EXPECT_EQ(playback.errors.count(), 0U);
  }
}

TEST(Frames, AnyDamagedBitIsAnErrorWithItsFrameAndNothingOfItsPieceIsPlayed) {
  std::vector<std::size_t> ends;
  const std::string file = counting(3, ends);
  for (std::size_t bit = ends[0] * 8; bit < file.size() * 8; ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    const std::size_t frame = whole_pieces(ends, bit / 8);
    Playback playback(damaged);
    ASSERT_EQ(playback.play(), counted_to(frame)) << bit;
    ASSERT_TRUE(playback.errors.one_with("in frame " + std::to_string(frame) + ": piece " +
                                         std::to_string(frame) + " fails its checksum"));
    ASSERT_FALSE(playback.replayer->truncated());
  }
}

TEST(Frames, ARepeatedMissingOrForeignPieceIsAnError) {
  std::vector<std::size_t> ends;
  const std::string file = counting(4, ends);
  Recording other;
  for (const int value : {7, 8, 2}) {
    other.bus.raise(Ping{value});
    other.recorder.next_frame();
  }
  const std::string cases[][2] = {{file.substr(ends[1]), "in frame 2: piece 1 is repeated"},
                                  {file.substr(ends[3]), "in frame 2: piece 2 is missing"},
                                  {other.finish().substr(ends[2]), "in frame 2: piece 2 fails"}};
  for (const auto& [rest, error] : cases) {
    Playback playback(file.substr(0, ends[2]) + rest);
    EXPECT_EQ(playback.play(), counted_to(2));
    EXPECT_TRUE(playback.errors.one_with(error));
  }
}

// A file stream whose write fell short sends its whole buffer again once there is room.
TEST(Frames, NothingIsRepeatedOrInventedAfterADiskFillsAndHasRoomAgain) {
  std::vector<std::size_t> ends;
  const std::string file = counting(6, ends);
  for (std::size_t full_at = ends[0] + 1; full_at < ends.back(); ++full_at) {
    const std::size_t piece = whole_pieces(ends, full_at - 1);
    Playback playback(file.substr(0, full_at) + file.substr(ends[piece]));
    const std::string log = playback.play();
    // What is sent again may happen to complete the piece.
    ASSERT_TRUE(log == counted_to(piece) || log == counted_to(piece + 1)) << log;
    ASSERT_TRUE(playback.errors.one_with("in frame"));
  }
}

TEST(Frames, DamageAtEitherEndIsNoCut) {
  std::vector<std::size_t> ends;
  const std::string file = counting(2, ends);
  for (int version = 4; version < 256; ++version) {
    Playback playback(std::string(file).replace(20, 1, 1, static_cast<char>(version)));
    EXPECT_EQ(playback.play(), "");
    EXPECT_TRUE(playback.errors.one_with("recording")) << version;
  }
  Playback repeated(file + file.substr(ends[1]));
  EXPECT_EQ(repeated.play(), counted_to(2));
  EXPECT_TRUE(repeated.errors.one_with("in frame 2: a piece is repeated"));
  Playback embedded(file + std::string(100, 'x'));
  EXPECT_EQ(embedded.play(), counted_to(2));
  EXPECT_EQ(embedded.errors.count(), 0U);
}

TEST(Frames, AFileMayDeclareOnlySoManyNames) {
  std::string records;
  for (int name = 0; name <= 262144; ++name) records += "\x92\x07\xa0";
  char head[ev::detail::PieceHead::encoded_size];
  ev::detail::PieceChain().add(ev::detail::text_of(records)).write(head);
  Playback playback(ev::detail::recording_magic() + '\x03' + std::string(head, sizeof head) +
                    records);
  EXPECT_EQ(playback.play(), "");
  EXPECT_TRUE(playback.errors.one_with("at byte 786482, it declares more than 262144 names"));
}

TEST(Frames, LongFramesAndLargeEventsSpanPiecesWithinTheLimits) {
  Recording take;
  std::string expected;
  for (int value = 0; value < 3000; ++value) {
    take.bus.post(Ping{value});
    expected += std::to_string(value) + ' ';
  }
  take.bus.raise(Damage{1, std::string(100000, 'x')});
  const std::string file = take.finish();
  EXPECT_EQ(Playback(file).play(), expected + '|');

  std::istringstream in(file);
  std::ostringstream text;
  EXPECT_TRUE(holds(error_of([&] { ev::print_recording(in, text, {.bytes = 50000}); }),
                    "exceeds WireLimits::bytes"));
}

TEST(Frames, CheckReportsTheFirstFrameThatDiffersWhereverTheLoopCallsIt) {
  for (const bool after_next_frame : {false, true}) {
    Recording take;
    for (std::uint64_t frame = 0; frame < 6; ++frame) {
      if (frame % 2 == 0) take.bus.raise(Ping{1});
      if (after_next_frame) take.recorder.next_frame();
      take.recorder.check(frame);
      if (!after_next_frame) take.recorder.next_frame();
    }
    Playback playback(take.finish());
    std::uint64_t frame = 0;
    for (; playback.replayer->play_frame(); ++frame) {
      playback.replayer->check(frame < 3 ? frame : 255);
      EXPECT_EQ(playback.errors.count(), frame < 3 ? 0U : 1U);
    }
    EXPECT_EQ(frame, 6U);
    EXPECT_EQ(playback.replayer->checked(), 6U);
    EXPECT_TRUE(playback.errors.one_with(
        std::string("in frame ") + (after_next_frame ? '4' : '3') +
        ": the state hash is 0x00000000000000ff, and was 0x0000000000000003"));
  }
}

TEST(Frames, EitherSideMayCheckOnlySomeFrames) {
  Recording take;
  for (std::uint64_t frame = 0; frame < 12; ++frame) {
    take.bus.drain();
    if (frame % 2 == 0) take.recorder.check(frame);
    take.recorder.next_frame();
  }
  Playback playback(take.finish());
  for (std::uint64_t frame = 0; playback.replayer->play_frame(); ++frame) {
    playback.bus->drain();
    if (frame % 3 == 0) playback.replayer->check(frame);
  }
  EXPECT_EQ(playback.replayer->checked(), 2U);
  EXPECT_EQ(playback.errors.count(), 0U);
}

TEST(Frames, VersionOneHasNoHashes) {
  Playback playback(golden("recording-v1.rec"));
  while (playback.replayer->play_frame()) playback.replayer->check(1);
  EXPECT_EQ(playback.replayer->checked() + playback.errors.count(), 0U);
}

/// Each of three frames posts Ping{n} after its drain.
std::string posting_late() {
  Recording take;
  for (int frame = 0; frame < 3; ++frame) {
    take.bus.drain();
    take.bus.post(Ping{frame});
    take.recorder.next_frame();
  }
  return take.finish();
}

TEST(Frames, ALoopThatDrainsMoreOrLessThanTheRecordedOneLosesNothing) {
  EXPECT_EQ(Playback(posting_late()).play(), "|0 |1 |");

  Playback eager(posting_late());
  eager.bus->drain();
  eager.bus->drain();
  EXPECT_EQ(eager.play(), "0 |1 |2 |");

  Playback lazy(posting_late());
  while (lazy.replayer->play_frame()) lazy.log += '|';
  lazy.bus->drain();
  EXPECT_EQ(lazy.log, "|||0 1 2 ");
}

TEST(Frames, InputKeepsItsPollAfterAnotherLinkClosedInTheLiveRunAlone) {
  const auto play = [](ev::Bus& bus, auto begin_frame, auto end_frame) {
    Hub first_hub(Hub::Role::client), second_hub(Hub::Role::client);
    ev::Link first(bus, first_hub), second(bus, second_hub);
    second.accept<Ping>();
    const Values<Ping> heard(bus);
    std::string log;
    for (int frame = 0; frame < 3; ++frame) {
      begin_frame(first, second_hub);
      first.poll();
      log += std::to_string(heard.size());
      second.poll();
      end_frame();
    }
    return log;
  };
  Recording take;
  const std::string live = play(
      take.bus,
      [](ev::Link& first, Hub& second) {
        first.close();
        second.arrive(ev::PeerId::server, ping(1));
      },
      [&] { take.recorder.next_frame(); });
  Playback playback(take.finish());
  EXPECT_EQ(live, "012");
  EXPECT_EQ(
      play(*playback.bus, [&](ev::Link&, Hub&) { playback.replayer->play_frame(); }, [] {}), live);
}

TEST(Frames, AReplayedLinkEventIsNotSharedAgain) {
  Playback playback(golden("recording-v2.rec"));
  Hub hub(Hub::Role::client);
  ev::Link link(*playback.bus, hub);
  link.share<Ping>();
  playback.play();
  EXPECT_EQ(hub.sent[ev::PeerId::server], (std::vector{ping(1), ping(2), ping(3)}));
}

TEST(Frames, InputThatIsPlayedInsideADrainOrAdvanceMayDestroyAnythingOrThrow) {
  for (int victim = 0; victim < 10; ++victim) {
    Playback playback(golden("recording-v2.rec"));
    auto timers = std::make_unique<ev::Timers>(*playback.bus);
    auto mailbox = std::make_unique<ev::Mailbox>(*playback.bus);
    const int deadly = 2 + victim / 5;
    playback.bus->subscribe<Ping>([&](const Ping& ping) {
      if (ping.value != deadly) return;
      if (victim % 5 == 0) playback.replayer.reset();
      if (victim % 5 == 1) playback.bus.reset();
      if (victim % 5 == 2) timers.reset();
      if (victim % 5 == 3) mailbox.reset();
      if (victim % 5 == 4) throw ev::Error("thrown");
    });
    for (int frame = 0; frame < 3; ++frame) playback.replayer->play_frame();
    EXPECT_EQ(playback.log, "");
    error_of([&] { timers->advance(1s); });
    if (mailbox) error_of([&] { mailbox->drain(); });
    if (playback.replayer) playback.replayer->play_frame();
    EXPECT_EQ(playback.log, victim % 5 > 1 ? "2 3 4 " : deadly == 2 ? "2 " : "2 3 ") << victim;
  }
}

TEST(Frames, APostOfWhatCanNoLongerBePostedIsAnError) {
  Recording take;
  take.recorder.track<Posted>();
  take.bus.post(Posted{1});
  take.bus.raise(Ping{2});
  Playback playback(take.finish());
  playback.replayer->track<Writable>();
  EXPECT_EQ(playback.play(), "2 |");
  EXPECT_TRUE(playback.errors.one_with(
      "Writable in frame 0 of the recording does not fit this build's event: it was posted"));
}

TEST(Frames, MemoryDoesNotGrowWithTheLength) {
  std::vector<std::size_t> ends;
  Playback playback(counting(2000, ends));
  playback.bus->clear();
  for (int frame = 0; frame < 500; ++frame) playback.replayer->play_frame();
  const std::ptrdiff_t early = heap::live_bytes();
  while (playback.replayer->play_frame()) {
  }
  EXPECT_LT(heap::live_bytes() - early, 10000);
}

}  // namespace replayed_frames
