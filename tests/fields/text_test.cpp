// Names and text that come from outside.
#include <gtest/gtest.h>

#include <eventsys/detail/fields/wire_name.hpp>
#include <eventsys/value.hpp>
#include <string>

namespace {

TEST(WireNames, AreWordsWithSingleDotsBetween) {
  const auto is_name = [](const std::string& name) {
    return ev::detail::is_wire_name(ev::detail::text_of(name));
  };
  for (const char* name : {"", ".", "a.", ".a", "a..b", "*", "a.>"})
    EXPECT_FALSE(is_name(name)) << name;
  EXPECT_FALSE(is_name(std::string(129, 'a')));
  EXPECT_TRUE(is_name(std::string(128, 'a')));
  EXPECT_TRUE(is_name("combat.Damage-2_b"));
}

TEST(Text, IsShownAsItIsOnlyWhereItIsPrintableUtf8) {
  for (const std::string text :
       {"~", "\xc2\xa0", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"}) {
    EXPECT_EQ(ev::Value(text).to_string(), '"' + text + '"');
  }
  const char* const cases[][2] = {{"\x1f\x7f", R"("\x1f\x7f")"},  // Controls.
                                  {"\xc2\x9f", R"("\xc2\x9f")"},
                                  {"\xe0\x9f\xbf", R"("\xe0\x9f\xbf")"},          // Overlong.
                                  {"\xed\xa0\x80", R"("\xed\xa0\x80")"},          // A surrogate.
                                  {"\xf4\x90\x80\x80", R"("\xf4\x90\x80\x80")"},  // Past the last.
                                  {"\xe2\x82", R"("\xe2\x82")"}};                 // Cut.
  for (const auto& each : cases) EXPECT_EQ(ev::Value(each[0]).to_string(), each[1]);
}

}  // namespace
