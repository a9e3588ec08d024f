// What each peer has yet to confirm, and who is dropped when that is too much.
//
// A backlog may be past its limit for as long as it shrinks, as it does after a snapshot. If it
// grows, the fault is that of a peer whose messages make it grow, or else that of its own peer.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "roster.hpp"

namespace ev {
namespace detail {

class SendBacklogs : NonCopyable {
 public:
  SendBacklogs(const Port& port, Roster& roster);

  void add(PeerId peer) { accounts_[peer] = Account(); }

  /// Notes who has confirmed anything since the last look.
  void look() noexcept;

  /// Looks, and drops those who are at fault. It must follow a pump, so that a link which was late
  /// does not take its peers for silent.
  void review(LinkClock::time_point now);

  /// One poll may send a great deal, so this looks too, now and then.
  void note_sent(const std::vector<PeerId>& peers, std::size_t size, Delivery delivery);

  /// Before each of a peer's messages. False after dropping it, for what its earlier ones caused.
  bool takes_more_from(PeerId sender) { return overruns_.empty() || check_debts(sender); }

 private:
  enum : std::size_t { not_silent = SIZE_MAX };

  struct Account {
    std::size_t backlog = 0;
    std::size_t silent_from = not_silent;  // Its backlog when it had long confirmed nothing.
    std::uint64_t confirmed = 0;
    LinkClock::time_point last_progress;
    bool has_progressed = true;  // Since the last review.
  };

  /// What one peer's messages have added to a backlog.
  struct Debt {
    std::size_t settled = 0;
    std::size_t latest = 0;  // By its latest message.
    bool has_had_bulk = false;

    /// One large answer, such as a level, is the server's own doing, and is forgiven.
    std::size_t settle() noexcept;
  };

  /// How an account stood at some time.
  struct Mark {
    LinkClock::time_point time;
    std::size_t backlog;
    std::uint64_t confirmed;
  };

  /// A backlog that is past its limit.
  struct Overrun {
    enum class Phase { unreviewed, grace, judged };

    Phase phase = Phase::unreviewed;
    Mark floor = {};  // Its growth and the debts count from here.
    std::map<PeerId, Debt> debts;
    LinkClock::time_point period_start;
    std::size_t highest = 0;  // At the start or end of a period.
    unsigned new_highs = 0;

    void restart(const Mark& now) noexcept;
  };

  std::size_t limit() const noexcept { return roster_.limits().send_backlog_bytes; }

  /// Drops the peer if a whole limit was added since it fell silent, or else notes any overrun.
  void check_limit(PeerId peer, const Account& account);

  /// For a peer that has just confirmed something.
  void judge(PeerId peer, const Mark& now, Overrun& overrun);

  /// False if the backlog would have grown without the debts too.
  bool expel_for_debts(PeerId peer, const Mark& now, Overrun& overrun);

  bool check_debts(PeerId sender);
  void expel(PeerId culprit, PeerId receiver);

  const Port& port_;
  Roster& roster_;
  std::map<PeerId, Account> accounts_;
  std::map<PeerId, Overrun> overruns_;
  std::size_t sent_since_look_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "send_backlogs.ipp"
#endif
