"""Draws results as SVG, with gnuplot."""

import subprocess
from pathlib import Path

from model import Chart
from network import Route
from process import Failure
from table import Results

# One look for each program, in every plot. The colours suit colour-blind readers.
LOOKS = {
    "CCI sock": "'#0072b2' linewidth 3 pointtype 7",
    "CCI tcp": "'#56b4e9' linewidth 3 pointtype 5",
    "UCX over TCP": "'#d55e00' linewidth 1.5 pointtype 8",
    "ZeroMQ": "'#009e73' linewidth 1.5 pointtype 12",
    "ENet": "'#cc79a7' linewidth 1.5 pointtype 10",
    "bare TCP": "'#555555' linewidth 1.5 pointtype 6",
}


def _script(chart: Chart, results: dict[Route, Results]) -> str:
    metric, first = chart.metric, chart.curves[0].points
    ticks = ", ".join(f"'{point.label}' {point.x}" for point in first)
    curves = ", ".join(f"'-' title '{curve.name}' with linespoints linecolor {LOOKS[curve.name]}"
                       for curve in chart.curves)
    lines = ["set terminal svg size 640,360 font 'sans-serif,13' background 'white'",
             f"set title '{chart.title}'", f"set xlabel '{chart.axis}'",
             f"set ylabel '{metric.unit}'", f"set logscale {'xy' if first[0].x else 'y'}",
             f"set xtics nomirror ({ticks})", "set ytics nomirror", "set border 3",
             "set grid ytics", "set key outside right center Left reverse", f"plot {curves}"]
    for curve in chart.curves:
        for point in curve.points:
            value = results[point.route].median(point.runs, metric.key, metric.scale)
            lines.append(f"{point.x} {'NaN' if value is None else value}")
        lines.append("e")
    return "\n".join(lines) + "\n"


def draw(chart: Chart, results: dict[Route, Results], directory: Path) -> None:
    """A run that failed or was unavailable leaves a gap."""
    drawn = subprocess.run(["gnuplot"], input=_script(chart, results), text=True,
                           capture_output=True)
    if drawn.returncode:
        raise Failure(f"gnuplot could not draw {chart.name}: {drawn.stderr}")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / f"{chart.name}.svg").write_text(drawn.stdout)
