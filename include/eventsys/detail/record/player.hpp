// The state behind a Replayer: when each record is played, and which of the program's own events
// give way to it. Whoever calls in holds it by a shared_ptr, because a handler may destroy the
// replayer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <memory>

#include "lineage.hpp"
#include "tracked.hpp"

namespace ev {
namespace detail {

class RecordingPlayer final : public InputGate,
                              public std::enable_shared_from_this<RecordingPlayer> {
 public:
  RecordingPlayer(Bus& target, std::istream& in, const WireLimits& limits);

  const WeakBus bus;
  RecordingReader file;
  TrackedEvents tracked;
  std::uint64_t skipped = 0;
  std::uint64_t checked = 0;

  void open();

  /// For the Replayer's destructor.
  void abandon() noexcept {
    abandoned_ = true;
    stand_down();
  }

  bool play_frame();
  void compare(std::uint64_t hash);

 private:
  using Next = RecordingReader::Next;
  using Entry = TrackedEvents::Entry;

  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_raise_end(const RaiseInfo&, Outcome) noexcept override { lineage_.end_raise(); }
  void on_post(const PostInfo& post) noexcept override;
  void on_post_end(std::uint64_t post) noexcept override { lineage_.end_post(post); }
  void on_drain(Route route) noexcept override { position().on_drain(core(), route); }
  std::size_t on_loop_point(LoopPoint point, std::size_t delivered) override;
  std::uint64_t mark_if_repeated() const noexcept override { return lineage_.mark_if_repeated(); }

  bool take_raise(const RaiseInfo& raise, bool& stopped) override;
  bool take_post(std::uint64_t event) override;
  bool precede(const Upcoming& next) override;

  Core& core() const noexcept { return *bus.core(); }
  LoopPosition& position() noexcept { return lineage_.position; }
  bool is_alive() const noexcept { return !abandoned_ && bus.is_open(); }

  /// From now on the program's input is its own again.
  void stand_down() noexcept;
  void run_out_of_memory() noexcept;

  /// The start of a drain or an advance is the last chance for that.
  void play_what_came_before(LoopPoint point);

  /// For an event that follows from no input: its entry, if the file stands in for it.
  const Entry* input_of(std::uint64_t event);

  /// Plays what is due, up to the first event of `entry`, so that it keeps the place where the
  /// program makes it again. A post runs no handler, so no raise is played within one.
  void play_in_place_of(const Entry& entry, bool is_post);

  /// Whether the next frame starts with a hash that the loop has come to: one that was stored after
  /// `next_frame`, and before any input.
  bool is_at_early_hash();

  void begin_frame() noexcept;

  /// At a frame's first input, forgets calls that the recorded loop did not make, so that one extra
  /// drain does not shift every later frame. The first frame has those of start-up code too.
  void keep_in_step(const Moment& first) noexcept;

  /// Plays the events and peers of the frame under way, up to the first for which `is_due` is
  /// false. Returns whether there were any.
  bool play_while(Callback<bool()> is_due);

  void end_frame() noexcept;

  /// The record that is to be played next.
  Next peek();

  void play_event();
  void play_peer();

  ScopedConnection watching_;
  Lineage lineage_;
  PeerLists peers_;
  Next next_ = Next::end;
  bool has_next_ = false;

  // Of the frame that `play_frame` last began, or else of the first.
  std::uint64_t frame_ = 0;
  LoopCounts frame_counts_ = {};      // As recorded. Known once its end has been read.
  std::deque<std::uint64_t> hashes_;  // Read, and yet to be compared.
  bool in_frame_ = true;              // Its end has yet to be read.
  bool frame_exists_ = false;
  bool interrupted_ = false;  // By an exception out of `play_frame`.

  std::uint64_t frames_ended_ = 0;
  bool has_begun_ = false;  // Until then, only what the program makes again is played.
  bool has_differed_ = false;
  bool lacked_memory_ = false;
  bool playing_ = false;
  bool abandoned_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "player.ipp"
#endif
