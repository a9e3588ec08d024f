// A raise to listeners whose objects are held weakly.
#include <memory>
#include <thread>

#include "workload.hpp"

#if __has_include(<boost/signals2.hpp>)
#include <boost/make_shared.hpp>
#include <boost/signals2/dummy_mutex.hpp>
#include <boost/signals2/signal_type.hpp>
#define BENCH_BOOST
#endif

namespace bench {
namespace {

void raise_to_weak(benchmark::State& state, std::size_t count) {
  // Until a program has had a second thread, std::shared_ptr counts without atomic operations.
  std::thread([] {}).join();
  ev::Bus bus;
  std::vector<std::shared_ptr<Sum<>>> sums(count);
  for (std::shared_ptr<Sum<>>& sum : sums) {
    sum = std::make_shared<Sum<>>();
    bus.subscribe<Added>(sum, &Sum<>::add);
  }
  for ([[maybe_unused]] const auto round : state)
    opaque(&bus)->raise<Added>(unknown(1), unknown(2));
  for (const std::shared_ptr<Sum<>>& sum : sums) expect_calls(state, sum->total, 1);
}

#ifdef BENCH_BOOST
void raise_to_tracked(benchmark::State& state, std::size_t count) {
  using NoLock = boost::signals2::keywords::mutex_type<boost::signals2::dummy_mutex>;
  using Signal = boost::signals2::signal_type<void(int, int), NoLock>::type;
  Signal signal;
  std::vector<boost::shared_ptr<Sum<>>> sums(count);
  for (boost::shared_ptr<Sum<>>& sum : sums) {
    sum = boost::make_shared<Sum<>>();
    signal.connect(
        Signal::slot_type([own = sum.get()](int a, int b) { own->add(a, b); }).track(sum));
  }
  for ([[maybe_unused]] const auto round : state) (*opaque(&signal))(unknown(1), unknown(2));
  for (const boost::shared_ptr<Sum<>>& sum : sums) expect_calls(state, sum->total, 1);
}
#endif

const Section rows(38, [] {
  for (const std::size_t count : {1U, 8U}) {
    Work& row = work(count == 1 ? "Raise to 1 weak listener" : "Raise to 8 weak listeners");
    row.ours(sized(raise_to_weak, count));
#ifdef BENCH_BOOST
    row.peer("Signals2", sized(raise_to_tracked, count), 0.25);
#else
    row.skipped("Signals2");
#endif
  }
});

}  // namespace
}  // namespace bench
