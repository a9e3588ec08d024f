// The state behind a Replayer. Whoever calls in holds it by a shared_ptr, because a handler may
// destroy the replayer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <memory>

#include "../wire/event.hpp"
#include "reader.hpp"

namespace ev {
namespace detail {

class RecordingPlayer final : public LoopObserver,
                              public std::enable_shared_from_this<RecordingPlayer> {
 public:
  struct Tracked {
    void (*play)(Reader&, KeyedBus, RecordKind);
  };

  RecordingPlayer(Bus& target, std::istream& in, const WireLimits& limits);

  const WeakBus bus;
  RecordingReader file;
  NamedEvents<Tracked> tracked;
  std::uint64_t skipped = 0;
  std::uint64_t checked = 0;

  void open();

  /// For the Replayer's destructor.
  void abandon() noexcept {
    abandoned_ = true;
    watching_.disconnect();
  }

  bool play_frame();
  void compare(std::uint64_t hash);

 private:
  using Next = RecordingReader::Next;

  void on_raise_begin(const RaiseInfo& raise) noexcept override {
    if (raise.route == Route::timer) ++position_.firings;
  }
  void on_drain(Route route) noexcept override { position_.on_drain(route); }

  std::size_t on_loop_point(LoopPoint point) override;
  bool is_due_at(LoopPoint point, const Moment& moment) const;

  /// Whether the loop has made the calls that preceded `moment`. It is not expected to call timers,
  /// a mailbox or a link if the bus has none.
  bool has_come(const Moment& moment) const;

  /// Whether the next frame starts with a hash that the loop has come to: one that was stored after
  /// `next_frame`, and before any input.
  bool is_at_early_hash();

  void begin_frame() noexcept;

  /// At a frame's first input, forgets calls that the recorded loop did not make, so that one extra
  /// drain does not shift every later frame.
  void keep_in_step(const Moment& first) noexcept;

  bool is_alive() const noexcept { return !abandoned_ && bus.is_open(); }

  /// Plays the events of the frame under way, up to the first for which `is_due` is false.
  template <class IsDue>
  void play_while(IsDue is_due) {
    const bool was_playing = playing_;
    playing_ = true;
    const auto stop = finally([this, was_playing] { playing_ = was_playing; });
    while (in_frame_ && is_alive()) {
      const Next next = peek();
      if (next == Next::event) {
        if (!frame_exists_) keep_in_step(file.moment());
        frame_exists_ = true;
        if (!is_due()) return;
      }
      has_next_ = false;
      if (next == Next::event) play_event();
      if (next == Next::hash) hashes_.push_back(file.hash());
      if (next == Next::frame_end) end_frame();
      if (next == Next::end) in_frame_ = false;
    }
  }

  void end_frame() noexcept;

  /// The record that is to be played next.
  Next peek();

  void play_event();

  ScopedConnection watching_;
  LoopPosition position_;
  Next next_ = Next::end;
  bool has_next_ = false;

  // Of the frame that `play_frame` last began.
  std::uint64_t frame_ = 0;
  LoopCounts frame_counts_ = {};      // As recorded. Known once its end has been read.
  std::deque<std::uint64_t> hashes_;  // Read, and yet to be compared.
  bool in_frame_ = false;             // Its end has yet to be read.
  bool frame_exists_ = false;
  bool interrupted_ = false;  // By an exception out of `play_frame`.

  std::uint64_t frames_ended_ = 0;
  bool has_differed_ = false;
  bool playing_ = false;
  bool abandoned_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "player.ipp"
#endif
