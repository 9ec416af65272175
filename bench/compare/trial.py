"""The programs of one measurement, from their start to their certain end."""

import contextlib
import tempfile
from pathlib import Path
from types import TracebackType

from network import Host
from process import Failure, Gate, Process


class Unavailable(Exception):
    """A peer is not installed."""


class Trial(contextlib.ExitStack):
    def __init__(self, client: Host, server: Host, transport: str, seconds: float, build: Path,
                 ucx: Path) -> None:
        super().__init__()
        self.transport = transport
        self.client = client
        self.server = server
        self.seconds = seconds
        self.build = build
        self.ucx = ucx
        self.environment: dict[str, str] = {}  # more of it for the library's programs
        self._gate = self.enter_context(contextlib.closing(Gate()))
        self._servers: list[Process] = []

    def start(self, host: Host, command: list[object], environment: dict[str, str]) -> Process:
        if not Path(str(command[0])).exists():
            raise Unavailable(f"there is no {command[0]}")
        process = self.enter_context(contextlib.closing(
            Process(host.namespace, host.core, command, environment, self._gate)))
        if host == self.server:
            self._servers.append(process)
        return process

    def cci_environment(self, host: Host, settings: str = "") -> dict[str, str]:
        config = self.enter_context(tempfile.NamedTemporaryFile("w", suffix=".ini"))
        place = "" if self.transport == "sm" else f"ip = {host.address}"
        print(f"[bench]\ntransport = {self.transport}\n{place}\n{settings}", file=config,
              flush=True)
        return self.environment | {"CCI_CONFIG": config.name}

    def cci_perf(self, host: Host, *arguments: object, settings: str = "") -> Process:
        return self.start(host, [self.build / "tools/perf/cci-perf", "--json", *arguments],
                          self.cci_environment(host, settings))

    def cci_server(self, settings: str = "") -> str:
        """Starts one, and gives its URI."""
        return self.cci_perf(self.server, "--server", settings=settings).record()["uri"]

    def bench(self, host: Host, program: str, mode: str, size: int, uri: str = "",
              connections: int = 1) -> Process:
        """Starts one end of a program under bench/. See peer.h."""
        command = [self.build / f"bench/bench-{program}", mode,
                   "serve" if host == self.server else "run", uri or self.server.address, size,
                   self.seconds, connections]
        return self.start(host, command, self.cci_environment(host) if program == "cci" else {})

    def release(self) -> None:
        """Lets the clients that are ready begin."""
        self._gate.release()

    def check_servers(self) -> None:
        for server in self._servers:
            if server.has_failed():
                raise server.failure()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        try:
            # A client often fails only because its server did, and the server knows the cause.
            if error is None or isinstance(error, Failure):
                self.check_servers()
        finally:
            super().__exit__(kind, error, traceback)
