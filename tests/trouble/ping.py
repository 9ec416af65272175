"""cci-info --ping against running programs, and against each thing that can be wrong."""

import contextlib
import json
import os
import socket
import struct
import threading
from functools import partial

from stage import NOBODY, Json, Subject, device, look, need_isolation, run

import harness
from harness import Skip, cleanup, expect_equal, require, testbed, write

CCI_INFO = os.environ["CCI_INFO"]
# For what must be answered, on any load, and for what never is.
LONG_S, SHORT_S = 60, 0.3
PING = bytes.fromhex("00636369a73e915cd2086bf41de947 05")
MAX_PINGS = 16
ACCEPTED, AT_LIMIT = 1, 3


def ping(uri: str, environment: dict[str, str], *options: object, timeout: float = LONG_S) -> Json:
    result = run(CCI_INFO, "--ping", uri, "--json", "--timeout", timeout, *options, env=environment)
    require(result.stdout, f"cci-info said only {result.stderr!r}")
    finding = json.loads(result.stdout)
    status = {"bad-uri": 2, "local-failure": 3}.get(finding["cause"],
                                                    0 if finding["reachable"] else 1)
    expect_equal(result.returncode, status, f"the status for {finding} and {result.stderr!r}")
    return finding


def expect_cause(finding: Json, cause: str, words: str = "") -> None:
    require((finding["reachable"], finding["cause"]) == (False, cause) and
            words in finding["explanation"], f"not {cause} with {words!r}: {finding}")


def key(digit: str) -> str:
    if os.environ["HAS_KEYS"] != "true":
        raise Skip("the build has no OpenSSL")
    return f"key_file = {write(f'{digit}.key', digit * 64)}"


def filter_input(rule: str) -> None:
    need_isolation()
    testbed.need("nft")
    testbed.call(f"""nft 'add table inet trouble;
        add chain inet trouble arrivals {{ type filter hook input priority 0; }};
        add rule inet trouble arrivals {rule}'""")
    cleanup.callback(testbed.call, "nft delete table inet trouble")


def port_of(uri: str) -> int:
    return int(uri.split("?")[0].split(":")[-1])


def reaches_unnoticed(words: str) -> None:
    transport, *manner = words.split()
    settings = key("a") if "keyed" in manner else ""
    environment = device(transport, settings, "::1" if "ipv6" in manner else "127.0.0.1")
    subject = Subject(environment, is_attentive=False)
    finding = ping(subject.uri, environment)
    carrier = "sm" if transport == "auto" else transport
    expect_equal([finding[name] for name in ("reachable", "cause", "transport", "keyed", "device")],
                 [True, None, carrier, "keyed" in manner, "tested"], "the finding")
    require(0 < finding["min_rtt_ns"] <= finding["rtt_ns"] <= finding["max_rtt_ns"], finding)
    expect_equal(finding["path_mtu"] is None, carrier == "sm", "whether the MTU is unknown")
    expect_equal(subject.do("events"), 0, "the program's events")


def writes_text() -> None:
    subject = Subject(device("sock", "mtu = 1400"))
    result = run(CCI_INFO, "--ping", subject.uri, "--timeout", LONG_S,
                 env=device("sock", f"port = {port_of(subject.uri)}"))
    expect_equal((result.returncode, result.stderr), (0, ""), "how it ended")
    for words in f"{subject.uri} is reachable", "transport sock", "round trip", "MTU 1400 bytes":
        require(words in " ".join(result.stdout.split()), f"no {words!r} in {result.stdout!r}")
    result = run(CCI_INFO, "--ping", "\x1b[2J", env=device("sock"))
    require("bad-uri" in result.stdout and "\x1b" not in result.stdout, repr(result.stdout))


def finds_the_mtu_of_a_black_hole() -> None:
    filter_input("meta length gt 1280 drop")
    testbed.need("ethtool")
    # Otherwise the filter sees a whole batch of datagrams as one.
    testbed.call("ethtool -K lo tx-udp-segmentation off")
    environment = device("sock", "mtu = 1500")
    finding = ping(Subject(environment).uri, environment)
    expect_equal((finding["path_mtu"], finding["path_mtu_settled"]), (1280, True), "the MTU")


def names_a_black_hole_on_tcp() -> None:
    filter_input("meta length gt 1280 drop")
    environment = device("tcp")
    uri = Subject(environment).uri
    harness.wait_until(lambda: ping(uri, environment, timeout=SHORT_S)["cause"] ==
                       "large-packets-lost")


