// Cycles that run through scripts' handlers.
#include <sstream>

#include "scripted.hpp"

namespace {

struct ScriptCycle : Scripted {
  ScriptCycle() {
    lua.run(R"(
      calls = 0
      -- Calls `action` under so many pcalls.
      function under(levels, action)
        if levels == 0 then return action() end
        pcall(under, levels - 1, action)
      end
      function link(from, to, branch)
        events.on(from, function()
          calls = calls + 1
          if calls > 20000 then return end
          for i = 1, 3 do branch(function() events.raise(to) end) end
        end)
      end
      function plain(action) action() end)");
  }

  static std::string step(int at) { return "Step" + std::to_string(at); }

  /// Each of `length` events raises the next three times. The first `in_cpp` have a C++ handler.
  void make_ring(int length, const std::string& branch, int in_cpp = 0) {
    for (int at = 0; at < length; ++at) catalog.declare(step(at), {});
    for (int at = 0; at < length; ++at) {
      const std::string next = step((at + 1) % length);
      if (at >= in_cpp) {
        std::ostringstream code;
        code << "link('" << step(at) << "', '" << next << "', " << branch << ")";
        RUN_LUA(code.str());
        continue;
      }
      catalog.subscribe(step(at), [this, next] {
        for (int count = 0; count < 3 && ++cpp_calls < 50000; ++count) catalog.raise(next, {});
      });
    }
  }

  testing::AssertionResult ends_promptly() {
    lua.run("calls = 0");
    cpp_calls = 0;
    catalog.raise(step(0), {});
    const int in_lua = std::stoi(lua.run("return calls"));
    if (in_lua > 1 && in_lua < 5000 && cpp_calls < 20000) return testing::AssertionSuccess();
    return testing::AssertionFailure() << in_lua << " in Lua, " << cpp_calls << " in C++";
  }

  int cpp_calls = 0;
};

TEST_F(ScriptCycle, EndsWithOneErrorHoweverItIsCaught) {
  const char* const branches[] = {"plain",
                                  "pcall",
                                  "function(f) under(9, f) end",
                                  "function(f) under(40, f) end",
                                  "function(f) coroutine.resume(coroutine.create(f)) end",
                                  "function(f) coroutine.wrap(function() under(150, f) end)() end"};
  for (const char* branch : branches) {
    for (const int length : {1, 2, 50}) {
      host.reset();
      host.reset(new ev::LuaHost(catalog, lua));
      make_ring(length, branch);
      for (int again = 0; again < 2; ++again) {
        EXPECT_TRUE(ends_promptly()) << branch << length;
        EXPECT_TRUE(errors.one_with("Post one of them")) << branch << length;
      }
    }
  }
}

TEST_F(ScriptCycle, EndsThoughMostOfItIsInCpp) {
  make_ring(80, "pcall", 40);
  EXPECT_TRUE(ends_promptly());
  EXPECT_TRUE(errors.one_with("Step40 -> Step41"));
}

TEST_F(ScriptCycle, EndsThoughItRunsThroughSeveralCatalogs) {
  std::vector<std::unique_ptr<ev::Catalog>> catalogs;
  std::vector<std::unique_ptr<ev::LuaHost>> hosts;
  for (int at = 0; at < 8; ++at) {
    catalogs.emplace_back(new ev::Catalog(bus));
    for (const int own : {at, (at + 1) % 8}) catalogs.back()->declare(step(own), {});
    hosts.emplace_back(new ev::LuaHost(*catalogs.back(), lua));
    RUN_LUA("events.on('" + step(at) + "', function() calls = calls + 1 for i = 1, 2 do " +
            "if calls < 9999 then pcall(events.raise, '" + step((at + 1) % 8) + "') end end end)");
  }
  catalog.declare(step(0), {});
  EXPECT_TRUE(ends_promptly());
  EXPECT_TRUE(errors.one_with("Step7 -> Step0"));
}

TEST_F(ScriptCycle, EndsThoughItOnlyCatchesUp) {
  const ev::Connection retention = bus.retain<Damage>();
  bus.raise(Damage());
  RUN_LUA(R"(
    function again()
      calls = calls + 1
      for i = 1, calls < 9999 and 2 or 0 do events.on('Damage', again, {catch_up = true, once = true}) end
    end
    again())");
  EXPECT_EQ(lua.run("return calls < 200"), "true");
  bus.subscribe<Damage>(note('d'));
  bus.raise(Damage());
  EXPECT_EQ(log, "d");
}

TEST_F(ScriptCycle, EndsNeitherTheFrameNorOtherEventsByDefault) {
  bus.set_error_handler(nullptr);
  make_ring(2, "plain");
  bus.subscribe<Chat>(note('c'));
  RUN_LUA("events.on('Damage', function() events.raise('Step0') events.raise('Chat') end)");
  bus.subscribe<Damage>(note('d'));
  testing::internal::CaptureStderr();
  bus.raise(Damage());
  EXPECT_EQ(occurrences(testing::internal::GetCapturedStderr(), "Step0 -> Step1"), 1U);
  EXPECT_EQ(log, "cd");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(ScriptCycle, EndsThoughTheErrorHandlerThrows) {
  bus.set_error_handler([](const ev::Error& error) { throw error; });
  make_ring(50, "pcall");
  EXPECT_TRUE(ends_promptly());
}
#endif

}  // namespace
