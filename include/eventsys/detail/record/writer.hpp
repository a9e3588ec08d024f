// The observer behind a Recorder. It writes the input: tracked events that a replay would not
// repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>

#include "../wire/event.hpp"
#include "file.hpp"
#include "lineage.hpp"

namespace ev {
namespace detail {

class RecordingWriter final : public LoopObserver {
 public:
  /// Writes the header, and the peers that the bus's servers have.
  RecordingWriter(Core& core, std::ostream& out, const WireLimits& limits);

  RecordingFile file;

  void track(const WeakBus& bus, EventType& type, const char* wire_name, Layout (*layout_of)(),
             RecordingFile::WriteArguments write_arguments);

  void add_hash(std::uint64_t hash) noexcept { file.add_hash(hash, lineage_.position.counts); }

  void end_frame() noexcept {
    file.end_frame(lineage_.position.counts);
    lineage_.position.counts = LoopCounts();
    is_at_loops_moment_ = false;
  }

  /// For when it no longer observes.
  void end(const WeakBus& bus) noexcept;

  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_raise_end(const RaiseInfo&, Outcome) noexcept override;
  void on_post(const PostInfo& post) noexcept override;
  void on_post_end(std::uint64_t post) noexcept override;
  void on_drain(Route route) noexcept override;
  std::size_t on_loop_point(LoopPoint point, std::size_t delivered) override;
  std::uint64_t mark_if_repeated() const noexcept override { return lineage_.mark_if_repeated(); }

 private:
  struct Tracked {
    RecordingFile::WriteArguments write;
    std::size_t number;
  };
  using Entry = NamedEvents<Tracked>::Entry;

  /// Only a post to the queue is taken before it is raised.
  bool write_if_input(const PostDetails& post);

  void note_moment(Route route, std::size_t raises) noexcept;
  void move_to_moment(Route route, std::size_t raises) noexcept;
  void write(const Entry& entry, RecordKind kind, Route route, EventKey key, const void* payload);

  Core& core_;  // Used only while it calls this observer.
  NamedEvents<Tracked> tracked_;
  Lineage lineage_;
  /// The latest input came from the loop itself, which has made no call since.
  bool is_at_loops_moment_ = false;
  bool has_ended_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "writer.ipp"
#endif
