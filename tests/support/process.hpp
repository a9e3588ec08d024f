// A child process that cannot outlive its owner.
#pragma once

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#if defined(__linux__)
#include <sys/prctl.h>
#endif

class Process {
 public:
  /// Starts the program at the path `arguments[0]`.
  explicit Process(const std::vector<std::string>& arguments) {
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) {
      argv.push_back(const_cast<char*>(argument.c_str()));
    }
    argv.push_back(nullptr);
    if (!start()) return;
    ::execv(argv[0], argv.data());
    ::_exit(127);
  }

  /// Runs `work` in a copy of this process. Its result is the exit status.
  explicit Process(const std::function<int()>& work) {
    if (!start()) return;
    try {
      ::_exit(work());
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      ::_exit(126);
    }
  }

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    send(SIGKILL);
    wait();
  }

  void send(int signal_number) const {
    if (id_ != 0) ::kill(id_, signal_number);
  }

  /// Waits for its end, and returns the status as from waitpid.
  int wait() {
    if (id_ != 0) ::waitpid(id_, &status_, 0);
    id_ = 0;
    return status_;
  }

  /// Whether it has ended, so that `wait` will not block.
  bool has_ended() {
    if (id_ != 0 && ::waitpid(id_, &status_, WNOHANG) == id_) id_ = 0;
    return id_ == 0;
  }

 private:
  /// True in the child.
  bool start() {
    id_ = ::fork();
    if (id_ < 0) throw std::runtime_error("cannot start a process");
#if defined(__linux__)
    if (id_ == 0) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    return id_ == 0;
  }

  pid_t id_ = 0;
  int status_ = 0;
};
