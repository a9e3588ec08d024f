// Races posts, senders that come and go, and the mailbox's end. A seed fixes what each thread does,
// though not when. EVENTSYS_STRESS_SEEDS sets how many seeds run.
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <eventsys/mailbox.hpp>
#include <mutex>
#include <random>
#include <thread>

#include "support/fixtures.hpp"

namespace {

/// What became of one thread's posts.
struct Ledger {
  std::atomic<int> alive{0};
  std::atomic<int> accepted{0};
  int heard = 0;
};

/// The n-th post of one sender, which keeps `last_heard`.
struct Parcel {
  Parcel(Ledger* owner, std::shared_ptr<int> last, int n)
      : ledger(owner), last_heard(std::move(last)), number(n) {
    ++ledger->alive;
  }
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  ~Parcel() { --ledger->alive; }

  Ledger* ledger;
  std::shared_ptr<int> last_heard;
  int number;
};

/// Posted at a key that is cleared now and then.
struct Clearable {
  std::shared_ptr<int> share;
};
constexpr int cleared_key = -1;

class Race {
 public:
  explicit Race(unsigned seed) : random_(seed) {}

  void run() {
    const bool handler_destroys = random_() % 2 == 0;
    const bool closes_early = random_() % 4 != 0;
    int left = closes_early ? static_cast<int>(random_() % 300) : INT_MAX;
    bus_.subscribe<Parcel>([&](const Parcel& parcel) {
      EXPECT_EQ(parcel.number, ++*parcel.last_heard);
      ++parcel.ledger->heard;
      if (--left <= 0 && handler_destroys) destroy_mailbox();
    });
    if (random_() % 2 == 0) mailbox_->on_wake([this] { ++wakes_; });

    std::vector<std::thread> threads;
    threads.reserve(ledgers_.size());
    for (Ledger& ledger : ledgers_) {
      threads.emplace_back(&Race::send, this, std::ref(ledger), static_cast<unsigned>(random_()));
    }
    while (mailbox_ && left > 0) {
      const bool all_sent = finished_ == ledgers_.size();
      if (random_() % 2 == 0) mailbox_->wait_for(std::chrono::microseconds(50));
      if (random_() % 4 == 0) bus_.at(cleared_key).clear();
      if (random_() % 16 == 0) bus_.shrink_to_fit();
      mailbox_->drain();
      if (all_sent) break;
    }
    destroy_mailbox();
    for (std::thread& thread : threads) thread.join();

    for (const Ledger& ledger : ledgers_) {
      EXPECT_EQ(ledger.alive, 0);
      EXPECT_TRUE(closes_early ? ledger.heard <= ledger.accepted : ledger.heard == ledger.accepted);
    }
  }

 private:
  void destroy_mailbox() {
    std::unique_lock<std::mutex> lock(mailbox_mutex_);
    std::unique_ptr<ev::Mailbox> doomed = std::move(mailbox_);
    lock.unlock();
    doomed.reset();
  }

  /// A `room` of 0 asks for a growing one, and of 1 for the default.
  ev::Sender new_sender(std::size_t room) {
    const std::lock_guard<std::mutex> lock(mailbox_mutex_);
    if (!mailbox_) return ev::Sender();
    if (room == 1) return mailbox_->sender();
    return room != 0 ? mailbox_->sender(room) : mailbox_->sender(ev::growing);
  }

  void send(Ledger& ledger, unsigned seed) {
    std::mt19937 random(seed);
    ev::Sender sender;
    for (int job = 0; job < 20; ++job) {
      sender = new_sender(random() % 2 == 0 ? random() % 2 : std::size_t{128} << random() % 5);
      const std::shared_ptr<int> last_heard(new int(0));
      int sent = 0;
      for (auto posts = random() % 16; posts != 0; --posts) {
        const auto way = random() % 4;
        if (way == 0) sender.post(Ping{});
        if (way == 3) sender.at(cleared_key).post<Clearable>(last_heard);
        const bool accepted = way == 1 ? sender.try_post<Parcel>(&ledger, last_heard, sent + 1)
                              : way == 2
                                  ? sender.at(job).post<Parcel>(&ledger, last_heard, sent + 1)
                                  : sender.post<Parcel>(&ledger, last_heard, sent + 1);
        sent += accepted ? 1 : 0;
      }
      ledger.accepted += sent;
    }
    ++finished_;
    kept_senders_[static_cast<std::size_t>(&ledger - ledgers_.data())] = std::move(sender);
  }

  std::mt19937 random_;
  std::array<Ledger, 3> ledgers_;
  std::array<ev::Sender, 3> kept_senders_;  // So that their ends destroy nothing before the check.
  std::atomic<std::size_t> finished_{0};
  std::atomic<int> wakes_{0};
  ev::Bus bus_;
  std::mutex mailbox_mutex_;
  std::unique_ptr<ev::Mailbox> mailbox_{new ev::Mailbox(bus_)};
};

TEST(MailStress, EachPostArrivesInOrderOrIsDestroyed) {
  const char* const chosen = std::getenv("EVENTSYS_STRESS_SEEDS");
  const unsigned long seeds = chosen != nullptr ? std::strtoul(chosen, nullptr, 10) : 300;
  for (unsigned seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Race(seed).run();
  }
}

}  // namespace
