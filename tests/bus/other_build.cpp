// A debug build with RTTI, beside a library that was built for release and without RTTI.
#include <cstdio>
#include <eventsys/bus.hpp>
#include <thread>

struct Ping {};
struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {};

int main() {
  ev::Bus bus;
  bus.set_error_handler([](const ev::Error& error) { std::puts(error.what()); });
  bus.subscribe<Ping>([&bus] { std::thread([&bus] { bus.drain(); }).join(); });
  bus.raise(Ping{});

  bus.subscribe<Derived>([] {});
  const Derived derived;
  bus.raise<Base>(derived);
}
