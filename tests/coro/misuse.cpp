// Coroutines that must not compile, each with one short error.
#include <eventsys/coro.hpp>
#include <string>
#include <string_view>

struct Used {};
DECLARE_EVENT_TRAIT(Said, int, const std::string&);

struct Door {
  ev::Task swing(Used) { co_return; }
  ev::Task slam(const Used&) { co_return; }
};

ev::Task misuse(ev::Bus& bus, Door& door, std::string name) {
  bus.subscribe<Used>(&door, &Door::swing);
  bus.subscribe<Used>([](auto) -> ev::Task { co_return; });
  const auto is_named = [name](int, const std::string& said) { return said == name; };
  co_await ev::next<Said>(bus, is_named);
#if defined(LAMBDA)  // error: must take its event by value
  bus.subscribe<Used>([](const Used&) -> ev::Task { co_return; });
#elif defined(GENERIC_LAMBDA)      // error: must take its event by value
  bus.subscribe<Used>([](const auto&) -> ev::Task { co_return; });
#elif defined(METHOD)              // error: must take its event by value
  bus.subscribe<Used>(&door, &Door::slam);
#elif defined(FIXED_METHOD)        // error: must take its event by value
  bus.at(1).subscribe<Used, &Door::slam>(&door);
#elif defined(VIEW)                // error: must take its event by value
  bus.subscribe<Said>([](int, std::string_view) -> ev::Task { co_return; });
#elif defined(PREDICATE_IN_PLACE)  // Only some compilers refuse it, so it has a test of its own.
  co_await ev::next<Said>(bus, [name](int, const std::string& said) { return said == name; });
#endif
}
