"""What the JVMTI agent adds to a pause while nobody traces it."""

from harness import Lab
from harness.agent import AGENT

from . import pause_windows
from .contenders import UNTRACED
from .method import added, alternate, print_goal, print_table, spread

# An agent never unloads, so each contender has JVMs of its own. Two JVMs differ by their layout
# in memory alone, and the second contender without an agent shows by how much.
FLAGS: dict[str, list[str]] = {
    "no agent": [],
    "no agent, again": [],
    "idle agent": [f"-agentpath:{AGENT}"],
}
GENERATIONS = 5
ROUNDS = 5


def run(lab: Lab) -> None:
    pause_us: dict[str, list[float]] = {name: [] for name in FLAGS}
    for _ in range(GENERATIONS):
        jvms = {
            name: pause_windows.start_jvm(lab, flags=["-Xmn2m", *flags])
            for name, flags in FLAGS.items()
        }
        us = alternate(list(jvms), lambda n: pause_windows.pause_us(jvms[n], UNTRACED), ROUNDS)
        for name, jvm in jvms.items():
            pause_us[name] += us[name]
            jvm.exit()

    base_us = pause_us["no agent"]
    print_table(
        ["", "logged pause, us", "added, us"],
        [[n, f"{spread(us):.1f}", f"{added(us, base_us):.1f}"] for n, us in pause_us.items()],
    )
    ratio = spread(us / base for us, base in zip(pause_us["idle agent"], base_us)).median
    print_goal("a pause with the idle agent over one without", ratio, 1.03)
