"""Every target's quota is there for it, whatever the others take."""

from harness import bpf, jdks
from harness.jvm import java_command
from harness.serve import Server
from test_provider import driver_path, send, start  # noqa: F401


def serve_drivers(lab, path, count, *options):
    drivers = [start(lab, path) for _ in range(count)]
    pids = [driver.popen.pid for driver in drivers]
    server = Server(lab, "-p", *pids, "--max-targets", count, *options)
    server.wait_until_tracing(*pids, runtime="driver")
    return server, drivers


def capacities(tracer):
    return {table.name: table.max_entries for table in bpf.maps(tracer.pid) if table.type == "hash"}


def test_each_map_has_a_lone_targets_room_for_every_target(lab, jvm):
    lone = capacities(lab.trace(jvm, "--jit"))
    many = capacities(Server(lab, "-p", jvm.pid, "--jit", "--max-targets", 128).process)

    del lone["__bpf_usdt_ip_t"]  # libbpf's, and unused on a kernel with cookies
    assert {"histograms", "names", "stack_copies", "jit_seen"} <= lone.keys()
    assert {name: many[name] for name in lone} == {name: 128 * n for name, n in lone.items()}


def test_six_jvms_all_get_their_stacks(lab):
    jvms = [lab.jvm() for _ in range(6)]
    tracer = lab.trace(jvms, "--stacks")

    for jvm in jvms:
        jvm.send("gc")
    tracer.stop()

    for jvm in jvms:
        (collection,) = tracer.records("collection", jvm.pid)
        assert any(frame.startswith("Driven.run") for frame in collection["trigger_stack"])
        assert tracer.summary(jvm.pid)["lost"] == 0


def test_six_jvms_of_one_command_all_get_their_stacks(lab):
    java = java_command(jdks.newest(), arguments=["gc"])
    script = 'for n in 1 2 3 4 5 6; do "$@" <&3 > /dev/null & done 3<&0; wait'
    tracer = lab.gctrace("--json", "--stacks", "--", "sh", "-c", script, "sh", *java)

    collections = tracer.wait_for_records("collection", 6)

    assert all("trigger_stack" in collection for collection in collections)


def test_every_target_can_use_up_its_names_and_histograms(lab, driver_path):  # noqa: F811
    server, drivers = serve_drivers(lab, driver_path, 6)

    for driver in drivers:
        send(driver, *(line for n in range(520) for line in (f"pause name{n} 0", "resume - 0")))

    for driver in drivers:
        pid = driver.popen.pid
        assert server.total("pauses_total", pid=pid) == 520
        assert server.total("lost_events_total", pid=pid) == 520 - 512
        assert server.total("lost_events_total", pid=pid, reason="too_many_names") == 520 - 512


def test_floods_leave_a_target_its_share_of_the_ring(lab, driver_path):  # noqa: F811
    options = ["--jit", "--log", lab.directory / "log", "--max-hit-rate", 0]
    server, (quiet, *floods) = serve_drivers(lab, driver_path, 6, *options)

    with server.suspended():
        for flood in floods:
            send(flood, *["compile Flood 1 0 0 1"] * 4000)
        send(quiet, *["compile Quiet 1 0 0 1"] * 1000)

    for flood in floods:
        assert server.total("lost_events_total", pid=flood.popen.pid, reason="ring_full") > 0
    assert server.total("lost_events_total", pid=quiet.popen.pid) == 0
    assert server.total("compile_seconds_count", pid=quiet.popen.pid) == 1000
