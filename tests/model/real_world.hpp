// The model test's operations on eventsys, spread over every kind of event and handler.
#pragma once

#include <eventsys.h>

#include <array>
#include <cstring>
#include <eventsys/mailbox.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/timers.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/arena.hpp"
#include "world.hpp"

struct Flat {
  int value;
  EVENTSYS_WRITABLE;
};
DECLARE_EVENT_TRAIT(Listed, int);
/// Tells its world when it ends. A copy does not, and a move passes that on.
class LastWord {
 public:
  LastWord(World* world, char what, int which) : world_(world), what_(what), which_(which) {}
  LastWord(const LastWord& other) : LastWord(nullptr, other.what_, other.which_) {}
  LastWord(LastWord&& other) noexcept : LastWord(other.world_, other.what_, other.which_) {
    other.world_ = nullptr;
  }
  ~LastWord() {
    if (world_ != nullptr) world_->run(what_, which_);
  }

 private:
  World* world_;
  char what_;
  int which_;
};

struct Owning {
  explicit Owning(int number, World* told = nullptr) : value(1, number), end(told, 'P', number) {}
  std::vector<int> value;
  LastWord end;
};

inline int value_of(Flat& event) { return event.value++; }
inline int value_of(int value) { return value; }
inline int value_of(const Owning& event) { return event.value.at(0); }

class RealWorld : public World {
 public:
  explicit RealWorld(bool uses_sender) : uses_sender_(uses_sender) {
    bus_->set_nesting_limit(nesting_limit);
    bus_->set_error_handler([this](const ev::Error&) { run('E', ++errors); });
    for (int object = 0; object < object_count; ++object) replace(object);
    for (int owner = 0; owner < owner_count; ++owner) replace_owner(owner);
  }

  ~RealWorld() override {
    EXPECT_EQ(bus_->memory_used(), arena_.bytes);
    run = [](char, int) {};
  }

  void subscribe(int number, Address at, Terms terms) override {
    const ev::Connection made =
        at.event == signal_event ? bind(number, terms) : events(at).subscribe(at, number, terms);
    connections_[number] = made;
  }
  bool connected(int number) override { return connections_.at(number).connected(); }
  void disconnect(int number) override { connections_.at(number).disconnect(); }
  std::size_t unsubscribe(Address at, int object) override {
    if (at.event == signal_event) return signal_->Unbind(objects_[object].get());
    return events(at).unsubscribe(at, objects_[object].get());
  }
  std::size_t unsubscribe_second_method(Address at, int object) override {
    Object* const own = objects_[object].get();
    if (at.event == signal_event) return signal_->Unbind(own, &Object::also_on<const int>);
    return events(at).unsubscribe_second_method(at, own);
  }
  std::size_t unsubscribe_all(int object) override {
    return bus_->unsubscribe_all(objects_[object].get());
  }
  std::size_t listener_count(Address at) override {
    return at.event == signal_event ? signal_->ListenerCount() : events(at).listener_count(at);
  }
  void relocate(int object) override {
    objects_[object] = std::unique_ptr<Object>(new Object(std::move(*objects_[object])));
  }
  void replace(int object) override { objects_[object].reset(new Object(*this, object)); }
  void pause(int number, bool pauses) override {
    pauses ? connections_.at(number).pause() : connections_.at(number).resume();
  }
  void pause_all(int object, bool pauses) override {
    pauses ? objects_[object]->pause_all() : objects_[object]->resume_all();
  }
  bool paused(int number) override { return connections_.at(number).paused(); }
  void replace_owner(int owner) override { owners_[owner].reset(new int); }

  std::size_t clear_listeners(Address at) override {
    return at.event == signal_event ? signal_->UnbindAll() : events(at).clear_listeners(at);
  }
  std::size_t discard(Address at) override {
    if (at.event != every) return events(at).discard(at);
    return at.key == every ? bus_->discard_all() : bus_->at(key_of(at.key)).discard_all();
  }
  std::size_t clear(int key) override {
    return key == every ? bus_->clear() : bus_->at(key_of(key)).clear();
  }
  std::size_t clear_timers(int key) override {
    return key == every ? timers_.clear() : timers_.at(key_of(key)).clear();
  }
  void move_bus() override { bus_ = std::unique_ptr<ev::Bus>(new ev::Bus(std::move(*bus_))); }

