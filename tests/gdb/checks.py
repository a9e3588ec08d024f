"""Runs gdb in batch mode on debuggee.cpp: checks.py GDB PROGRAM [unittest's arguments]"""
import pathlib
import re
import subprocess
import sys
import tempfile
import textwrap
import unittest
import xml.etree.ElementTree

HERE = pathlib.Path(__file__).resolve().parent
SCRIPTS = HERE.parents[1] / "scripts"
SOURCE_SCRIPT = f"source {SCRIPTS / 'eventsys-gdb.py'}"

LINES = {}  # By the name in their trailing comment.
for number, line in enumerate((HERE / "debuggee.cpp").read_text().splitlines(), 1):
    if named := re.search(r"\S +// (\w+)$", line):
        LINES[named[1]] = number


def at(name):
    return f"debuggee.cpp:{LINES[name]}"


def debug(sections, before=(SOURCE_SCRIPT,)):
    """Runs each section's commands in one gdb, and returns what each printed, without directories."""
    commands = ["set debuginfod enabled off", "set print pretty", *before, f"file {PROGRAM}"]
    for name, section in sections.items():
        commands += [f"echo @@{name}\\n", *section]
    output = subprocess.run([GDB, "-nx", "-batch", *(f"-ex={each}" for each in commands)],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=120).stdout
    if re.search("Python Exception|Traceback|Error while|eventsys: ", output):
        raise AssertionError(output)
    parts = re.split(r"@@(\w+)\n", re.sub(r"\S*/(?=debuggee\.cpp)", "", output))
    return dict(zip(parts[1::2], parts[2::2]))


def run_to(name):
    return ["delete", f"tbreak {at(name)}", "run"]


def continue_to(name):
    return ["delete", f"tbreak {at(name)}", "continue"]


def stops(output):
    """Each source line that gdb showed: its name, `}`, or else `elsewhere`."""
    return [named[1] if (named := re.search(r"// (\w+)$", line)) else
            "}" if re.fullmatch(r"\s*}\)?;?", line) else "elsewhere"
            for line in re.findall(r"^\d+\t(.*)", output, re.MULTILINE)]


