// Mistakes that must not compile, each with one short error.
#include <eventsys.h>

#include <eventsys/mailbox.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/timers.hpp>
#include <memory>
#include <string>

DECLARE_EVENT_TRAIT(Used, int, unsigned&);
DECLARE_EVENT_TRAIT(Said, std::string);
struct Hit {
  int amount;
};
struct CriticalHit : Hit {};
DECLARE_EVENT_TRAIT(Landed, const Hit&);
struct Gift {
  std::unique_ptr<int> content;
};
struct Huge {
  char bytes[(1 << 30) + 1];
};
struct Room {
  void on_said(const std::string&) {}
  void on(const Gift&) {}
  void on(int, int) {}
  bool handles(const Hit&) { return true; }
};
struct Loot {
  std::unique_ptr<int> content;
  EVENTSYS_WRITABLE;
};

void misuse(ev::Bus& bus, ev::Timers& timers, ev::Sender& sender, Room& room, Gift& gift) {
  unsigned count = 0;
  bus.raise<Used>(1, count);
  bus.subscribe<Said>(&room, &Room::on_said);
  timers.after(std::chrono::seconds(1), Hit{1});
  sender.post(std::move(gift));
#if defined(TOO_FEW)  // error: Incorrect arguments number
  bus.raise<Used>(1);
#elif defined(TOO_MANY_CLASSIC)       // error: Incorrect arguments number
  ev::raise_event<Used>(1, count, 2);
#elif defined(TOO_FEW_MEMBER)         // error: Incorrect arguments number
  ev::EventSystem::Instance().RaiseEvent<Used>();
#elif defined(TOO_FEW_CALL)           // error: Incorrect arguments number
  ev::SpecEvent<Used>().Call(1);
#elif defined(TOO_FEW_POST)           // error: Incorrect arguments number
  bus.post<Said>();
#elif defined(TOO_MANY_FIELDS)        // error: Incorrect arguments number
  bus.raise<Hit>(1, 2);
#elif defined(UNNAMED)                // error: name the event
  bus.post(1, 2);
#elif defined(WRONG_TYPE)             // error: do not convert
  bus.raise<Said>(1.5);
#elif defined(WRONG_FIELD)            // error: types for this event
  bus.raise<Hit>("one");
#elif defined(TEMPORARY)              // error: not a temporary
  ev::raise_event<Used>(1, 2U);
#elif defined(WRONG_LAMBDA)           // error: the handler does not fit
  bus.subscribe<Hit>([](int, int) {});
#elif defined(WRITING_LAMBDA)         // error: EVENTSYS_WRITABLE
  bus.subscribe<Hit>([](Hit&) {});
#elif defined(STEALING_LAMBDA)        // error: the handler does not fit
  bus.subscribe<Said>([](std::string&&) {});
#elif defined(WRONG_METHOD)           // error: the handler does not fit
  ev::subscribe_event<Used>(&room, &Room::on_said);
#elif defined(LAMBDA_FOR_METHOD)      // error: the handler does not fit
  bus.subscribe<Hit>(&room, [](const Hit&) {});
#elif defined(METHOD_OF_OTHER_CLASS)  // error: the handler does not fit
  bus.subscribe<Said>(&gift, &Room::on_said);
#elif defined(METHOD_ON_CONST)        // error: the handler does not fit
  bus.subscribe<Said>(static_cast<const Room*>(&room), &Room::on_said);
#elif defined(FIELD_FOR_METHOD)       // error: the handler does not fit
  bus.subscribe<Said>(&gift, &Gift::content);
#elif defined(NO_OVERLOAD)            // error: no overload of this handler fits
  bus.subscribe<Hit>(&room, &Room::on);
#elif defined(WRONG_WEAK_METHOD)      // error: the handler does not fit
  bus.subscribe<Hit>(std::weak_ptr<Room>(), &Room::on_said);
#elif defined(BOOL_LAMBDA)            // error: return ev::Flow::stop
  bus.subscribe<Hit>([](const Hit& hit) { return hit.amount > 0; });
#elif defined(BOOL_METHOD)            // error: return ev::Flow::stop
  ev::subscribe_event<Hit>(&room, &Room::handles);
#elif defined(BOOL_UNASKED)           // error: return ev::Flow::stop
  ev::SpecEvent<Hit>().Bind([] { return true; });
#elif defined(POST_LAMBDA)            // error: not a callback
  bus.post([&count] { ++count; });
#elif defined(POST_STD_FUNCTION)      // error: not a callback
  bus.at(1).post_latest(std::function<void(int)>());
#elif defined(AFTER_LAMBDA)           // error: not a callback
  timers.after(std::chrono::seconds(1), [] {});
#elif defined(EVERY_FUNCTION)         // error: not a callback
  timers.every(std::chrono::seconds(1), &ev::drain_events);
#elif defined(SEND_LAMBDA)            // error: not a callback
  sender.post([](int) {});
#elif defined(RAISE_CONST_MOVE_ONLY)  // error: raised as a copy
  bus.raise(static_cast<const Loot&>(Loot()));
#elif defined(REPEAT_MOVE_ONLY)       // error: a repeating timer copies
  timers.every(std::chrono::seconds(1), Loot());
#elif defined(POST_WRITABLE)          // error: can only be raised
  bus.post<Used>(1, count);
#elif defined(RETAIN_WRITABLE)        // error: can only be raised
  bus.retain<Used>();
#elif defined(TIMER_WRITABLE)         // error: can only be raised
  timers.after<Used>(std::chrono::seconds(1), 1, count);
#elif defined(SEND_WRITABLE)          // error: can only be raised
  sender.post<Used>(1, count);
#elif defined(POST_SLICES)            // error: would slice
  bus.post<Hit>(CriticalHit());
#elif defined(POST_SLICES_PARAMETER)  // error: would slice
  bus.post_latest<Landed>(CriticalHit());
#elif defined(POST_COPIES_MOVE_ONLY)  // error: try std::move
  bus.post(gift);
#elif defined(SPY_COPIES_MOVE_ONLY)   // error: this Spy does not copy its event
  ev::Spy<Gift>(bus).events();
#elif defined(POST_TOO_LARGE)         // Its error may be longer, so it has a test of its own.
  bus.post<Huge>();
#endif
}
