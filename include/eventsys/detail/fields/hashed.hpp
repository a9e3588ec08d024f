// Filling a hashed container in about the same time, whatever its keys.
//
// The standard hash of an integer is that integer, so anybody can choose keys that share a bucket.
// They do so only for some counts of buckets, which can be tried out before any key is inserted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace ev {
namespace detail {

/// Finds the key of a set's item or of a map's entry.
template <class Key>
struct KeyIn {
  static const Key* of(const Key& key) noexcept { return std::addressof(key); }
  template <class Value>
  static const Key* of(const std::pair<Key, Value>& entry) noexcept {
    return std::addressof(entry.first);
  }
};

/// How many other keys each item would meet in its bucket, on average and rounded down.
template <class Hashed, class Item>
std::uint64_t collisions_per_item(const Hashed& empty, const std::vector<Item>& items) {
  using Keys = KeyIn<typename Hashed::key_type>;
  std::vector<std::size_t> loads(empty.bucket_count());
  std::size_t repeats = 0;  // In a row, as a multiset has them. A hint makes those cheap.
  std::uint64_t total = 0;
  for (std::size_t at = 0; at < items.size(); ++at) {
    const Item& item = items[at];
    const bool is_repeat = at != 0 && empty.key_eq()(*Keys::of(items[at - 1]), *Keys::of(item));
    repeats = is_repeat ? repeats + 1 : 0;
    total += loads[empty.bucket(*Keys::of(item))]++ - repeats;
  }
  return total / items.size();
}

/// Gives an empty container the buckets that spread `items` best, and returns
/// `collisions_per_item`.
template <class Hashed, class Item>
std::uint64_t choose_buckets(Hashed& empty, const std::vector<Item>& items) {
  const std::uint64_t few = 4;
  empty.reserve(items.size());
  if (items.size() <= 4 * few) return 0;
  std::uint64_t fewest = UINT64_MAX;
  std::size_t best = 0;
  for (int tries = 0; tries < 6; ++tries) {
    if (tries != 0) empty.rehash(empty.bucket_count() + empty.bucket_count() / 8);
    const std::uint64_t collisions = detail::collisions_per_item(empty, items);
    if (collisions < few) return collisions;
    if (collisions >= fewest) continue;
    fewest = collisions;
    best = empty.bucket_count();
  }
  empty = Hashed(best);
  return fewest;
}

/// False, with the container as it was, if it `may_refuse` and no count of buckets helps.
template <class Hashed, class Item>
bool fill_hashed(Hashed& container, std::vector<Item>& items, bool may_refuse) {
  const std::uint64_t most_collisions = 256;  // A poor hash, as `x ^ y` is for a grid, stays below.
  Hashed filled;
  if (detail::choose_buckets(filled, items) > most_collisions && may_refuse) return false;
  auto last = filled.end();
  for (auto&& item : items) last = filled.emplace_hint(last, std::move(item));
  container = std::move(filled);
  return true;
}

}  // namespace detail
}  // namespace ev
