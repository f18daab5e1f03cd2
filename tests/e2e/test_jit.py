"""--jit against -XX:+PrintCompilation."""

import re
from collections import Counter, namedtuple

import pytest
from harness import assert_matches_log, impostor, java_names, jdks
from harness.rankings import ranking
from harness.text import UNWRAPPED
from harness.tracer import histograms, sources, unavailable

FLAGS = [
    *("-Xbatch", "-XX:+PrintCompilation", "-XX:+DisplayVMOutputToStderr"),
    *("-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=100"),
]
WORK = ("warm", "flip", "bulky")
ROLES = {1: None, 2: "generate", 3: "generate", 4: "use"}
LINE = re.compile(r"^ *\d+ +(\d+) [ %s!b]+ (\d) +(Compiled\S*) (@ \d+ )?\((\d+) bytes\)(.*)", re.M)

Logged = namedtuple("Logged", "method tier result entry size")


def logged(jvm):
    """The compilations of the workload's own methods, which all come after the attach."""
    by_id = {}
    for number, tier, method, entry, size, remark in LINE.findall(jvm.stderr):
        if not remark.strip() or "COMPILE SKIPPED" in remark:
            result = "failure" if remark.strip() else "success"
            by_id[number] = Logged(method, int(tier), result, entry, size)
    return list(by_id.values())


def own(counts):
    return {method: count for method, count in counts.items() if method.startswith("Compiled")}


def run(lab, *options, jdk=None, commands=WORK, flags=(), json=True):
    jvm = lab.jvm(jdk, workload="Compiled", flags=[*FLAGS, *flags])
    tracer = lab.trace(jvm, "--jit", *options, json=json, columns=None if json else UNWRAPPED)
    jvm.send(*commands)
    jvm.exit()
    tracer.wait()
    return jvm, tracer


def assert_rankings_match(summary, log):
    made = Counter(each for each in log if each.result == "success")
    again = Counter()
    for each, count in made.items():
        again[each.method] += count - 1
    assert again["Compiled::flip"] >= 2
    assert own(ranking(summary, "recompiled_methods")) == +again
    failed = Counter(each.method for each in log if each.result == "failure")
    assert failed["Compiled::bulky"]
    assert own(ranking(summary, "failed_compilations")) == failed


@pytest.mark.parametrize("case", jdks.matrix(["G1"]), ids=str)
def test_compilations_equal_the_log(lab, case):
    jvm, tracer = run(lab, jdk=case.jdk)
    log, records, summary = logged(jvm), tracer.records("compile"), tracer.summary()

    assert sources(tracer.attach())["jit"] == "symbols"
    assert {each.tier for each in log} >= {1, 3, 4}
    assert [
        (r["method"], r["tier"], r["result"]) for r in records if r["method"].startswith("Compiled")
    ] == [each[:3] for each in log]
    assert all(r.get("role") == ROLES[r["tier"]] for r in records)
    assert_rankings_match(summary, log)
    assert summary["lost"] == 0

    lengths = {}
    for record in records:
        label = f"{record.get('role', '')} {record['result']}".strip()
        lengths.setdefault(label, []).append(record["duration_ns"])
    assert {
        label: (h["count"], h["sum_ns"]) for label, h in histograms(summary, "compile").items()
    } == {label: (len(ns), sum(ns)) for label, ns in lengths.items()}


def test_lengths_equal_those_of_log_compilation(lab):
    path = lab.directory / "compilation.xml"
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", f"-XX:LogFile={path}"]
    _, tracer = run(lab, flags=flags)
    tasks = re.findall(
        r"<task compile_id='(\d+)'[^>]* method='Compiled [^>]* stamp='([\d.]+)'>"
        r".*?<task_done [^>]* stamp='([\d.]+)'",
        path.read_text(),
        re.S,
    )
    tasks.sort(key=lambda task: int(task[0]))
    records = [r for r in tracer.records("compile") if r["method"].startswith("Compiled::")]
    errors_s = sorted(
        abs(record["duration_ns"] / 1e9 - (float(end) - float(start)))
        for record, (_, start, end) in zip(records, tasks, strict=True)
    )
    # The log's stamps are whole milliseconds.
    assert errors_s[len(errors_s) // 2] <= 0.001


def test_summary_alone_has_the_histograms_and_the_methods(lab):
    jvm, tracer = run(lab, "--summary")
    assert not tracer.records("compile")
    assert_rankings_match(tracer.summary(), logged(jvm))
    failures = histograms(tracer.summary(), "compile")["use failure"]
    assert failures["count"] == jvm.stderr.count("COMPILE SKIPPED")


def test_nothing_is_probed_without_the_option(lab):
    jvm = lab.jvm(workload="Compiled", flags=FLAGS)
    tracer = lab.trace(jvm)
    jvm.send("warm")
    tracer.stop()
    assert logged(jvm) and "jit" not in sources(tracer.attach())
    assert not tracer.records("compile") and not histograms(tracer.summary(), "compile")


def test_a_stripped_jvm_gives_all_but_the_tiers_of_c1(lab, notes_only_jdk):
    jvm, tracer = run(lab, jdk=notes_only_jdk)
    assert sources(tracer.attach())["jit"] == "usdt"
    assert "symbols" in unavailable(tracer.attach())["jit_tiers"]
    assert [
        (r["method"], r.get("tier"), r["result"])
        for r in tracer.records("compile")
        if r["method"].startswith("Compiled")
    ] == [(each.method, 4 if each.tier == 4 else None, each.result) for each in logged(jvm)]


NAMES = (java_names.ESCAPES, java_names.UNICODE, java_names.UNENCODABLE, java_names.LONG)


def test_any_method_name_stays_json(lab):
    _, tracer = run(lab, commands=map(java_names.command, NAMES))
    methods = {record["method"] for record in tracer.records("compile")}
    assert {"::".join(java_names.ESCAPES), "::".join(java_names.UNICODE)} <= methods
    for pattern in ("Nul\ufffd+Class::half\ufffd+pair", r"p\.C{100,}\.\.\.::m{90,}\.\.\."):
        assert any(re.fullmatch(pattern, method) for method in methods)


def test_any_method_name_stays_text(lab):
    _, tracer = run(lab, commands=[*map(java_names.command, NAMES), *WORK], json=False)
    java_names.assert_harmless(tracer.stdout)
    assert r"evil.\x1b]0\x07Class::say" in tracer.stdout
    assert re.search(r"Compiled::bulky, tier 4, profile use: failure in \d", tracer.stdout)
    assert re.search(r"RECOMPILED METHODS\n(.+\n)* +\d+  Compiled::flip\n", tracer.stdout)


def test_an_unknown_jdk_still_gives_pauses(lab):
    jvm = lab.jvm(jdks.by_major(21))
    impostor.claim_version(jvm, 99)
    tracer = lab.trace(jvm, "--jit", "--stacks")
    jvm.send("allocate 200", "gc")
    jvm.exit()
    tracer.wait()
    reasons = unavailable(tracer.attach())
    assert "JDK 99" in reasons["jit"] and "JDK 99" in reasons["stacks"]
    assert not tracer.records("compile") and "rankings" not in tracer.summary()
    assert_matches_log(tracer, jvm)
