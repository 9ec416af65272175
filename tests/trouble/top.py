"""cci-top against running programs."""

import fcntl
import json
import os
import pty
import signal
import socket
import struct
import subprocess
import sys
import termios
import time
from functools import partial
from pathlib import Path

from stage import CCI_TOP, NOBODY, Subject, device, look, need_isolation, run, snapshot

import harness
from harness import Skip, cleanup, expect_equal, require, wait_until

PAGE_ROWS = 64
MAX_VIEWERS = 16
MESSAGE_BYTES = 1000


def pair(transport: str, count: int = 1, **server_options: bool) -> tuple[Subject, Subject]:
    server, client = Subject(device(transport), **server_options), Subject(device(transport))
    client.start("connect", count, server.uri)
    server.do("take", 2 * count)
    client.answer()
    return server, client


def socket_names(pid: int) -> list[str]:
    names = [line.split()[-1] for line in Path("/proc/net/unix").read_text().splitlines()]
    return ["\0" + name[1:] for name in names if name.startswith(f"@cci-top/{os.geteuid()}/{pid}/")]


def viewer_of(subject: Subject) -> socket.socket:
    viewer = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    viewer.bind("")
    viewer.connect(socket_names(subject.pid)[0])
    return viewer


def read_page(viewer: socket.socket, place: int) -> tuple[int, bool] | None:
    """Gives its number of rows and whether it is the last, or None if the place is lost."""
    viewer.send(struct.pack("I", place))
    _, rows, _, is_last, is_lost = struct.unpack_from("IIQHH", viewer.recv(1 << 16))
    return None if is_lost else (rows, bool(is_last))


def shows_traffic(transport: str) -> None:
    server, client = pair(transport)
    client.do("send", 100)
    client.do("complete", 100)
    carrier = "sm" if transport == "auto" else transport
    for subject, other, counter in ((client, server, "bytes_sent"),
                                    (server, client, "bytes_received")):
        endpoint = look(subject)
        expect_equal((endpoint["uri"], endpoint["program"], endpoint["device"]),
                     (subject.uri, "subject", "tested"), "the endpoint")
        (connection,) = endpoint["connections"]
        expect_equal((connection["transport"], connection["attribute"], connection["state"]),
                     (carrier, "RO", "open"), "the connection")
        for owner in endpoint, connection:
            require(owner["totals"][counter] >= 100 * MESSAGE_BYTES, f"{counter} in {owner}")
        if carrier == "sm":
            expect_equal(connection["peer"], f"pid {other.pid}", "the peer")
        elif subject is client:
            expect_equal(f"{transport}://{connection['peer']}", server.uri, "the peer")
            require(connection["rtt_ns"] and connection["window_bytes"] and connection["path_mtu"],
                    f"no round trip, window or MTU in {connection}")


def rates_are_of_the_interval() -> None:
    _, client = pair("sock")
    client.do("send", 100)
    client.do("complete", 100)
    wait_until(lambda: look(client, "--interval", 0.1)["per_second"] == dict.fromkeys(
        ["packets_sent", "packets_received", "bytes_sent", "bytes_received"], 0))
    before = look(client)["totals"]["bytes_sent"]
    with subprocess.Popen([CCI_TOP, "--json", "--pid", str(client.pid), "--interval", "0.5"],
                          stdout=subprocess.PIPE) as top:
        while top.poll() is None:
            client.do("send", 1)
            time.sleep(0.005)
        (endpoint,) = json.load(top.stdout)["endpoints"]
    rate = endpoint["connections"][0]["per_second"]["bytes_sent"]
    require(0 < rate <= (endpoint["totals"]["bytes_sent"] - before) / 0.5, f"a rate of {rate}")


def repeats_until_nobody_reads() -> None:
    subject = Subject(device("sock"))
    with subprocess.Popen([CCI_TOP, "--repeat", "--pid", str(subject.pid), "--interval", "0.1"],
                          stdout=subprocess.PIPE, text=True) as top:
        for _ in range(2):
            wait_until(lambda: subject.uri in top.stdout.readline())
    expect_equal(top.returncode, -signal.SIGPIPE, "the status")


