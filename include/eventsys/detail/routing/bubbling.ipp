// The bodies for bubbling.hpp.
#pragma once

#include "bubbling.hpp"
#include "climb.hpp"

namespace ev {
namespace detail {

/// What the Connection of one call of `bubble` ends.
class Bubbling : public Attachment {
 public:
  Bubbling(Core& core, Tree& tree, const Array<Channel*>& channels)
      : tree_(tree), tree_hold_(tree), routers_(core.pool.memory()) {
    origin = tree.origin;
    callable = tree.callable;
    callable_size = tree.callable_size;
    routers_.reserve_more(channels.size());  // They must not move.
    for (Channel* const channel : channels) {
      routers_.push_back(Climber(*channel, tree));
      routers_.end()[-1].join();
    }
  }
  ~Bubbling() {
    for (Climber& router : routers_) router.leave();
    tree_.has_ended = true;
  }

 private:
  Tree& tree_;
  const BoxHold tree_hold_;
  Array<Climber> routers_;
};

EVENTSYS_IMPL Connection start_bubbling(Core& core, const EventSet& events, Tree& tree) {
  const auto let_go = finally([&tree] { release(&tree); });
  Array<Channel*> channels(core.pool.memory());
  for (const EventSet::Member& member : events) {
    channels.push_back(open_channel(core, *member.type));
    if (channels.end()[-1] == nullptr) return Connection();
  }
  return attach_new<Bubbling>(core, core, tree, channels);
}

EVENTSYS_COLD EVENTSYS_IMPL Connection report_null_tree(Core& core, const EventSet& events) {
  report(&core, {"a null function cannot give ", name_of(*events.begin()->type).c_str(),
                 " parents to bubble to."});
  return Connection();
}

}  // namespace detail
}  // namespace ev
