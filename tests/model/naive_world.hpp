// The contract, written as plainly as possible and with no thought of speed.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

#include "world.hpp"

class NaiveWorld : public World {
 public:
  void subscribe(int number, Address at, Terms terms) override {
    const bool catching_up = terms.catch_up && retained_.count(at.event) != 0;
    subscriptions_.push_back(Subscription{at, terms, !catching_up || may_nest()});
    if (!catching_up || !connected(number)) return;
    const Post last = retained_[at.event];
    if (last.serial == 0 || (at.key != 0 && at.key != last.at.key)) return;

    const Count nested(depth_);
    struct EndUnlessReturned {
      bool* live;
      ~EndUnlessReturned() {
        if (live != nullptr) *live = false;
      }
    } guard = {&subscription(number).live};
    call(number, last.value);
    guard.live = nullptr;
  }

  bool connected(int number) override { return subscription(number).live; }
  void disconnect(int number) override { subscription(number).live = false; }

  std::size_t unsubscribe(Address at, int object) override { return end_methods(&at, object); }
  std::size_t unsubscribe_all(int object) override { return end_methods(nullptr, object); }
  std::size_t listener_count(Address at) override { return listeners(at).size(); }
  void relocate(int /*object*/) override {}
  void replace(int object) override { unsubscribe_all(object); }

  bool raise(Address at, int value) override {
    if (!may_nest()) return false;
    const Count nested(depth_);
    std::vector<int> order = listeners(at);
    if (at.key != 0) {
      for (const int number : listeners(Address{at.event, 0})) order.push_back(number);
    }
    if (retained_.count(at.event) != 0) retained_[at.event] = Post{at, value, false, 1};
    for (const int number : order) {
      if (connected(number) && call(number, value)) return true;
    }
    return false;
  }

  void post(Address at, int value, bool latest) override {
    const auto replaced = [&](const Post& old) { return latest && old.latest && old.at == at; };
    queue_.erase(std::remove_if(queue_.begin(), queue_.end(), replaced), queue_.end());
    queue_.push_back(Post{at, value, latest, ++posts_});
  }

  std::size_t drain() override {
    if (draining_ != 0 || !may_nest()) return 0;
    const Count inside(draining_);
    std::size_t delivered = 0;
    for (const int last = posts_; !queue_.empty() && queue_.front().serial <= last; ++delivered) {
      const Post next = queue_.front();
      queue_.pop_front();
      raise(next.at, next.value);
    }
    return delivered;
  }

  std::size_t pending() override { return queue_.size(); }

  void retain(int event, bool retains) override {
    if (retains) {
      retained_.emplace(event, Post{});
    } else {
      retained_.erase(event);
    }
  }

  void observe(bool /*observes*/, bool /*spies*/) override {}

  void start_timer(Address at, int value, int wait, bool repeats) override {
    timers_.push_back(Timer{at, value, now_ + wait, repeats ? wait : 0, true});
  }
  void cancel_timer(int number) override { timers_[static_cast<std::size_t>(number)].live = false; }

  std::size_t advance(int step) override {
    if (advancing_ == 0 && !may_nest()) return 0;
    now_ += step;
    if (advancing_ != 0) return 0;
    const Count inside(advancing_);
    const int end = now_;
    const std::size_t count = timers_.size();
    for (std::size_t fired = 0;; ++fired) {
      Timer* next = nullptr;
      for (std::size_t at = 0; at < count; ++at) {
        Timer& timer = timers_[at];
        if (timer.live && timer.due <= end && (!next || timer.due < next->due)) next = &timer;
      }
      if (next == nullptr) return fired;
      next->due += next->period;
      next->live = next->period != 0;
      raise(next->at, next->value);
    }
  }

 private:
  struct Subscription {
    Address at;
    Terms terms;
    bool live;
  };
  struct Post {
    Address at;
    int value;
    bool latest;
    int serial;
  };
  struct Timer {
    Address at;
    int value;
    int due;
    int period;
    bool live;
  };
  struct Count {
    explicit Count(int& counter) : count(++counter) {}
    ~Count() { --count; }
    int& count;
  };

  Subscription& subscription(int number) {
    return subscriptions_[static_cast<std::size_t>(number)];
  }

  bool may_nest() {
    errors += depth_ >= nesting_limit;
    return depth_ < nesting_limit;
  }

  std::vector<int> listeners(Address at) {
    std::vector<int> found;
    for (int number = 0; number < static_cast<int>(subscriptions_.size()); ++number) {
      if (connected(number) && subscription(number).at == at) found.push_back(number);
    }
    std::sort(found.begin(), found.end(), [this](int a, int b) {
      const int first = subscription(a).terms.priority;
      const int second = subscription(b).terms.priority;
      return first != second ? first > second : a < b;
    });
    return found;
  }

  bool call(int number, int value) {
    if (subscription(number).terms.once) disconnect(number);
    return hear(listener_of(number, subscription(number).terms), value);
  }

  std::size_t end_methods(const Address* at, int object) {
    std::size_t ended = 0;
    for (Subscription& each : subscriptions_) {
      if (!each.live || each.terms.object != object || (at && !(each.at == *at))) continue;
      each.live = false;
      ++ended;
    }
    return ended;
  }

  std::deque<Subscription> subscriptions_;
  std::deque<Post> queue_;
  std::deque<Timer> timers_;
  std::map<int, Post> retained_;
  int posts_ = 0;
  int now_ = 0;
  int depth_ = 0;
  int draining_ = 0;
  int advancing_ = 0;
};
