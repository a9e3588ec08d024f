// Which peers get an event, and which clients get in.
//
//   link.share<Chat>(ev::Audience::others());
//   link.share<Moved>([&](ev::PeerId peer, ev::EventKey key) { return sees(peer, key); });
//   link.admit([](const ev::PeerJoined& client) { return client.offer == password; });
#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "event.hpp"
#include "peer.hpp"

namespace ev {
namespace detail {
class Outbox;
}

/// Some of a link's peers. It converts from a PeerId and from a predicate.
class Audience {
 public:
  using Predicate = std::function<bool(PeerId, EventKey)>;

  /// One peer, for as long as it stays.
  Audience(PeerId peer) noexcept : kind_(Kind::one), peer_(peer) {}

  /// The peers for which `wants(peer, key)` is true. It is asked for each event, and may do all
  /// that a handler may.
  template <class Wants,
            class = typename std::enable_if<std::is_convertible<
                decltype(std::declval<Wants&>()(PeerId(), EventKey())), bool>::value>::type>
  Audience(Wants wants) : kind_(Kind::chosen), wants_(std::move(wants)) {}

  /// All but `Link::current_peer()`: everyone, if no peer's message is being handled.
  static Audience others() noexcept { return Audience(Kind::others); }

  /// Only `Link::current_peer()`: nobody, if no peer's message is being handled.
  static Audience sender() noexcept { return Audience(Kind::sender); }

 private:
  friend class detail::Outbox;
  enum class Kind { one, others, sender, chosen };

  explicit Audience(Kind kind) noexcept : kind_(kind) {}

  Kind kind_;
  PeerId peer_ = PeerId::none;
  Predicate wants_;
};

/// What an admission hook returns. It converts from a bool, and from nothing else.
class Admission {
 public:
  template <class Bool, class = typename std::enable_if<std::is_same<Bool, bool>::value>::type>
  Admission(Bool admits) : admits_(admits), why_(admits ? "" : "the server did not admit it") {}

  /// The client finds `why`, up to 1,024 bytes, in its `PeerLeft::detail`.
  static Admission refuse(std::string why) {
    Admission refusal = false;
    refusal.why_ = std::move(why);
    return refusal;
  }

  explicit operator bool() const noexcept { return admits_; }
  const std::string& why() const noexcept { return why_; }

 private:
  bool admits_;
  std::string why_;
};

using AdmissionHook = std::function<Admission(const PeerJoined&)>;

}  // namespace ev
