"""Starts the programs that the tools look at. SUBJECT names the one that is built here."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "cci-run"))

from harness import Skip, cleanup, expect_equal, require, testbed, write  # noqa: E402

Json = dict[str, Any]
CCI_TOP = os.environ["CCI_TOP"]
NOBODY = 65534


def device(transport: str, settings: str = "", ip: str = "127.0.0.1") -> dict[str, str]:
    """Gives the environment of a program that has this one device."""
    place = "" if transport == "sm" else f"ip = {ip}"
    name = f"{len(list(Path().glob('*.ini')))}.ini"
    path = write(name, f"[tested]\ntransport = {transport}\n{place}\n{settings}\n", 0o644)
    return os.environ | {"CCI_CONFIG": str(path), "TMPDIR": os.getcwd()}


def need_isolation() -> None:
    if not testbed.is_isolated():
        raise Skip("only root can make network namespaces and change its user")


class Subject:
    """See subject.c."""

    def __init__(self, environment: dict[str, str], is_attentive: bool = True,
                 name: str = "subject") -> None:
        self.process = subprocess.Popen(
            [name, *([] if is_attentive else ["idle"])],
            executable=os.environ["SUBJECT"], env=environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = self.process.pid
        cleanup.callback(self.finish)
        self.uri = self.process.stdout.readline().strip()
        require(self.uri, "the subject did not start")

    def start(self, verb: str, number: int = 0, uri: str = "") -> None:
        print(verb, number, uri, file=self.process.stdin, flush=True)

    def answer(self) -> int:
        return int(self.process.stdout.readline())

    def do(self, verb: str, number: int = 0, uri: str = "") -> int:
        self.start(verb, number, uri)
        return self.answer()

    def pause(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.pid, os.WUNTRACED)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def finish(self) -> None:
        """A sanitizer's complaint shows in the status."""
        was_running = self.process.returncode is None
        self.resume()
        self.process.stdin.close()
        if was_running:
            cleanup.callback(self.kill)
            expect_equal(self.process.wait(timeout=30), 0, "the subject's status")


def run(*words: object, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)


def snapshot(pid: int, *options: object) -> list[Json]:
    result = run(CCI_TOP, "--json", "--pid", pid, *options)
    expect_equal((result.returncode, result.stderr), (0, ""), "how cci-top ended")
    return json.loads(result.stdout)["endpoints"]


def look(subject: Subject, *options: object) -> Json:
    """On a loaded machine it may miss cci-top's patience."""
    while True:
        (endpoint,) = snapshot(subject.pid, *options)
        if endpoint["state"] != "not answering":
            return endpoint