def names_a_closed_port(transport: str) -> None:
    need_isolation()  # Elsewhere another program could take the port.
    environment = device(transport)
    subject = Subject(environment)
    subject.kill()
    expect_cause(ping(subject.uri, environment), "not-listening")


def names_the_other_transport() -> None:
    need_isolation()
    for listening, asked in ("sock", "tcp"), ("tcp", "sock"):
        uri = Subject(device(listening)).uri.replace(listening, asked)
        expect_cause(ping(uri, device(asked)), "not-listening", f"try {listening}://")


def names_a_stopped_program(transport: str) -> None:
    need_isolation()
    environment = device(transport)
    subject = Subject(environment)
    subject.pause()
    expect_cause(ping(subject.uri, environment, timeout=SHORT_S),
                 "no-answer" if transport == "sock" else "stalled", "stopped")


def names_a_filter() -> None:
    environment = device("auto") | {"CCI_CTP": "^sm"}
    subject = Subject(environment)
    filter_input("meta l4proto udp drop")
    finding = ping(subject.uri, environment)
    expect_equal([finding[name] for name in ("reachable", "transport", "cause")],
                 [True, "tcp", "udp-blocked"], "the finding")
    harness.wait_until(lambda: ping(f"sock://127.0.0.1:{port_of(subject.uri)}", environment,
                                    timeout=SHORT_S)["cause"] == "udp-blocked")
    testbed.call("nft add rule inet trouble arrivals drop")
    expect_cause(ping(subject.uri, environment, timeout=SHORT_S), "no-answer", "nothing came back")


def names_what_cannot_be_found() -> None:
    need_isolation()
    expect_cause(ping("cci://192.0.2.1:5000", device("auto")), "no-route", "unreachable")
    expect_cause(ping("sock://nowhere.invalid:5000", device("sock")), "unknown-host", "nowhere")
    expect_cause(ping("sock://[::1]:5000", device("sock")), "no-route", "IPv4")


def names_a_key_mismatch(transport: str) -> None:
    plain, first, second = (device(transport, settings) for settings in ("", key("a"), key("b")))
    keyed = Subject(first)
    expect_cause(ping(keyed.uri, plain), "key-mismatch", "the peer has a key")
    expect_cause(ping(keyed.uri, second), "key-mismatch", "another key")
    expect_cause(ping(Subject(plain).uri, first), "key-mismatch", "the peer has no key")
    expect_equal(keyed.do("events"), 0, "the program's events")


def names_another_user() -> None:
    need_isolation()
    path = os.path.abspath("theirs")
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
    listener.bind(path)
    os.seteuid(NOBODY)
    listener.listen()
    os.seteuid(0)
    expect_cause(ping(f"sm://{path}", device("sm")), "other-user", "any_user")


def names_a_stranger() -> None:
    def answer(listener: socket.socket, reply: bytes) -> None:
        while True:
            with listener.accept()[0] as pipe, contextlib.suppress(ConnectionError):
                pipe.sendall(reply)
                while pipe.recv(4096):
                    pass

    for reply, cause in (b"220 mail is ready\r\n", "other-protocol"), (b"CCI\1", "other-version"):
        listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=answer, args=(listener, reply), daemon=True).start()
        expect_cause(ping(f"tcp://127.0.0.1:{listener.getsockname()[1]}", device("tcp")), cause)


def open_raw_ping(uri: str, verdict: int = ACCEPTED) -> socket.socket:
    """As docs/protocol.md has it."""
    pipe = cleanup.enter_context(socket.create_connection(("127.0.0.1", port_of(uri))))
    greeting, hello, request = struct.Struct("!4sBBHII16s"), 4, 0
    pipe.sendall(greeting.pack(b"CCI\2", hello, 0, 0, 1024, 0, b""))
    ticket = pipe.recv(greeting.size, socket.MSG_WAITALL)[-16:]
    pipe.sendall(greeting.pack(b"CCI\2", request, 0, len(PING), 1024, 0, ticket) + PING)
    expect_equal(pipe.recv(greeting.size, socket.MSG_WAITALL)[4], verdict, "the verdict")
    return pipe


def pings_have_a_limit_of_their_own() -> None:
    environment = device("tcp", "max_connections = 1\nmax_pending = 1")
    subject, client = Subject(environment), Subject(environment)
    pipes = [open_raw_ping(subject.uri) for _ in range(MAX_PINGS)]
    open_raw_ping(subject.uri, AT_LIMIT)
    pipes.pop().close()
    harness.wait_until(lambda: ping(subject.uri, environment)["reachable"])
    client.do("connect", 1, subject.uri)
    subject.do("take", 2)
    expect_cause(ping(subject.uri, environment), "at-limit")
    expect_equal(subject.do("events"), 2, "the program's events")
    subject.finish()


