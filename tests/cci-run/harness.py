"""Starts programs with and without cci-run, reads its totals, and runs a script's cases.

CCI_RUN names the launcher. With arguments, a script runs only the cases whose names have them.
"""

import contextlib
import hashlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "mpi"))

import testbed  # noqa: E402
from testbed import Skip, require  # noqa: E402

CCI_RUN = Path(os.environ["CCI_RUN"])
PYTHON = "/usr/bin/python3"
UNPACKED = HERE.parents[1] / "build-servers"  # See unpack_servers in scripts/common.sh.
SEARCH_PATH = f"{UNPACKED}/usr/bin:{UNPACKED}/usr/sbin:{os.environ['PATH']}:/usr/sbin"
CASE_LIMIT_S = 120
MIB = 1 << 20
TALK_BYTES = 8 * MIB
SENT, RECEIVED = 0, 1

Cases = dict[str, Callable[[], None]]
cleanup = contextlib.ExitStack()  # at the end of each case


def expect_equal(found: object, wanted: object, what: str) -> None:
    require(found == wanted, f"{what}: {found!r}, not {wanted!r}")


def expect_same_bytes(found: bytes, wanted: bytes, what: str) -> None:
    expect_equal((len(found), hashlib.sha256(found).hexdigest()),
                 (len(wanted), hashlib.sha256(wanted).hexdigest()), f"size and SHA-256 of {what}")


def write(name: str, text: str, mode: int = 0o600) -> Path:
    path = Path(name).absolute()
    path.write_text(text)
    path.chmod(mode)
    return path


def find(program: object) -> str:
    path = shutil.which(str(program), path=SEARCH_PATH)
    if not path:
        raise Skip(f"{program} is not installed")
    return path


def wait_until(is_true: Callable[[], object]) -> None:
    while not is_true():
        time.sleep(0.01)


def reserve_port() -> int:
    """While it is bound the kernel gives it to nobody, but a server with SO_REUSEADDR can ask."""
    holder = cleanup.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


@dataclass(frozen=True)
class End:
    """Where and how one end of a connection runs."""

    has_shim: bool = True
    address: str = "127.0.0.1"
    namespace: str = ""
    environment: dict[str, object] = field(default_factory=dict)


PLAIN = End(has_shim=False)


@dataclass(frozen=True)
class Totals:
    bytes_by_path: dict[str, tuple[int, int]]
    moved: int
    went_back: int
    reset: int


class Program:
    def __init__(self, end: End, program: object, *arguments: object, stdin: bytes = b"") -> None:
        self.end = end
        self.name = Path(str(program)).name
        words = [*(["ip", "netns", "exec", end.namespace] if end.namespace else []),
                 "setpriv", "--pdeathsig", "KILL",
                 *([CCI_RUN, "--stats"] if end.has_shim else []), find(program), *arguments]
        given, self._output, self._errors = (cleanup.enter_context(tempfile.TemporaryFile("a+b"))
                                             for _ in range(3))
        given.write(stdin)
        given.seek(0)
        self._popen = subprocess.Popen(
            [str(word) for word in words], stdin=given, stdout=self._output, stderr=self._errors,
            env=os.environ | {name: str(value) for name, value in end.environment.items()},
            start_new_session=True)
        cleanup.callback(self._close)

    def _close(self) -> None:
        if self._popen.poll() is None:
            os.killpg(self._popen.pid, signal.SIGKILL)
            self._popen.wait()
        if self.errors():
            print(f"{self.name} said:\n{self.errors()}", end="")

    def errors(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def await_listening(self, port: int) -> "Program":
        def is_listening() -> bool:
            require(self._popen.poll() is None, f"{self.name} ended before it listened")
            return f":{port:04X} 00000000:0000 0A" in table.read_text()

        table = Path(f"/proc/{self._popen.pid}/net/tcp")
        wait_until(is_listening)
        return self

    def wait(self) -> int:
        return self._popen.wait()

    def finish(self) -> bytes:
        """Waits for a clean exit, and gives the output."""
        expect_equal(self.wait(), 0, f"the status of {self.name}")
        self._output.seek(0)
        return self._output.read()

    def stop(self) -> None:
        self._popen.terminate()
        self.finish()

    def totals(self) -> Totals:
        text = self.errors()
        rows = re.findall(r"^cci-run: (\w+) +(\d+) +(\d+)$", text, re.MULTILINE)
        counts = re.search(r"connections: (\d+) moved, (\d+) went back, (\d+) reset", text)
        require(counts, f"cci-run gave no totals for {self.name}")
        return Totals({path: (int(sent), int(received)) for path, sent, received in rows},
                      *map(int, counts.groups()))

    def expect_carried(self, path: str, sent: int, received: int) -> None:
        """Of this much payload, all took TCP, or else most took the path: a move comes late."""
        if not self.end.has_shim:
            return
        totals = self.totals()
        expect_equal(totals.reset, 0, f"the resets of {self.name}")
        expect_equal(totals.moved > 0, path != "tcp", f"whether {self.name} moved a connection")
        for other, counts in totals.bytes_by_path.items():
            require(other in ("tcp", path) or not any(counts), f"{self.name} used {other}")
        share = 1 if path == "tcp" else 3 / 4
        for count, payload in zip(totals.bytes_by_path[path], (sent, received)):
            require(count >= share * payload,
                    f"{path} carried {count} of {payload} bytes for {self.name}")


def expect_carried(path: str, server: Program, clients: list[Program], upward: int,
                   downward: int) -> None:
    """The payloads are those of each client."""
    server.expect_carried(path, len(clients) * downward, len(clients) * upward)
    for client in clients:
        client.expect_carried(path, upward, downward)


def talk(end: End, role: str, port: int) -> Program:
    """Starts a peer that checks the echo of TALK_BYTES. Its role is to listen or to connect."""
    return Program(end, PYTHON, "-IS", HERE / "talker.py", role, port, TALK_BYTES)


@contextlib.contextmanager
def _surroundings() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="cci-run-") as scratch, cleanup:
        os.chdir(scratch)
        os.environ["CCI_CONFIG"] = str(write("sm.ini", "[tested]\ntransport = sm\n"))
        signal.alarm(CASE_LIMIT_S)
        yield


def run_cases(cases: Cases) -> None:
    """Ends with a summary in Check's form, which scripts/count-tests reads."""
    for name in "CCI_PRELOAD_CONFIG", "RS_SQ_SIZE", "RS_RQ_SIZE", "RS_INLINE", "LD_PRELOAD":
        os.environ.pop(name, None)
    signal.signal(signal.SIGALRM, lambda *_: require(False, f"no end in {CASE_LIMIT_S} s"))
    chosen = [name for name in cases if all(word in name for word in sys.argv[1:])]
    require(chosen, f"no case has that name, out of {', '.join(cases)}")
    passed = failed = 0
    for name in chosen:
        print(f"--- {name}", flush=True)
        try:
            with _surroundings():
                cases[name]()
            passed += 1
        except Skip as reason:
            print(f"Skipped: {name}: {reason}")
        except (Exception, SystemExit):
            traceback.print_exc(file=sys.stdout)
            failed += 1
    if passed + failed:
        print(f"{100 * passed // (passed + failed)}%: Checks: {passed + failed}, "
              f"Failures: {failed}, Errors: 0")
    sys.exit(1 if failed else 0 if passed else 77)


def run_cases_in_isolation(cases: Cases) -> None:
    testbed.isolate()
    run_cases(cases)
