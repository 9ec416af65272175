"""What the rows and plots of the comparison are made of."""

from collections.abc import Callable
from dataclasses import dataclass

from network import Route


@dataclass(frozen=True)
class Run:
    """A probe and its arguments. Rows on one route that name equal runs share their results."""

    probe: Callable
    arguments: tuple
    transport: str = ""  # of the library's programs, if not sock

    def __str__(self) -> str:
        return " ".join(map(str, [self.transport, self.probe.__name__, *self.arguments])).strip()


@dataclass(frozen=True)
class Metric:
    key: str  # in the probe's figures
    unit: str = ""
    scale: float = 1


@dataclass(frozen=True)
class Target:
    text: str
    is_met: Callable[[float], bool]
    of_difference: bool = False  # ours less the peer's, in place of the ratio


@dataclass(frozen=True)
class Peer:
    """Of several runs, the one with the best median counts."""

    name: str
    runs: tuple[Run, ...]
    key: str = ""  # if not the metric's
    best: Callable = max


@dataclass(frozen=True)
class Row:
    """The target is for the ratio of ours to the peer's, or with no peer for ours itself."""

    name: str
    work: str
    metric: Metric
    ours: Run
    peer: Peer | None
    target: Target | None
    route: Route = Route()

    @property
    def runs(self) -> tuple[Run, ...]:
        return (self.ours, *(self.peer.runs if self.peer else ()))


@dataclass(frozen=True)
class Point:
    """Of several runs, the one with the highest median counts."""

    label: str
    x: int
    runs: tuple[Run, ...]
    route: Route = Route()


@dataclass(frozen=True)
class Curve:
    name: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    axis: str
    metric: Metric
    curves: tuple[Curve, ...]
