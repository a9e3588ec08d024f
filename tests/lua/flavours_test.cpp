// What differs between builds of Lua: the size of its numbers, and LuaJIT's FFI.
#include "scripted.hpp"

namespace {

using Flavour = Scripted;

TEST_F(Flavour, PassesIntegersAndKeysOfEverySizeExactly) {
  RUN_LUA(R"(
    events.on('Everything', function(e, key)
      events.post('Attack', {attacker = e.highest}, key)
      events.post('Attack', {attacker = e.highest}, e.lowest)
    end))");
  std::vector<std::uint64_t> heard;
  bus.subscribe<Attack>([&](const Attack& attack) {
    heard.insert(heard.end(), {attack.attacker, bus.current_key().value()});
  });
  for (const int power : {24, 31, 32, 53, 62}) {
    for (const std::int64_t offset : {-1, 0, 1}) {
      Everything all;
      all.lowest = -((std::int64_t{1} << power) + offset);
      all.highest = static_cast<std::uint64_t>(-all.lowest);
      heard.clear();
      bus.at(all.highest).raise(all);
      bus.drain();
      EXPECT_EQ(heard, (std::vector<std::uint64_t>{all.highest, all.highest, all.highest,
                                                   static_cast<std::uint64_t>(all.lowest)}));
    }
  }
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Flavour, NeverTakesARoundedFloatForAnInteger) {
  log_fields("Damage");
  const std::string error = lua.run("events.raise('Damage', {amount = 2^24 + 1})");
  EXPECT_HOLDS(error + log, sizeof(lua_Number) == 4 ? "may have been rounded" : "16777217");
}

#if LUA_VERSION_NUM == 501
ev::Bus* bus_of_ffi = nullptr;

int raise_through_ffi(int amount) {
  Damage damage;
  damage.amount = amount;
  if (amount % 7 == 0) bus_of_ffi->raise(damage);  // Seldom, so that the loop could be compiled.
  return amount;
}

TEST_F(Flavour, HandlesWhatAHotLoopRaisesThroughTheFfi) {
  bus_of_ffi = &bus;
  lua_pushlightuserdata(lua, reinterpret_cast<void*>(&raise_through_ffi));
  lua_setglobal(lua, "address");
  const std::string loop = R"(
    local ffi = require 'ffi'
    local raise = ffi.cast('int (*)(int)', address)
    local heard, returned = 0, 0
    events.on('Damage', function(e) heard = heard + 1 end)
    local function loop() for i = 1, 2000 do returned = returned + raise(i) end end
    coroutine.wrap(loop)()
    loop()
    return heard .. ' ' .. returned)";
  EXPECT_EQ(lua.run(loop), "570 4002000");
}
#endif

}  // namespace
