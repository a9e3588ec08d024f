#include "identity_shared.hpp"
#include "support/fixtures.hpp"

namespace a {
struct Hit {};
DECLARE_EVENT_TRAIT(Used, int);
}  // namespace a
namespace b {
struct Hit {};
DECLARE_EVENT_TRAIT(Used, int);
}  // namespace b

struct Scoped {};

namespace {

struct Hidden {};
template <class T>
struct Changed {};

struct Identity : BusTest {};

TEST_F(Identity, NamespacesAndTemplateArgumentsTellEventsApart) {
  bus.subscribe<a::Hit>(note('a'));
  bus.subscribe<b::Hit>(note('b'));
  bus.subscribe<a::Used>(note('c'));
  bus.subscribe<b::Used>(note('d'));
  bus.subscribe<Changed<int>>(note('e'));
  bus.subscribe<Changed<unsigned>>(note('f'));
  bus.raise(b::Hit{});
  bus.raise<a::Used>(1);
  bus.raise(Changed<unsigned>{});
  EXPECT_EQ(log, "bcf");
}

TEST_F(Identity, AnonymousNamespacesDifferAndSharedHeadersAgree) {
  int hidden_calls = 0;
  int shared_calls = 0;
  subscribe_elsewhere(bus, hidden_calls, shared_calls);
  bus.subscribe<Hidden>(note('a'));
  bus.raise(Hidden{});
  raise_hidden_elsewhere(bus);
  bus.raise<game::Shared>(1);
  EXPECT_EQ(log, "a");
  EXPECT_EQ(hidden_calls, 1);
  EXPECT_EQ(shared_calls, 1);
}

TEST_F(Identity, LocalScopesDiffer) {
  bus.subscribe<Scoped>(note('g'));
  {
    struct Scoped {};
    bus.subscribe<Scoped>(note('a'));
    bus.subscribe<Changed<Scoped>>(note('x'));
  }
  {
    struct Scoped {};
    bus.subscribe<Scoped>(note('b'));
    bus.raise(Scoped{});
    bus.raise(Changed<Scoped>{});
  }
  bus.raise(Scoped{});
  EXPECT_EQ(log, "bg");
}

TEST_F(Identity, ConstDoesNotMakeAnotherEvent) {
  bus.subscribe<const Ping>(note('a'));
  const Ping ping = {1};
  bus.raise(ping);
  EXPECT_EQ(log, "a");
}

TEST(Spellings, OfAnyCompilerGiveOneName) {
  for (const char* spelled :
       {"const char* ev::detail::spell() [with T = game::Hit<int [2]>]",
        "const char *ev::detail::spell() [T = game::Hit<int [2]>]",
        "const char *__cdecl ev::detail::spell<struct game::Hit<int [2]> >(void) noexcept"}) {
    EXPECT_EQ(ev::detail::TypeName(spelled).text(), "game::Hit<int [2]>");
  }
}

}  // namespace