class Printing(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        def show(*names):
            return [command for name in names for command in (f"output {name}", "echo \\n")]

        to_look = ["continue", "up"]
        with tempfile.TemporaryDirectory() as directory:
            cls.shown = debug({
                "start": ["break print_everyday", "break look", "run"],
                "unconstructed": ["info locals"],
                "to_everyday": [*to_look, f"gcore {directory}/core"],
                "bus": show("bus"),
                "listeners": show("plain", "ended", "urgent", "keyed", "weak", "expired"),
                "others": show("retaining", "observing", "bound", "signal"),
                "keys": show("key", "no_key", "orc"),
                "to_remains": to_look,
                "remains": show("empty", "orphan", "moved", "fresh", "*destroyed"),
                "stray": ["set var moved.core_ = (long)fresh.core_ + 8", *show("moved"),
                          "set var moved.core_ = 12345", *show("moved"),
                          "set var empty.handle_.source.source_ = 12345", *show("empty"),
                          "set var moved.core_ = 0", "set var empty.handle_.source.source_ = 0"],
                "to_routing": to_look,
                "routing": show("any", "bus"),
                "to_crowd": to_look,
                "crowd": ["set print elements 2", *show("bus")],
                "far": ["set print elements 1500", *show("bus.core_->queue")],
                "to_core": ["kill", f"core-file {directory}/core", "up"],
                "core": show("bus"),
            })

    def expect(self, section, text):
        expected = re.sub(r"@(\w+)", lambda name: at(name[1]), textwrap.dedent(text))
        self.assertEqual(self.shown[section].strip(), expected.strip())

    def test_bus_shows_posts_and_listeners_in_order(self):
        self.expect("bus", """
            ev::Bus: 3 events, 5 queued = {
              queued = 5 posts = {
                [0] = Damage: {amount = 1},
                [1] = Damage at key 4: {amount = 3},
                [2] = Score: {points = 20},
                [3] = DoorUsed,
                [4] = Score at key 5: {points = 30}
              },
              [Damage] = listeners at 1 key = {
                [0] = @guard, before_keys,
                [1] = @keyed, key -7, once, paused,
                [2] = @urgent, priority 9,
                [3] = @plain,
                [4] = @weak,
                [5] = @expired, expired
              },
              [Score] = retained, no listeners,
              [DoorUsed] = no listeners
            }""")

    def test_core_file_shows_the_same(self):
        self.assertIn("Core was generated", self.shown["to_core"])
        self.assertEqual(self.shown["core"], self.shown["bus"])

    def test_connection_shows_state_event_and_line(self):
        self.expect("listeners", """
            ev::Connection: connected, Damage at @plain
            ev::Connection: disconnected
            ev::ScopedConnection: connected, Damage at @urgent, priority 9
            ev::Connection: connected, Damage at @keyed, key -7, once, paused
            ev::Connection: connected, Damage at @weak
            ev::Connection: disconnected, Damage at @expired, expired""")

    def test_any_of_shows_the_events_that_it_has_left(self):
        self.expect("routing", """
            ev::Connection: connected, Damage or Score at @any
            ev::Bus: 3 events, 0 queued = {
              [DoorUsed] = no listeners,
              [Damage] = bubbles, listeners = {
                [0] = @any
              },
              [Score] = listeners = {
                [0] = @any
              }
            }""")

    def test_retention_observer_and_spec_event(self):
        self.expect("others", """
            ev::Connection: connected, retains Score
            ev::ScopedConnection: connected, an observer
            ev::Connection: connected, a SpecEvent at @bound
            ev::SpecEvent: listeners = {
              [0] = @bound
            }""")

    def test_keys(self):
        self.expect("keys", """
            key 42
            no key
            ev::KeyedBus: key 7 of a bus with 3 events, 5 queued""")

    def test_what_is_empty_or_gone(self):
        self.expect("remains", """
            ev::Connection: empty
            ev::Connection: disconnected, its bus or SpecEvent is gone
            ev::Bus: moved from
            ev::Bus: 0 events, 0 queued
            ev::Bus: <not constructed, or destroyed>""")

    def test_stray_memory_is_no_error(self):
        self.assertRegex(self.shown["unconstructed"], r"(?s)bus = ev::Bus: .*bound = ev::Connection: ")
        self.expect("stray", """
            ev::Bus: <not constructed, or destroyed>
            ev::Bus: <not constructed, or destroyed>
            ev::Connection: <not constructed, or destroyed>""")

    def test_print_elements_cuts_a_large_bus_short(self):
        self.expect("crowd", """
            ev::Bus: 1 event, 99000 queued = {
              queued = 99000 posts = {
                [0] = Damage: {amount = 1000},
                [1] = Damage: {amount = 1001}
                ...
              },
              [Damage] = listeners at 10000 keys = {
                [0] = @crowd, key 0,
                [1] = @crowd, key 1
                ...
              }
              ...
            }""")

    def test_posts_go_on_in_the_next_chunk(self):
        amounts = [int(each) for each in re.findall(r"amount = (\d+)", self.shown["far"])]
        self.assertEqual(amounts, list(range(1000, 2500)))


class Stepping(unittest.TestCase):
    maxDiff = None

    def test_one_step_reaches_each_handler_and_one_leaves_it(self):
        both = ["function", "}", "second_function", "}"]
        routes = {  # From `raise_NAME`, in the program's order, up to `after_NAME`.
            "lambda": ["lambda", "}"], "boxed": ["boxed", "}"], "method": ["method", "}"],
            "weak": ["method", "}"], "std_function": ["function", "}"], "copy": ["copy", "}"],
            "unheard": [], "keyed": ["function", "}"], "function": ["function", "}"],
            "several": both, "drain": both, "observed": both, "trait": ["trait", "}"],
            "classic": ["trait", "}"], "signal": ["trait", "}"], "variable": ["function", "}"],
            "classic_variable": ["function", "}"], "routed": ["either", "}"], "crowd": [],
        }
        sections = {"start": ["break main", "run"]}
        for name, route in routes.items():
            sections["to_" + name] = continue_to("raise_" + name)
            sections[name] = ["step"] * (len(route) + 1)
        shown = debug(sections)
        self.assertEqual({name: stops(shown[name]) for name in routes},
                         {name: [*route, "after_" + name] for name, route in routes.items()})
        self.assertIn(f"step_to_functions () at {at('after_drain')}\n", shown["drain"])


class OtherCommands(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.NamedTemporaryFile("w") as own:
            own.write("define hook-stop\nif 1\necho own hook\\n\nend\nend\n")
            own.flush()
            cls.shown = debug({
                "start": [SOURCE_SCRIPT, "python library_frames = Step = None", "step",
                          *run_to("raise_lambda"), "display total", "print 1"],
                "step": ["step"],
                "after_step": ["undisplay 1", "print 2", "info breakpoints"],
                "finish": ["finish"],
                "after_finish": ["step"],
                "to_next": continue_to("raise_boxed"),
                "next": ["next"],
                "to_off": continue_to("raise_method"),
                "off": ["set eventsys-step off", "step", "step", "set eventsys-step on"],
                "to_argument": continue_to("after_keyed"),
                "argument": ["step"],
                "to_library": [*continue_to("raise_several"), "break ev::detail::call_one"],
                "library": ["step", "step", "step"],
                "to_watch": [*continue_to("raise_observed"), "watch total"],
                "watch": ["step"],
                "to_crash": [*continue_to("raise_trait"), "set var bus.core_ = 8"],
                "crash": ["step"],
                "rerun": ["continue", *run_to("raise_lambda")],
                "after_rerun": ["step"],
            }, before=[f"source {own.name}", SOURCE_SCRIPT])

    def test_hidden_stops_leave_no_trace(self):
        self.assertRegex(self.shown["step"],
                         rf"\Aown hook\n.* at {at('lambda')}\n.*// lambda\n1: total = 0\n\Z")
        self.assertEqual(self.shown["after_step"], "$2 = 2\nNo breakpoints or watchpoints.\n")

    def test_finish_ends_in_the_library_and_step_leaves_it(self):
        self.assertEqual(stops(self.shown["finish"]), ["elsewhere"])
        self.assertEqual(stops(self.shown["after_finish"]), ["after_lambda"])

    def test_next_passes_the_handler(self):
        self.assertEqual(stops(self.shown["next"]), ["after_boxed"])

    def test_it_can_be_turned_off(self):
        self.assertEqual(stops(self.shown["off"]), ["elsewhere"] * 2)

    def test_it_starts_off_under_a_front_end(self):
        said = subprocess.run([GDB, "-nx", "-batch", "--interpreter=mi", "-ex", SOURCE_SCRIPT, "-ex",
                               "python print('setting', gdb.parameter('eventsys-step'))"],
                              capture_output=True, text=True, timeout=120).stdout
        self.assertRegex(said, "(?s)setting.*False")

    def test_step_enters_a_call_in_the_arguments(self):
        self.assertEqual(stops(self.shown["argument"]), ["five"])

    def test_breakpoint_in_the_library_stops_and_steps_go_by_line(self):
        self.assertRegex(self.shown["library"], r"Breakpoint [\d.]+, ev::detail::call_one<")
        self.assertEqual(stops(self.shown["library"]), ["elsewhere"] * 3)

    def test_watchpoint_stops_in_an_observer(self):
        self.assertRegex(self.shown["watch"], r"New value = \d+\nCounter::on_handler_begin")

    def test_crash_in_the_library_is_shown(self):
        self.assertRegex(self.shown["crash"], r"received signal SIGSEGV.*\n#0 .*\n")
        self.assertEqual(stops(self.shown["after_rerun"]), ["lambda"])


def natvis_expressions(view):
    """The C++ in a natvis Type, with its variables and intrinsics written out."""
    this = f"(({view.get('Name')}*)0)"
    meanings = {"this": this, "true": "true", "char": "char", "long": "long", "unsigned": "unsigned"}

    def spell_out(text):
        text = re.sub(r",(\w+|view\(\w+\))$", "", text)  # A format.
        return re.sub(r"(?<![\w.:])(?<!->)([a-z_]\w*)\b(?!::)(\(\))?",
                      lambda name: meanings.get(name[1], f"{this}->{name[1]}"), text)

    for element in view.iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("Variable", "Intrinsic"):
            meaning = spell_out(element.get("InitialValue") or element.get("Expression"))
            meanings[element.get("Name")] = f"({meaning})"
            yield meaning
        elif tag in ("Item", "ExpandedItem", "Exec"):
            yield spell_out(re.sub(r"^(\+\+|\w+ = )", "", element.text))
        texts = element.get("Name", "") + (element.text or "" if tag == "DisplayString" else "")
        yield from map(spell_out, re.findall(r"{(.*?)}", texts))
        if element.get("Condition"):
            yield spell_out(element.get("Condition"))


class Natvis(unittest.TestCase):
    def test_every_expression_names_members_that_exist(self):
        views = xml.etree.ElementTree.parse(SCRIPTS / "eventsys.natvis").getroot()
        expressions = sorted({each for view in views for each in natvis_expressions(view)})
        self.assertGreater(len(expressions), 50)
        shown = debug({str(place): [f"whatis {each}"] for place, each in enumerate(expressions)},
                      before=["set language c++"])
        self.assertEqual({expressions[int(place)]: said for place, said in shown.items()
                          if not said.startswith("type = ")}, {})


if __name__ == "__main__":
    GDB, PROGRAM = sys.argv[1:3]
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
