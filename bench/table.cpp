#include "table.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <regex>
#include <utility>

namespace bench {
namespace {

std::multimap<int, void (*)()>& sections() {
  static std::multimap<int, void (*)()> all;
  return all;
}

std::deque<Work> works;
std::vector<std::function<void()>> row_printers;
std::map<std::string, double> best_ns_per_iteration;
std::regex selected(".");

/// One line for report.cpp.
void print_row(const std::string& title, const Figure& row, const std::string& mean = "",
               double mean_at_most = 0) {
  std::printf("%s\t%s\t%s\t%s\t%g\t%g\t%g\t%g\n", title.c_str(), row.peer.c_str(), row.unit.c_str(),
              mean.c_str(), row.at_most, mean_at_most, row.ours, row.peers);
}

class BestRounds : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      if (run.iterations == 0 || run.real_accumulated_time == 0) {
        std::fprintf(stderr, "%s failed\n", run.benchmark_name().c_str());
        failed = true;
        continue;
      }
      const double ns = run.GetAdjustedRealTime();
      double& best = best_ns_per_iteration.emplace(run.run_name.function_name, ns).first->second;
      best = std::min(best, ns);
    }
  }

  bool failed = false;
};

}  // namespace

Section::Section(int position, void (*add_rows)()) { sections().emplace(position, add_rows); }

Work::Work(std::string title, double operations)
    : title_(std::move(title)), operations_(operations) {}

void Work::add_side(const std::string& name, Body body) const {
  auto* const side = benchmark::RegisterBenchmark((title_ + ": " + name).c_str(), std::move(body));
  side->UseRealTime()->MinTime(0.01);
  if (rounds_ != 0) side->Repetitions(rounds_);
}

Work& Work::rounds(int count) {
  rounds_ = count;
  return *this;
}

Work& Work::ours(Body body, const std::string& form) {
  forms_.push_back(form.empty() ? "" : " (" + form + ")");
  add_side("eventsys" + forms_.back(), std::move(body));
  return *this;
}

Work& Work::peer(const std::string& name, Body body, double at_most) {
  add_side(name, std::move(body));
  peers_.push_back(Peer{name, at_most != 0 ? at_most : each_at_most_, true});
  return *this;
}

Work& Work::skipped(const std::string& name) {
  peers_.push_back(Peer{name, 0, false});
  return *this;
}

Work& Work::each_at_most(double ratio) {
  each_at_most_ = ratio;
  return *this;
}

Work& Work::at_most_ns(double limit) {
  at_most_ns_ = limit;
  return *this;
}

Work& Work::in_mean(std::string title, double at_most) {
  mean_ = std::move(title);
  mean_at_most_ = at_most;
  return *this;
}

double Work::best_ns(const std::string& side) const {
  const auto found = best_ns_per_iteration.find(title_ + ": " + side);
  return found != best_ns_per_iteration.end() ? found->second / operations_ : 0;
}

void Work::print() const {
  for (const std::string& form : forms_) print(form);
}

void Work::print(const std::string& form) const {
  const double our_ns = best_ns("eventsys" + form);
  if (our_ns == 0) return;
  if (peers_.empty() || at_most_ns_ != 0) {
    print_row(title_ + form, Figure{our_ns, "ns", at_most_ns_, "", 0});
  }
  for (const Peer& peer : peers_) {
    if (peer.installed && best_ns(peer.name) == 0) continue;
    print_row(title_ + form, Figure{our_ns, "ns", peer.at_most, peer.name, best_ns(peer.name)},
              mean_.empty() ? "" : mean_ + form, mean_at_most_);
  }
}

Work& work(const std::string& title, double operations) {
  Work& added = works.emplace_back(title, operations);
  row_printers.emplace_back([&added] { added.print(); });
  return added;
}

void figure(const std::string& title, std::function<Figure()> measure) {
  row_printers.emplace_back([title, measure = std::move(measure)] {
    if (!std::regex_search(title, selected)) return;
    const Figure row = measure();
    if (row.ours != 0) print_row(title, row);
  });
}

}  // namespace bench

int main(int argc, char** argv) {
  // Defaults come first, so that the command line overrides them.
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::string rounds = "--benchmark_repetitions=12";
  std::vector<char*> arguments = {argv[0], interleave.data(), rounds.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  bench::selected = benchmark::GetBenchmarkFilter();

#ifdef __GLIBC__
  // Otherwise, whether freed memory must be faulted in again depends on which rows ran before.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif

  for (const auto& section : bench::sections()) section.second();
  bench::BestRounds reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);

  for (const auto& print : bench::row_printers) print();
  return reporter.failed ? 1 : 0;
}
