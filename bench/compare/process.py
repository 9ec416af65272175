"""Starts programs in network namespaces, and makes sure that they end."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class Failure(Exception):
    """A measurement or its set-up went wrong. The text says how."""


def call(command: str, stdin: str = "") -> str:
    done = subprocess.run(shlex.split(command), input=stdin, text=True, capture_output=True)
    if done.returncode != 0:
        raise Failure(f"{command}: {done.stderr.strip()}")
    return done.stdout


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise Failure(f"no result after {seconds:.0f} s")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class Gate:
    """The input of clients that are to start together. They do when it closes."""

    def __init__(self) -> None:
        reader, writer = os.pipe()
        self.reader = os.fdopen(reader)
        self._writer = os.fdopen(writer, "w")

    def release(self) -> None:
        self._writer.close()

    def close(self) -> None:
        self._writer.close()
        self.reader.close()


class Process:
    """A program in a namespace, on one core unless that is None. It dies with this script."""

    def __init__(self, namespace: str, core: int | None, command: list[object],
                 environment: dict[str, str] | None = None, gate: Gate | None = None) -> None:
        pin = [] if core is None else ["taskset", "--cpu-list", core]
        enter = ["ip", "netns", "exec", namespace] if namespace else []
        # Each of these replaces itself with the next, so the process id is the program's.
        chain = [*enter, "setpriv", "--pdeathsig", "KILL", *pin, *command]
        self._name = Path(str(command[0])).name
        self._errors = tempfile.TemporaryFile("w+")
        self._popen = subprocess.Popen(
            [str(word) for word in chain], env=os.environ | (environment or {}), text=True,
            stdin=gate.reader if gate else subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=self._errors, start_new_session=True)
        assert self._popen.stdout
        self._output = self._popen.stdout
        self.proc = Path(f"/proc/{self._popen.pid}")

    def failure(self, output: str = "") -> Failure:
        output += self._output.read()
        status = self._popen.wait()
        self._errors.seek(0)
        cause = self._errors.read() or output
        return Failure(f"{self._name} ended with status {status}: {cause.strip()}")

    def has_failed(self) -> bool:
        return self._popen.poll() not in (None, 0)

    def line(self) -> str:
        line = self._output.readline()
        if not line:
            raise self.failure()
        return line

    def record(self, skipping: str | None = None) -> dict:
        while (line := self.line().strip()) == skipping:
            pass
        try:
            return json.loads(line)
        except ValueError:
            raise Failure(f"{self._name} printed: {line}") from None

    def ready(self) -> str:
        """Waits until a benchmark program is set up, and gives its URI if it has one."""
        return self.line().removeprefix("ready").strip()

    def finish(self) -> str:
        """Waits for a clean exit, and gives the rest of the output."""
        output = self._output.read()
        if self._popen.wait() != 0:
            raise self.failure(output)
        return output

    def resident_bytes(self) -> int:
        return _status_fields(self.proc / "smaps_rollup", "Rss") * 1024

    def context_switches(self) -> int:
        return sum(_status_fields(thread / "status", "ctxt_switches")
                   for thread in (self.proc / "task").iterdir())

    def close(self) -> None:
        self._popen.kill()
        self._popen.wait()
        self._output.close()
        self._errors.close()


def _status_fields(path: Path, suffix: str) -> int:
    """The sum of the fields whose names end so."""
    fields = (line.partition(":") for line in path.read_text().splitlines())
    return sum(int(value.split()[0]) for name, _, value in fields if name.endswith(suffix))