def shows_rnr_resends_and_drops() -> None:
    server, client = pair("sock", is_attentive=False)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.sendto(b"not this protocol", ("127.0.0.1", int(server.uri.split(":")[-1])))
    wait_until(lambda: look(server)["totals"]["dropped_malformed"] == 1)
    server.do("buffers", 16)
    server.pause()
    client.do("send", 100)
    wait_until(lambda: look(client)["connections"][0]["totals"]["packets_resent"])
    server.resume()
    wait_until(lambda: look(client)["connections"][0]["totals"]["rnr_received"])
    require(look(server)["connections"][0]["totals"]["rnr_sent"], "the server sent no RNR")
    server.do("take", 102)


def lists_every_page() -> None:
    _, client = pair("sock", 20 * PAGE_ROWS + 1)
    expect_equal(len(look(client)["connections"]), 20 * PAGE_ROWS + 1, "the connections")
    viewer = viewer_of(client)
    expect_equal(read_page(viewer, 2**32 - 1), None, "a page out of turn")
    # One viewer too many, each at another place. The one that has waited longest loses its own.
    for pages in range(MAX_VIEWERS + 1, 0, -1):
        for page in range(pages):
            expect_equal(read_page(viewer, page * PAGE_ROWS), (PAGE_ROWS, False), f"page {page}")
    expect_equal(read_page(viewer, (MAX_VIEWERS + 1) * PAGE_ROWS), None, "the first viewer's page")
    for page in range(MAX_VIEWERS, 0, -1):
        expect_equal(read_page(viewer, page * PAGE_ROWS), (PAGE_ROWS, False), f"page {page}")
    expect_equal(len(look(client)["connections"]), 20 * PAGE_ROWS + 1, "the connections")


def connections_may_end_between_pages() -> None:
    _, client = pair("sock", 2 * PAGE_ROWS)
    viewer = viewer_of(client)
    expect_equal(read_page(viewer, 0), (PAGE_ROWS, False), "the first page")
    client.do("disconnect", 2 * PAGE_ROWS)
    wait_until(lambda: not look(client)["connections"])
    # A viewer that came by meanwhile has left an equal bookmark.
    expect_equal(read_page(viewer, PAGE_ROWS), (0, True), "the second page")


def shows_connections_that_are_not_open(transport: str) -> None:
    server, client = Subject(device(transport), is_attentive=False), Subject(device(transport))
    client.start("connect", 1, server.uri)
    for subject, state in (server, "requested"), (client, "connecting"):
        wait_until(lambda: [row["state"] for row in look(subject)["connections"]] == [state])
    server.do("take", 2)
    client.answer()
    server.kill()
    if transport == "sock":
        client.do("send", 1)
    wait_until(lambda: [row["state"] for row in look(client)["connections"]] == ["ended"])


def killed_process_leaves_nothing() -> None:
    subject = Subject(device("sock"))
    child = subject.do("fork")
    expect_equal(snapshot(child), [], "the child's endpoints")
    expect_equal(look(subject)["state"], "running", "the parent")
    subject.kill()
    wait_until(lambda: not socket_names(subject.pid))
    os.kill(child, 0)
    expect_equal(snapshot(subject.pid), [], "the endpoints")


def stopped_process_is_named() -> None:
    subject = Subject(device("sock"))
    subject.pause()
    expect_equal(look(subject), {"pid": subject.pid, "program": "subject", "state": "stopped"},
                 "the endpoint")
    subject.resume()
    wait_until(lambda: look(subject)["state"] == "running")


def stalled_viewer_hangs_nobody() -> None:
    _, client = pair("sock")
    viewer = viewer_of(client)
    for question in [b"", b"x", bytes(5000)] + [bytes(4)] * 1000:
        viewer.send(question)
    client.do("send", 10)
    client.do("complete", 10)
    viewer.close()
    expect_equal(look(client)["state"], "running", "the endpoint")


