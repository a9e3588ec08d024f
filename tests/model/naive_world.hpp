// The contract, written as plainly as possible and with no thought of speed.
#pragma once

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "world.hpp"

class NaiveWorld : public World {
 public:
  NaiveWorld() {
    for (std::shared_ptr<int>& owner : owners_) owner.reset(new int);
  }

  void subscribe(int number, Address at, Terms terms) override {
    const bool catching_up = terms.catch_up && retained_.count(at.event) != 0;
    const int owner = owner_of(number, terms);
    const std::shared_ptr<int> alive = owner >= 0 ? owners_[owner] : always_;
    subscriptions_.push_back(Subscription{at, terms, false, false, 0, alive});
    if (catching_up && !may_nest(at.event)) return destroy_captures(number);
    subscription(number).live = true;
    if (!catching_up || refused_.count(at.event) != 0) return;

    // The call of `subscribe` holds the captures until it is over.
    ++subscription(number).holds;
    bool threw = true;
    const Finally over([&] {
      if (threw) subscription(number).live = false;
      let_go(number);
    });
    for (const Post& last : std::vector<Post>(retained_[at.event].values)) {
      if ((at.key != 0 && at.key != last.at.key) || !is_retained(last)) continue;
      const Raising raising(*this, last.at);
      call_each({number}, last.at.event, last.value);
    }
    threw = false;
  }

  bool connected(int number) override {
    return subscription(number).live && !subscription(number).owner.expired();
  }
  void disconnect(int number) override {
    if (!connected(number)) return;
    subscription(number).live = false;
    if (subscription(number).holds == 0) destroy_captures(number);
  }

  std::size_t unsubscribe(Address at, int object) override {
    return end_where(at, [=](const Terms& terms) { return terms.object == object; });
  }
  std::size_t unsubscribe_second_method(Address at, int object) override {
    return end_where(
        at, [=](const Terms& terms) { return terms.object == object && terms.style == 2; });
  }
  std::size_t unsubscribe_all(int object) override { return unsubscribe({every, every}, object); }
  std::size_t listener_count(Address at) override { return listeners(at).size(); }
  void relocate(int /*object*/) override {}
  void replace(int object) override {
    unsubscribe({signal_event, 0}, object);
    unsubscribe_all(object);
  }
  void pause(int number, bool pauses) override { subscription(number).paused = pauses; }
  void pause_all(int object, bool pauses) override {
    for (Subscription& each : subscriptions_) {
      if (each.terms.object == object) each.paused = pauses;
    }
  }
  bool paused(int number) override { return connected(number) && subscription(number).paused; }
  void replace_owner(int owner) override { owners_[owner].reset(new int); }

  std::size_t clear_listeners(Address at) override {
    return end_where(at, [](const Terms&) { return true; });
  }
  std::size_t discard(Address at) override { return discard_from(queue_, at); }
  std::size_t clear(int key) override {
    std::size_t count = clear_listeners({every, key}) + discard({every, key}) + clear_timers(key);
    count += discard_from(mail_, {every, key});
    for (auto& each : retained_) count += erase_at(each.second.values, {every, key});
    return count;
  }
  std::size_t clear_timers(int key) override {
    std::size_t count = 0;
    for (Timer& timer : timers_) {
      if (!timer.live || !Address{every, key}.covers(timer.at)) continue;
      timer.live = false;
      ++count;
    }
    return count;
  }
  void move_bus() override {}

  bool raise(Address at, int value) override {
    if (at.event == signal_event) return call_each(listeners(at), at.event, value);
    if (refused_.count(at.event) != 0 || !may_nest(at.event)) return false;
    const Raising raising(*this, at);
    const int first_latecomer = static_cast<int>(subscriptions_.size());
    const std::vector<int> others = hearers(at, false);
    if (call_and_write(hearers(at, true), at.event, value)) return true;
    if (retained_.count(at.event) != 0) keep(Post{at, value, false, ++posts_}, first_latecomer);
    return call_each(others, at.event, value);
  }

  int current_key() override { return raises_.empty() ? 0 : raises_.back().key; }
  void move_signal() override {}
  void replace_signal() override {
    for (const int number : listeners(Address{signal_event, 0})) disconnect(number);
  }
  void shrink_to_fit() override {}

