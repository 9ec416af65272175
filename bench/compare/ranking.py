"""Turns the matrix's results into a Markdown table, worst cell first."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matrix
import table
from cells import Cell, Work
from model import Run
from table import Results

COLUMNS = ["Cell", "Time", "p99", "CPU", "Best peer", "Its time", "Its p99", "Its CPU", "Lead",
           "p99 lead", "CPU lead"]


@dataclass(frozen=True)
class Cost:
    """In microseconds. A stream has no p99."""

    time: float
    p99: float | None
    cpu: float


def run_of(work: Work, other_build: Path | None = None) -> Run:
    return Run(matrix.measure, (work, other_build) if other_build else (work,))


def runs_of(cell: Cell, other_build: Path | None) -> Iterator[Run]:
    yield run_of(cell.ours)
    if other_build:
        yield run_of(cell.ours, other_build)
    yield from map(run_of, cell.peers)


def _cost(work: Work, results: Results, other_build: Path | None = None) -> Cost | None:
    run = run_of(work, other_build)
    if run in results.problems:
        return None

    def median(key: str) -> float:
        return statistics.median(figures[key] for figures in results.rounds[run])

    # Where operations overlap, or a loss is rare and dear, the median trip hides the rate.
    by_rate = work.pattern.traffic in ("stream", "threads") or work.path.is_slow
    return Cost(median("each_us" if by_rate else "p50_us"),
                None if work.pattern.is_one_way else median("p99_us"), median("cpu_us"))


def _figures(cost: Cost) -> list[str]:
    return [table.digits(value) for value in (cost.time, cost.p99, cost.cpu)]


def _lead(theirs: float | None, ours: float | None) -> float | None:
    return theirs / ours if theirs and ours else None


def _judge(cell: Cell, results: Results, other_build: Path | None) -> tuple[float, list[str]]:
    """Gives the cell's smallest lead, and its line."""
    ours = _cost(cell.ours, results)
    if not ours:
        return 0, [str(cell.ours), results.problems[run_of(cell.ours)]]
    peers = [(cost, work) for work in cell.peers if (cost := _cost(work, results))]
    if not peers:
        return math.inf, [str(cell.ours), *_figures(ours), "none ran"]
    theirs, peer = min(peers, key=lambda pair: pair[0].time)
    # A poller's CPU time only repeats its time.
    leads = [_lead(theirs.time, ours.time), _lead(theirs.p99, ours.p99),
             _lead(theirs.cpu, ours.cpu) if cell.ours.pattern.sleeps else None]
    shown = list(leads)
    if other_build:
        other = _cost(cell.ours, results, other_build)
        shown.append(_lead(other.time, ours.time) if other else None)
    return (min(lead for lead in leads if lead),
            [str(cell.ours), *_figures(ours), peer.program.name, *_figures(theirs),
             *(f"{lead:.2f}" if lead else "" for lead in shown)])


def lines(cells: list[Cell], results: Results, other_build: Path | None) -> Iterator[str]:
    columns = [*COLUMNS, *(["Gain"] if other_build else [])]
    yield table.heading(columns)
    for _, words in sorted(_judge(cell, results, other_build) for cell in cells):
        yield table.join(words + [""] * (len(columns) - len(words)))
