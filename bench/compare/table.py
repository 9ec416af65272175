"""Turns results into a Markdown table."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from model import Metric, Row, Run
from probes import Figures

COLUMNS = ["Row", "Work", "CCI", "Peer", "Peer's figure", "Ratio", "Target", "Result"]


@dataclass
class Results:
    rounds: dict[Run, list[Figures]] = field(default_factory=dict)
    problems: dict[Run, str] = field(default_factory=dict)  # "failed" or "unavailable"

    def median(self, runs: tuple[Run, ...], key: str, scale: float,
               best: Callable = max) -> float | None:
        if any(run in self.problems for run in runs):
            return None
        return best(statistics.median(figures[key] for figures in self.rounds[run])
                    for run in runs) / scale


def join(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def digits(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _figure(value: float | None, metric: Metric) -> str:
    return "" if value is None else f"{digits(value)} {metric.unit}".strip()


def heading(columns: list[str]) -> str:
    return f"{join(columns)}\n{join(['---'] * len(columns))}"


def line(row: Row, results: Results) -> str:
    metric = row.metric
    ours = results.median((row.ours,), metric.key, metric.scale)
    theirs = (results.median(row.peer.runs, row.peer.key or metric.key, metric.scale, row.peer.best)
              if row.peer else None)
    ratio = ours / theirs if ours is not None and theirs else None

    troubled = next((run for run in row.runs if run in results.problems), None)
    if troubled:
        whose = row.peer.name if row.peer and troubled != row.ours else "CCI"
        verdict = f"{whose} {results.problems[troubled]}"
    elif row.target and ours is not None:
        value = (ours if theirs is None else
                 ours - theirs if row.target.of_difference else ours / theirs)
        verdict = "met" if row.target.is_met(value) else "**missed**"
    else:
        verdict = "for reference"
    return join([row.name, row.work, _figure(ours, metric), row.peer.name if row.peer else "",
                  _figure(theirs, metric), "" if ratio is None else f"{ratio:.2f}",
                  row.target.text if row.target else "", verdict])
