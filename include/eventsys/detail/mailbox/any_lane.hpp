// A lane of either kind. Each call goes to the one of that name in ring_lane.hpp or
// growing_lane.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "growing_lane.hpp"
#include "ring_lane.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE RingLane& as_ring(Lane& lane) noexcept { return static_cast<RingLane&>(lane); }
EVENTSYS_INLINE GrowingLane& as_growing(Lane& lane) noexcept {
  return static_cast<GrowingLane&>(lane);
}

inline void delete_shared(Lane* lane) noexcept {
  lane->is_growing ? delete &as_growing(*lane) : delete &as_ring(*lane);
}

inline void abandon(Lane& lane) noexcept {
  lane.is_growing ? as_growing(lane).abandon() : as_ring(lane).abandon();
}
inline bool has_mail(Lane& lane) noexcept {
  return lane.is_growing ? as_growing(lane).has_mail() : as_ring(lane).has_mail();
}
inline bool has_marked_mail(Lane& lane) noexcept {
  return lane.is_growing ? as_growing(lane).has_marked_mail() : as_ring(lane).has_marked_mail();
}
inline bool is_finished(Lane& lane) noexcept {
  return lane.is_growing ? as_growing(lane).is_finished() : as_ring(lane).is_finished();
}
inline void mark(Lane& lane) noexcept {
  lane.is_growing ? as_growing(lane).mark() : as_ring(lane).mark();
}
inline std::size_t deliver_marked(Lane& lane, Core& core, std::uint32_t sender) {
  return lane.is_growing ? as_growing(lane).deliver_marked(core, sender)
                         : as_ring(lane).deliver_marked(core, sender);
}
template <class Matches>
std::size_t discard_where(Lane& lane, Matches matches) noexcept {
  return lane.is_growing ? as_growing(lane).discard_where(matches)
                         : as_ring(lane).discard_where(matches);
}
inline void close_lane(Lane& lane) noexcept {
  lane.is_growing ? as_growing(lane).close() : as_ring(lane).close();
}

/// Sends an event as a Maker gives it. `insists` is true for `post` and false for `try_post`.
struct SendToLane {
  Lane& lane;
  EventType& type;
  EventKey key;
  bool insists;

  EVENTSYS_INLINE bool operator()(const EventBuilder& event) const {
    return lane.is_growing ? as_growing(lane).post_built(event, key, insists)
                           : as_ring(lane).post_built(event, key, insists);
  }
  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    if (lane.is_growing) return as_growing(lane).post_plain(type, view, key, insists);
    if (!key.has_value()) return as_ring(lane).post_plain(type, view, insists);
    return as_ring(lane).post_built(builder_of_copy(type, view), key, insists);
  }
};

}  // namespace detail
}  // namespace ev
