// The memory that subscriptions take, with the heap's own overhead.
#include <malloc.h>

#include <cmath>

#include "workload.hpp"

namespace bench {
namespace {

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Figure per_object(double heap_before, std::size_t count, double at_most) {
  return Figure{(heap_bytes() - heap_before) / static_cast<double>(count), "B", at_most, "", 0};
}

Figure methods(bool unsubscribes_one, double at_most) {
  std::vector<Sum<>> sums(100000);
  const double before = heap_bytes();
  ev::Bus bus;
  for (Sum<>& sum : sums) bus.subscribe<Added>(&sum, &Sum<>::add);
  if (unsubscribes_one) bus.unsubscribe<Added>(sums.data());
  return per_object(before, sums.size(), at_most);
}

Figure signals() {
  std::vector<Sum<>> sums(20000);
  const double before = heap_bytes();
  std::vector<ev::SpecEvent<Added>> all(sums.size());
  for (std::size_t at = 0; at < sums.size(); ++at) all[at].Bind(&sums[at], &Sum<>::add);
  const Figure each = per_object(before, sums.size(), 192);
  return Figure{std::round(each.ours), each.unit, each.at_most, "", 0};
}

Figure keyed_listeners() {
  struct Entity : ev::Listener {
    void hear(int, int) {}
  };
  const double before = heap_bytes();
  ev::Bus bus;
  std::vector<Entity> all(20000);
  for (std::size_t key = 0; key < all.size(); ++key) {
    bus.at(key).subscribe<Added>(&all[key], &Entity::hear);
  }
  return per_object(before, all.size(), 256);
}

const Section rows(25, [] {
  figure("Memory per method subscription, at 100,000", [] { return methods(false, 96); });
  figure("Memory for the same, once indexed by object", [] { return methods(true, 0); });
  figure("Memory of a SpecEvent with one listener", signals);
  figure("Memory of a Listener with one key, at 20,000", keyed_listeners);
});

}  // namespace
}  // namespace bench
