// An event that is put aside, as the queue, timers and mailboxes all store it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../event_key.hpp"
#include "../support/memory.hpp"
#include "cause.hpp"

namespace ev {
namespace detail {

struct EventType;

using Destroy = void (*)(void* payload);

/// How an event is stored.
struct PayloadType {
  std::size_t size;
  std::size_t alignment;
  Destroy destroy;  // Null if there is nothing to do.
};

/// Calls `use` with a copy of a payload. Null unless handlers may write to the event, and so would
/// spoil a payload that is delivered again.
using WithCopy = void (*)(const void* payload, void (*use)(const void* copy, void* context),
                          void* context);

/// Calls `use` with `payload`, or with a copy if it needs one.
template <class Use>
void use_payload(WithCopy with_copy, const void* payload, Use use) {
  if (with_copy == nullptr) return use(payload);
  with_copy(
      payload, [](const void* copy, void* context) { (*static_cast<Use*>(context))(copy); }, &use);
}

/// A stored event states its size in 32 bits.
constexpr std::size_t largest_payload = std::size_t{1} << 30;

/// An event that is yet to be built, at whatever address is found for it.
struct EventBuilder {
  EventType* type;
  PayloadType payload;
  void (*build)(void* where, void* arguments);
  void* arguments;
  bool slices;  // An argument is of a class derived from the one that would be stored.
};

/// For a payload that can be copied as bytes, and that the caller writes afterwards.
inline EventBuilder blank_builder(EventType& type, std::size_t size) noexcept {
  return EventBuilder{&type, {size, usual_alignment, nullptr}, [](void*, void*) {}, nullptr, false};
}

/// A header of 16 bytes, then a key and a Disposal for the events that need them, then the payload.
/// Its last bytes may hold its Cause.
struct alignas(8) StoredEvent {
  /// The optional parts.
  enum Parts : std::uint32_t { plain = 0, with_key = 1, with_disposal = 2, with_both = 3 };
  /// The rest of `layout`. The payload's offset is a multiple of 8, so it shares a byte with the
  /// flags. A payload that lies further off has a pointer to it in its place.
  enum : std::uint32_t { has_module_tag = 4, offset_mask = 0xF8, far_offset = 8, kind_shift = 8 };

  /// What is to be done when the stored event has been delivered or dropped.
  struct alignas(8) Disposal {
    union {
      Destroy destroy;
      const EventType* module_tag;  // See `tag_with_module`.
    };
    std::uint64_t post;  // PostInfo::id, or 0 if nobody observed the post; and `cause_flag`.
  };
  enum : std::uint64_t { cause_flag = std::uint64_t{1} << 63 };

  EVENTSYS_INLINE static constexpr Parts parts_for(bool has_key, bool has_disposal) {
    return static_cast<Parts>((has_key ? 1U : 0U) | (has_disposal ? 2U : 0U));
  }

  EVENTSYS_INLINE static constexpr std::size_t header_size(std::uint32_t parts) {
    return sizeof(StoredEvent) + (parts & with_key) * sizeof(std::uint64_t) +
           (parts & with_disposal) / with_disposal * sizeof(Disposal);
  }

  /// The most that a stored event takes, wherever it starts.
  EVENTSYS_INLINE static constexpr std::size_t size_for(const PayloadType& type, Parts parts) {
    return header_size(parts) + round_up(type.size, alignof(StoredEvent)) +
           (type.alignment > alignof(StoredEvent) ? type.alignment - alignof(StoredEvent) : 0);
  }

  /// Writes all but the payload and `event`, so that it is a gap until those are there.
  EVENTSYS_INLINE static StoredEvent& start(void* where, std::size_t size, const PayloadType& type,
                                            Parts parts, EventKey key) noexcept {
    char* const at = static_cast<char*>(where);
    char* payload = at + header_size(parts);
    if (type.alignment > alignof(StoredEvent)) payload = align_up(payload, type.alignment);
    if (parts & with_key) ::new (at + sizeof(StoredEvent)) std::uint64_t(number_of(key));
    if (parts & with_disposal)
      ::new (at + header_size(parts & with_key)) Disposal{{type.destroy}, 0};
    const bool is_near = payload - at <= std::ptrdiff_t{offset_mask};
    StoredEvent& stored = *::new (at) StoredEvent{
        nullptr, static_cast<std::uint32_t>(size),
        static_cast<std::uint32_t>(kind_of(key)) << kind_shift |
            (static_cast<std::uint32_t>(payload - at) & offset_mask) | parts};
    if (!is_near) stored.point_at(payload);
    return stored;
  }

