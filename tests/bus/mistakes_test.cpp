// Mistakes that would otherwise do nothing, and the right programs that look like them.
#include <functional>

#include "support/fixtures.hpp"

namespace {

struct Mistakes : BusTest {};

TEST_F(Mistakes, EventMayBeCallableOrBeNamedAsACallback) {
  struct Command {
    explicit Command(char its_letter) : letter(its_letter) {}
    char operator()() const { return letter; }
    char letter;
  };
  using Job = std::function<void()>;
  bus.subscribe<Command>([this](const Command& command) { log += command(); });
  bus.subscribe<Job>([](const Job& job) { job(); });
  bus.post(Command('c'));
  bus.post<Job>([this] { log += 'j'; });
  bus.drain();
  EXPECT_EQ(log, "cj");
}

#if EVENTSYS_HAS_RTTI
struct AnyInput {
  AnyInput() = default;
  AnyInput(const AnyInput&) = default;
  virtual ~AnyInput() = default;
};
struct Keystroke : AnyInput {};

TEST_F(Mistakes, RaiseThroughABaseIsReportedIfOnlyTheObjectsOwnTypeIsHeard) {
  Errors errors(bus);
  const Keystroke keystroke;
  const AnyInput& input = keystroke;
  bus.raise(input);
  bus.at(1).subscribe<Keystroke>(note('k'));
  bus.raise(input);
  bus.at(2).raise(input);
  bus.at(1).raise(AnyInput());
  EXPECT_EQ(errors.count(), 0U);
  bus.at(1).raise(input);
  EXPECT_TRUE(errors.one_with("a Keystroke was raised as its base AnyInput"));
  bus.subscribe<Keystroke>(note('u'));
  bus.raise(input);
  EXPECT_TRUE(errors.one_with("a Keystroke was raised as its base AnyInput"));
  bus.subscribe<AnyInput>(note('b'));
  bus.raise(input);
  EXPECT_EQ(errors.count(), 0U);
  EXPECT_EQ(log, "b");
}
#endif

}  // namespace
