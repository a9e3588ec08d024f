// A child process that cannot outlive its owner.
#pragma once

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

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
    id_ = ::fork();
    if (id_ < 0) throw std::runtime_error("cannot start " + arguments[0]);
    if (id_ != 0) return;
#if defined(__linux__)
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    ::execv(argv[0], argv.data());
    ::_exit(127);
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

 private:
  pid_t id_ = 0;
  int status_ = 0;
};
