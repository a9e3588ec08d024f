// The bodies for retention.hpp.
#pragma once

#include <new>

#include "retention.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Retention::Retention(const Type& type, const void* its_module, Memory* from) noexcept
    : module(its_module), type_(type), by_key_(from) {}

EVENTSYS_IMPL Retention::~Retention() {
  drop_all();
  release_dropped();
  while (spare_ != nullptr) deallocate(memory, take_spare(), block_size());
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Retention::reserve(EventKey key) {
  if (spares_ <= promised_) add_spare();
  if (is_in_table(key) && (promised_ != 0 || by_key_.find(number_of(key)) == nullptr)) {
    by_key_.reserve(by_key_.size() + promised_ + 1);
  }
}

EVENTSYS_IMPL Retention::Reservation::Reservation(Retention* retention, EventKey key)
    : retention_(retention) {
  if (retention == nullptr) return;
  retention->reserve(key);
  ++retention->promised_;
  ++retention->holders;
}

EVENTSYS_IMPL void Retention::add_spare() {
  char* const block = static_cast<char*>(allocate(memory, block_size()));
  void* const payload = align_up(block + sizeof(Value), type_.payload.alignment);
  spare_ = ::new (block) Value{payload, EventKey(), 0, 0, Serial::none, nullptr, spare_};
  ++spares_;
}

EVENTSYS_IMPL void Retention::split_by_key() {
  if (sole_ != nullptr && sole_->key.has_value()) {
    by_key_.insert(number_of(sole_->key)) = sole_;
    sole_ = nullptr;
  }
  is_per_key_ = true;
}

EVENTSYS_IMPL void Retention::store_in_new_block(Retention& self, const void* payload, EventKey key,
                                                 Serial start) {
  const BoxHold hold(self);
  if (self.spares_ <= self.promised_ || self.is_per_key_) self.reserve(key);
  Value* const fresh = self.take_spare();
  auto unbuilt = finally([&self, fresh] { self.keep_spare(fresh); });
  self.type_.copy(fresh->payload, payload);
  unbuilt.dismiss();
  fresh->key = key;
  fresh->heard_by = start;
  fresh->holders = 1;
  Value* spent = fresh;
  const auto let_go = finally([&] { self.release_value(spent); });
  spent = self.keep(*fresh);
}

EVENTSYS_IMPL std::size_t Retention::drop(KeyFilter keys) noexcept {
  if (keys.is_every_key) return drop_all();
  Value* const value = find(keys.key);
  if (value == nullptr || !keys.covers(value->key)) return 0;
  unlink(*value);
  if (is_in_table(keys.key)) {
    by_key_.erase(number_of(keys.key));
    if (by_key_.is_sparse()) by_key_.shrink_to(by_key_.size() + promised_);
  } else {
    sole_ = nullptr;
  }
  value->newer = dropped_;
  dropped_ = value;
  return 1;
}

EVENTSYS_IMPL void Retention::release_dropped() noexcept {
  while (Value* const value = dropped_) {
    dropped_ = value->newer;
    release_value(value);
  }
}

EVENTSYS_IMPL std::size_t Retention::drop_all() noexcept {
  std::size_t count = 0;
  for (const Value* value = oldest_; value != nullptr; value = value->newer) ++count;
  if (count == 0) return 0;
  newest_->newer = dropped_;
  dropped_ = oldest_;
  oldest_ = newest_ = sole_ = nullptr;
  by_key_.erase_all();
  by_key_.shrink_to(promised_);
  return count;
}

EVENTSYS_IMPL Retention::Value* Retention::keep(Value& fresh) {
  Value** place = is_in_table(fresh.key) ? by_key_.find(number_of(fresh.key)) : &sole_;
  if (place == nullptr) place = &by_key_.insert(number_of(fresh.key));
  Value* const old = *place;
  if (old != nullptr) unlink(*old);
  fresh.serial = ++last_serial_;
  fresh.older = newest_;
  fresh.newer = nullptr;
  (newest_ != nullptr ? newest_->newer : oldest_) = &fresh;
  *place = newest_ = &fresh;
  return old;
}

EVENTSYS_IMPL Retention::Value* Retention::take_spare() noexcept {
  Value* const spare = spare_;
  spare_ = spare->newer;
  --spares_;
  return spare;
}

EVENTSYS_IMPL void Retention::keep_spare(Value* value) noexcept {
  // A key's memory goes with its value.
  if (is_per_key_ && spares_ > promised_) return deallocate(memory, value, block_size());
  value->newer = spare_;
  spare_ = value;
  ++spares_;
}

}  // namespace detail
}  // namespace ev
