"""--alloc under `gctrace serve`, which limits how often a target may hit its probes."""

from harness import saved_logs
from harness.serve import Server


def test_a_jvm_that_hits_the_probes_too_often_keeps_its_samples_and_says_so(lab):
    jvm = lab.jvm(workload="Allocator", flags=["-XX:TLABSize=16k", "-XX:-ResizeTLAB"])
    log = lab.directory / "gc.jsonl"
    options = ["--alloc", "--stacks", "--max-hit-rate", 1000, "--json", "--log", log]
    server = Server(lab, "-p", jvm.pid, *options)
    server.wait_until_tracing(jvm)
    jvm.begin("work 60000 1")
    server.wait_for_message("optional probes are detached")
    server.process.stop()
    summary = saved_logs.load(log)[-1]

    assert any(row["stack"][0].startswith("Allocator.seventy(") for row in summary["allocations"])
    assert "were detached" in str(summary["allocation_caveats"])