  void post(Address at, int value, bool latest) override {
    const auto is_replaced = [&](const Post& old) { return latest && old.latest && old.at == at; };
    auto found = std::find_if(queue_.begin(), queue_.end(), is_replaced);
    if (found != queue_.end() && found->serial <= drained_until_) {
      found = std::find_if(found + 1, queue_.end(), is_replaced);
    }
    const Post replaced = found != queue_.end() ? *found : Post{};
    if (replaced.serial != 0) queue_.erase(found);
    queue_.push_back(Post{at, value, latest, ++posts_});
    const Count storing(queue_users_);
    if (replaced.serial != 0) destroy_payload(replaced);
  }

  std::size_t drain(std::size_t most) override { return drain(queue_, queue_users_, most); }
  void send(Address at, int value) override { mail_.push_back(Post{at, value, false, ++posts_}); }
  std::size_t drain_mailbox() override { return drain(mail_, mail_users_, ~std::size_t{0}); }

  std::size_t pending() override { return queue_.size(); }

  void retain(int event, bool retains, bool per_key) override {
    if (retains) {
      retained_[event].per_key |= per_key;
    } else {
      retained_.erase(event);
    }
  }

  void observe(bool /*observes*/, bool /*spies*/) override {}

  void start_timer(Address at, int value, int wait, bool repeats) override {
    timers_.push_back(Timer{at, value, now_ + wait, repeats ? wait : 0, true, false});
  }
  void cancel_timer(int number) override { timers_[static_cast<std::size_t>(number)].live = false; }

