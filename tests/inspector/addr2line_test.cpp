// The inspector beside an addr2line that does not answer until it is told to.
#include "inspecting.hpp"

#if EVENTSYS_HAS_SYMBOLISER
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>

#include "trace/programs.hpp"

namespace {

/// It stops in the middle of its first answer. Whatever waits for it is ended by an alarm.
struct StalledAddr2line : Inspecting {
  StalledAddr2line() {
    EXPECT_TRUE(pipe(stalled) == 0 && pipe(gate) == 0);
    fcntl(gate[1], F_SETFD, FD_CLOEXEC);
    std::ofstream(script.path) << "#!/bin/sh\necho $7; printf late_; echo >/dev/fd/" << stalled[1]
                               << "\nread line </dev/fd/" << gate[0]
                               << "\necho 'name(int)'; echo late.cpp:12\n";
    chmod(script.path.c_str(), S_IRWXU);
    setenv("EVENTSYS_ADDR2LINE", script.path.c_str(), 1);
    alarm(60);
  }
  ~StalledAddr2line() override {
    alarm(0);
    unsetenv("EVENTSYS_ADDR2LINE");
    for (const int file : {stalled[0], stalled[1], gate[0], gate[1]}) close(file);
  }

  void await_stall() const {
    char sign = 0;
    ASSERT_EQ(read(stalled[0], &sign, 1), 1);
  }

  void answer_and_await(const char* text) {
    ASSERT_EQ(write(gate[1], "\n", 1), 1);
    while (screen.text().find(text) == std::string::npos) {
    }
  }

  static void hear(const Ping&) {}

  const ScratchFile script{"addr2line"};
  int stalled[2] = {};
  int gate[2] = {};
};

TEST_F(StalledAddr2line, HoldsUpNoFrameOfTheListeners) {
  listen<Ping>(1, &hear);
  screen.click("Ping");
  await_stall();
  EXPECT_HOLDS(screen.text(), "|a function|game.cpp:1");
  answer_and_await("|late_name|game.cpp:1");
}

TEST_F(StalledAddr2line, HoldsUpNoFrameOfTheLog) {
  bus.raise(Ping{});
  screen.click("Log");
  screen.click("Ping");
  await_stall();
  EXPECT_HOLDS(screen.text(), "+0x");
  answer_and_await("Ping: raise from late.cpp:12 (late_name)");
}

TEST_F(StalledAddr2line, DoesNotHoldUpTheInspectorsEnd) {
  listen<Ping>(1, &hear);
  screen.click("Ping");
  await_stall();
  each_frame = [this] { inspector.reset(); };
  EXPECT_LACKS(screen.text(), "Ping");
}

}  // namespace
#endif
