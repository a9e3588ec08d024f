// The bodies for chrome.hpp.
#pragma once

#include <cstddef>
#include <utility>

#include "chrome.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL ChromeTrace::ChromeTrace(const Collector& collector, const FieldValues* values)
    : collector_(collector),
      values_(values),
      places_(collector.totals().handlers()),
      unfinished_(collector.unfinished()) {}

EVENTSYS_IMPL std::string ChromeTrace::text() && {
  const std::string dropped = decimal(collector_.ring().dropped());
  const std::string warning = collector_.warning();
  json_ = "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped\":" + dropped + "},";
  json_ += "\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{";
  json_ += "\"name\":\"eventsys (" + dropped + " older records dropped)";
  json_ += (warning.empty() ? "" : ". " + warning) + "\"}}";

  for (const Slice& slice : unfinished_) visit_backwards(slice);
  const Ring& ring = collector_.ring();
  for (std::size_t age = 0; age < ring.size(); ++age) visit_backwards(ring.at_age(age));
  leave_down_to(0);

  for (auto border = borders_.rbegin(); border != borders_.rend(); ++border) {
    border->is_start ? write_start(*border->slice) : write_end(*border->slice);
  }
  return std::move(json_) + "\n]}\n";
}

// Going back in time, a slice's end comes before all that it holds, and its start after.
EVENTSYS_IMPL void ChromeTrace::visit_backwards(const Slice& slice) {
  leave_down_to(slice.depth);
  borders_.push_back(Border{&slice, false});
  entered_.push_back(&slice);
  if (slice.kind != Kind::raise || slice.post == 0) return;
  std::uint64_t* count = deliveries_.find(slice.post);
  ++(count != nullptr ? *count : deliveries_.add(slice.post));
}

EVENTSYS_IMPL void ChromeTrace::leave_down_to(std::uint32_t depth) {
  for (; !entered_.empty() && entered_.back()->depth >= depth; entered_.pop_back()) {
    borders_.push_back(Border{entered_.back(), true});
  }
}

EVENTSYS_IMPL void ChromeTrace::open(const char* phase, const Slice& slice, Nanoseconds time) {
  // Track 1 is the bus, and each sender has its own.
  const std::string track = ",\"pid\":1,\"tid\":" + decimal(std::uint64_t{slice.sender} + 1);
  if (named_tracks_.find(slice.sender) == nullptr) {
    named_tracks_.add(slice.sender);
    json_ += ",\n{\"ph\":\"M\"" + track + ",\"name\":\"thread_name\",\"args\":{\"name\":\"" +
             (slice.sender == 0 ? "bus" : "mailbox sender " + decimal(slice.sender)) + "\"}}";
  }
  json_ += ",\n{\"ph\":\"" + (phase + ("\"" + track)) +
           ",\"ts\":" + thousandths(time - collector_.started());
}

EVENTSYS_IMPL void ChromeTrace::write_start(const Slice& slice) {
  if (slice.kind == Kind::drain) {
    open("i", slice, slice.start);
    json_ += ",\"s\":\"t\",\"cat\":\"drain\",\"name\":\"";
    json_ += slice.route == Route::mailbox ? "mailbox drain\"}" : "drain\"}";
    return;
  }
  open("B", slice, slice.start);
  if (slice.kind == Kind::handler) {
    json_ += ",\"cat\":\"handler\",\"name\":" +
             json_string(places_.of(*slice.handler) + slice.handler->aside()) +
             ",\"args\":{\"event\":" + json_string(slice.handler->event->name) +
             ",\"subscribed\":" + json_string(slice.handler->place());
  } else {
    const std::string verb = verb_for(slice.route);
    json_ += slice.kind == Kind::post
                 ? ",\"cat\":\"post\",\"name\":" + json_string(verb + " " + slice.event->name)
                 : ",\"cat\":\"raise\",\"name\":" + json_string(slice.event->name);
    json_ += ",\"args\":{\"by\":\"" + verb + "\"";
    // As text, since a JSON number may be read as a double.
    if (slice.key.has_value()) json_ += ",\"key\":\"" + key_text(slice.key) + "\"";
    if (values_ != nullptr && slice.kind == Kind::raise) json_ += values_->json_for(slice);
  }
  const char* const endings[] = {"", "stopped", "threw", "unheard", "unfinished"};
  if (slice.ending != Ending::passed) {
    json_ += ",\"outcome\":" + json_string(endings[static_cast<std::size_t>(slice.ending)]);
  }
  json_ += "}}";
  write_arrows(slice);
}

EVENTSYS_IMPL void ChromeTrace::write_end(const Slice& slice) {
  if (slice.kind == Kind::drain) return;
  open("E", slice, slice.end);
  json_ += "}";
}

// An arrow is written only if both of its ends are kept. A repeating timer has one per delivery.
EVENTSYS_IMPL void ChromeTrace::write_arrows(const Slice& slice) {
  const std::uint64_t* count = deliveries_.find(slice.post);
  if (count == nullptr) return;
  if (slice.kind == Kind::post) {
    next_arrow_.add(slice.post, arrows_ + 1);
    for (std::uint64_t each = 0; each < *count; ++each) write_arrow_end("s", slice, ++arrows_);
  } else if (std::uint64_t* arrow = next_arrow_.find(slice.post)) {
    write_arrow_end("f", slice, (*arrow)++);
  }
}

// "bp":"e" binds to the slice that is open, not to the next one.
EVENTSYS_IMPL void ChromeTrace::write_arrow_end(const char* phase, const Slice& slice,
                                                std::uint64_t id) {
  open(phase, slice, slice.start);
  json_ += ",\"cat\":\"arrow\",\"name\":\"delivery\",\"bp\":\"e\",\"id\":" + decimal(id) + "}";
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
