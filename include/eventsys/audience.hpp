// Which peers get an event, and which clients get in.
//
//   link.share<Chat>(ev::Audience::others());
//   link.share<Moved>([&](ev::PeerId peer, ev::EventKey key) { return sees(peer, key); });
//   link.admit([](const ev::PeerJoined& client) { return client.offer == password; });
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "event.hpp"
#include "peer.hpp"

namespace ev {
namespace detail {
class Outbox;
class Roster;
}  // namespace detail

/// Which of a link's peers get an event, for `Link::share` and `Link::to`. It converts from a
/// PeerId and from a predicate.
class Audience {
 public:
  /// One peer. Once that has left, nobody.
  Audience(PeerId peer) noexcept;

  /// The peers for which `wants(peer, key)` is true. It is asked about each peer for each event.
  /// It must be copyable, and may do all that a handler may.
  template <class Wants,
            class = typename std::enable_if<std::is_convertible<
                decltype(std::declval<Wants&>()(PeerId(), EventKey())), bool>::value>::type>
  Audience(Wants wants) : kind_(Kind::chosen), wants_(std::move(wants)) {}

  /// All but `Link::current_peer()`: everyone, if there is none.
  static Audience others() noexcept;

  /// Only `Link::current_peer()`: nobody, if there is none.
  static Audience sender() noexcept;

 private:
  friend class detail::Outbox;
  enum class Kind { one, others, sender, chosen };

  explicit Audience(Kind kind) noexcept;

  Kind kind_;
  PeerId peer_ = PeerId::none;
  std::function<bool(PeerId, EventKey)> wants_;
};

/// What an admission hook returns: `true`, `false` or `Admission::refuse(why)`.
class Admission {
 public:
  /// Only from a real bool, since a reason returned as a string literal would otherwise admit.
  template <class Boolean,
            class = typename std::enable_if<std::is_same<Boolean, bool>::value>::type>
  Admission(Boolean admits) : admits_(admits), why_(admits ? "" : "the server did not admit it") {}

  /// Refuses the client, which finds `why`, up to 1,024 bytes, in its `PeerLeft::detail`.
  static Admission refuse(std::string why);

  /// True if it admits the client.
  explicit operator bool() const noexcept { return admits_; }

 private:
  friend class detail::Roster;

  bool admits_;
  std::string why_;
};

/// For `Link::admit`. It gets the PeerJoined that will be raised if it admits the client.
using AdmissionHook = std::function<Admission(const PeerJoined&)>;

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/link/audience.ipp"
#endif

EVENTSYS_END_HEADER
