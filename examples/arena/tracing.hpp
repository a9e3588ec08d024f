// --trace, --graph and --report.
#pragma once

#include <eventsys/trace.hpp>
#include <fstream>
#include <optional>
#include <stdexcept>

#include "flags.hpp"

class Tracing {
 public:
  Tracing(ev::Bus& bus, const Flags& flags) : flags_(flags) {
    if (!flags.trace.empty() || !flags.graph.empty() || !flags.report.empty()) tracer_.emplace(bus);
  }

  void write_files() const {
    write(flags_.trace, &ev::Tracer::write_chrome_trace);
    write(flags_.graph, &ev::Tracer::write_dot);
    write(flags_.report, &ev::Tracer::write_report);
  }

 private:
  void write(const std::string& path, void (ev::Tracer::*output)(std::ostream&) const) const {
    if (path.empty() || !tracer_) return;
    std::ofstream file(path);
    (*tracer_.*output)(file);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
  }

  const Flags& flags_;
  std::optional<ev::Tracer> tracer_;
};
