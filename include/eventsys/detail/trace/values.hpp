// The field values of the raises in the timeline. It is made of templates so that a tracer without
// a catalog need not include one.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "collector.hpp"

namespace ev {
namespace detail {
namespace trace {

class FieldValues {
 public:
  virtual ~FieldValues() = default;
  /// More members for the JSON object of a raise's arguments, or nothing.
  virtual std::string json_for(const Slice& raise) const = 0;
};

template <class AnyValue>
std::string json_of(const AnyValue& value) {
  using ValueKind = typename AnyValue::Kind;
  const ValueKind kind = value.kind();
  if (kind == ValueKind::none) return "null";
  if (kind == ValueKind::text) return json_string(printable(value.as_text()));
  if (kind == ValueKind::boolean) return value.to_string();
  if (kind == ValueKind::integer || kind == ValueKind::real) {
    // JSON has no NaN or infinity, and its readers round large integers.
    const double number = value.as_real();
    const bool is_safe =
        kind == ValueKind::real ? is_finite_at<double>(&number) : number > -9e15 && number < 9e15;
    return is_safe ? value.to_string() : json_string(value.to_string());
  }
  std::string json;
  for (std::size_t at = 0; at < value.items().size(); ++at) {
    if (at != 0) json += ",";
    if (kind == ValueKind::map) {
      const AnyValue& key = value.keys()[at];
      json +=
          json_string(printable(key.kind() == ValueKind::text ? key.as_text() : key.to_string())) +
          ":";
    }
    json += json_of(value.items()[at]);
  }
  return kind == ValueKind::map ? "{" + json + "}" : "[" + json + "]";
}

/// It observes after the Collector, whose ring it mirrors. `State` is CatalogState.
template <class State>
class CatalogValues final : public FieldValues, Observer {
 public:
  CatalogValues(const Shared<State>& catalog, const Collector& collector)
      : catalog_(catalog), collector_(collector), ended_(collector.ring().capacity()) {
    watching_ = observe(*catalog->bus.core(), *this, Interest::raises);
  }

  std::string json_for(const Slice& raise) const override {
    const bool is_open = raise.ending == Ending::unfinished;
    const std::vector<Kept>& all = is_open ? open_ : ended_;
    const std::size_t at = is_open ? raise.depth / 2 : collector_.ring().place_of(raise);
    if (at >= all.size() || all[at] == nullptr || all[at]->entry.get() == nullptr) return "";
    return ",\"fields\":" + json_of(all[at]->snapshot.value()) +
           (all[at]->snapshot.is_cut() ? ",\"fields cut short\":true" : "");
  }

 private:
  using Kept = std::unique_ptr<typename State::Brief>;

  typename State::Brief& room_at(std::size_t depth) {
    if (open_.size() <= depth) open_.resize(depth + 1);
    if (open_[depth] == nullptr) open_[depth].reset(new typename State::Brief());
    return *open_[depth];
  }

  void on_raise_begin(const RaiseInfo& raise) noexcept override {
    if (!collector_.is_running()) return;
    const std::size_t at = collector_.depth() - 1;
    const bool is_kept = completes([&] { catalog_->read_briefly(raise, room_at(at)); });
    if (!is_kept && at < open_.size()) open_[at].reset();
  }

  void on_raise_end(const RaiseInfo&, Outcome) noexcept override {
    if (!collector_.is_running()) return;
    Kept& kept = ended_[collector_.ring().place_of(collector_.ring().newest())];
    collector_.depth() < open_.size() ? kept.swap(open_[collector_.depth()]) : kept.reset();
  }

  const Shared<State> catalog_;
  const Collector& collector_;
  std::vector<Kept> open_;   // By depth.
  std::vector<Kept> ended_;  // By place in the ring.
  ScopedConnection watching_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev
