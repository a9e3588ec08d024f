// From other threads to a handler on this one. Both sides poll, and yield when they find nothing.
#include <eventsys/mailbox.hpp>
#include <functional>
#include <thread>

#include "workload.hpp"

#if __has_include(<concurrentqueue/concurrentqueue.h>)
#include <concurrentqueue/concurrentqueue.h>
#define BENCH_MOODYCAMEL
#endif

namespace bench {
namespace {

/// Keeps the handler's object off the cache lines that the other thread reads.
struct alignas(128) LoneSum : Sum<> {};

template <class Receive>
void receive_all(std::size_t count, Receive receive) {
  for (std::size_t received = 0; received < count;) {
    const std::size_t batch = receive();
    if (batch == 0) std::this_thread::yield();
    received += batch;
  }
}

void through_mailbox(benchmark::State& state, std::size_t count) {
  LoneSum sum;
  ev::Bus bus;
  bus.subscribe<Added>([&sum](int a, int b) { sum.add(a, b); });
  ev::Mailbox mailbox(bus);
  ev::Sender sender = mailbox.sender();
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread thread([&sender, count] {
      for (std::size_t sent = 0; sent < count; ++sent) sender.post<Added>(unknown(1), unknown(2));
    });
    receive_all(count, [&] { return mailbox.drain(); });
  }
  expect_calls(state, sum.total, count);
}

template <class Post>
std::jthread poster(std::size_t count, Post post) {
  return std::jthread([count, post] {
    for (std::size_t sent = 0; sent < count; ++sent) post(unknown(1), unknown(2));
  });
}

void jobs_through_mailbox(benchmark::State& state, std::size_t count) {
  LoneSum sum;
  ev::Bus bus;
  bus.subscribe<Added>([&sum](int a, int b) { sum.add(a, b); });
  ev::Mailbox mailbox(bus);
  const auto post = [&mailbox](int a, int b) { mailbox.post<Added>(a, b); };
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread threads[] = {poster(count / 2, post), poster(count / 2, post)};
    receive_all(count, [&] { return mailbox.drain(); });
  }
  expect_calls(state, sum.total, count);
}

#ifdef BENCH_MOODYCAMEL
void jobs_through_moodycamel(benchmark::State& state, std::size_t count) {
  LoneSum sum;
  moodycamel::ConcurrentQueue<std::function<void()>> queue(std::size_t{1} << 15);
  std::vector<std::function<void()>> batch(256);
  const auto post = [&](int a, int b) { queue.enqueue([&sum, a, b] { sum.add(a, b); }); };
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread threads[] = {poster(count / 2, post), poster(count / 2, post)};
    receive_all(count, [&] {
      const std::size_t taken = queue.try_dequeue_bulk(batch.begin(), batch.size());
      for (std::size_t at = 0; at < taken; ++at) batch[at]();
      return taken;
    });
  }
  expect_calls(state, sum.total, count);
}

void through_moodycamel(benchmark::State& state, std::size_t count) {
  LoneSum sum;
  moodycamel::ConcurrentQueue<std::function<void()>> queue(std::size_t{1} << 15);
  moodycamel::ProducerToken producer(queue);
  moodycamel::ConsumerToken consumer(queue);
  std::vector<std::function<void()>> batch(256);
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread thread([&queue, &producer, &sum, count] {
      for (std::size_t sent = 0; sent < count; ++sent) {
        queue.enqueue(producer, [&sum, a = unknown(1), b = unknown(2)] { sum.add(a, b); });
      }
    });
    receive_all(count, [&] {
      const std::size_t taken = queue.try_dequeue_bulk(consumer, batch.begin(), batch.size());
      for (std::size_t at = 0; at < taken; ++at) batch[at]();
      return taken;
    });
  }
  expect_calls(state, sum.total, count);
}
#endif

const Section rows(40, [] {
  for (const std::size_t count : {500000U, 5000000U}) {
    Work& row = work(grouped(count) + " events to another thread (each)", double(count));
    row.ours(sized(through_mailbox, count));
#ifdef BENCH_MOODYCAMEL
    row.peer("moodycamel", sized(through_moodycamel, count), count == 500000 ? 0.8 : 0);
#else
    row.skipped("moodycamel");
#endif
  }
  Work& row = work("mailbox.post from two threads (each)", 500000);
  row.ours(sized(jobs_through_mailbox, 500000));
#ifdef BENCH_MOODYCAMEL
  row.peer("moodycamel", sized(jobs_through_moodycamel, 500000), 1);
#else
  row.skipped("moodycamel");
#endif
});

}  // namespace
}  // namespace bench
