// --trace, --graph and --report.
#pragma once

#include <eventsys/catalog.hpp>
#include <eventsys/trace.hpp>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "flags.hpp"

class Tracing {
 public:
  Tracing(ev::Catalog& catalog, const Flags& flags) {
    add(flags.trace, &ev::Tracer::write_chrome_trace);
    add(flags.graph, &ev::Tracer::write_dot);
    add(flags.report, &ev::Tracer::write_report);
    if (!outputs_.empty()) tracer_.emplace(catalog);
  }

  void write_files() const {
    if (!tracer_) return;
    for (const Output& output : outputs_) {
      std::ofstream file(output.path);
      (*tracer_.*output.write)(file);
      check(file, output.path);
    }
  }

 private:
  using Writer = void (ev::Tracer::*)(std::ostream&) const;
  struct Output {
    std::string path;
    Writer write;
  };

  static void check(std::ofstream& file, const std::string& path) {
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
  }

  // A bad path is reported before the game is played, not after.
  void add(const std::string& path, Writer write) {
    if (path.empty()) return;
    std::ofstream file(path, std::ios::app);
    check(file, path);
    outputs_.push_back(Output{path, write});
  }

  std::vector<Output> outputs_;
  std::optional<ev::Tracer> tracer_;
};
