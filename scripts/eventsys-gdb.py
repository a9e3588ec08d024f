"""Makes gdb print buses and connections, and makes `step` go from a raise to its handlers.

  (gdb) source eventsys-gdb.py
  (gdb) print bus
  (gdb) set eventsys-step off     to step through the library itself

The printers only read memory, so they work on core files. See docs/debugging.md.
"""
import itertools
import re
import sys
import types

import gdb
import gdb.printing

# Reading the library's structures. Each function mirrors the header that it names.


class Unprintable(Exception):
    """Says, in place of a value, why it cannot be shown."""


def invalid():
    return Unprintable("not constructed, or destroyed")


def no_debug_info(name):
    return Unprintable(f"no debug information for ev::detail::{name}")


def detail_type(name):
    try:
        found = gdb.lookup_type("ev::detail::" + name)
    except gdb.error:
        raise no_debug_info(name) from None
    if not found.fields():
        raise no_debug_info(name)
    return found


def object_at(address, of_type):
    return gdb.Value(int(address)).cast(of_type.pointer()).dereference()


def end_of(value):
    return int(value.address) + value.type.sizeof


def enumerator(value, enum):
    """The unqualified name that `value` has in an enum of ev::detail."""
    for field in detail_type(enum).fields():
        if field.enumval == int(value):
            return field.name.rpartition("::")[2]
    raise invalid()


def text_at(pointer):
    return pointer.string("utf-8", "replace")


def open_source(address):
    """The EventSource of storage/source.hpp, or None once its owner is gone."""
    source = object_at(address, detail_type("EventSource"))
    pool = source["pool"]
    # Stray memory does not point at itself.
    if int(pool["pages_"][0]) != int(pool["first_"].address):
        raise invalid()
    return None if enumerator(source["stage"], "Stage") == "closed" else source


def core_of(source):
    """The Core of engine/core.hpp, or None if the source is a SpecEvent's."""
    if not source["pool"]["memory_"]:
        return None
    return object_at(source.address, detail_type("Core"))


