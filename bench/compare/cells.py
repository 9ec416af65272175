"""The matrix: each interface, on each path, with each pattern and size, beside its peers."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from network import Route
from probes import KIB, MIB

DATAGRAM_BYTES = 1472


@dataclass(frozen=True)
class Program:
    name: str
    link: str  # see bench/matrix/
    provider: str = ""  # of libfabric; for MPI, "cci" or "own"
    is_ours: bool = False


@dataclass(frozen=True)
class Path:
    name: str
    route: Route = Route()
    is_one_host: bool = False
    is_keyed: bool = False

    @property
    def is_slow(self) -> bool:
        return bool(self.route.loss_percent or self.route.bottleneck_mbit)


@dataclass(frozen=True)
class Pattern:
    name: str
    traffic: str
    sleeps: bool

    @property
    def is_one_way(self) -> bool:
        return self.traffic == "stream"


@dataclass(frozen=True)
class Work:
    program: Program
    path: Path
    pattern: Pattern
    size: int

    def __str__(self) -> str:
        return f"{self.program.name}/{self.path.name}/{self.pattern.name}/{self.size}"


@dataclass(frozen=True)
class Cell:
    ours: Work
    peers: tuple[Work, ...]


CALLS = Program("cci", "cci", is_ours=True)
POST = Program("post", "post", is_ours=True)
FABRIC = Program("libfabric", "fabric", "cci", is_ours=True)
MPI = Program("mpi", "mpi", "cci", is_ours=True)
SHIM = Program("cci-run", "tcp", is_ours=True)

TCP = Program("TCP", "tcp")
TLS = Program("TLS", "tls")
UDP = Program("UDP", "udp")
ZEROMQ = Program("ZeroMQ", "zeromq")
UCX = Program("UCX", "ucx")
FABRIC_SHM = Program("libfabric shm", "fabric", "shm")
FABRIC_NET = Program("libfabric net", "fabric", "net")
FABRIC_RXM = Program("libfabric rxm", "fabric", "tcp;ofi_rxm")
OPEN_MPI = Program("Open MPI", "mpi", "own")

PING = Pattern("ping", "ping", sleeps=False)
WAIT = Pattern("ping-blocking", "ping", sleeps=True)
THINK = Pattern("think", "think", sleeps=False)
THINK_BLOCKING = Pattern("think-blocking", "think", sleeps=True)
STREAM = Pattern("stream", "stream", sleeps=False)
STREAM_BLOCKING = Pattern("stream-blocking", "stream", sleeps=True)
THREADS = Pattern("threads-blocking", "threads", sleeps=True)
PEERS = Pattern("peers", "peers", sleeps=False)

ONE_HOST = Path("one-host", is_one_host=True)
TWO_HOSTS = Path("two-hosts")
NO_OFFLOAD = Path("no-offload", Route(offload=False))
KEYED = Path("keyed", is_keyed=True)
LOSSY = Path("lossy", Route(loss_percent=1))
BOTTLENECK = Path("bottleneck", Route(bottleneck_mbit=500, round_trip_ms=10))

# A size is drawn from each band that a pattern has.
TINY, SMALL, MEDIUM = (8, 128), (128, 4 * KIB), (4 * KIB, 64 * KIB)
LARGE, HUGE = (64 * KIB, 4 * MIB), (4 * MIB, 256 * MIB)

Plan = dict[Path, dict[Pattern, tuple[tuple[int, int], ...]]]

EVERY_BAND = TINY, SMALL, MEDIUM, LARGE, HUGE
FULL: Plan = {
    **dict.fromkeys((ONE_HOST, TWO_HOSTS), {
        PING: EVERY_BAND, WAIT: (TINY, MEDIUM, LARGE), THINK: (SMALL,),
        THINK_BLOCKING: (TINY, MEDIUM), STREAM: EVERY_BAND, STREAM_BLOCKING: (SMALL, LARGE),
        THREADS: (TINY, MEDIUM), PEERS: (TINY, MEDIUM)}),
    NO_OFFLOAD: {PING: (MEDIUM, LARGE), STREAM: (TINY, SMALL, MEDIUM, LARGE)},
    KEYED: {PING: (TINY, MEDIUM, LARGE), WAIT: (SMALL,), STREAM: (TINY, SMALL, MEDIUM, LARGE)},
    LOSSY: {WAIT: (SMALL, MEDIUM, LARGE), STREAM_BLOCKING: (SMALL, MEDIUM, LARGE)},
    BOTTLENECK: {WAIT: (SMALL, LARGE), STREAM_BLOCKING: (SMALL, LARGE)},
}
QUICK: Plan = {
    **dict.fromkeys((ONE_HOST, TWO_HOSTS), {
        PING: (TINY, MEDIUM), WAIT: (SMALL,), THINK: (SMALL,), THINK_BLOCKING: (SMALL,),
        STREAM: (SMALL, LARGE), THREADS: (SMALL,), PEERS: (SMALL,)}),
    NO_OFFLOAD: {STREAM: (MEDIUM,)},
    KEYED: {PING: (SMALL,), STREAM: (MEDIUM,)},
    LOSSY: {STREAM_BLOCKING: (MEDIUM,)},
    BOTTLENECK: {STREAM_BLOCKING: (MEDIUM,)},
}


def _draw(seed: int, path: Path, pattern: Pattern, band: tuple[int, int]) -> int:
    """Evenly on a log scale. A seed gives a band the same size in the full and the quick form."""
    least, most = map(math.log, band)
    return round(math.exp(random.Random(f"{seed} {path.name} {pattern.name} {band}")
                          .uniform(least, most)))


def _interfaces(path: Path, pattern: Pattern) -> Iterator[Program]:
    yield from (CALLS, POST, FABRIC)
    if pattern in (PING, THINK, STREAM):
        yield MPI
    # By default, only connections within a host move.
    if path.is_one_host:
        yield SHIM


def _peers(ours: Work) -> Iterator[Program]:
    """What a user of that interface could take in our place, and the kernel's floor."""
    path, pattern = ours.path, ours.pattern
    if path.is_keyed:
        yield TLS
    elif ours.program == MPI:
        yield OPEN_MPI
    elif ours.program == SHIM:
        yield TCP
    else:
        # The shm provider cannot sleep.
        has_shm = path.is_one_host and not pattern.sleeps
        yield from (FABRIC_SHM,) if has_shm else (FABRIC_NET, FABRIC_RXM)
        if ours.program != FABRIC:
            yield from (TCP, ZEROMQ, UCX)
            if not (pattern.is_one_way or path.is_slow) and ours.size <= DATAGRAM_BYTES:
                yield UDP


def _ways(program: Program, pattern: Pattern) -> tuple[Pattern, ...]:
    """Where we poll, a peer that may be faster asleep is tried so."""
    if pattern.sleeps or not (program == ZEROMQ or program in (TCP, TLS) and pattern.is_one_way):
        return (pattern,)
    asleep = Pattern(f"{pattern.name}-blocking", pattern.traffic, sleeps=True)
    return (asleep,) if program == ZEROMQ else (pattern, asleep)


def cells(plan: Plan, seed: int) -> Iterator[Cell]:
    for path, patterns in plan.items():
        for pattern, bands in patterns.items():
            for size in (_draw(seed, path, pattern, band) for band in bands):
                for program in _interfaces(path, pattern):
                    ours = Work(program, path, pattern, size)
                    yield Cell(ours, tuple(Work(peer, path, way, size) for peer in _peers(ours)
                                           for way in _ways(peer, pattern)))
