// A post as a lane holds it: a StoredEvent whose `event` is its EventType, since senders cannot see
// the bus. One that has a Disposal ends with an Envelope.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "../identity/event_type.hpp"
#include "../storage/stored_event.hpp"

namespace ev {
namespace detail {

union alignas(8) Envelope {
  /// For observers.
  struct Sent {
    const void* caller;
    std::int64_t at;
  } sent;
  /// Once the post is discarded, and until its payload is destroyed.
  struct Ended {
    void* payload;
    StoredEvent* next;
  } ended;
};

inline Envelope& envelope_of(StoredEvent& stored) noexcept {
  return reinterpret_cast<Envelope*>(stored.bytes() + stored.size)[-1];
}

/// Mail has no id until it is delivered, so its place for one holds its `repeat_marks`.
inline void set_marks(StoredEvent& stored, std::uint64_t marks) noexcept { stored.set_post(marks); }
inline std::uint64_t marks_of(StoredEvent& stored) noexcept { return stored.post(); }

/// A payload that lies in a block of its own. It comes before the Envelope, in each stored event of
/// a locked lane that has one.
struct alignas(8) PayloadBlock {
  void* memory;  // Null if the payload is in the stored event.
  std::size_t size;
};

inline PayloadBlock& payload_block_of(StoredEvent& stored) noexcept {
  return reinterpret_cast<PayloadBlock*>(&envelope_of(stored))[-1];
}

/// For a payload that can be copied as bytes. The result refers to `view`.
template <class View>
EventBuilder builder_of_copy(EventType& type, const View& view) noexcept {
  const auto copy = [](void* to, void* from) { ::new (to) View(*static_cast<const View*>(from)); };
  return {&type,
          {sizeof(View), alignof(View), nullptr},
          copy,
          const_cast<char*>(&reinterpret_cast<const char&>(view)),
          false};
}

/// Discarded posts of one lane whose payloads are yet to be destroyed, newest first.
class EndedMail {
 public:
  bool empty() const noexcept { return newest_ == nullptr; }

  /// Makes a gap of the stored event. It runs no user's code.
  void add(StoredEvent& stored) noexcept;

  /// A destructor may add more, and may call this too.
  void destroy(bool has_payload_blocks) noexcept;

 private:
  StoredEvent* newest_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "envelope.ipp"
#endif
