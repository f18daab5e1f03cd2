"""Made-up logs with known contents, for the page of `gctrace report --html`."""

import base64
import json
import random
import re
import zlib
from pathlib import Path

from .saved_logs import load, rfc3339
from .tracer import Record

MS, S, MIB = 10**6, 10**9, 2**20
# 2026-12-30T00:00:00Z, and twelve minutes past three.
MIDNIGHT_NS = 1_798_588_800 * S
BURST_NS = MIDNIGHT_NS + (3 * 3600 + 12 * 60) * S
NIGHT_NS = 6 * 3600 * S
CONTAINER = "4f1c9a7e02b3" + "d" * 52
POD = "0b5e7c1a-93d2-4f6b-8a40-5c2e1d7f9b36"
LEAKING, HEALTHY, STALLING = 4242, 4343, 4444
LIMIT = 2048 * MIB


def record(kind: str, pid: int, ns: int, /, **fields: object) -> Record:
    return {"type": kind, "target": pid, "pid": pid, "time": rfc3339(ns), **fields}


def attach(pid: int, command: str, **fields: object) -> Record:
    own = record("attach", pid, MIDNIGHT_NS, command=command, heap_max_bytes=LIMIT, **fields)
    return {**load()[0], **own}


def collection_and_pause(
    pid: int, gc_id: int, ns: int, length: int, old: int, cause: str = "running", **fields: object
) -> list[Record]:
    """A young collection, unless `fields` say otherwise, that leaves `old` bytes."""
    phases = [("Pre Evacuate", length // 10), ("Evacuate", length * 8 // 10)]
    collection = {
        "gc_id": gc_id,
        "kind": "young",
        "cause": "G1 Evacuation Pause",
        "concurrent": False,
        "duration_ns": length * 9 // 10,
        "heap_before": old + 300 * MIB,
        "heap_after": old + 20 * MIB,
        "allocated_bytes": 280 * MIB,
        "allocation_ns": 10 * S,
        "pools": [
            {"name": "survivor", "before": 20 * MIB, "after": 20 * MIB},
            {"name": "old", "before": old, "after": old},
        ],
        "phases": [{"name": name, "level": 0, "duration_ns": part} for name, part in phases],
    }
    pause = {"operation": "G1CollectForAllocation", "gc": True, "gc_ids": [gc_id]}
    return [
        record("collection", pid, ns + 1000, **{**collection, **fields}),
        record("pause", pid, ns, **pause, duration_ns=length, why_ns={cause: length}),
    ]


def g1_night(pid: int, leaks: bool) -> list[Record]:
    """A pause every 10 s, and the live set every 15 minutes. A leaking one has a burst at 03:12."""
    chance = random.Random(pid)
    burst = range(BURST_NS + S, BURST_NS + 9 * S, 40 * MS) if leaks else range(0)
    regular = range(MIDNIGHT_NS, MIDNIGHT_NS + NIGHT_NS, 10 * S)
    records = []
    for gc_id, ns in enumerate(sorted([*regular, *burst])):
        live = 300 * MIB + (ns - MIDNIGHT_NS) * 1100 * MIB // NIGHT_NS * leaks
        since_full = (ns - MIDNIGHT_NS) % (900 * S)
        old = live + since_full * 300 * MIB // (900 * S)
        length = chance.randrange(4 * MS, 12 * MS)
        if ns in burst:
            records += collection_and_pause(pid, gc_id, ns, length * 2, old, "throttled")
        elif since_full:
            records += collection_and_pause(pid, gc_id, ns, length, old)
        else:
            stack = [f"com.example.Layer{n}.call(Layer{n}.java:{n})" for n in range(200)]
            full = {"kind": "full", "live_bytes": live, "trigger_stack": stack}
            records += collection_and_pause(pid, gc_id, ns, length * 30, old, "running", **full)
    return records


def stalling_night(pid: int) -> list[Record]:
    """Pauses of 50 us, and at 03:12 five stalls of 0.3 to 0.7 s."""
    pauses = [
        record("pause", pid, ns, operation="ZMarkStart", gc=True, duration_ns=50_000)
        for ns in range(MIDNIGHT_NS, MIDNIGHT_NS + NIGHT_NS, 60 * S)
    ]
    stalls = [
        record("stall", pid, BURST_NS + n * S, thread=f"http-{n}", duration_ns=n * 100 * MS)
        for n in range(3, 8)
    ]
    return pauses + [{**stall, "kind": "Allocation Stall"} for stall in stalls]


def night() -> list[Record]:
    """Six hours of three JVMs."""
    return [
        attach(HEALTHY, "Search"),
        attach(LEAKING, "Checkout", container_id=CONTAINER, pod_uid=POD),
        attach(STALLING, "Pricing", collector="ZGC"),
        *g1_night(HEALTHY, leaks=False),
        *g1_night(LEAKING, leaks=True),
        *stalling_night(STALLING),
    ]


def write_pauses(path: Path, count: int) -> list[tuple[int, int]]:
    """Pauses of random lengths, a second apart on average. Returns each start and length."""
    chance = random.Random(count)
    causes = ["running"] * 17 + ["runqueue"] * 2 + ["throttled"]
    operations = ["G1CollectForAllocation"] * 8 + ["G1PauseRemark", "G1PauseCleanup"]
    pauses, ns = [], MIDNIGHT_NS
    with path.open("w") as log:
        log.write(json.dumps(attach(LEAKING, "Checkout")) + "\n")
        for _ in range(count):
            length = int(chance.lognormvariate(15.5, 0.6))
            log.write(
                f'{{"type":"pause","target":{LEAKING},"pid":{LEAKING},"time":"{rfc3339(ns)}",'
                f'"operation":"{chance.choice(operations)}","duration_ns":{length},'
                f'"why_ns":{{"{chance.choice(causes)}":{length}}}}}\n'
            )
            pauses.append((ns, length))
            ns += length + MS + int(chance.expovariate(1 / S))
    return pauses


def fragment_for(from_ns: int, to_ns: int) -> str:
    return f"#from={rfc3339(from_ns)}&to={rfc3339(to_ns)}"


def page_data(page: Path) -> Record:
    """What a page's script is given to draw, with each target's `report` unpacked."""
    match = re.search(r'type="application/json">(.*?)</script>', page.read_text(), re.DOTALL)
    assert match
    data: Record = json.loads(match[1])
    for target in data["targets"]:
        target["report"] = json.loads(zlib.decompress(base64.b64decode(target["report"])))
    return data