  bool raise(Address at, int value) override {
    return at.event == signal_event ? signal_->Call(value) : events(at).raise(at, value);
  }
  int current_key() override {
    return bus_->current_key().has_value() ? bus_->current_key().as<int>() : 0;
  }
  void move_signal() override {
    signal_ = std::unique_ptr<Signal>(new Signal(std::move(*signal_)));
  }
  void replace_signal() override { *signal_ = Signal(); }
  void shrink_to_fit() override { bus_->shrink_to_fit(); }
  void post(Address at, int value, bool latest) override { events(at).post(at, value, latest); }
  std::size_t drain(std::size_t most) override { return bus_->drain_up_to(most); }
  void send(Address at, int value) override {
    ev::KeyedSender sender =
        uses_sender_ ? sender_.at(key_of(at.key)) : mailbox_.at(key_of(at.key));
    if (at.event == owning_event) {
      sender.post<Owning>(value, this);
    } else {
      at.event == writable_event ? sender.post<Flat>(value) : sender.post<Listed>(value);
    }
  }
  std::size_t drain_mailbox() override { return mailbox_.drain(); }
  std::size_t pending() override { return bus_->pending(); }
  void retain(int event, bool retains, bool per_key) override {
    const ev::Connection retention = events(Address{event, 0}).retain(per_key);
    if (!retains) retention.disconnect();
  }
  void observe(bool observes, bool spies) override {
    spy_.reset(spies ? new ev::Spy<Flat, false>(*bus_) : nullptr);
    watching_ = observes ? bus_->observe(observer_) : ev::ScopedConnection();
  }

  void start_timer(Address at, int value, int wait, bool repeats) override {
    started_.push_back(events(at).start_timer(at, value, std::chrono::seconds(wait), repeats));
  }
  void cancel_timer(int number) override { started_[static_cast<std::size_t>(number)].cancel(); }
  void pause_timer(int number, bool pauses) override {
    const ev::Timer& timer = started_[static_cast<std::size_t>(number)];
    pauses ? timer.pause() : timer.resume();
  }
  int remaining(int number) override {
    return static_cast<int>(started_[static_cast<std::size_t>(number)].remaining() /
                            std::chrono::seconds(1));
  }
  std::size_t advance(int step) override { return timers_.advance(std::chrono::seconds(step)); }

 private:
  using Signal = ev::SpecEvent<Listed>;

  /// Small enough to be kept in its slot, and reads itself after the call.
  struct Callable {
    World* world;
    int listener;

    template <class Seen>
    ev::Flow operator()(Seen& seen) const {
      const int before = listener;
      const ev::Flow flow = call(seen);
      EXPECT_EQ(listener, before);
      return flow;
    }
    template <class Seen>
    ev::Flow call(Seen& seen) const {
      return world->hear(listener, value_of(seen)) ? ev::Flow::stop : ev::Flow::pass;
    }
  };

  /// Kept on the heap, and reads itself after the call.
  struct Boxed {
    std::vector<Callable> held;
    LastWord end;

    template <class Seen>
    ev::Flow operator()(Seen& seen) const {
      const ev::Flow flow = held.at(0)(seen);
      return held.at(0).world != nullptr ? flow : ev::Flow::stop;
    }
  };

  /// Fills its slot, and notes its last call in a `mutable` member.
  struct Remembering {
    RealWorld* world;
    int listener;
    mutable int last_call;

    template <class Seen>
    ev::Flow operator()(Seen& seen) const {
      EXPECT_EQ(last_call, world->notes_[listener]);
      const ev::Flow flow = Callable{world, listener}(seen);
      last_call = ++world->notes_[listener];
      return flow;
    }
  };

