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


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _figure(value: float | None, metric: Metric) -> str:
    if value is None:
        return ""
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits} {metric.unit}".strip()


def heading() -> str:
    return f"{_line(COLUMNS)}\n{_line(['---'] * len(COLUMNS))}"


def line(row: Row, results: Results) -> str:
    metric = row.metric
    ours = results.median((row.ours,), metric.key, metric.scale)
    theirs = row.peer and results.median(row.peer.runs, row.peer.key or metric.key, metric.scale,
                                         row.peer.best)
    ratio = ours / theirs if ours is not None and theirs else None

    troubled = next((run for run in row.runs if run in results.problems), None)
    if troubled:
        verdict = f"{'CCI' if troubled == row.ours else row.peer.name} {results.problems[troubled]}"
    elif row.target:
        value = ours - theirs if row.target.of_difference else ratio if row.peer else ours
        verdict = "met" if row.target.is_met(value) else "**missed**"
    else:
        verdict = "for reference"
    return _line([row.name, row.work, _figure(ours, metric), row.peer.name if row.peer else "",
                  _figure(theirs, metric), "" if ratio is None else f"{ratio:.2f}",
                  row.target.text if row.target else "", verdict])
