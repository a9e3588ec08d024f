// The events that a bus has met, and the lists of each.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../observer.hpp"
#include "../identity/event_type.hpp"
#include "../support/array.hpp"
#include "../support/table.hpp"
#include "listener_list.hpp"

namespace ev {
namespace detail {

class Retention;
struct Router;

using KeyedLists = Table<ListenerList>;

/// What Nesting knows of an event. It holds only during the outermost raise that `round` counts.
struct CycleMarks {
  std::uint64_t round;
  std::uint64_t reported_in;  // The descent in which it was last reported as too deep.
  std::uint32_t overflows;    // How many of its raises have led to the limit.
  bool is_in_cycle;
};

/// One event on one bus. It never moves, and lasts as long as the bus.
struct alignas(8) Channel : NonCopyable {
  Channel(Memory* memory, std::uint32_t number) noexcept;

  EventInfo info() const noexcept { return EventInfo{id, name}; }

  /// Null for a key that has no listener. It leaves out `before_keys`.
  EVENTSYS_INLINE ListenerList* list_at(EventKey key) noexcept {
    return key.has_value() ? keyed.find(number_of(key)) : &unkeyed;
  }

  /// Where `kind` is in `key_kinds`, or else its size.
  EVENTSYS_INLINE std::uint32_t position_of(KeyKind kind) const noexcept {
    std::uint32_t at = 0;
    while (at != key_kinds.size() && key_kinds[at] != kind) ++at;
    return at;
  }

  EVENTSYS_INLINE ListId list_id(std::uint32_t key_kind) const noexcept {
    return ListId{index & ListId::last_channel, key_kind & ListId::last_key_kind};
  }

  /// The key that a listener subscribed at, with its kind.
  EventKey key_of(const Subscription& subscription) const noexcept {
    return subscription.traits.keyed
               ? make_key(subscription.key, key_kinds[subscription.list.key_kind])
               : EventKey();
  }

  bool has_listeners() const noexcept {
    return !unkeyed.empty() || keyed.size() != 0 || !before_keys.empty();
  }

  ListenerList unkeyed;
  /// Set with `retention`, `before_keys`, `router` or `is_announced`, so that other events pay one
  /// check for all. The next raise that finds none of them clears it.
  bool has_prelude = false;
  bool is_announced = false;  // Its raises take the slow path, as if the bus were observed.
  const std::uint32_t index;
  KeyedLists keyed;
  /// Those of its listeners so far. A Subscription has room only for a position here.
  Array<KeyKind> key_kinds;
  // What the last search of `key_kinds` looked for and found, which spares most subscribers theirs.
  KeyKind recent_key_kind = KeyKind::no_key;
  ListId recent_keyed_list = {};
  ListenerList before_keys;
  Retention* retention = nullptr;
  Router* router = nullptr;
  std::uint32_t pins = 0;  // Timers and the like, which rely on its declaration.
  CycleMarks cycle_marks = {};

  // Copied from an EventType, so that nothing points into the module that declared the event.
  std::uint64_t name_id = 0;
  std::uint64_t id = 0;
  std::uint64_t class_id = 0;          // See `EventType::class_id`.
  std::uint64_t* referents = nullptr;  // It follows the channel in its block.
  const char* name = nullptr;          // It follows `referents`.
  std::size_t block_size = 0;
  Channel* older = nullptr;  // Of the same name, but another declaration.
};

/// Finds a channel by an event's fingerprint, in a table so sparse that the first try nearly always
/// settles it.
class EventRegistry : NonCopyable {
 public:
  struct alignas(8) Entry {
    std::uint64_t fingerprint;
    Channel* channel;
  };

  explicit EventRegistry(Memory* memory) noexcept;

  const Array<Channel*>& channels() const noexcept { return channels_; }

  /// The first try. If it is vacant, no event of that name is here.
  EVENTSYS_INLINE Entry& home(std::uint64_t fingerprint) const noexcept {
    return *reinterpret_cast<Entry*>(reinterpret_cast<char*>(entries_) + (fingerprint & mask_));
  }

  /// The entry for `fingerprint` if one of two tries finds it, or else the first.
  EVENTSYS_INLINE const Entry& look_up(std::uint64_t fingerprint) const noexcept {
    const Entry* const first = &home(fingerprint);
    if (EVENTSYS_LIKELY(first->fingerprint == fingerprint)) return *first;
    return first[1].fingerprint == fingerprint ? first[1] : *first;
  }

  /// The entry of `type`'s name, however that was declared, or a vacant one.
  Entry& find(EventType& type) const noexcept;

  /// Whether a channel of `type`'s name has its declaration too.
  static bool agrees(const Channel& channel, const EventType& type) noexcept;

  /// Notes the layouts that an agreeing `type` knows and the channel does not.
  static void learn(Channel& channel, const EventType& type) noexcept;

  /// Gives `type` a channel, which takes the place of any other of its name. That one stays in
  /// memory, since users may keep its name, and serves again if its declaration comes back.
  Channel& add(EventType& type);

  void clear() noexcept;

 private:
  static std::size_t count_referents(const EventType& type) noexcept;
  Channel* make_channel(const EventType& type, std::size_t index);

  std::size_t capacity() const noexcept { return mask_ / sizeof(Entry) + 1; }

  Entry& probe(std::uint64_t from, std::uint64_t name_id) const noexcept;
  void grow();

  void free_entries(Entry* entries, std::size_t count) noexcept {
    if (entries != vacant_) deallocate(memory_, entries, (count + 1) * sizeof(Entry));
  }

  Entry* entries_ = vacant_;  // One more follows the last, for the second try. It stays vacant.
  std::size_t mask_ = 0;      // Gives an offset in bytes.
  Entry vacant_[2] = {};      // Lets an empty table be searched without a check or an allocation.
  Array<Channel*> channels_;
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "registry.ipp"
#endif
