"""Time added to each pause of .NET's workstation GC, as the program feels it.

The settings and the statistic are those of felt_windows.py. "no tracer, again" is noise alone.
"""

from harness import Lab, dotnet, runtimes

from . import felt_windows
from .contenders import DEFAULT, NO_WHY, PAUSES_ONLY, UNTRACED, UNTRACED_AGAIN, Contender
from .method import added, alternate, print_goal, print_table, spread

ROUNDS = 21
GOAL_US = 20
TRACERS = [UNTRACED_AGAIN, DEFAULT, NO_WHY, PAUSES_ONLY]


def compare(lab: Lab, major: int) -> None:
    with felt_windows.cpu_of_its_own() as prefix:
        command = dotnet.command(major, "workstation", "DOTNET_GCgen0size=0x100000")
        program = runtimes.start(lab, [*prefix, *command])

        def median_ns(pauses: int) -> int:
            return int(program.send(f"felt {pauses}")["result"])

        def measure(contender: Contender) -> float:
            return felt_windows.window_us(program.popen.pid, median_ns, contender)

        median_ns(felt_windows.WARM_UP)
        us = alternate([UNTRACED, *TRACERS], measure, ROUNDS)
        program.exit()

    version = program.account["version"]
    print(f"\n.NET {version}. Untraced, a pause takes {spread(us[UNTRACED]):.1f} us.")
    added_us = {each: added(us[each], us[UNTRACED]) for each in TRACERS}
    print_table(["", "added, us"], [[each.name, f"{added_us[each]:.1f}"] for each in TRACERS])
    print_goal(f".NET {major}, the time added in us", added_us[DEFAULT].median, GOAL_US)


def run(lab: Lab) -> None:
    for major in dotnet.MAJORS:
        compare(lab, major)