  /// Makes `elsewhere` the payload. The stored event needs room for a pointer after its header.
  void point_at(void* elsewhere) noexcept {
    layout = (layout & ~std::uint32_t{offset_mask}) | far_offset;
    ::new (bytes() + header_size(layout)) void*(elsewhere);
  }

  /// Whether it has no optional part, and its payload directly follows the header.
  EVENTSYS_INLINE bool is_bare() const noexcept { return layout == sizeof(StoredEvent); }
  EVENTSYS_INLINE bool has_key() const noexcept { return (layout & with_key) != 0; }
  EVENTSYS_INLINE bool has_disposal() const noexcept { return (layout & with_disposal) != 0; }

  EVENTSYS_INLINE EventKey key() noexcept {
    return has_key() ? make_key(key_number(), key_kind()) : EventKey();
  }
  /// Needs `has_key`.
  EVENTSYS_INLINE std::uint64_t key_number() noexcept {
    return *reinterpret_cast<std::uint64_t*>(this + 1);
  }
  EVENTSYS_INLINE KeyKind key_kind() const noexcept {
    return static_cast<KeyKind>(layout >> kind_shift);
  }

  Disposal& disposal() noexcept {
    return *reinterpret_cast<Disposal*>(bytes() + header_size(layout & with_key));
  }
  std::uint64_t post() noexcept {
    return has_disposal() ? disposal().post & ~std::uint64_t{cause_flag} : 0;
  }
  /// Needs a Disposal, and no id yet.
  void set_post(std::uint64_t id) noexcept { disposal().post |= id; }

  /// What a stored event takes for `cause`, besides `size_for`.
  static std::size_t size_for(const Cause& cause) noexcept {
    return cause.is_set() ? sizeof(Cause) : 0;
  }
  /// A cause that is set needs that room, and a Disposal.
  void set_cause(const Cause& cause) noexcept {
    if (!cause.is_set()) return;
    ::new (bytes() + size - sizeof(Cause)) Cause(cause);
    disposal().post |= cause_flag;
  }
  bool has_cause() noexcept { return has_disposal() && (disposal().post & cause_flag) != 0; }
  Cause cause() noexcept {
    return has_cause() ? *reinterpret_cast<Cause*>(bytes() + size - sizeof(Cause)) : Cause();
  }

  EVENTSYS_INLINE void* payload() noexcept {
    const std::uint32_t offset = layout & offset_mask;
    if (EVENTSYS_LIKELY(offset != far_offset)) return bytes() + offset;
    return *reinterpret_cast<void**>(bytes() + header_size(layout));
  }
  EVENTSYS_INLINE char* bytes() noexcept { return reinterpret_cast<char*>(this); }

  /// Null if there is nothing to do.
  EVENTSYS_INLINE Destroy destructor() noexcept {
    return (layout & (std::uint32_t{with_disposal} | has_module_tag)) == with_disposal
               ? disposal().destroy
               : nullptr;
  }
  void destroy_payload() noexcept {
    if (const Destroy destroy = destructor()) destroy(payload());
  }

  /// Lets `origin` tell whose a payload is that has no destructor to tell it. Needs a Disposal.
  void tag_with_module(const EventType& type) noexcept {
    if (disposal().destroy != nullptr) return;
    disposal().module_tag = &type;
    layout |= has_module_tag;
  }

  /// An address in the module that stored the event, or null. It is only ever compared.
  const void* origin() noexcept {
    if ((layout & has_module_tag) != 0) return disposal().module_tag;
    return reinterpret_cast<const void*>(destructor());
  }

  /// Turns it into a gap for good. The payload is left as it is, but `payload` no longer finds it.
  void discard() noexcept {
    event = nullptr;
    layout &= ~std::uint32_t{offset_mask};
  }
  bool is_discarded() const noexcept { return (layout & offset_mask) == 0 && size != 0; }

  /// Its Channel, or its EventType in a mailbox, whose senders cannot see the bus. Null in a gap.
  void* event;
  std::uint32_t size;    // Of the whole stored event.
  std::uint32_t layout;  // The parts, the payload's offset and the kind of the key.
};

}  // namespace detail
}  // namespace ev
