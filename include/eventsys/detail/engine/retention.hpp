// The last delivered value of an event, or of each of its keys.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../storage/stored_event.hpp"
#include "../storage/subscription.hpp"
#include "../support/table.hpp"

namespace ev {
namespace detail {

struct Channel;
struct Core;

/// Copying and destroying a value run users' code, which may raise the event again or end the
/// retention. So each value has a counted block of its own, and spent blocks are reused.
class Retention : public Box {
 public:
  struct Value {
    void* payload;
    EventKey key;
    std::size_t holders;
    std::uint64_t serial;  // Rises with each new block that is kept.
    Serial heard_by;       // The newest listener that had subscribed when its raise began.
    Value* older;
    Value* newer;  // Once it is no longer kept, the next in a chain.
  };

  using Copy = void (*)(void* where, const void* payload);
  using Store = void (*)(Retention& self, const void* payload, EventKey key, Serial start);

  /// What is made for each event type.
  struct Type {
    PayloadType payload;
    Copy copy;
    Store store;
    WithCopy with_copy;
    // These are the same for all types. Through pointers, only `retain` compiles them.
    void (*catch_up)(Core&, Channel&, SubscriptionId listener);
    void (*catch_up_latecomers)(Core&, Channel&, EventKey key, Serial start);
  };

  Retention(const Type& type, const void* its_module, Memory* from) noexcept;
  ~Retention();

  /// Makes sure that the next `store` at `key` needs no memory.
  void reserve(EventKey key);

  /// Keeps what it reserves from the stores of nested raises, for as long as it lives.
  class Reservation : NonCopyable {
   public:
    /// `retention` may be null.
    Reservation(Retention* retention, EventKey key);
    ~Reservation() {
      if (retention_ != nullptr) --retention_->promised_;
      release(retention_);
    }

   private:
    Retention* const retention_;
  };

  /// Makes a block ahead of need, so that a raise does not have to.
  void add_spare();

  /// From now on each key has a value of its own.
  void split_by_key();
  bool is_per_key() const noexcept { return is_per_key_; }

  EVENTSYS_INLINE void store(const void* payload, EventKey key, Serial start) {
    type_.store(*this, payload, key, start);
  }

  const Type& type() const noexcept { return type_; }

  /// The `Store` for any event. If it throws, the old value stays.
  static void store_in_new_block(Retention& self, const void* payload, EventKey key, Serial start);

  /// The `Store` for one value of an event whose copy runs no user's code.
  template <class View>
  static void store_in_place(Retention& self, const void* payload, EventKey key, Serial start) {
    Value* const sole = self.sole_;
    if (sole == nullptr || sole->holders != 1 || self.is_per_key_) {
      return store_in_new_block(self, payload, key, start);
    }
    ::new (sole->payload) View(*static_cast<const View*>(payload));
    sole->key = key;
    sole->heard_by = start;
  }

  Value* oldest() const noexcept { return oldest_; }

  /// The value that was raised at `key`, or null.
  Value* find(EventKey key) const noexcept {
    Value* const value = is_in_table(key) ? by_key_.get(number_of(key)) : sole_;
    return value != nullptr && value->key == key ? value : nullptr;
  }

  /// Ends a hold. A value stays as it is while anything but the retention holds it.
  void release_value(Value* value) noexcept {
    if (value == nullptr || --value->holders != 0) return;
    if (type_.payload.destroy != nullptr) type_.payload.destroy(value->payload);
    keep_spare(value);
  }

  /// Runs no user's code, and returns how many values it leaves for `release_dropped`.
  std::size_t drop(KeyFilter keys) noexcept;

  /// The caller holds the box.
  void release_dropped() noexcept;

  const void* const module;  // An address in the one that called `retain` first.
  PoolId pool_id = 0;        // The subscription behind its Connection.

 private:
  std::size_t drop_all() noexcept;

  std::size_t block_size() const noexcept {
    return sizeof(Value) + type_.payload.alignment - 1 + type_.payload.size;
  }

  bool is_in_table(EventKey key) const noexcept { return is_per_key_ && key.has_value(); }

  /// Returns the value that `fresh` replaces, or null.
  Value* keep(Value& fresh);

  void unlink(Value& value) noexcept {
    (value.older != nullptr ? value.older->newer : oldest_) = value.newer;
    (value.newer != nullptr ? value.newer->older : newest_) = value.older;
  }

  Value* take_spare() noexcept;
  void keep_spare(Value* value) noexcept;

  Type type_;
  bool is_per_key_ = false;
  Value* sole_ = nullptr;  // The one value, or else the one that has no key.
  Table<Value*> by_key_;
  Value* oldest_ = nullptr;
  Value* newest_ = nullptr;
  Value* dropped_ = nullptr;
  Value* spare_ = nullptr;
  std::size_t spares_ = 0;
  std::size_t promised_ = 0;  // To Reservations.
  std::uint64_t last_serial_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "retention.ipp"
#endif