  /// Its captures are `Size` bytes, and it reads the last of them.
  template <class Seen, std::size_t Size, class Add>
  ev::Connection add_lambda(int number, Add add) {
    std::array<char, Size - sizeof(void*)> bytes = {};
    std::memcpy(bytes.data() + bytes.size() - sizeof number, &number, sizeof number);
    return add([this, bytes](Seen& seen) {
      Callable callable = {this, 0};
      std::memcpy(&callable.listener, bytes.data() + bytes.size() - sizeof(int), sizeof(int));
      return callable(seen);
    });
  }

  template <class E>
  struct AddToBus {
    ev::KeyedBus bus;
    ev::Options options;

    template <class F>
    ev::Connection operator()(F handler) {
      return bus.subscribe<E>(handler, options);
    }
  };

  struct AddToSignal {
    Signal& signal;
    ev::Options options;

    template <class F>
    ev::Connection operator()(F handler) {
      return signal.Bind(handler, options);
    }
  };

  /// Subscribes through `add` with one of the callables that have no destructor, in
  /// stretches that are long enough to form runs.
  template <class Seen, class Add>
  ev::Connection add_plain_callable(int number, Add add) {
    int calls = 0;
    switch (number / 16 % 5) {
      case 0:
        return add(Callable{this, number});
      case 1:
        return add(Remembering{this, number, 0});
      case 2:
        return add([this, number, calls](Seen& seen) mutable {
          EXPECT_EQ(++calls, ++notes_[number]);
          return Callable{this, number}(seen);
        });
      case 3:
        return add_lambda<Seen, ev::detail::callable_room>(number, add);
      default:
        return add_lambda<Seen, ev::detail::callable_room + 1>(number, add);
    }
  }

  struct Object : Callable, ev::Listener {
    Object(World& owner, int object) : Callable{&owner, -1 - object} {}

    template <class Seen>
    ev::Flow on(Seen& seen) {
      return call(seen);
    }
    template <class Seen>
    ev::Flow also_on(Seen& seen) {
      ++second_calls;  // Or a linker might fold the two.
      return call(seen);
    }
    int second_calls = 0;
  };

  static ev::EventKey key_of(int key) { return key != 0 ? key : ev::EventKey(); }

  static ev::Options options_of(const Terms& terms) {
    return ev::priority(terms.priority) | (terms.once ? ev::once : ev::Options()) |
           (terms.catch_up ? ev::catch_up : ev::Options()) |
           (terms.before_keys ? ev::before_keys : ev::Options());
  }

  ev::Connection bind(int number, const Terms& terms) {
    const Callable callable = {this, number};
    if (terms.object != no_object) {
#if EVENTSYS_HAS_AUTO_PARAMETERS
      if (terms.style == 0) {
        return signal_->Bind<&Object::on<const int>>(objects_[terms.object].get(),
                                                     options_of(terms));
      }
#endif
      const auto method = terms.style == 2 ? &Object::also_on<const int> : &Object::on<const int>;
      return signal_->Bind(objects_[terms.object].get(), method, options_of(terms));
    }
    if (terms.style == 2) {
      return signal_->Bind(ev::while_alive(owners_[owner_of(number, terms)], callable),
                           options_of(terms));
    }
    return terms.style == 0
               ? add_plain_callable<const int>(number, AddToSignal{*signal_, options_of(terms)})
               : signal_->Bind(Boxed{{callable}, {nullptr, '~', number}}, options_of(terms));
  }

  static void post_to(ev::KeyedBus bus, Owning*, int value, bool latest, World* told) {
    latest ? bus.post_latest<Owning>(value, told) : bus.post<Owning>(value, told);
  }
  template <class E>
  static void post_to(ev::KeyedBus bus, E*, int value, bool latest, World*) {
    latest ? bus.post_latest<E>(value) : bus.post<E>(value);
  }

  struct Events {
    virtual ~Events() = default;
    virtual ev::Connection subscribe(Address at, int number, Terms terms) = 0;
    virtual std::size_t unsubscribe(Address at, const Object* object) = 0;
    virtual std::size_t unsubscribe_second_method(Address at, Object* object) = 0;
    virtual std::size_t listener_count(Address at) = 0;
    virtual std::size_t clear_listeners(Address at) = 0;
    virtual std::size_t discard(Address at) = 0;
    virtual bool raise(Address at, int value) = 0;
    virtual void post(Address at, int value, bool latest) = 0;
    virtual ev::Connection retain(bool per_key) = 0;
    virtual ev::Timer start_timer(Address at, int value, std::chrono::seconds wait,
                                  bool repeats) = 0;
  };