def ping_may_only_send_messages() -> None:
    subject = Subject(device("tcp"))
    message = struct.pack("!I", 1 << 24 | 1) + b"x"
    read = struct.pack("!IQQQ", 4 << 24, 1, 0, 1)
    tagged = struct.pack("!IIQQBH", 8 << 24, 0, 0, 0, 0, 0)
    for frame in read, tagged:
        pipe = open_raw_ping(subject.uri)
        pipe.sendall(struct.pack("!I", 1 << 28 | 1 << 24 | len(message)) + message)
        record, consumed = struct.unpack("!IQ", pipe.recv(12, socket.MSG_WAITALL))
        expect_equal((record >> 28, consumed), (2, len(message)), "the report")
        pipe.sendall(struct.pack("!I", 1 << 28 | 1 << 24 | len(frame)) + frame)
        while pipe.recv(4096):
            pass
    # Any ping ends in time, so the end alone shows nothing.
    expect_equal(look(subject)["totals"]["dropped_malformed"], 2, "the frames refused")
    expect_equal(subject.do("events"), 0, "the program's events")


def crc32c(data: bytes) -> int:
    crc = 0xffffffff
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82f63b78 * (crc & 1)
    return crc ^ 0xffffffff


def ping_gets_little_reassembly_memory() -> None:
    def ask(kind: int, flags: int, identity: int, body: bytes, answer_kind: int) -> bytes:
        datagram = struct.pack("!BBBBQH", 2, kind, flags, 0, identity, 18 + len(body)) + body
        client.send(datagram + struct.pack("!I", crc32c(datagram)))
        while (answer := client.recv(2048))[1] != answer_kind:
            pass
        return answer[14:-4]

    hello, cookie, request, accept, packet, data_and_ack_now = 1, 3, 4, 5, 6, 2 | 4
    subject = Subject(device("sock"))
    client = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    client.connect(("127.0.0.1", port_of(subject.uri)))
    ticket, proof = struct.unpack_from("16s8s", ask(hello, 0, 7, b"", cookie))
    terms = ticket[:8] + proof + ticket + struct.pack("!IHBH", 1024, 1400, 0, len(PING))
    (server_id,) = struct.unpack_from("!Q", ask(request, 0, 7, terms + PING, accept))
    for number, offset in (1, (128 << 10) - 1), (2, 128 << 10):
        ack = ask(packet, data_and_ack_now, server_id, struct.pack("!QQx", number, offset), packet)
        expect_equal(struct.unpack_from("!Q", ack, 8)[0], 2, "the end of what is acked")


def refuses_bad_input() -> None:
    sock = device("sock")
    for uri in "", "127.0.0.1:1", "sock://127.0.0.1", "sock://127.0.0.1:70000", "ftp://127.0.0.1:1":
        expect_cause(ping(uri, sock), "bad-uri", uri)
    expect_cause(ping("tcp://127.0.0.1:1", sock), "local-failure", "no device")
    expect_cause(ping("sock://127.0.0.1:1", sock, "--device", "other"), "local-failure", "other")
    expect_cause(ping("sock://127.0.0.1:1", device("sock", "mtu = 1")), "local-failure", "mtu")
    for words in (["--ping"], ["--timeout", "1"], ["--device", "x"], ["--ping", "x", "--system"],
                  ["--ping", "x", "--timeout", "0"], ["--ping", "x", "--device"]):
        result = run(CCI_INFO, *words)
        expect_equal((result.returncode, result.stdout), (2, ""), f"the outcome of {words}")


harness.run_cases_in_isolation(
    {case.__name__: case for case in (
        writes_text, finds_the_mtu_of_a_black_hole, names_a_black_hole_on_tcp,
        names_the_other_transport, names_a_filter, names_what_cannot_be_found, names_another_user,
        names_a_stranger, pings_have_a_limit_of_their_own, ping_may_only_send_messages,
        ping_gets_little_reassembly_memory, refuses_bad_input)} |
    {f"{case.__name__} {word}": partial(case, word) for case, words in (
        (reaches_unnoticed, ["sock", "tcp", "sm", "auto", "sock ipv6", "sock keyed", "tcp keyed"]),
        (names_a_closed_port, ["sock", "tcp", "sm", "auto"]),
        (names_a_stopped_program, ["sock", "tcp", "sm"]),
        (names_a_key_mismatch, ["sock", "tcp", "auto"])) for word in words})
