"""Draws results as SVG, with gnuplot."""

import subprocess
from pathlib import Path

from model import Chart
from network import Route
from process import Failure
from table import Results

LINEAR_SPAN = 20  # Figures that differ by more get a logarithmic axis.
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
    values = {point: results[point.route].median(point.runs, metric.key, metric.scale)
              for curve in chart.curves for point in curve.points}
    known = [value for value in values.values() if value]
    is_wide = known and max(known) > LINEAR_SPAN * min(known)
    # gnuplot takes a tick's label as a format.
    ticks = ", ".join(f"'{point.label.replace('%', '%%')}' {point.x}" for point in first)
    curves = ", ".join(f"'-' title '{curve.name}' with linespoints linecolor {LOOKS[curve.name]}"
                       for curve in chart.curves)
    lines = ["set terminal svg size 640,360 font 'sans-serif,13' background 'white'",
             f"set title '{chart.title}'", f"set xlabel '{chart.axis}'",
             f"set ylabel '{metric.unit}'", "set logscale x" if first[0].x else "",
             "set logscale y" if is_wide else "set yrange [0:]",
             f"set xtics nomirror ({ticks})", "set ytics nomirror", "set border 3",
             "set grid ytics", "set key outside right center Left reverse", f"plot {curves}"]
    for curve in chart.curves:
        lines += [f"{point.x} {values[point] or 'NaN'}" for point in curve.points]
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