def another_user_sees_nothing() -> None:
    need_isolation()
    subject = Subject(device("sock"))
    with open(CCI_TOP, "rb") as program:
        result = run(f"/proc/self/fd/{program.fileno()}", "--json", user=NOBODY, cwd="/",
                     pass_fds=[program.fileno()])
    expect_equal(json.loads(result.stdout), {"endpoints": []}, "what another user's cci-top shows")
    stranger, owner = viewer_of(subject), viewer_of(subject)
    stranger.sendmsg([bytes(4)], [(socket.SOL_SOCKET, socket.SCM_CREDENTIALS,
                                   struct.pack("III", os.getpid(), NOBODY, NOBODY))])
    # Questions are taken in order.
    expect_equal(read_page(owner, 0), (0, True), "the owner's page")
    expect_equal(fcntl.ioctl(stranger, termios.FIONREAD, bytes(4)), bytes(4),
                 "the stranger's bytes")


def names_stay_text() -> None:
    name = 'a"\x1b[2J\\b'
    subject = Subject(device("sock"), name=name)
    expect_equal(look(subject)["program"], name, "the name")
    wait_until(lambda: f'{subject.pid} a"\\x1b[2J\\b  {subject.uri}\n' in
               run(CCI_TOP, "--pid", subject.pid, "--interval", 0.1).stdout)


def live_view_gives_the_terminal_back(ending: str) -> None:
    server, client = pair("tcp")
    master, slave = pty.openpty()
    cleanup.callback(os.close, master)
    cleanup.callback(os.close, slave)
    settings = termios.tcgetattr(slave)
    top = subprocess.Popen([CCI_TOP, "--pid", str(client.pid), "--interval", "0.1"], stdin=slave,
                           stdout=slave, env=os.environ | {"TERM": "xterm"})
    cleanup.callback(top.kill)

    def await_output(text: str) -> None:
        shown = b""
        while text.encode() not in shown:
            shown += os.read(master, 4096)

    await_output(server.uri.removeprefix("tcp://"))
    client.do("disconnect", 1)
    await_output("1 endpoint, 0 connections")
    require(termios.tcgetattr(slave) != settings, "the terminal still echoes")
    if ending == "key":
        os.write(master, b"cjG q")
    else:
        top.terminate()
    await_output("\033[?1049l")
    expect_equal(top.wait(), 0 if ending == "key" else -signal.SIGTERM, "the status")
    expect_equal(termios.tcgetattr(slave), settings, "the terminal's settings")


def sees_a_program_under_cci_run() -> None:
    if os.environ["SANITIZER"] != "none":
        raise Skip("Python cannot load a shim that was built with a sanitizer")
    program = subprocess.Popen([harness.CCI_RUN, sys.executable, "-IS", "-c", """if True:
        import os, select, socket
        listener = socket.create_server(("127.0.0.1", 0))
        client = socket.create_connection(listener.getsockname())
        server = listener.accept()[0]
        print(os.getpid(), flush=True)
        while not select.select([0], [], [], 0.001)[0]:
            client.send(b"x")
            server.send(server.recv(1))
            client.recv(1)
            os.closerange(server.fileno() + 1, 1 << 16)
        """], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=device("sm"))
    cleanup.callback(program.kill)
    pid = int(program.stdout.readline())
    wait_until(lambda: any(endpoint.get("connections") for endpoint in snapshot(pid)))
    program.stdin.close()
    expect_equal(program.wait(), 0, "the program's status")


def refuses_bad_options() -> None:
    for words in ["--pid"], ["--pid", "0"], ["--pid", "1x"], ["--interval", "nan"], ["--what"]:
        result = run(CCI_TOP, *words)
        expect_equal((result.returncode, result.stdout), (2, ""), f"the outcome of {words}")
        require(words[0] in result.stderr, f"{result.stderr!r} does not name {words[0]}")


harness.run_cases_in_isolation(
    {case.__name__: case for case in (
        rates_are_of_the_interval, shows_rnr_resends_and_drops, lists_every_page,
        connections_may_end_between_pages, killed_process_leaves_nothing, stopped_process_is_named,
        stalled_viewer_hangs_nobody, another_user_sees_nothing, names_stay_text,
        sees_a_program_under_cci_run, refuses_bad_options, repeats_until_nobody_reads)} |
    {f"{case.__name__} {word}": partial(case, word) for case, words in (
        (shows_traffic, ["sock", "tcp", "sm", "auto"]),
        (shows_connections_that_are_not_open, ["sock", "tcp", "sm"]),
        (live_view_gives_the_terminal_back, ["key", "signal"])) for word in words})
