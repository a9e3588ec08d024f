// Built with -ffast-math, as many games are.
#include <cstdlib>
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>
#if defined(__cpp_impl_coroutine)
#include <eventsys/coro.hpp>
#endif

#include "support/fixtures.hpp"

namespace {

#if defined(__cpp_impl_coroutine)
template <class Duration>
ev::Task delay_for(ev::Timers& timers, const Duration& length) {
  co_await ev::delay(timers, length);
}
#endif

template <class Float>
void expect_refused(Float (*parse)(const char*, char**)) {
  using Seconds = std::chrono::duration<Float>;
  ev::Bus bus;
  Errors errors(bus);
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  for (const char* text : {"nan", "-nan", "inf", "-inf"}) {
    SCOPED_TRACE(text);
    const Seconds bad(parse(text, nullptr));
    timers.after(bad, Ping{});
    EXPECT_TRUE(errors.one_with("a timer for Ping was given a time that is NaN or infinite"));
    timers.at(1).every(bad, Ping{});
    EXPECT_TRUE(errors.one_with("NaN or infinite"));
    timers.advance(bad);
    EXPECT_TRUE(errors.one_with("NaN or infinite"));
    EXPECT_FALSE(mailbox.wait_for(bad));
    EXPECT_TRUE(errors.one_with("Mailbox::wait_for was given a time that is NaN or infinite"));
#if defined(__cpp_impl_coroutine)
    EXPECT_TRUE(delay_for(timers, bad).cancelled());
    EXPECT_TRUE(errors.one_with("NaN or infinite"));
#endif
  }
  EXPECT_EQ(timers.pending(), 0U);
  timers.after((Seconds::max)(), Ping{});
  timers.after(Seconds(5), Ping{});
  EXPECT_EQ(timers.advance(Seconds(10)), 1U);
  EXPECT_EQ(errors.count(), 0U);
}

TEST(FastMath, NanAndInfinityAreRefusedWhereverATimeIsTaken) {
  expect_refused<float>(&std::strtof);
  expect_refused<double>(&std::strtod);
  expect_refused<long double>(&std::strtold);
}

}  // namespace
