"""`gctrace report` on logs as people keep them: collected, joined, overlapping and damaged."""

import gzip
import json
import lzma
import zlib

import pytest
from harness.saved_logs import SCHEMA_1, load, report, save, write_long_log

CLEAN = SCHEMA_1.read_bytes()
LINES = CLEAN.splitlines(keepends=True)
HEAD, TAIL = b"".join(LINES[:20]), b"".join(LINES[20:])
STAMP = b"2026-12-25T21:33:24.853996918Z "
JOURNAL = b"Dec 25 21:33:24 web-1 gctrace[77]: "
MESSAGE = b"gctrace: pid 22711: tracing Troubled (hotspot)\n"
# Its summary is longer than the 48 KiB at which journald splits a line, twice over.
WIDE = CLEAN.replace(b'"final":true', b'"final":true,"later":"' + b"x" * 110_000 + b'"')


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(item) for item in value] if isinstance(value, list) else value


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def prefixed(prefix, log=CLEAN):
    return b"".join(prefix + line for line in log.splitlines(keepends=True))


def parts(size, log=CLEAN):
    """Each line in parts of that size, and whether the part is the last."""
    for line in log.splitlines():
        for start in range(0, len(line), size):
            yield line[start:start + size], start + size >= len(line)


def cri(size):
    """A message comes between the parts."""
    between = STAMP + b"stderr F " + MESSAGE
    return b"".join(
        STAMP + (b"stdout F %s\n" % part if last else b"stdout P %s\n" % part + between)
        for part, last in parts(size)
    )


def docker(size):
    return as_lines(
        {"log": part.decode() + "\n" * last, "stream": "stdout", "time": STAMP.decode()}
        for part, last in parts(size)
    )


def journal_json(log):
    return as_lines(
        {"MESSAGE": part.decode(), "__CURSOR": "s=1", "_LINE_BREAK": None if last else "line-max"}
        for part, last in parts(48 << 10, log)
    )


SAME = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "blank lines": CLEAN.replace(b"\n", b"\n\n \t\n"),
    "no last newline": CLEAN.rstrip(),
    "reordered keys": as_lines(reordered(load())),
    "unknown fields": as_lines({"new": {"pid": [2**70, None]}, **r} for r in load()),
    "unknown types": CLEAN.replace(b"\n", b'\n{"type":"later","pid":"x","schema":9}\n'),
    "gzip": gzip.compress(b"".join(LINES[:9])) + gzip.compress(b"".join(LINES[9:])),
    "gzip split inside a line": gzip.compress(CLEAN[:5000]) + gzip.compress(CLEAN[5000:]),
    "gzip that only stores": gzip.compress(CLEAN, compresslevel=0),
    "gzip, text": gzip.compress(HEAD) + TAIL,
    "text, gzip": HEAD + gzip.compress(TAIL),
    "gzip, NULs, text, gzip": gzip.compress(HEAD) + bytes(99) + LINES[20] + gzip.compress(
        b"".join(LINES[21:])
    ),
    "text with no last newline, text": HEAD.rstrip() + TAIL,
    "cr": CLEAN.replace(b"\n", b"\r"),
    "leading NULs": bytes(3 << 20) + CLEAN,
    "leading NULs, gzipped": gzip.compress(bytes(3 << 20) + CLEAN),
    "nohup": b"nohup: ignoring input\n" + CLEAN,
    "2>&1": MESSAGE + HEAD + MESSAGE + TAIL,
    "2>&1 inside a record": CLEAN[:-4000] + MESSAGE * 2 + CLEAN[-4000:],
    "grep -H": prefixed(b"gc.jsonl.001:"),
    "journalctl": b"Dec 25 21:33:23 web-1 systemd[1]: Started gctrace.service.\n"
    + prefixed(JOURNAL, MESSAGE + HEAD)
    + b"-- Boot 0123456789abcdef0123456789abcdef --\n"
    + prefixed(JOURNAL, TAIL),
    "journalctl, split": b"".join(JOURNAL + part + b"\n" for part, _ in parts(48 << 10, WIDE)),
    "journalctl -o cat, split": b"".join(part + b"\n" for part, _ in parts(48 << 10, WIDE)),
    "journalctl -o short-monotonic": prefixed(b"[    5.001000] web-1 gctrace[77]: "),
    "journalctl -o verbose": prefixed(
        b"Fri 2026-12-25 21:33:24.853996 UTC [s=1f;i=2;b=3]\n    _PID=77\n    MESSAGE="
    ),
    "journalctl -o json": journal_json(MESSAGE + WIDE),
    "kubectl logs --timestamps": prefixed(STAMP, MESSAGE + CLEAN),
    "kubectl logs --prefix": prefixed(b"[pod/gctrace-x7k2p/gctrace] " + STAMP),
    "cri": cri(4096),
    "cri in small parts": cri(7),
    "docker": docker(4096),
}


