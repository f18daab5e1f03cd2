"""What the Boehm GC hook adds to a pause while nobody traces it."""

from harness import Lab, Process
from harness.boehm import PRELOAD, build_client
from harness.dialogue import ask

from .method import alternate, print_goal, print_table, spread

ROUNDS = 41
# Two processes of one program differ by where their memory lies, so each contender has several.
PROCESSES = 5
# Waking further marker threads would vary by far more than the hook can add.
SERIAL = {"GC_MARKERS": "1"}
CONTENDERS = {"no hook": SERIAL, "no hook, again": SERIAL, "idle hook": SERIAL | PRELOAD}


def mean_pause_us(client: Process) -> float:
    """By the program's own callback, which the hook's work lies within."""
    before, after = ask(client, "collect"), ask(client, "batch")
    stopped_ns = after["stopped_ns"] - before["stopped_ns"]
    return float(stopped_ns / (after["pauses"] - before["pauses"]) / 1000)


def run(lab: Lab) -> None:
    path = build_client(lab.directory / "client", "-lgc")
    clients = {
        name: [lab.start(path, env=env) for _ in range(PROCESSES)]
        for name, env in CONTENDERS.items()
    }
    for group in clients.values():
        for client in group:
            ask(client, "listen")
    windows = alternate(
        list(clients), lambda name: spread(map(mean_pause_us, clients[name])).median, ROUNDS
    )
    ratios = {
        name: spread(us / base for us, base in zip(values, windows["no hook"]))
        for name, values in windows.items()
    }
    print_table(
        ["Boehm GC", "pause, µs", "ratio"],
        [[name, f"{spread(windows[name]):.1f}", f"{ratios[name]:.3f}"] for name in windows],
    )
    print_goal("a pause with the idle hook, against one without,", ratios["idle hook"].median, 1.02)
