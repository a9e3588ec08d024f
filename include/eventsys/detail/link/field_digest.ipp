// The bodies for field_digest.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../support/table.hpp"
#include "../wire/basics.hpp"
#include "field_digest.hpp"

namespace ev {
namespace detail {

/// A Layout::Part in a digest.
struct DigestPart {
  enum : std::uint32_t { ends_node = 1U << 23, has_inner = 1U << 22, name_mask = has_inner - 1 };

  std::uint32_t name;
  std::uint32_t inner;
};

/// FNV-1a, in 22 bits. Only no name gives 0. The format fixes it, so it is not `hash_bytes`, which
/// is free to change.
inline std::uint32_t digest_of_name(const std::string& name) noexcept {
  if (name.empty()) return 0;
  std::uint32_t hash = 2166136261U;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash % DigestPart::name_mask + 1;
}

inline void append_big_endian(std::string& out, std::uint32_t number, int bytes) {
  while (bytes-- != 0) out += static_cast<char>(number >> 8 * bytes & 0xFF);
}

inline std::uint32_t take_big_endian(Text& from, std::size_t bytes) {
  if (from.size < bytes) throw WireFault("what it says of its fields is cut short");
  std::uint32_t number = 0;
  for (; bytes != 0; --bytes, --from.size)
    number = number << 8 | static_cast<unsigned char>(*from.data++);
  return number;
}

inline std::vector<std::vector<DigestPart>> parse_digest(Text bytes) {
  std::vector<std::vector<DigestPart>> nodes;
  for (bool starts_node = true; bytes.size != 0;) {
    if (starts_node) nodes.emplace_back();
    const std::uint32_t word = take_big_endian(bytes, 3);
    const bool has_inner = (word & DigestPart::has_inner) != 0;
    nodes.back().push_back(
        DigestPart{word & DigestPart::name_mask,
                   has_inner ? take_big_endian(bytes, 2) : std::uint32_t{Layout::no_node}});
    starts_node = (word & DigestPart::ends_node) != 0;
  }
  return nodes;
}

EVENTSYS_IMPL FieldDigest::FieldDigest(Layout layout) : layout_(std::move(layout)) {
  for (const Layout::Node& node : layout_.nodes) {
    for (const Layout::Part& part : node) {
      std::uint32_t word = digest_of_name(part.name);
      if (&part == &node.back()) word |= DigestPart::ends_node;
      if (part.inner != Layout::no_node) word |= DigestPart::has_inner;
      append_big_endian(bytes_, word, 3);
      if (part.inner != Layout::no_node) append_big_endian(bytes_, part.inner, 2);
    }
  }
}

EVENTSYS_IMPL void FieldDigest::compare(Text theirs) const {
  const std::vector<std::vector<DigestPart>> sent = parse_digest(theirs);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pending(1);  // An own node, and a sent one.
  Table<bool> compared;
  while (!pending.empty()) {
    const std::pair<std::uint32_t, std::uint32_t> next = pending.back();
    pending.pop_back();
    if (next.first >= layout_.nodes.size() || next.second >= sent.size()) continue;
    bool& is_compared = compared.insert(std::uint64_t{next.first} << 16 | next.second);
    if (is_compared) continue;
    is_compared = true;

    const Layout::Node& own = layout_.nodes[next.first];
    const std::vector<DigestPart>& other = sent[next.second];
    for (std::size_t at = 0; at < own.size() && at < other.size(); ++at) {
      const std::string& name = own[at].name;
      if (!name.empty() && other[at].name != 0 && other[at].name != digest_of_name(name)) {
        throw WireFault("its sender has another field in the place of " + name +
                        ". Add fields only at the end, or update both ends");
      }
      pending.emplace_back(own[at].inner, other[at].inner);
    }
  }
  last_agreed_ = theirs.copy();
}

}  // namespace detail
}  // namespace ev
