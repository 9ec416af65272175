"""Programs that pass the shim by, or that have an event library, against a peer that has the shim.

The programs are in ECHO_DIRECTORY.
"""

import os
from functools import partial
from pathlib import Path

from harness import (RECEIVED, SENT, TALK_BYTES, End, Program, Skip, expect_carried, expect_equal,
                     require, reserve_port, run_cases_in_isolation, talk)

EXIT_SKIPPED = 77


def converse(name: str, role: str, *ways: str) -> tuple[Program, Program]:
    """Gives the echo, which has ended, and its peer."""
    program = Path(os.environ["ECHO_DIRECTORY"], name)
    port = reserve_port()
    if role == "listen":
        echo = Program(End(), program, role, port, *ways).await_listening(port)
        peer = talk(End(), "connect", port)
    else:
        peer = talk(End(), "listen", port).await_listening(port)
        echo = Program(End(), program, role, port, *ways)
    if echo.wait() == EXIT_SKIPPED:
        raise Skip(echo.errors().splitlines()[0])
    return echo, peer


def moves(name: str, role: str, *ways: str) -> None:
    echo, peer = converse(name, role, *ways)
    echo.finish()
    peer.finish()
    expect_carried("sm", echo, [peer], TALK_BYTES, TALK_BYTES)


def stays_on_tcp(name: str, role: str, reads: str, writes: str) -> None:
    """A direction that goes through libc alone is free to move."""
    echo, peer = converse(name, role, reads, writes)
    echo.finish()
    peer.finish()
    totals = peer.totals()
    for direction, way in (SENT, reads), (RECEIVED, writes):
        if way != "libc" or name == "echo-static":
            expect_equal(totals.bytes_by_path["sm"][direction], 0, "the bytes by sm")
            require(totals.bytes_by_path["tcp"][direction] > TALK_BYTES, "TCP carried too little")
    expect_equal(totals.reset + echo.totals().reset, 0, "the resets")


def raw_reads_after_a_move_get_every_byte() -> None:
    echo, peer = converse("echo-unseen", "listen", "late", "libc")
    echo.finish()
    peer.finish()
    require(echo.totals().bytes_by_path["sm"][RECEIVED], "the connection never moved")
    expect_equal(peer.totals().reset + echo.totals().reset, 0, "the resets")


def raw_writes_after_a_move_never_give_wrong_bytes() -> None:
    _, peer = converse("echo-unseen", "listen", "libc", "late")
    status = peer.wait()
    require(peer.totals().bytes_by_path["sm"][RECEIVED], "the connection never moved")
    # Either of its threads may be the one that is told of the reset.
    require("wrong echo after" not in peer.errors(), "the peer got a wrong byte")
    require(status == 0 or (peer.totals().reset and "Error: [Errno" in peer.errors()),
            "the peer got neither the whole echo nor a reset")


cases = {case.__name__: case for case in (raw_reads_after_a_move_get_every_byte,
                                          raw_writes_after_a_move_never_give_wrong_bytes)}
for role in "listen", "connect":
    cases |= {f"{name} moves if it is to {role}": partial(moves, f"echo-{name}", role)
              for name in ("libev", "libevent")}
    cases[f"libc moves if it is to {role}"] = partial(moves, "echo-unseen", role, "libc", "libc")
    cases[f"static stays if it is to {role}"] = partial(stays_on_tcp, "echo-static", role, "libc",
                                                        "libc")
for way in "raw", "mixed", "io_uring":
    for role, reads, writes in (("listen", way, way), ("listen", way, "libc"),
                                ("connect", "libc", way)):
        cases[f"{reads} reads and {writes} writes"] = partial(stays_on_tcp, "echo-unseen", role,
                                                              reads, writes)
run_cases_in_isolation(cases)
