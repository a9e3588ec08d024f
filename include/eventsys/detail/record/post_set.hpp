// A set of post ids. Pending posts mostly have neighbouring ids, so 64 share one entry.
#pragma once

#include <cstdint>

#include "../support/table.hpp"

namespace ev {
namespace detail {

class PostSet {
 public:
  bool has(std::uint64_t post) const noexcept {
    return (words_.get(post / 64) & bit_of(post)) != 0;
  }

  EVENTSYS_INLINE void add(std::uint64_t post) {
    std::uint64_t* const word = words_.find(post / 64);
    (word != nullptr ? *word : insert_word(post / 64)) |= bit_of(post);
  }

  void remove(std::uint64_t post) noexcept {
    std::uint64_t* const word = words_.find(post / 64);
    if (word == nullptr) return;
    *word &= ~bit_of(post);
    if (*word == 0) erase_word(post / 64);
  }

 private:
  static std::uint64_t bit_of(std::uint64_t post) noexcept { return std::uint64_t{1} << post % 64; }

  std::uint64_t& insert_word(std::uint64_t number);
  void erase_word(std::uint64_t number) noexcept;

  Table<std::uint64_t> words_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "post_set.ipp"
#endif