  void pause_timer(int number, bool pauses) override {
    Timer& timer = timers_[static_cast<std::size_t>(number)];
    if (timer.paused != pauses) timer.due += pauses ? -now_ : now_;
    timer.paused = pauses;
  }
  int remaining(int number) override {
    const Timer& timer = timers_[static_cast<std::size_t>(number)];
    return timer.live ? std::max(0, timer.paused ? timer.due : timer.due - now_) : 0;
  }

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
        if (timer.live && !timer.paused && timer.due <= end && (!next || timer.due < next->due))
          next = &timer;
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
    bool paused;
    int holds;  // On its captures.
    std::weak_ptr<int> owner;
  };
  struct Post {
    Address at;
    int value;
    bool latest;
    int serial;
  };
  struct Retained {
    bool per_key;
    std::vector<Post> values;  // Oldest first.
  };
  struct Timer {
    Address at;
    int value;
    int due;
    int period;
    bool live;
    bool paused;  // Then `due` is the time that is left.
  };
  struct Count {
    explicit Count(int& counter) : count(++counter) {}
    ~Count() { --count; }
    int& count;
  };

  struct Finally {
    explicit Finally(std::function<void()> last) : action(std::move(last)) {}
    ~Finally() { action(); }
    std::function<void()> action;
  };
  struct Raising {
    Raising(NaiveWorld& owner, Address at) : world(owner) { world.raises_.push_back(at); }
    ~Raising() {
      world.raises_.pop_back();
      if (world.raises_.empty()) world.refused_.clear();
    }
    NaiveWorld& world;
  };

  Subscription& subscription(int number) {
    return subscriptions_[static_cast<std::size_t>(number)];
  }

  template <class Posts>
  static std::size_t erase_at(Posts& posts, Address at) {
    const std::size_t before = posts.size();
    const auto is_there = [at](const Post& post) { return at.covers(post.at); };
    posts.erase(std::remove_if(posts.begin(), posts.end(), is_there), posts.end());
    return before - posts.size();
  }

  std::size_t discard_from(std::deque<Post>& posts, Address at) {
    for (const Post& post : posts) {
      if (at.covers(post.at)) destroy_payload(post);
    }
    return erase_at(posts, at);
  }

  /// Those who hear a raise, in order: either all that go before keys, or all the others.
  std::vector<int> hearers(Address at, bool before_keys) {
    std::vector<int> order = listeners(at);
    if (at.key != 0) {
      for (const int number : listeners(Address{at.event, 0})) order.push_back(number);
    }
    const auto is_other = [&](int number) {
      return subscription(number).terms.before_keys != before_keys;
    };
    order.erase(std::remove_if(order.begin(), order.end(), is_other), order.end());
    return order;
  }

  /// Subscriptions from `first_latecomer` on were made during the raise.
  void keep(const Post& last, int first_latecomer) {
    Retained& kept = retained_[last.at.event];
    erase_at(kept.values, {every, kept.per_key ? last.at.key : every});
    kept.values.push_back(last);
    std::vector<int> order = hearers(last.at, true);
    for (const int number : hearers(last.at, false)) order.push_back(number);
    for (const int number : order) {
      const bool is_owed = number >= first_latecomer && subscription(number).terms.catch_up &&
                           subscription(number).live && is_retained(last);
      if (!is_owed || refused_.count(last.at.event) != 0 || !may_nest(last.at.event)) continue;
      const Raising raising(*this, last.at);
      call_each({number}, last.at.event, last.value);
    }
  }

  bool is_retained(const Post& value) const {
    const auto kept = retained_.find(value.at.event);
    return kept != retained_.end() &&
           std::any_of(kept->second.values.begin(), kept->second.values.end(),
                       [&](const Post& each) { return each.serial == value.serial; });
  }

  std::size_t drain(std::deque<Post>& posts, int& users, std::size_t most) {
    if (users != 0 || !may_nest()) return 0;
    const Count inside(users);
    if (&posts == &queue_) drained_until_ = posts_;
    std::size_t delivered = 0;
    for (const int last = posts_;
         delivered < most && !posts.empty() && posts.front().serial <= last; ++delivered) {
      const Post next = posts.front();
      posts.pop_front();
      const Finally spent([&] { destroy_payload(next); });
      raise(next.at, next.value);
    }
    return delivered;
  }

  /// The events of the innermost cycle, which is looked for among the inner three quarters.
  std::set<int> cycle_with(int event) const {
    std::vector<int> outwards = {event};
    for (int depth = nesting_limit; depth-- > nesting_limit / 4;) {
      outwards.push_back(raises_[static_cast<std::size_t>(depth)].event);
    }
    for (auto inner = outwards.begin();; ++inner) {
      const auto outer = std::find(inner + 1, outwards.end(), *inner);
      if (outer != outwards.end()) return std::set<int>(inner, outer);
    }
  }

  bool may_nest(int event = -1) {
    if (raises_.size() < nesting_limit) return true;
    const std::set<int> cycle = cycle_with(event);
    refused_.insert(cycle.begin(), cycle.end());
    if (in_error_handler_ == 0) {
      const Count inside(in_error_handler_);
      run('E', ++errors);
    }
    return false;
  }

  void destroy_captures(int number) {
    if (has_destructor(subscription(number).at, subscription(number).terms)) run('~', number);
  }
  void let_go(int number) {
    if (--subscription(number).holds == 0 && !connected(number)) destroy_captures(number);
  }
  void destroy_payload(const Post& post) {
    if (post.at.event == owning_event) run('P', post.value);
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
    const std::shared_ptr<int> alive = subscription(number).owner.lock();
    ++subscription(number).holds;
    const Finally returned([&] { let_go(number); });
    if (subscription(number).terms.once) disconnect(number);
    return hear(listener_of(number, subscription(number).terms), value);
  }

  bool call_each(const std::vector<int>& order, int event, int value) {
    return call_and_write(order, event, value);
  }

  bool call_and_write(const std::vector<int>& order, int event, int& value) {
    for (const int number : order) {
      if (!connected(number) || paused(number)) continue;
      if (call(number, event == writable_event ? value++ : value)) return true;
    }
    return false;
  }

  template <class Matches>
  std::size_t end_where(Address at, Matches matches) {
    std::size_t ended = 0;
    for (int number = 0; number < static_cast<int>(subscriptions_.size()); ++number) {
      const Subscription& each = subscription(number);
      if (!connected(number) || !at.covers(each.at) || !matches(each.terms)) continue;
      disconnect(number);
      ++ended;
    }
    return ended;
  }

  std::deque<Subscription> subscriptions_;
  std::deque<Post> queue_;
  std::deque<Timer> timers_;
  std::deque<Post> mail_;
  std::map<int, Retained> retained_;
  std::shared_ptr<int> owners_[owner_count];
  const std::shared_ptr<int> always_{new int};
  int posts_ = 0;
  int drained_until_ = 0;
  int now_ = 0;
  std::vector<Address> raises_;
  std::set<int> refused_;
  int in_error_handler_ = 0;
  int queue_users_ = 0;
  int mail_users_ = 0;
  int advancing_ = 0;
};
