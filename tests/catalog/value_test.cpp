#include <limits>

#include "exposed.hpp"

namespace {

TEST(Values, HoldEachKindExactly) {
  EXPECT_EQ(Value().kind(), Value::Kind::none);
  EXPECT_TRUE(Value(true).as_bool());
  EXPECT_EQ(Value(INT64_MIN).as_int(), INT64_MIN);
  EXPECT_EQ(Value(UINT64_MAX).as_uint(), UINT64_MAX);
  EXPECT_EQ(Value(-3).as_real(), -3.0);
  EXPECT_EQ(Value(Mood::angry), Value(1));
  EXPECT_EQ(Value(std::string("a\0b", 3)).as_text().size(), 3U);
  EXPECT_NE(Value(1), Value(1.0));
  EXPECT_NE(Value(-1), Value(UINT64_MAX));
  const Value nested = Value::map({{"at", Value::list({1.5, "two"})}});
  EXPECT_EQ(nested["at"][1].as_text(), "two");
}

TEST(Values, CanBeAssignedAPartOfThemselves) {
  const Value inner = Value::list({Value::list({"a", 2}), "b"});
  Value value = Value::map({{"first", inner}, {"second", 4}});
  value = value["first"];
  EXPECT_EQ(value, inner);
  static_assert(std::is_nothrow_move_constructible<Value>::value, "a vector must move them");
}

TEST(Values, ArePrintedOnOneLineWithTheFewestDigits) {
  EXPECT_EQ(Value::list({0.1, 0.1F, 1e100, -7, false, Value()}).to_string(),
            "[0.1, 0.1, 1e+100, -7, false, nil]");
  EXPECT_EQ(Value::map({{"a", "x\n\"y\""}, {2, Value::list({})}}).to_string(),
            R"({a: "x\x0a\"y\"", 2: []})");
}

using NoValue = Exposed;

TEST_F(NoValue, LeavesOutEveryFieldOfAnEventButIsNoNestedStruct) {
  catalog.declare("mod.Storm", {"wind"});
  for (const char* name : {"Damage", "Chat", "mod.Storm"}) {
    log_fields(name);
    catalog.raise(name, {});
  }
  catalog.post("Chat", {});
  bus.drain();
  EXPECT_EQ(log, R"({amount: 1, source: ""}[0, ""]{wind: nil}[0, ""])");
  catalog.raise("Attack", Value::map({{"from", Value()}}));
  EXPECT_TRUE(errors.one_with("Attack.from: expected fields by name but found nil."));
}

#if EVENTSYS_HAS_EXCEPTIONS
template <class Ask>
std::string refusal_of(Ask ask) {
  try {
    ask();
  } catch (const ev::Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Values, RefuseWhatTheyDoNotHold) {
  const Value damage = Value::map({{"amount", -5}, {"source", "trap"}});
  EXPECT_HOLDS(refusal_of([&] { damage["amuont"]; }), "no field amuont. The nearest is amount.");
  EXPECT_HOLDS(refusal_of([&] { damage["amount"].as_uint(); }), "unsigned integer in this Value");
  EXPECT_HOLDS(refusal_of([&] { damage["source"].as_real(); }), "but found \"trap\"");
  EXPECT_HOLDS(refusal_of([&] { damage[2]; }), "an item at position 2");
  EXPECT_HOLDS(refusal_of([] { Value(2.0).as_int(); }), "but found the real number 2.");
  EXPECT_HOLDS(refusal_of([] { Value(UINT64_MAX).as_int(); }), "a signed integer");
}
#endif

}  // namespace

TEST(ValueText, KeepsEveryDigitOfADoubleThatAFloatCouldHold) {
  EXPECT_EQ(Value(4294967296.0).to_string(), "4294967296");
  EXPECT_EQ(Value(100.00390625).to_string(), "100.00390625");
  EXPECT_EQ(Value(100.00390625F), Value(100.00390625));
}