def core_of_channel(channel):
    core_type = detail_type("Core")
    return object_at(int(channel["keyed"]["memory_"]) - core_type["memory"].bitpos // 8, core_type)


def is_channel(address):
    """A channel's `referents` follow it. See storage/registry.hpp."""
    channel = object_at(address, detail_type("Channel"))
    return address and int(channel["referents"]) == end_of(channel)


def event_name(core, subscription):
    channels = core["events"]["channels_"]["items_"]
    return text_at(channels[int(subscription["list"]["channel"])]["name"])


def find_subscription(pool, pool_id):
    """See storage/pool.hpp. None if the id has no page."""
    ids_per_page = 64
    page, place = divmod(pool_id - ids_per_page, ids_per_page)
    if not 0 <= page < int(pool["page_count_"]) or not pool["pages_"][page]:
        return None
    return pool["pages_"][page][place]


def kind_of(subscription):
    return enumerator(subscription["traits"]["kind"], "SubscriptionKind")


def listeners_in(listener_list, pool):
    """The Subscriptions of a ListenerList, in calling order. See storage/listener_list.hpp."""
    array_tag, id_mask = 0xFFFFFFFF, 0x7FFFFFFF
    lone = listener_list["lone_"]
    slots, is_in_order = [lone], True
    if int(lone["tag"]) == array_tag:
        array = object_at(lone["handler"].address, detail_type("SlotArray").pointer()).dereference()
        first = object_at(end_of(array), lone.type).address
        slots = (first[at] for at in range(int(array["size_"])))
        is_in_order = not array["is_untidy_"]
    ids = (int(slot["tag"]) & id_mask for slot in slots)
    listeners = (find_subscription(pool, pool_id) for pool_id in ids if pool_id != 0)
    if is_in_order:
        return listeners
    return iter(sorted(listeners, key=lambda each: -int(each["priority"])))  # As a raise will.


def has_expired(wrapper):
    """What `is_spent` would return. False if only calling it could tell."""
    try:
        if wrapper["is_task_runner"]:
            return bool(object_at(wrapper.address, detail_type("CoroutineRunner"))["is_spent_"])
        if not wrapper["is_weak"]:
            return False
        # A WeakWrapper ends in a std::weak_ptr: an object, then a block with a vtable and counts.
        word = gdb.lookup_type("char").pointer()
        block = object_at(end_of(wrapper) + word.sizeof, word)
        vtable, owners = object_at(block, word).format_string(format="a"), int(block) + word.sizeof
        if "__shared_ptr_" in vtable:  # libc++ counts from -1.
            return int(object_at(owners, gdb.lookup_type("long"))) == -1
        return "_Sp_counted" in vtable and int(object_at(owners, gdb.lookup_type("int"))) == 0
    except (Unprintable, gdb.error):
        return False


def is_expired(subscription):
    """See Subscription::is_expired in storage/subscription.hpp."""
    kind, box = kind_of(subscription), subscription["extra"]["box"]
    while kind.startswith("wrapped"):
        wrapper = object_at(box, detail_type("Wrapper"))
        if has_expired(wrapper):
            return True
        kind = enumerator(wrapper["kind"], "SubscriptionKind")
        box = object_at(wrapper["inner"]["handler"].address, box.type).address[1]
    return False


def live_subscription(pool, which):
    """That of a Handle or a SubscriptionId, or None once it has ended."""
    found = find_subscription(pool, int(which["id"]))
    return found if found is not None and int(found["serial"]) == int(which["serial"]) else None


def listeners_of(subscription, pool):
    """A listener itself, or those that are left of a ListenerGroup. See engine/handles.hpp."""
    if kind_of(subscription) != "group":
        return [subscription]
    members = object_at(subscription["extra"]["box"], detail_type("ListenerGroup"))["members"]
    found = (live_subscription(pool, members["items_"][at]) for at in range(int(members["size_"])))
    return [each for each in found if each is not None]


def ordinary_posts(queue):
    """Each StoredEvent of storage/chunks.hpp, gaps too, with how many were posted before it."""
    stored_type = detail_type("StoredEvent")
    chunk, address = queue["head_"], int(queue["read_"])
    for earlier in range(int(queue["popped_"]), int(queue["pushed_"])):
        while int(object_at(address, stored_type)["size"]) == 0:
            chunk = chunk["next"]
            address = end_of(chunk.dereference())
        stored = object_at(address, stored_type)
        yield earlier, stored
        address += int(stored["size"])


def pending_posts(queue):
    """The StoredEvents of a PostQueue, in the order of engine/drain.hpp."""
    latest = queue["latest"]["oldest_"]
    end = (int(queue["ordinary"]["pushed_"]), None)
    for earlier, stored in itertools.chain(ordinary_posts(queue["ordinary"]), [end]):
        while latest and int(latest["queued_before"]) <= earlier:
            yield object_at(end_of(latest.dereference()), detail_type("StoredEvent"))
            latest = latest["next"]
        if stored is not None and stored["event"]:
            yield stored


def pending_count(queue):
    ordinary = queue["ordinary"]
    places = int(ordinary["pushed_"]) - int(ordinary["popped_"])
    gaps = int(ordinary["discarded_"]) + int(queue["building"])
    return max(places - gaps, 0) + int(queue["latest"]["size_"])


def has_data(struct):
    return any(has_data(field.type) if field.is_base_class else hasattr(field, "bitpos")
               for field in struct.fields())


def struct_named(name):
    """The struct that an event is named after. None for a trait, which has no data."""
    for spelling in name, "(anonymous namespace)::" + name:
        for look_up in gdb.lookup_global_symbol, gdb.lookup_static_symbol:
            symbol = look_up(spelling, gdb.SYMBOL_STRUCT_DOMAIN)
            if symbol and symbol.type.code == gdb.TYPE_CODE_STRUCT and has_data(symbol.type):
                return symbol.type
    return None


# Putting them in words.


def counted(count, noun):
    return f"{count} {noun}" + ("" if count == 1 else "s")


def key_text(number):
    """A key does not remember its sign. Small negative numbers are likelier than huge hashes."""
    number = int(number)
    return f"key {number - 2**64 if number >= 2**64 - 2**31 else number}"


def event_key_text(key):
    return key_text(key["number_"]) if int(key["kind_"]) != 0 else "no key"


def listener_text(subscription):
    traits = subscription["traits"]
    file = text_at(subscription["file"]) if subscription["file"] else ""
    words = [f"{file}:{int(traits['line'])}" if file else "an unknown place"]
    if traits["keyed"]:
        words.append(key_text(subscription["key"]))
    if subscription["priority"]:
        words.append(f"priority {int(subscription['priority'])}")
    words += [flag for flag in ("before_keys", "once", "paused") if traits[flag]]
    if is_expired(subscription):
        words.append("expired")
    return ", ".join(words)


def post_text(stored):
    """See storage/stored_event.hpp."""
    with_key, offset_mask, far_offset = 1, 0xF8, 8
    layout = int(stored["layout"])
    if not is_channel(stored["event"]):
        return "a gap, or mail"
    text = name = text_at(object_at(stored["event"], detail_type("Channel"))["name"])
    if layout & with_key:
        text += " at " + key_text(object_at(end_of(stored), gdb.lookup_type("unsigned long long")))
    struct, offset = struct_named(name), layout & offset_mask
    if struct is not None and offset != far_offset and offset + struct.sizeof <= stored["size"]:
        payload = object_at(int(stored.address) + offset, struct)
        text += ": " + payload.format_string(pretty_structs=False, pretty_arrays=False)
    return text


def handle_text(handle):
    """See engine/handles.hpp."""
    address = handle["source"]["source_"]
    if not address:
        return "empty"
    source = open_source(address)
    if source is None:
        return "disconnected, its bus or SpecEvent is gone"
    subscription = live_subscription(source["pool"], handle)
    if subscription is None:
        return "disconnected"
    core, kind = core_of(source), kind_of(subscription)
    if kind == "observer":
        return "connected, an observer"
    if kind == "retention":
        return f"connected, retains {event_name(core, subscription)}"
    if kind == "attachment":
        return "connected, not to a listener"
    listeners = listeners_of(subscription, source["pool"])
    if not listeners:
        return "disconnected"
    state = "disconnected" if all(map(is_expired, listeners)) else "connected"
    events = ("a SpecEvent" if core is None else event_name(core, each) for each in listeners)
    return f"{state}, {' or '.join(events)} at {listener_text(listeners[0])}"


def numbered(items):
    return ((f"[{at}]", item) for at, item in enumerate(items))


# The views. Each returns its text, or its text and an iterator of named children.


def view_bus(bus):
    return view_core(bus["core_"]) if bus["core_"] else "moved from"


def view_core(address):
    source = open_source(address)
    core = None if source is None else core_of(source)
    if core is None:
        raise invalid()
    channels, posts = core["events"]["channels_"], pending_count(core["queue"])

    def children():
        if posts != 0:  # First, so that `print elements` cannot hide it behind many events.
            yield "queued", core["queue"]
        for at in range(int(channels["size_"])):
            channel = channels["items_"][at].dereference()
            yield f"[{text_at(channel['name'])}]", channel

    return f"{counted(int(channels['size_']), 'event')}, {posts} queued", children()


def view_channel(channel):
    pool, keyed = core_of_channel(channel)["pool"], channel["keyed"]
    keys = int(keyed["size_"])
    lists = itertools.chain([channel["before_keys"]],
                            (keyed["entries_"][at]["value"] for at in range(keys)),
                            [channel["unkeyed"]])
    listeners = itertools.chain.from_iterable(listeners_in(each, pool) for each in lists)
    states = ("retained, " if channel["retention"] else "") + ("bubbles, " if channel["router"] else "")
    return view_listeners(listeners, states, f" at {counted(keys, 'key')}" if keys != 0 else "")


def view_listeners(listeners, before="", after=""):
    first = next(listeners, None)
    if first is None:
        return before + "no listeners"
    return before + "listeners" + after, numbered(itertools.chain([first], listeners))


def view_subscription(subscription):
    kind = kind_of(subscription)
    is_listener = kind not in ("group", "retention", "attachment", "observer", "unused")
    return listener_text(subscription) if is_listener else kind


def view_queue(queue):
    return counted(pending_count(queue), "post"), numbered(pending_posts(queue))


def view_keyed_bus(keyed_bus):
    bus_text, _ = view_core(keyed_bus["core_"])
    return f"{event_key_text(keyed_bus['key_'])} of a bus with {bus_text}"


def view_spec_event(spec_event):
    address = spec_event["bound_signal_"]["signal_"]
    if not address:
        return "no listeners"
    signal = object_at(address, detail_type("Signal"))
    if open_source(signal["depth"].address) is None:
        raise invalid()
    return view_listeners(listeners_in(signal["list"], signal["pool"]))


# By type: what precedes the text, and the view.
VIEWS = {
    "ev::Bus": ("ev::Bus: ", view_bus),
    "ev::Connection": ("ev::Connection: ", lambda value: handle_text(value["handle_"])),
    "ev::ScopedConnection": ("ev::ScopedConnection: ",
                             lambda value: handle_text(value["connection_"]["handle_"])),
    "ev::EventKey": ("", event_key_text),
    "ev::KeyedBus": ("ev::KeyedBus: ", view_keyed_bus),
    "ev::SpecEvent": ("ev::SpecEvent: ", view_spec_event),
    "ev::detail::Channel": ("", view_channel),
    "ev::detail::PostQueue": ("", view_queue),
    "ev::detail::StoredEvent": ("", post_text),
    "ev::detail::Subscription": ("", view_subscription),
}

# What stray memory, or a structure in the middle of a change, may cause.
READ_ERRORS = (Unprintable, gdb.error, OverflowError, TypeError)


def error_text(error):
    if "optimized out" in str(error):
        return "<optimized out>"
    return f"<{error if isinstance(error, Unprintable) else invalid()}>"


class TextPrinter:
    def __init__(self, text):
        self._text = text

    def to_string(self):
        return self._text


class TreePrinter(TextPrinter):
    def __init__(self, text, make_children):
        super().__init__(text)
        self._make_children = make_children

    def children(self):
        try:
            yield from self._make_children()
        except READ_ERRORS:
            yield "error", "<the rest cannot be read>"


class Printers(gdb.printing.PrettyPrinter):
    def __init__(self):
        super().__init__("eventsys")

    def __call__(self, value):
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            return None  # gdb prints the address, and asks again for what lies there.
        tag = value.type.strip_typedefs().tag or ""
        name = re.sub("<.*>$", "", tag)
        if name not in VIEWS:
            return None
        prefix, view = VIEWS[name]
        try:
            shown = view(value)
        except READ_ERRORS as error:
            shown = error_text(error)
        if isinstance(shown, str):
            return TextPrinter(prefix + shown)
        return TreePrinter(prefix + shown[0], lambda: view(value)[1])


# Stepping. gdb's `skip` would step over the handlers too. So a `step` that ends in the library is
# carried on: gdb's stop hook hides such a stop, and the stop event that follows resumes from it.

# Every handler is called from the first, which is compiled with the handler, and so has debug
# information even if the library has none. The second wakes a task that was waiting.
THUNKS = ("ev::detail::call_one", "ev::detail::resume")

# A thunk that takes more lines than this leads to a listener of the library's own, such as a link's.
MOST_STEPS_IN_THUNK = 300

LIBRARY_FILE = re.compile(r"(^|[/\\])eventsys(\.h|[/\\]\w+\.hpp|[/\\]detail[/\\].*)$")
LIBRARY_FUNCTION = re.compile(r"ev::(detail::|Bus::|KeyedBus::|SpecEvent<|EventKey::|default_bus)")
POSSIBLE_FUNCTION = re.compile(r"\bev::|^operator\(\)|^_FUN")  # g++ gives a lambda no scope.
CONSTRUCTOR_OR_DESTRUCTOR = re.compile(r"\b(\w+)(<.*>)?::~?\1(<.*>)?(\(.*\))?$")
STANDARD_FUNCTION = re.compile(r"std::|__gnu_cxx::|operator (new|delete)")
STANDARD_FILE = re.compile(r"[/\\]c\+\+[/\\](v?\d[^/\\]*)[/\\]")
SYSTEM_MODULE = re.compile(r"/(ld-|lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|\w+san)[.-])[^/]*$")

library_files = set()  # Found by their functions, since the single header may have any name.


def file_of(frame):
    symtab = frame.find_sal().symtab
    return symtab.filename if symtab else ""


def leads_to_no_handler(frame):
    """It has no source, is the system's, or copies or destroys an argument."""
    if not file_of(frame) or SYSTEM_MODULE.search(gdb.solib_name(frame.pc()) or ""):
        return True
    return CONSTRUCTOR_OR_DESTRUCTOR.search(frame.name() or "") and not is_library(frame)


def is_standard(frame):
    return STANDARD_FUNCTION.match(frame.name() or "") or STANDARD_FILE.search(file_of(frame))


def is_thunk(frame):
    return re.split("[<(]", frame.name() or "")[0] in THUNKS


def is_library(frame):
    """Optimised code mixes up lines, so a frame's file alone does not tell."""
    name, file = frame.name() or "", file_of(frame)
    if LIBRARY_FUNCTION.match(name):
        if frame.function() and frame.function().symtab.filename == file:
            library_files.add(file)
        return True
    return POSSIBLE_FUNCTION.search(name) and (file in library_files or LIBRARY_FILE.search(file))


def library_frames():
    """The newest frames that are the library's, or that it has called and are no handler's."""
    frames, undecided = [], []
    frame = gdb.newest_frame()
    while frame is not None:
        undecided.append(frame)
        if is_library(frame):
            frames += undecided
            undecided = []
        elif not (is_standard(frame) or leads_to_no_handler(frame)):
            break
        frame = frame.older()
    return frames


def place_of(frame):
    return frame, frame.find_sal().line


def hit_counts():
    """Changes whenever one of the user's breakpoints stops the program."""
    return [each.hit_count + each.ignore_count for each in gdb.breakpoints() if each.visible]


def hide_stops(is_hidden):
    gdb.execute("set suppress-cli-notifications " + ("on" if is_hidden else "off"))


def break_at_thunks():
    for name in THUNKS:
        try:
            places = gdb.decode_line(name)[1]
        except gdb.error:
            continue  # The program has none.
        if any(place.symtab for place in places):
            stop = gdb.Breakpoint(name, internal=True)
            stop.thread = gdb.selected_thread().global_num
            yield stop


def run_out_of(frame):
    """Like `finish`, but adds nothing to the value history. The frame must not be inlined."""
    caller = frame.older()
    frame.select()
    gdb.execute("continue" if caller is None else f"until *{caller.pc()}")


def serves_front_end():
    """Whether gdb speaks MI, which reports even hidden stops. gdb's Python cannot tell."""
    try:
        with open("/proc/self/cmdline", "rb") as arguments:
            return bool(re.search(rb"\0--?(i|interp\w*|ui)[=\0]mi\d?\0", arguments.read()))
    except OSError:
        return False


class StepSetting(gdb.Parameter):
    """When on, `step` passes through eventsys to the next handler, or back to your code.
When off, it stops at each of the library's lines."""

    set_doc = "Set whether `step` passes through eventsys."
    show_doc = "Show whether `step` passes through eventsys."

    def __init__(self):
        super().__init__("eventsys-step", gdb.COMMAND_RUNNING, gdb.PARAM_BOOLEAN)
        self.value = not serves_front_end()


class Step:
    """One `step` of the user's, from its start to the stop that is shown."""

    def __init__(self):
        self._first_frame = self._last_frame = gdb.newest_frame()
        self._hit_counts = hit_counts()
        self._caller = None  # The frame and line that called the library.
        self._thunk = None
        self._steps_in_thunk = 0

    def is_over(self):
        if not gdb.selected_thread() or hit_counts() != self._hit_counts:
            return True
        frames = library_frames()
        if frames:
            outside = frames[-1].older()
            self._caller = outside and place_of(outside)
            return False
        return place_of(gdb.newest_frame()) != self._caller  # Else the rest of that line is to come.

    def needs_function_name(self):
        """gdb names the function only if the last of the hidden steps has left another."""
        return gdb.selected_thread() and self._first_frame != gdb.newest_frame() == self._last_frame

    def go_on(self):
        self._last_frame = gdb.newest_frame()
        frames = library_frames()
        thunk = next(filter(is_thunk, frames), None)
        if thunk != self._thunk:
            self._thunk, self._steps_in_thunk = thunk, 0
        if thunk and self._steps_in_thunk < MOST_STEPS_IN_THUNK:
            self._steps_in_thunk += 1
            to_leave, command = filter(leads_to_no_handler, frames[:frames.index(thunk)]), "step"
        else:
            self._steps_in_thunk = 0
            to_leave, command = frames, "next" if frames else "step"
        real_frames = [each for each in to_leave if each.type() == gdb.NORMAL_FRAME]
        if real_frames:
            run_out_of(real_frames[-1])
        else:
            gdb.execute(command)


class Stepper:
    """Follows gdb's commands and stops, and carries each Step to its end."""

    def __init__(self):
        self._setting = StepSetting()
        self._step = None
        self._has_hidden_stop = False
        self._is_resuming = False
        self._is_visiting = False  # A breakpoint or a signal has stopped in the library.
        gdb.events.stop.connect(self._after_stop)
        gdb.events.exited.connect(self._after_exit)
        gdb.events.before_prompt.connect(self._before_prompt)

    def before_step(self):
        if self._is_resuming or self._is_visiting or not self._setting.value:
            return
        is_plain = not gdb.parameter("non-stop") and gdb.parameter("exec-direction") == "forward"
        if is_plain and gdb.selected_thread() and gdb.selected_thread().is_stopped():
            self._step = Step()

    def shows_stop(self):
        if self._step is None:
            return True
        if self._step.is_over():
            if self._is_resuming:
                hide_stops(False)
                if self._step.needs_function_name():
                    place = gdb.execute("with print frame-info location -- frame", to_string=True)
                    gdb.write(re.sub(r"^#0 +", "", place))
            self._step = None
            return True
        self._has_hidden_stop = True
        hide_stops(True)
        return False

    def _after_stop(self, event):
        if self._has_hidden_stop and isinstance(event, gdb.SignalEvent):  # The hook cannot tell.
            self._step, self._has_hidden_stop = None, False
            hide_stops(False)
            gdb.execute("frame")
        if not self._has_hidden_stop:
            if self._is_visiting or isinstance(event, (gdb.BreakpointEvent, gdb.SignalEvent)):
                self._is_visiting = bool(library_frames())
        elif not self._is_resuming:
            self._resume_until_shown()

    def _after_exit(self, _):
        self._is_visiting = False

    def _before_prompt(self):
        self._step = None  # It may have failed before it ran.

    def _resume_until_shown(self):
        self._is_resuming = True
        breakpoints = []
        try:
            breakpoints.extend(break_at_thunks())
            while self._has_hidden_stop:
                self._has_hidden_stop = False
                self._step.go_on()
        except (gdb.error, KeyboardInterrupt) as error:
            gdb.write(f"eventsys: the step ends early: {str(error) or 'Quit'}\n", gdb.STDERR)
        finally:
            self._step, self._has_hidden_stop, self._is_resuming = None, False, False
            hide_stops(False)
            for each in breakpoints:
                each.delete()


class ShowsStop(gdb.Function):
    """For the stop hook: false if eventsys is going to resume from this stop."""

    def __init__(self, stepper):
        super().__init__("_eventsys_shows_stop")
        self.invoke = stepper.shows_stop


def extend_hook(command, first_line, last_line=""):
    """Puts lines around what a command's hook does already."""
    try:
        old = gdb.execute(f"show user hook-{command}", to_string=True).splitlines()[1:]
    except gdb.error:
        old = []
    if not any(first_line in line for line in old):
        lines = [f"define hook-{command}", first_line, *old, last_line, "end"]
        gdb.execute("\n".join(filter(None, lines)))


if __name__ == "__main__":
    # Sourced scripts share one namespace, where another could replace our names. So this file
    # runs once more, as a module of its own.
    if "eventsys_gdb" not in sys.modules:
        sys.modules["eventsys_gdb"] = types.ModuleType("eventsys_gdb")
        with open(__file__, encoding="utf-8") as script:
            exec(compile(script.read(), __file__, "exec"), vars(sys.modules["eventsys_gdb"]))
    import eventsys_gdb

    if "suppress-cli" in gdb.execute("complete set suppress-cli", to_string=True):  # Since gdb 12.
        extend_hook("step", "python eventsys_gdb.stepper.before_step()")
        extend_hook("stop", "if $_eventsys_shows_stop()", "end")
else:
    gdb.printing.register_pretty_printer(None, Printers())
    stepper = Stepper()
    ShowsStop(stepper)