@pytest.mark.parametrize("form", SAME)
def test_a_log_saved_another_way_gives_the_same_report(form):
    for options in ([], ["--rebuild", "--html", "-"]):
        assert report(*options, stdin=SAME[form]) == report(*options, SCHEMA_1)


def test_a_hole_of_a_terabyte_is_passed_over(lab):
    log = lab.directory / "gc.jsonl"
    with log.open("wb") as file:
        file.seek(1 << 40)
        file.write(CLEAN)

    assert report("--rebuild", log) == report("--rebuild", SCHEMA_1)


def test_overlapping_excerpts_count_each_record_once(lab):
    first = save(lab.directory / "first", load()[:40])
    last = save(lab.directory / "last", reordered(load()[20:]))
    pauses = save(lab.directory / "pauses", (r for r in load() if r["type"] == "pause"))
    clean, _ = report("--rebuild", SCHEMA_1)

    assert "25 pauses" in clean
    assert report("--rebuild", first, last) == (
        clean,
        f"gctrace: warning: {last} repeats 20 records; each is counted once\n",
    )
    for files in ([last, first], [pauses, last, first], [SCHEMA_1, SCHEMA_1]):
        assert report("--rebuild", *files)[0] == clean
    assert report(first, last, "--trace", "-")[0] == report(SCHEMA_1, "--trace", "-")[0]


def test_different_records_of_one_instant_all_count(lab):
    pause = next(record for record in load() if record["type"] == "pause")
    others = [{**pause, "domain": 1}, {**pause, "operation": "ThreadDump"}]
    out, messages = report(save(lab.directory / "gc.jsonl", [load()[0], pause, *others]))

    assert "3 pauses" in out and not messages


def test_a_long_log_and_its_gzipped_copy(lab):
    log = lab.directory / "gc.jsonl"
    write_long_log(log, 10_000)
    out, messages = report(log, "-", stdin=gzip.compress(log.read_bytes(), compresslevel=1))

    assert out == report(log)[0] and "stdin repeats 9999 records" in messages


@pytest.mark.parametrize("content", [CLEAN[:-99], CLEAN[:-99] + bytes(4096)], ids=len)
def test_a_cut_last_line_is_a_warning(content):
    out, messages = report(stdin=content)

    assert messages == f"gctrace: warning: stdin:{len(LINES)}: the last line is cut, and left out\n"
    assert "stopped 523ms" in out


