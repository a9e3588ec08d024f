// Events by name: listing, reading, raising, posting and subscribing.
#include "exposed.hpp"

struct Foreign {
  int width;
};
EVENTSYS_FIELDS_OF(Foreign, it.width);

#if EVENTSYS_STANDARD >= 201703L
struct Choices {
  std::optional<int> maybe;
  std::variant<int, std::string> either;
  EVENTSYS_FIELDS(maybe, either);
};
#endif

namespace {

std::string signature_of(const std::vector<ev::FieldInfo>& fields) {
  std::string text;
  for (const ev::FieldInfo& field : fields) {
    text += (text.empty() ? "" : ", ") + field.type + (field.writable ? "&" : "") +
            (field.name.empty() ? "" : " " + field.name);
  }
  return text;
}

struct ByName : Exposed {
  ev::ExposedEvent listed(const std::string& name) const {
    for (const ev::ExposedEvent& event : catalog.events()) {
      if (event.name == name) return event;
    }
    ADD_FAILURE() << name << " is not listed";
    return ev::ExposedEvent();
  }
};

TEST_F(ByName, ListsEventsInOrderUnderTheirWireNames) {
  catalog.expose<Renamed>();
  catalog.expose<Mood>();
  catalog.declare("mod.Storm", {"wind"});
  for (const ev::ExposedEvent& event : catalog.events()) log += event.name + " ";
  EXPECT_EQ(log, "Attack Chat Damage Everything Mood Priced Tree mod.Storm world.Reset ");
}

TEST_F(ByName, ListsFieldsWithTheirTypes) {
  catalog.expose<Foreign>();
  catalog.declare("mod.Storm", {"wind"});
  EXPECT_EQ(signature_of(listed("Everything").fields),
            "bool flag, int8 tiny, int64 lowest, uint64 highest, double real, Mood mood, "
            "int32 wait, bytes bytes, array<int16, 2> two, list<Spot> path, list<int32> unique, "
            "map<string, int32> stock, pairs<int32, bool> repeats, tuple<int32, string> both");
  EXPECT_EQ(signature_of(listed("Attack").fields.at(1).fields), "float& x, float& y");
  EXPECT_EQ(signature_of(listed("Priced").fields), "string, int32&");
  EXPECT_EQ(signature_of(listed("Tree").fields), "list<Tree> children");
  EXPECT_EQ(signature_of(listed("Foreign").fields), "int32 width");
  EXPECT_EQ(signature_of(listed("mod.Storm").fields), "any wind");
  EXPECT_EQ(listed("Damage").fields.at(0).initial, Value(1));
}

TEST_F(ByName, ReadsEveryTypeAndRaisesItBackUnchanged) {
  std::vector<Value> heard;
  catalog.subscribe("Everything", [&](const Value& fields) { heard.push_back(fields); });
  bus.raise(everything());
  ASSERT_EQ(heard.size(), 1U);
  EXPECT_EQ(heard[0].to_string(),
            "{flag: true, tiny: -128, lowest: -9223372036854775808, highest: 18446744073709551615, "
            "real: 0.1, mood: 1, wait: 3, bytes: \"a\\x00b\", two: [4, 5], path: [{x: 1.5, y: 0}], "
            "unique: [1, 2], stock: {gold: 7}, repeats: [[1, true], [1, false]], "
            "both: [6, \"six\"]}");
  const Value first = heard[0];
  catalog.raise("Everything", first);
  catalog.post("Everything", first);
  bus.drain();
  EXPECT_EQ(heard, std::vector<Value>(3, first));
}

#if EVENTSYS_STANDARD >= 201703L
TEST_F(ByName, TakesOptionalsAndVariants) {
  catalog.expose<Choices>();
  log_fields("Choices");
  bus.raise(Choices());
  catalog.raise("Choices", Value::map({{"maybe", 4}, {"either", Value::list({1, "b"})}}));
  EXPECT_EQ(log, R"({maybe: nil, either: [0, 0]}{maybe: 4, either: [1, "b"]})");
  catalog.raise("Choices", Value::map({{"either", Value::list({2, 0})}}));
  EXPECT_TRUE(errors.one_with("Choices.either: expected an index from 0 to 1"));
}
#endif

TEST_F(ByName, ReachesTypedListenersAtAKeyAndKeepsDefaults) {
  bus.at(7).subscribe<Damage>([this](const Damage& damage) {
    log += std::to_string(damage.amount) + damage.source;
    return ev::Flow::stop;
  });
  EXPECT_FALSE(catalog.raise("Damage", Value::map({{"amount", 5}})));
  EXPECT_TRUE(catalog.raise("Damage", Value::map({{"source", "a"}}), 7));
  catalog.post("Damage", Value::map({{"source", "b"}, {"amount", 2.0}}), 7);
  EXPECT_EQ(log, "1a");
  bus.drain();
  EXPECT_EQ(log, "1a2b");
}

TEST_F(ByName, TakesATraitsParametersByPosition) {
  catalog.expose<Mood>();
  bus.subscribe<Chat>(
      [this](int from, const std::string& said) { log += said + char('0' + from); });
  bus.subscribe<Mood>([this](Mood mood) { log += mood == Mood::angry ? "!" : "."; });
  log_fields("Chat");
  catalog.raise("Chat", Value::list({3, "hi"}));
  catalog.raise("Mood", Value::list({Mood::angry}));
  EXPECT_EQ(log, "hi3[3, \"hi\"]!");
}

TEST_F(ByName, HandsBackWhatHandlersWrote) {
  bus.subscribe<Attack>([](Attack& attack) { attack.amount *= 2; });
  bus.subscribe<Priced>([](const std::string&, int& price) { price += 30; });
  Value result;
  catalog.raise("Attack", Value::map({{"amount", 4}}), {}, result);
  EXPECT_EQ(result["amount"], Value(8));
  catalog.raise("Priced", Value::list({"axe", 1}), {}, result);
  EXPECT_EQ(result, Value::list({"axe", 31}));
  catalog.post("Priced", Value::list({"axe", 1}));
  EXPECT_TRUE(errors.one_with("Priced cannot be posted"));
}

TEST_F(ByName, SubscribesWithKeysOptionsAndFlow) {
  bus.subscribe<Damage>(note('t'));
  const auto stop = [](const Value& e) {
    return e["amount"] == 9 ? ev::Flow::stop : ev::Flow::pass;
  };
  catalog.subscribe("Damage", stop, {}, ev::priority(1));
  catalog.subscribe("Damage", [this] { log += 'k'; }, 7, ev::once);
  Damage damage;
  bus.at(7).raise(damage);
  bus.at(7).raise(damage);
  damage.amount = 9;
  EXPECT_TRUE(bus.raise(damage));
  EXPECT_EQ(log, "ktt");
}

TEST_F(ByName, ReadsAPayloadForAnObserver) {
  struct Reader : ev::Observer {
    void on_raise_begin(const ev::RaiseInfo& raise) noexcept override {
      test->log += test->catalog.read(raise).to_string();
    }
    ByName* test = nullptr;
  } reader;
  reader.test = this;
  const ev::ScopedConnection watching = bus.observe(reader);
  bus.raise<Chat>(1, "a");
  bus.raise(Ping{});
  bus.post(Damage());
  bus.drain();
  EXPECT_EQ(log, R"([1, "a"]nil{amount: 1, source: ""})");
}

TEST_F(ByName, NamesEachMistakeAndRaisesNothing) {
  struct Mistake {
    const char* event;
    Value fields;
    const char* error;
  };
  const auto one = [](const char* name, const Value& value) { return Value::map({{name, value}}); };
  const Mistake mistakes[] = {
      {"damge", Value(), "no event is exposed as damge. The nearest is Damage."},
      {"Damage", one("amuont", 1), "Damage has no field amuont. The nearest is amount."},
      {"Damage", one("amount", "5"), "Damage.amount: expected an integer from"},
      {"Damage", one("amount", 1.5), "but found 1.5."},
      {"Damage", one("amount", 2147483648), "from -2147483648 to 2147483647 but found 2147483648."},
      {"Damage", one("source", 1), "Damage.source: expected text but found 1."},
      {"Damage", Value::list({1}), "Damage: expected fields by name but found a list of 1."},
      {"Damage", Value::map({{"amount", 1}, {"amount", 2}}), "amount is given twice"},
      {"Attack", one("from", one("z", 1)), "Attack.from has no field z. The nearest is x."},
      {"Attack", one("from", one("x", 1e39)), "Attack.from.x: expected a number within"},
      {"Attack", one("attacker", -1), "from 0 to 18446744073709551615 but found -1."},
      {"Attack", one("tags", Value::list({"a", true})), "Attack.tags[2]: expected text"},
      {"Everything", one("flag", 1), "Everything.flag: expected a boolean"},
      {"Everything", one("mood", 256), "from 0 to 255 but found 256."},
      {"Everything", one("two", Value::list({1, 2, 3})), "expected at most 2 values"},
      {"Everything", one("unique", Value::list({1, 1})), "it holds one key twice"},
      {"Everything", one("stock", one("gold", "x")), "Everything.stock[\"gold\"]: expected"},
      {"Chat", Value::list({"hi"}), "Chat[1]: expected an integer"},
      {"Chat", Value::list({1, "a", 2}), "Chat: expected at most 2 values"}};
  for (const ev::ExposedEvent& event : catalog.events()) log_fields(event.name);
  for (const Mistake& mistake : mistakes) {
    catalog.raise(mistake.event, mistake.fields);
    EXPECT_TRUE(errors.one_with(mistake.error)) << mistake.error;
    catalog.post(mistake.event, mistake.fields);
    EXPECT_TRUE(errors.one_with(mistake.error)) << mistake.error;
  }
  bus.drain();
  EXPECT_EQ(log, "");
  EXPECT_FALSE(log_fields("Chta").connected());
  EXPECT_TRUE(errors.one_with("The nearest is Chat."));
}

TEST_F(ByName, NestsThirtyTwoDeepAndNoMore) {
  Value deepest;
  catalog.subscribe("Tree", [&](const Value& tree) { deepest = tree, log += 't'; });
  bus.raise(tree_of_depth(16));
  catalog.raise("Tree", Value(deepest));
  EXPECT_EQ(errors.count(), 0U);
  bus.raise(tree_of_depth(17));
  EXPECT_TRUE(errors.one_with("nested more than 32 deep"));
  catalog.raise("Tree", Value::map({{"children", Value::list({deepest})}}));
  EXPECT_TRUE(errors.one_with("nested more than 32 deep"));
  EXPECT_EQ(log, "tt");
}

TEST_F(ByName, DeclaredEventsAreRaisedPostedAndTracedUnderTheirOwnNames) {
  const ev::Tracer tracer(bus);
  catalog.declare("mod.Storm", {"wind", "where"});
  catalog.declare("mod.Calm", {});
  log_fields("mod.Storm", 2);
  catalog.raise("mod.Storm", Value::map({{"where", Value::list({1, "x"})}}), 2);
  catalog.post("mod.Storm", Value::map({{"wind", 0.5}}), 2);
  catalog.post("mod.Calm", Value::map({}));
  bus.drain();
  EXPECT_EQ(log, R"({wind: nil, where: [1, "x"]}{wind: 0.5, where: nil})");
  EXPECT_HOLDS(dot_of(tracer), "mod.Storm\\n2 raises");
  EXPECT_HOLDS(dot_of(tracer), "mod.Calm\\n1 raise\\n1 unheard");
  catalog.raise("mod.Storm", Value::map({{"wnid", 1}}));
  EXPECT_TRUE(errors.one_with("mod.Storm has no field wnid. The nearest is wind."));
}

}  // namespace
