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

template <class Post>
std::jthread poster(std::size_t count, Post post) {
  return std::jthread([count, post] {
    for (std::size_t sent = 0; sent < count; ++sent) post(unknown(1), unknown(2));
  });
}

void through_mailbox(benchmark::State& state, std::size_t count) {
  LoneSum sum;
  ev::Bus bus;
  bus.subscribe<Added>([&sum](int a, int b) { sum.add(a, b); });
  ev::Mailbox mailbox(bus);
  ev::Sender sender = mailbox.sender();
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread thread =
        poster(count, [&sender](int a, int b) { sender.post<Added>(a, b); });
    receive_all(count, [&] { return mailbox.drain(); });
  }
  expect_calls(state, sum.total, count);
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
/// Like a mailbox, a queue of closures carries any type of event.
struct Closures {
  using Item = std::function<void()>;
  static Item pack(LoneSum& sum, int a, int b) {
    return [&sum, a, b] { sum.add(a, b); };
  }
  static void handle(LoneSum&, const Item& item) { item(); }
};

/// A queue of plain structs carries one type, to one handler that inlines.
struct Structs {
  using Item = Pair<>;
  static Item pack(LoneSum&, int a, int b) { return {a, b}; }
  static void handle(LoneSum& sum, const Item& item) { sum.take(item); }
};

template <class Form>
struct Moodycamel {
  /// `token` is a consumer's token, or nothing.
  template <class... Token>
  void receive(std::size_t count, Token&... token) {
    receive_all(count, [&] {
      const std::size_t taken = queue.try_dequeue_bulk(token..., batch.begin(), batch.size());
      for (std::size_t at = 0; at < taken; ++at) Form::handle(sum, batch[at]);
      return taken;
    });
  }

  LoneSum sum;
  moodycamel::ConcurrentQueue<typename Form::Item> queue{std::size_t{1} << 15};
  std::vector<typename Form::Item> batch = std::vector<typename Form::Item>(256);
};

template <class Form>
void through_moodycamel(benchmark::State& state, std::size_t count) {
  Moodycamel<Form> side;
  moodycamel::ProducerToken producer(side.queue);
  moodycamel::ConsumerToken consumer(side.queue);
  const auto post = [&](int a, int b) { side.queue.enqueue(producer, Form::pack(side.sum, a, b)); };
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread thread = poster(count, post);
    side.receive(count, consumer);
  }
  expect_calls(state, side.sum.total, count);
}

template <class Form>
void jobs_through_moodycamel(benchmark::State& state, std::size_t count) {
  Moodycamel<Form> side;
  const auto post = [&side](int a, int b) { side.queue.enqueue(Form::pack(side.sum, a, b)); };
  for ([[maybe_unused]] const auto round : state) {
    const std::jthread threads[] = {poster(count / 2, post), poster(count / 2, post)};
    side.receive(count);
  }
  expect_calls(state, side.sum.total, count);
}
#endif

const Section rows(40, [] {
  for (const std::size_t count : {500000U, 5000000U}) {
    Work& row = work(grouped(count) + " events to another thread (each)", double(count));
    row.ours(sized(through_mailbox, count));
#ifdef BENCH_MOODYCAMEL
    row.peer("moodycamel", sized(through_moodycamel<Closures>, count), count == 500000 ? 0.8 : 0);
    row.peer("moodycamel, structs", sized(through_moodycamel<Structs>, count));
#else
    row.skipped("moodycamel");
#endif
  }
  Work& row = work("mailbox.post from two threads (each)", 500000);
  row.ours(sized(jobs_through_mailbox, 500000));
#ifdef BENCH_MOODYCAMEL
  row.peer("moodycamel", sized(jobs_through_moodycamel<Closures>, 500000), 1.5);
  row.peer("moodycamel, structs", sized(jobs_through_moodycamel<Structs>, 500000));
#else
  row.skipped("moodycamel");
#endif
});

}  // namespace
}  // namespace bench