# What stands in place of line 3, which is a pause.
DAMAGED = {
    "the line ends in the middle": LINES[2][:40] + b"\n",
    "this is the end of a record": LINES[2][-20:],
    "part of the line is no whole record": LINES[2][:40],
    "part of the line is no whole record; the": LINES[2][:LINES[2].index(b'"why_ns":') + 9],
    "this is not a JSON object; if a traced command": b"ready\n",
    "this is not JSON": b"{,}\n",
    "the line is longer than the limit of 1 MB": b" " * (5 << 20) + LINES[2],
    '"duration_ns" must be a whole number': LINES[2].replace(b"22495075", b"-1"),
    "the line ends in the middle of": LINES[2].replace(b"22495075", b"22\0\0\0\0\0" + b"5"),
    "journalctl has left out a long record": b'{"__CURSOR":"s=1","MESSAGE":null}\n',
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_bad_line_costs_only_itself_and_is_named(cause):
    before, after = b"".join(LINES[:2]), b"".join(LINES[3:])
    out, messages = report("--rebuild", stdin=before + DAMAGED[cause] + after)

    assert out == report("--rebuild", stdin=before + after)[0]
    assert "24 pauses" in out and "lack 1 of the 25 pauses" in out
    assert messages.startswith(f"gctrace: warning: stdin:3: {cause}")
    assert messages.endswith("gctrace: warning: stdin: skipped 1 bad line\n")


def test_many_bad_lines_are_counted_and_the_first_listed():
    _, messages = report(stdin=CLEAN + b"\n" * 300_000 + b"x\ny\n\n" * 50)

    assert messages.startswith("gctrace: warning: stdin:300064-300065: ")
    assert messages.endswith("skipped 100 bad lines: those above, and 80 more up to line 300212\n")


@pytest.mark.parametrize("rest", [b"", TAIL, gzip.compress(TAIL)], ids=["end", "text", "gzip"])
def test_a_cut_gzip_costs_only_its_own_end(rest):
    cut = gzip.compress(HEAD)[:-300]
    whole = zlib.decompressobj(31).decompress(cut).count(b"\n")
    out, messages = report("--rebuild", stdin=cut + rest)

    assert out == report("--rebuild", stdin=b"".join(LINES[:whole]) + (rest and TAIL))[0]
    assert messages.startswith(f"gctrace: warning: stdin:{whole + 1}: the gzip data is cut here")


REFUSED = {
    "1: this is UTF-16": CLEAN.decode().encode("utf-16"),
    "1: this is UTF-16 with no mark": CLEAN.decode().encode("utf-16-le"),
    "1: this is compressed, and not with gzip": lzma.compress(CLEAN),
    "1: this is gctrace's text": b"pid 22711  Troubled  hotspot\nTIME  GC#\n",
    "1: this is not a JSON object; report reads": b"[0.004s][info][gc] Using G1\n",
    "1: these lines end in CR alone": CLEAN.replace(b"\n", b"\r") * 20,
    "1: this record is spread over several lines": json.dumps(load()[0], indent=2).encode(),
    "1: the log has schema 2": CLEAN.replace(b'"schema":1', b'"schema":2'),
    "64: the log has schema 2": CLEAN + CLEAN.replace(b'"schema":1', b'"schema":2'),
    "1: this is a JSON array": json.dumps(load(), indent=2).encode(),
    '1: this object has no "type"': b'{"level":"info"}\n' * 3,
    " the gzip data is damaged": gzip.compress(CLEAN)[:-8] + bytes(8),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_cannot_be_used_names_the_line_and_the_cause(lab, message):
    log, page = lab.directory / "gc.jsonl", lab.directory / "gc.html"
    log.write_bytes(REFUSED[message])
    page.write_text("earlier")
    out, messages = report(log, "--html", page, "--trace", lab.directory / "new", status=1)

    assert messages.startswith(f"gctrace: {log}:{message}")
    assert (out, page.read_text(), (lab.directory / "new").exists()) == ("", "earlier", False)


def test_input_that_is_endless_empty_or_missing(lab):
    assert "/dev/zero:1: the line is longer" in report("/dev/zero", status=1)[1]
    assert "no trace to report" in report(status=1)[1]
    assert "has no log" in report(lab.directory, status=1)[1]
    assert "No such file" in report(lab.directory / "none", status=1)[1]
    assert "no record came" in report(stdin=b"y\n" * 200_000, status=1)[1]
    assert "no trace to report" in report(stdin=MESSAGE, status=1)[1]
    assert "stdin:1: this is not" in report(SCHEMA_1, "-", stdin=b"x\n", status=1)[1]
    assert "has no attach record" in report(stdin=b"".join(LINES[5:]))[0]
