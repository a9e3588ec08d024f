// The bodies for causes.hpp.
#pragma once

#include "causes.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL std::string sentence(const Step& step, const CodePlace* call, Paths paths,
                                   const std::string& key_label) {
  std::string text = step.event->name;
  if (step.key.has_value()) text += " at key " + key_text(step.key);
  if (!key_label.empty()) text += " (" + key_label + ")";
  text += std::string(": ") + verb_for(step.route);
  if (step.by != nullptr) return text + " by " + step.by->description(paths);
  if (step.sender != 0) text += " by mailbox sender " + decimal(step.sender);
  return text + " from " + (call != nullptr ? call->text(paths) : "an unknown place");
}

EVENTSYS_IMPL Shared<Cause> shortened(const Cause& link, std::size_t kept) {
  if (kept > 1) {
    return Shared<Cause>(
        new Cause(link.step, shortened(*link.cause.get(), kept - 1), link.left_out));
  }
  std::uint64_t left_out = link.left_out;
  const Cause* second = &link;
  while (second->length > 2) {
    second = second->cause.get();
    left_out += 1 + second->left_out;
  }
  return Shared<Cause>(new Cause(link.step, second->cause, left_out));
}

EVENTSYS_IMPL std::string lines_for(const Cause* link) {
  std::string text;
  for (; link != nullptr; link = link->cause.get()) {
    text += "  " + sentence(link->step, link->call.get()) + "\n";
    if (link->left_out != 0) text += "  (" + counted(link->left_out, "step") + " left out)\n";
  }
  return text;
}

}  // namespace trace
}  // namespace detail
}  // namespace ev
