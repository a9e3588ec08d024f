// The bodies for send_backlogs.hpp.
#pragma once

#include <algorithm>
#include <iterator>

#include "send_backlogs.hpp"

namespace ev {
namespace detail {

/// Longer than a confirmation takes, also after a loss.
constexpr int silence_seconds = 1;
/// A backlog that rises in two such periods in a row will never be caught up with.
constexpr int period_seconds = 10;

constexpr std::size_t bytes_between_looks = std::size_t{64} << 10;
/// Growth that is more than jitter.
constexpr std::size_t clear_growth = std::size_t{512} << 10;
/// More than relaying one message adds.
constexpr std::size_t bulk_answer = std::size_t{1} << 20;
/// Bounds what a peer's messages can add before the next review.
constexpr std::size_t largest_debt = std::size_t{8} << 20;

EVENTSYS_IMPL SendBacklogs::SendBacklogs(const Port& port, Roster& roster)
    : port_(port), roster_(roster) {
  if (port.has_peers() && !port.is_server()) add(PeerId::server);
}

EVENTSYS_IMPL void SendBacklogs::look() noexcept {
  for (auto& each : accounts_) {
    Account& account = each.second;
    const std::size_t backlog = roster_.has(each.first) ? port_.send_backlog(each.first) : 0;
    if (backlog < account.backlog || account.backlog == 0) account.has_progressed = true;
    account.backlog = backlog;
  }
}

EVENTSYS_IMPL void SendBacklogs::review(LinkClock::time_point now) {
  look();
  for (auto at = accounts_.begin(); at != accounts_.end();) {
    const PeerId peer = at->first;
    Account& account = at->second;
    if (account.has_progressed) {
      if (account.silent_from != not_silent) overruns_.erase(peer);  // Only what follows counts.
      account.silent_from = not_silent;
      account.last_progress = now;
    } else if (account.silent_from == not_silent &&
               now - account.last_progress >= std::chrono::seconds(silence_seconds)) {
      account.silent_from = account.backlog;
    }
    check_limit(peer, account);
    const auto overrun = overruns_.find(peer);
    if (overrun != overruns_.end() && account.has_progressed) {
      judge_growth(peer, account.backlog, overrun->second, now);
    }
    account.has_progressed = false;
    if (!roster_.has(peer)) overruns_.erase(peer);
    at = roster_.has(peer) ? std::next(at) : accounts_.erase(at);
  }
}

EVENTSYS_IMPL void SendBacklogs::note_sent(const std::vector<PeerId>& peers, std::size_t size) {
  const Cause cause = overruns_.empty() ? Cause() : port_.cause();
  if (cause.is_set() && !cause.is_indirect && port_.is_server()) {
    for (auto& each : overruns_) {
      if (std::find(peers.begin(), peers.end(), each.first) == peers.end()) continue;
      each.second.debts[peer_of(cause)].latest += size;
    }
  }
  sent_since_look_ += size;
  if (sent_since_look_ < bytes_between_looks) return;
  sent_since_look_ = 0;
  look();
  for (const auto& each : accounts_) check_limit(each.first, each.second);
}

EVENTSYS_IMPL std::size_t SendBacklogs::Debt::settle() noexcept {
  const bool is_forgiven = latest > bulk_answer && !has_had_bulk;
  has_had_bulk = has_had_bulk || is_forgiven;
  if (!is_forgiven) settled += latest;
  latest = 0;
  return settled;
}

EVENTSYS_IMPL void SendBacklogs::Overrun::restart(std::size_t backlog) noexcept {
  floor = backlog;
  for (auto& each : debts) each.second.settled = each.second.latest = 0;
}

EVENTSYS_IMPL void SendBacklogs::Overrun::restart_period(std::size_t backlog,
                                                         LinkClock::time_point now) noexcept {
  restart(backlog);
  period_start = now;
  at_period_start = backlog;
}

EVENTSYS_IMPL void SendBacklogs::check_limit(PeerId peer, const Account& account) {
  if (account.backlog <= limit()) {
    overruns_.erase(peer);
  } else if (!account.has_progressed && account.backlog - limit() > account.silent_from) {
    expel(peer, peer);
  } else {
    overruns_[peer];
  }
}

EVENTSYS_IMPL void SendBacklogs::judge_growth(PeerId peer, std::size_t backlog, Overrun& overrun,
                                              LinkClock::time_point now) {
  if (overrun.floor == SIZE_MAX) return overrun.restart_period(backlog, now);
  const bool ends_period = now - overrun.period_start >= std::chrono::seconds(period_seconds);
  const bool has_risen = ends_period && backlog > overrun.at_period_start;
  const bool has_grown =
      backlog > overrun.floor && (has_risen || backlog - overrun.floor > clear_growth);
  if (has_grown && expel_heaviest(peer, backlog, overrun)) {
    overrun.rising_periods = 0;
    overrun.restart_period(backlog, now);
  } else if (ends_period) {
    overrun.rising_periods = has_risen ? overrun.rising_periods + 1 : 0;
    if (overrun.rising_periods == 2) expel(peer, peer);
    overrun.restart_period(backlog, now);
  } else if (has_grown || backlog < overrun.floor) {
    overrun.restart(backlog);
  }
}

EVENTSYS_IMPL bool SendBacklogs::expel_heaviest(PeerId peer, std::size_t backlog,
                                                Overrun& overrun) {
  std::size_t total = 0;
  std::size_t most = 0;
  PeerId heaviest = PeerId::none;
  for (auto& each : overrun.debts) {
    const std::size_t debt = roster_.has(each.first) ? each.second.settle() : 0;
    total += debt;
    if (debt <= most) continue;
    most = debt;
    heaviest = each.first;
  }
  if (total < backlog - overrun.floor) return false;
  expel(heaviest, peer);
  return true;
}

EVENTSYS_IMPL bool SendBacklogs::check_debts(PeerId sender) {
  for (auto& each : overruns_) {
    const auto debt = each.second.debts.find(sender);
    if (debt == each.second.debts.end() || debt->second.settle() <= largest_debt) continue;
    const bool is_silent = accounts_.at(each.first).silent_from != not_silent;
    if (roster_.has(each.first)) expel(is_silent ? each.first : sender, each.first);
  }
  return roster_.has(sender);
}

EVENTSYS_IMPL void SendBacklogs::expel(PeerId culprit, PeerId receiver) {
  const bool is_own = culprit == receiver;
  roster_.expel(culprit, is_own ? LeaveReason::stalled : LeaveReason::flooding,
                past_peer_limit(is_own ? "what it has yet to confirm"
                                       : "through its messages, another peer's backlog",
                                "send_backlog_bytes", limit()));
}

}  // namespace detail
}  // namespace ev
