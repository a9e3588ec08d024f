// What may be stored for later, and what would be sliced.
#include <eventsys/timers.hpp>

#include "support/fixtures.hpp"

#if !defined(__EMSCRIPTEN__)
#include <eventsys/mailbox.hpp>
#endif
#if __cplusplus >= 201703L
#include <string_view>
#endif

namespace {

struct Input {
  Input() = default;
  Input(const Input&) = default;
  virtual ~Input() = default;
};
struct KeyInput : Input {};
DECLARE_EVENT_TRAIT(Pressed, int, const Input&);

struct Storing : BusTest {};

#if EVENTSYS_HAS_RTTI
TEST_F(Storing, DerivedObjectBehindItsBaseIsAnErrorOnEveryRoute) {
  Errors errors(bus);
  ev::Timers timers(bus);
  const KeyInput key{};
  const Input& input = key;
  bus.post(Input());
  bus.post<Pressed>(1, Input());
  EXPECT_EQ(errors.count(), 0U);

  bus.post(input);
  EXPECT_TRUE(errors.one_with("Input cannot be stored"));
  bus.at(1).post<Pressed>(1, input);
  EXPECT_TRUE(errors.one_with("would slice it"));
  bus.post_latest(input);
  timers.after(std::chrono::seconds(1), input);
  EXPECT_EQ(errors.count(), 2U);
  EXPECT_EQ(bus.pending() + timers.pending(), 2U);
#if EVENTSYS_HAS_EXCEPTIONS && !defined(__EMSCRIPTEN__)
  ev::Mailbox mailbox(bus);
  EXPECT_THROW(mailbox.sender().post(input), ev::Error);
#endif
}
#endif

TEST_F(Storing, TraitsValuesKeepTheirAlignment) {
  struct alignas(64) Block {
    int value;
  };
  DECLARE_EVENT_TRAIT(Placed, char, const Block&, std::string);
  bus.subscribe<Placed>([&](char first, const Block& block, const std::string& rest) {
    if (reinterpret_cast<std::uintptr_t>(&block) % 64 == 0) log += first + rest;
  });
  for (int key = 0; key < 3; ++key) bus.at(key).post<Placed>('a', Block{1}, "b");
  bus.drain();
  EXPECT_EQ(log, "ababab");
}

struct Unseen;

TEST_F(Storing, ChecksLetIncompleteVolatileAndOwningArgumentsPass) {
  struct Bytes {
    Bytes(std::string text) : own(std::move(text)) {}
    void remove_prefix(std::size_t count) { own.erase(0, count); }
    std::string own;
  };
  struct Pointing {
    Unseen& unseen;
    Bytes bytes;
  };
  DECLARE_EVENT_TRAIT(Sent, int, Bytes);
  const volatile int number = 1;
  bus.post<Sent>(number, std::string("a"));
  bus.post<Pointing>(reinterpret_cast<Unseen&>(log), std::string("b"));
  EXPECT_EQ(bus.drain(), 2U);
}

#if __cplusplus >= 201703L
TEST_F(Storing, ViewsOfWhatLivesOnAndOwnersOfTemporariesAreFine) {
  DECLARE_EVENT_TRAIT(Viewing, std::string_view, std::string);
  struct Mixed {
    std::string_view view;
    std::string own;
  };
  struct Copying {
    explicit Copying(std::string_view text) : own(text) {}
    std::string own;
  };
  bus.subscribe<Viewing>([&](std::string_view a, const std::string& b) { (log += a) += b; });
  bus.subscribe<Mixed>([&](const Mixed& mixed) { (log += mixed.view) += mixed.own; });
  bus.subscribe<Copying>([&](const Copying& copying) { log += copying.own; });
  const std::string lasting = "a";
  bus.post<Viewing>(lasting, std::string("b"));
  bus.post<Viewing>(std::string_view("c"), "d");
  bus.post<Mixed>("e", std::string("f"));
  bus.post<Copying>(std::string("g"));
  bus.drain();
  bus.raise<Viewing>(std::string("h"), "i");
  EXPECT_EQ(log, "abcdefghi");
}
#endif

}  // namespace
