// Runs other programs for a test.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <string>

/// What a command prints, warnings included. It must succeed.
inline std::string output_of(const std::string& command) {
  std::string text;
  FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  for (int c = 0; pipe != nullptr && (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  EXPECT_TRUE(pipe != nullptr && pclose(pipe) == 0) << command << "\n" << text;
  return text;
}

struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(testing::TempDir() + "eventsys-" + std::to_string(getpid()) + "-" + name) {}
  ~ScratchFile() { std::remove(path.c_str()); }

  std::string quoted() const { return "'" + path + "'"; }
  std::string text() const { return output_of("cat " + quoted()); }

  std::string path;
};
