"""A client of `gctrace serve` that idles, stalls or sends nonsense holds up no other."""

import os
import select
import socket
import sys
import urllib.error

import pytest
from harness import wait_until
from harness.environment import program
from harness.namespaces import as_user
from harness.serve import Server, assert_exact, fetch

MAX_CONNECTIONS = 128


@pytest.fixture
def server(lab, jvm):
    started = Server(lab, "-p", jvm.pid)
    started.wait_until_tracing(jvm)
    return started


def answer_to(server, request):
    with server.connect() as client:
        client.sendall(request)
        return client.makefile("rb").read()


def is_closed(client):
    return bool(select.select([client], [], [], 0)[0])


def test_bad_callers_and_clients_hold_nothing_up(lab, jvm, server):
    requests = [b"", b"GET /metr", b"\xff\0\r\n\r\n", b"GET /metrics HTTP/1.0\r\n\r\n"] * 10
    for request in requests:
        lab.enter_context(server.connect()).sendall(request)
    for request in (b"", b"status", b"log\0on\0", b"x" * 20000):
        caller = lab.enter_context(socket.socket(socket.AF_UNIX))
        caller.connect(str(server.socket))
        caller.sendall(request)
        if request:
            caller.shutdown(socket.SHUT_WR)
            assert b"error" in caller.recv(1000)
    assert_exact(server, jvm, 5)
    with pytest.raises(urllib.error.HTTPError, match="404"):
        fetch(f"http://{server.address}/")

    assert "sudo" in server.ctl("status", status=1, prefix=as_user()).stderr
    server.socket.chmod(0o666)
    assert "only root" in server.ctl("status", status=1, prefix=as_user()).stderr
    for words in ("", "log", "log on x 3", "log on x 0 0", "status now"):
        server.ctl(*words.split(), status=2)
    rival = ["serve", "-p", jvm.pid, "--listen", server.address, "--control"]
    assert "another gctrace" in lab.run(*rival, server.socket, status=1).stderr
    assert "in use" in lab.run(*rival, lab.directory / "other", status=1).stderr
    assert server.state()["targets"][0]["pid"] == jvm.pid


@pytest.mark.parametrize("count", [130, 400])
@pytest.mark.parametrize("sent", [b"", b"GET /metr"], ids=["silent", "half-a-request"])
def test_a_scrape_does_not_wait_for_idle_connections_to_time_out(lab, jvm, server, count, sent):
    idle = [lab.enter_context(server.connect()) for _ in range(count)]
    for client in idle:
        client.sendall(sent)

    assert server.total("targets") == 1

    # Had the scrape waited for a timeout, the rest would have timed out too.
    wait_until(lambda: sum(map(is_closed, idle)) >= count - MAX_CONNECTIONS, "the oldest to go")
    assert sum(not is_closed(client) for client in idle) >= MAX_CONNECTIONS - 1


def test_clients_that_hang_up_in_a_reply_leave_nothing_behind(lab, jvm, server):
    jvm.send("allocate 200", "gc", "dump")
    assert len(server.text()) > 32768, "a reply of one chunk is never cut short"
    descriptors = f"/proc/{server.process.pid}/fd"
    before = len(os.listdir(descriptors))

    for wanted in [0, 1, 40000] * 20:
        with server.connect() as client:
            client.sendall(b"GET /metrics HTTP/1.1\r\n\r\n")
            client.recv(wanted)

    assert_exact(server, jvm, 2)
    wait_until(lambda: len(os.listdir(descriptors)) <= before, "the connections to go")
    server.process.stop()


def test_methods_and_versions(server):
    head = answer_to(server, b"HEAD /metrics HTTP/1.1\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200") and head.endswith(b"\r\n\r\n")
    for method in (b"POST", b"DELETE", b"OPTIONS"):
        refusal = answer_to(server, method + b" /metrics HTTP/1.1\r\nContent-Length: 0\r\n\r\n")
        assert b" 405 " in refusal and b"Allow: GET, HEAD" in refusal
    old = answer_to(server, b"GET /metrics?x=1 HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
    headers, _, body = old.partition(b"\r\n\r\n")
    assert b"Content-Length" not in headers and b"version=0.0.4" in headers
    assert body.decode() == server.text()


def test_idle_connections_that_take_every_descriptor_make_way_for_a_scrape(lab, server):
    server.leave_descriptors(40)
    idle = [lab.enter_context(server.connect()) for _ in range(50)]

    assert server.total("targets") == 1

    assert not all(map(is_closed, idle[:35])), "the scrape waited for them to time out"


@pytest.mark.parametrize("v6_only", [0, 1], ids="bindv6only={}".format)
def test_every_interface_means_both_protocols(lab, jvm, v6_only):
    """In a network namespace that has only a loopback interface."""
    script = f'"$0" link set lo up; echo {v6_only} >/proc/sys/net/ipv6/bindv6only; exec "$@"'
    prefix = ["unshare", "--net", "sh", "-ec", script, program("ip")]
    options = ["--listen", ":9747", "--control", lab.directory / "control"]
    serve = lab.gctrace("serve", "-p", jvm.pid, *options, prefix=prefix)
    serve.wait_for(lambda: "serving" in serve.stderr, "the server")

    get = (
        "import http.client, sys; client = http.client.HTTPConnection(sys.argv[1], 9747);"
        "client.request('GET', '/metrics'); print(client.getresponse().read().decode())"
    )
    inside = ["nsenter", "--target", serve.pid, "--net"]
    for host in ("127.0.0.1", "127.0.0.2", "::1"):
        client = lab.start(*inside, sys.executable, "-c", get, host)
        client.wait()
        assert "gctrace_targets" in client.stdout
