// The last delivered value of an event.
#pragma once

#include <cstddef>

#include "../../event.hpp"
#include "../listeners/subscription.hpp"
#include "../queue/record.hpp"
#include "../support/box.hpp"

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
    Value* next_spare;
  };

  using Copy = void (*)(void* where, const void* payload);
  using Store = void (*)(Retention& self, const void* payload, EventKey key);

  /// What is made for each event type.
  struct Type {
    PayloadType payload;
    Copy copy;
    Store store;
    void (*catch_up)(Core&, Channel&, Subscribed listener);  // So only `retain` compiles it.
  };

  explicit Retention(const Type& type) noexcept : type_(type) {}
  ~Retention() {
    release_value(current_);
    while (Value* const spare = spare_) {
      spare_ = spare->next_spare;
      deallocate(memory, spare, block_size());
    }
  }

  /// Makes a block ahead of need, so that a raise does not have to.
  void add_spare() {
    char* const block = static_cast<char*>(allocate(memory, block_size()));
    void* const payload = align_up(block + sizeof(Value), type_.payload.alignment);
    spare_ = ::new (block) Value{payload, EventKey(), 0, spare_};
  }

  EVENTSYS_INLINE void store(const void* payload, EventKey key) {
    type_.store(*this, payload, key);
  }

  void catch_up(Core& core, Channel& channel, Subscribed listener) {
    type_.catch_up(core, channel, listener);
  }

  /// The `Store` for any event. If the copy throws, the old value stays.
  static void store_in_new_block(Retention& self, const void* payload, EventKey key) {
    const BoxHold hold(self);
    if (self.spare_ == nullptr) self.add_spare();
    Value* const fresh = self.spare_;
    self.spare_ = fresh->next_spare;
    auto undo = finally([&self, fresh] { self.keep_spare(fresh); });
    self.type_.copy(fresh->payload, payload);
    undo.dismiss();
    fresh->key = key;
    fresh->holders = 1;
    Value* const old = self.current_;
    self.current_ = fresh;
    self.release_value(old);
  }

  /// The `Store` for an event whose copy runs no user's code.
  template <class View>
  static void store_in_place(Retention& self, const void* payload, EventKey key) {
    Value* const current = self.current_;
    if (current == nullptr || current->holders != 1) return store_in_new_block(self, payload, key);
    ::new (current->payload) View(*static_cast<const View*>(payload));
    current->key = key;
  }

  /// The value, which stays as it is until `release_value`; or null.
  Value* hold_value() noexcept {
    if (current_ != nullptr) ++current_->holders;
    return current_;
  }

  void release_value(Value* value) noexcept {
    if (value == nullptr || --value->holders != 0) return;
    if (type_.payload.destroy != nullptr) type_.payload.destroy(value->payload);
    keep_spare(value);
  }

  SubscriptionId subscription = 0;  // The record behind its Connection.

 private:
  std::size_t block_size() const noexcept {
    return sizeof(Value) + type_.payload.alignment - 1 + type_.payload.size;
  }

  void keep_spare(Value* value) noexcept {
    value->next_spare = spare_;
    spare_ = value;
  }

  const Type type_;
  Value* current_ = nullptr;
  Value* spare_ = nullptr;
};

}  // namespace detail
}  // namespace ev
