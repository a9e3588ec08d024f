// The bodies for send_backlogs.hpp.
#pragma once

#include <algorithm>
#include <iterator>

#include "send_backlogs.hpp"

namespace ev {
namespace detail {

/// Longer than a confirmation takes, also after a loss.
constexpr int silence_seconds = 1;
/// What all senders piled up in a server's outage comes at once, and may then be caught up with.
constexpr int grace_seconds = 5;
constexpr std::size_t limits_of_grace = 3;
/// A backlog that ends so many periods higher than ever will not be caught up with.
constexpr int period_seconds = 10;
constexpr unsigned most_new_highs = 3;
/// A peer that takes less could otherwise have any sender dropped.
constexpr double steady_bytes_per_second = 32 << 10;

constexpr std::size_t bytes_between_looks = std::size_t{64} << 10;
/// Growth that is more than jitter.
constexpr std::size_t clear_growth = std::size_t{512} << 10;
/// More than relaying one message adds.
constexpr std::size_t bulk_answer = clear_growth / 2;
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
    if (backlog < account.backlog) account.confirmed += account.backlog - backlog;
    account.backlog = backlog;
  }
}

EVENTSYS_IMPL void SendBacklogs::review(LinkClock::time_point now) {
  look();
  for (auto at = accounts_.begin(); at != accounts_.end();) {
    const PeerId peer = at->first;
    Account& account = at->second;
    const bool was_silent = account.silent_from != not_silent;
    if (account.has_progressed) {
      account.silent_from = not_silent;
      account.last_progress = now;
    } else if (!was_silent &&
               now - account.last_progress >= std::chrono::seconds(silence_seconds)) {
      account.silent_from = account.backlog;
    }
    check_limit(peer, account);
    const auto overrun = overruns_.find(peer);
    if (overrun != overruns_.end() && account.has_progressed) {
      const Mark mark = {now, account.backlog, account.confirmed};
      if (was_silent) overrun->second.restart(mark);  // No sender answers for that time.
      judge(peer, mark, overrun->second);
    }
    account.has_progressed = false;
    if (!roster_.has(peer)) overruns_.erase(peer);
    at = roster_.has(peer) ? std::next(at) : accounts_.erase(at);
  }
}

EVENTSYS_IMPL void SendBacklogs::note_sent(const std::vector<PeerId>& peers, std::size_t size,
                                           Delivery delivery) {
  const Cause cause = overruns_.empty() || delivery != Delivery::reliable ? Cause() : port_.cause();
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

EVENTSYS_IMPL void SendBacklogs::Overrun::restart(const Mark& now) noexcept {
  floor = now;
  for (auto& each : debts) each.second.settled = each.second.latest = 0;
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

EVENTSYS_IMPL void SendBacklogs::judge(PeerId peer, const Mark& now, Overrun& overrun) {
  using std::chrono::seconds;
  if (overrun.phase == Overrun::Phase::unreviewed) {
    overrun.phase = Overrun::Phase::grace;
    overrun.period_start = now.time;
    overrun.highest = now.backlog;
    return overrun.restart(now);
  }
  const std::size_t growth =
      now.backlog > overrun.floor.backlog ? now.backlog - overrun.floor.backlog : 0;
  if (overrun.phase == Overrun::Phase::grace) {
    if (now.time - overrun.period_start < seconds(grace_seconds) &&
        growth / limits_of_grace <= limit())
      return;
    overrun.phase = Overrun::Phase::judged;
    return overrun.restart(now);
  }
  const bool ends_period = now.time - overrun.period_start >= seconds(period_seconds);
  const bool is_new_high = ends_period && now.backlog > overrun.highest;
  const bool has_grown = growth > clear_growth || (is_new_high && growth != 0);
  const bool has_expelled = has_grown && expel_for_debts(peer, now, overrun);
  if (is_new_high && !has_expelled && ++overrun.new_highs == most_new_highs) expel(peer, peer);
  if (ends_period || has_expelled) {
    overrun.period_start = now.time;
    overrun.highest = (std::max)(overrun.highest, now.backlog);
  }
  if (ends_period || has_grown || now.backlog < overrun.floor.backlog) overrun.restart(now);
}

EVENTSYS_IMPL bool SendBacklogs::expel_for_debts(PeerId peer, const Mark& now, Overrun& overrun) {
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
  if (total < now.backlog - overrun.floor.backlog) return false;
  const double seconds = std::chrono::duration<double>(now.time - overrun.floor.time).count();
  const auto taken = static_cast<double>(now.confirmed - overrun.floor.confirmed);
  expel(taken >= seconds * steady_bytes_per_second ? heaviest : peer, peer);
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
