// The observer behind a Recorder. It writes the input: tracked events that a replay would not
// repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

#include "../wire/event.hpp"
#include "../wire/handling.hpp"
#include "file.hpp"
#include "post_set.hpp"

namespace ev {
namespace detail {

class RecordingWriter final : public LoopObserver {
 public:
  struct Tracked {
    RecordingFile::WriteArguments write;
  };

  RecordingWriter(Core& core, std::ostream& out, RecordingFormat format, const WireLimits& limits);

  RecordingFile file;
  NamedEvents<Tracked> tracked;

  void add_hash(std::uint64_t hash) noexcept { file.add_hash(hash, position_.counts); }

  void end_frame() noexcept {
    file.end_frame(position_.counts);
    position_.counts = LoopCounts();
  }

  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_raise_end(const RaiseInfo&, Outcome) noexcept override;
  void on_post(const PostInfo& post) noexcept override;

  void on_post_end(std::uint64_t post) noexcept override { repeated_posts_.remove(post); }

  void on_drain(Route route) noexcept override { position_.on_drain(route); }
  std::size_t on_loop_point(LoopPoint point) override {
    position_.on_point(point);
    return 0;
  }

 private:
  using Entry = NamedEvents<Tracked>::Entry;

  /// Whether a replay repeats what is done now, within so many raises. It does not repeat what a
  /// link brings, even to a handler that it repeats.
  bool is_repeated_at(std::size_t raises) const noexcept {
    return !repeated_.empty() && repeated_.back() != 0 &&
           !(file.is_exact() && Handling::of(core_).is_at(raises));
  }

  bool is_repeated(const RaiseInfo& raise) const;

  /// Only an exact recording takes a post before it is raised, and only one for the queue.
  bool write_if_input(const PostDetails& post);

  void write(const Entry& entry, RecordKind kind, Route route, EventKey key, const void* payload);

  Core& core_;  // Used only while it calls this observer.
  LoopPosition position_;
  std::vector<unsigned char> repeated_;  // For each raise under way: whether a replay repeats it.
  PostSet repeated_posts_;               // The pending posts that a replay repeats.
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "writer.ipp"
#endif
