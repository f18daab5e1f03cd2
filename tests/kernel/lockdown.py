"""In a guest of its own, booted with lockdown=confidentiality, which cannot be undone."""

from harness import runtimes
from harness.tracer import unavailable


def test_lockdown_is_named_and_no_feature_is_listed(lab):
    pid = runtimes.start(lab, runtimes.python()).popen.pid

    assert "kernel lockdown" in lab.run("-p", pid, status=1).stderr
    (info,) = lab.run("info", "--json", "-p", pid).records()
    assert not info.get("sources") and "kernel lockdown" in unavailable(info)["pauses"]
