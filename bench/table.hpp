// The table that the benchmarks fill in. A file adds its rows during static initialisation:
//
//   const bench::Section rows(10, [] {
//     bench::work("Raise to 1 listener").ours(raise_one).peer("EnTT", entt_raise_one, 0.75);
//   });
//
// Every side runs for many short rounds in random order, and its best round counts. report.cpp
// takes the median over several such runs.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

namespace bench {

using Body = std::function<void(benchmark::State&)>;

/// Registers rows. Sections appear in the order of their `position`.
struct Section {
  Section(int position, void (*add_rows)());
};

/// One piece of work, done by eventsys and by its peers.
class Work {
 public:
  Work(std::string title, double operations);

  /// Sets the number of rounds for the sides that are added afterwards.
  Work& rounds(int count);
  /// Work that eventsys does in several forms has a row, and a mean, for each.
  Work& ours(Body body, const std::string& form = "");
  /// `at_most` is the target for our time divided by the peer's; 0 if there is none.
  Work& peer(const std::string& name, Body body, double at_most = 0);
  /// Names a peer that is not installed.
  Work& skipped(const std::string& name);
  /// Sets the target for the peers that are added afterwards with none of their own.
  Work& each_at_most(double ratio);
  /// Sets a target for our time per operation.
  Work& at_most_ns(double limit);
  /// Counts the ratio towards a geometric mean, which follows the last of its rows.
  Work& in_mean(std::string title, double at_most);

  /// The best time per operation of a peer, or of ours; 0 if it did not run.
  double best_ns(const std::string& side = "eventsys") const;

  void print() const;

 private:
  struct Peer {
    std::string name;
    double at_most;
    bool installed;
  };

  void add_side(const std::string& name, Body body) const;
  void print(const std::string& form) const;

  std::string title_;
  double operations_;
  int rounds_ = 0;  // 0 leaves it to the command line.
  double each_at_most_ = 0;
  double at_most_ns_ = 0;
  std::string mean_;
  double mean_at_most_ = 0;
  std::vector<std::string> forms_;  // Each as it ends a title.
  std::vector<Peer> peers_;
};

/// Adds a piece of work, one iteration of which does `operations` operations.
Work& work(const std::string& title, double operations = 1);

/// A result that Google Benchmark does not time. Fields that do not apply stay empty or 0.
struct Figure {
  double ours = 0;  ///< 0 leaves the row out.
  std::string unit;
  double at_most = 0;  ///< For the ratio if there is a peer, else for `ours`.
  std::string peer;
  double peers = 0;  ///< 0 if the peer is not installed.
};

/// Adds a row that is measured or derived after all rounds have run.
void figure(const std::string& title, std::function<Figure()> measure);

/// Hides where a pointer leads, so that the compiler cannot see through what is done with it.
template <class T>
T* opaque(T* pointer) {
  asm volatile("" : "+r"(pointer) : : "memory");
  return pointer;
}

}  // namespace bench