  template <class E, class Seen>
  struct EventsOf : Events {
    explicit EventsOf(RealWorld& owner) : world(owner) {}

    ev::KeyedBus bus(Address at) { return world.bus_->at(key_of(at.key)); }

    ev::Connection subscribe(Address at, int number, Terms terms) override {
      const ev::Options options = options_of(terms);
      const Callable callable = {&world, number};
      if (owner_of(number, terms) >= 0) {
        return bus(at).template subscribe<E>(
            ev::while_alive(world.owners_[owner_of(number, terms)], callable), options);
      }
      if (terms.object == no_object) {
        return terms.style == 0
                   ? world.add_plain_callable<Seen>(number, AddToBus<E>{bus(at), options})
                   : bus(at).template subscribe<E>(Boxed{{callable}, {&world, '~', number}},
                                                   options);
      }
      Object* object = world.objects_[terms.object].get();
#if EVENTSYS_HAS_AUTO_PARAMETERS
      if (terms.style == 0)
        return bus(at).template subscribe<E, &Object::on<Seen>>(object, options);
#endif
      const auto method = terms.style == 2 ? &Object::also_on<Seen> : &Object::on<Seen>;
      return bus(at).template subscribe<E>(object, method, options);
    }
    std::size_t unsubscribe_second_method(Address at, Object* object) override {
      return bus(at).template unsubscribe<E>(object, &Object::also_on<Seen>);
    }
    std::size_t clear_listeners(Address at) override {
      return at.key == every ? world.bus_->template clear_listeners<E>()
                             : bus(at).template clear_listeners<E>();
    }
    std::size_t discard(Address at) override {
      return at.key == every ? world.bus_->template discard<E>() : bus(at).template discard<E>();
    }
    std::size_t unsubscribe(Address at, const Object* object) override {
      return bus(at).template unsubscribe<E>(object);
    }
    std::size_t listener_count(Address at) override { return bus(at).template listener_count<E>(); }
    bool raise(Address at, int value) override { return bus(at).template raise<E>(value); }
    void post(Address at, int value, bool latest) override {
      post_to(bus(at), static_cast<E*>(nullptr), value, latest, &world);
    }
    ev::Connection retain(bool per_key) override {
      return per_key ? world.bus_->retain<E>(ev::per_key) : world.bus_->retain<E>();
    }
    ev::Timer start_timer(Address at, int value, std::chrono::seconds wait, bool repeats) override {
      const ev::KeyedTimers timers = world.timers_.at(key_of(at.key));
      return repeats ? timers.every<E>(wait, value) : timers.after<E>(wait, value);
    }

    RealWorld& world;
  };

  Events& events(Address at) {
    Events* const all[event_count] = {&flat_, &listed_, &owning_};
    return *all[at.event];
  }

  struct Idle : ev::Observer {
  } observer_;
  CheckedArena arena_;
  std::unique_ptr<ev::Bus> bus_{new ev::Bus(arena_)};
  std::unique_ptr<Signal> signal_{new Signal};
  ev::Timers timers_{*bus_};
  ev::Mailbox mailbox_{*bus_};
  ev::Sender sender_ = mailbox_.sender();
  const bool uses_sender_;
  std::shared_ptr<int> owners_[owner_count];
  EventsOf<Flat, Flat> flat_{*this};
  EventsOf<Listed, const int> listed_{*this};
  EventsOf<Owning, const Owning> owning_{*this};
  std::unique_ptr<Object> objects_[object_count];
  std::map<int, ev::Connection> connections_;
  std::map<int, int> notes_;  // What each callable that changes should hold.
  std::vector<ev::Timer> started_;
  ev::ScopedConnection watching_;
  std::unique_ptr<ev::Spy<Flat, false>> spy_;
};
