"""Measures the library beside its peers, between two network namespaces, and prints a Markdown
table of the medians. It needs root. The exit status is 1 if a run failed; a missed target only
shows in the table. COMPARE_BUILD and COMPARE_UCX name other directories for the build and for UCX.
"""

import argparse
import fnmatch
import json
import os
import signal
import sys
from pathlib import Path

import network
import plot
import rdma
import table
from charts import CHARTS
from model import Run
from process import Failure, time_limit
from rows import ROWS
from trial import Trial, Unavailable

GRACE_S = 60  # for a run's set-up and its last operations


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW",
                        help="a row's name, or a pattern such as 'loss*' (default: all)")
    parser.add_argument("--list", action="store_true", help="list the rows and stop")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each program (default: 5)")
    parser.add_argument("--seconds", type=float, default=2, help="for each run (default: 2)")
    parser.add_argument("--cores", type=int, nargs=2, metavar=("CLIENT", "SERVER"),
                        help="where the ends run (default: the first and the last core)")
    parser.add_argument("--plots", type=Path, metavar="DIRECTORY",
                        help="also measure by size and by loss, and draw that there")
    parser.add_argument("--verbose", action="store_true",
                        help="print every run's figures and counters on stderr")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--ucx", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()

    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not 0.001 <= options.seconds <= 3600:
        parser.error("--seconds must be from 0.001 to 3600")
    allowed = sorted(os.sched_getaffinity(0))
    options.cores = tuple(options.cores or (allowed[0], allowed[-1]))
    if not options.list and len(set(options.cores) & set(allowed)) != 2:
        parser.error(f"the ends need two different cores out of {allowed}")
    for pattern in options.rows:
        if not fnmatch.filter((row.name for row in ROWS), pattern):
            parser.error(f"no row is named {pattern}; see --list")
    options.rows = [row for row in ROWS
                    if any(fnmatch.fnmatch(row.name, pattern) for pattern in options.rows or "*")]
    return options


def measure(route: network.Route, runs: list[Run], options: argparse.Namespace) -> table.Results:
    """Runs each program once a round, so that a drift in the machine's speed touches them all."""
    results = table.Results()
    with network.connect(route, options.cores, options.build) as (client, server):
        for run in runs * options.rounds:
            if run in results.problems:
                continue
            try:
                with Trial(client, server, run.transport or "sock", options.seconds, options.build,
                           options.ucx) as trial:
                    with time_limit(2 * options.seconds + GRACE_S):
                        figures = run.probe(trial, *run.arguments)
            except (Failure, Unavailable) as error:
                results.problems[run] = "failed" if isinstance(error, Failure) else "unavailable"
                print(f"{run}: {results.problems[run]}: {error}", file=sys.stderr)
                continue
            results.rounds.setdefault(run, []).append(figures)
            if options.verbose:
                print(f"{run}: {json.dumps(figures)}", file=sys.stderr)
    return results


def compare(options: argparse.Namespace) -> bool:
    """Prints the table, and says whether every run that could start also ended well."""
    congestion_control = Path("/proc/sys/net/ipv4/tcp_congestion_control").read_text().strip()
    if not rdma.is_in_guest():
        print(f"Medians of {options.rounds} x {options.seconds:g} s on Linux {os.uname().release}, "
              f"TCP with {congestion_control}.\n\n{table.heading()}", flush=True)
    sound = True
    charts = CHARTS if options.plots else []
    points = [point for chart in charts for curve in chart.curves for point in curve.points]
    wanted = [*options.rows, *points]
    by_route = {}
    for route in dict.fromkeys(item.route for item in wanted):
        rows = [row for row in options.rows if row.route == route]
        if route.rdma and not rdma.is_in_guest():
            sound &= rdma.compare_in_guest(rows, options)
            continue
        runs = dict.fromkeys(run for item in wanted if item.route == route for run in item.runs)
        results = by_route[route] = measure(route, list(runs), options)
        sound &= "failed" not in results.problems.values()
        for row in rows:
            print(table.line(row, results), flush=True)
    for chart in charts:
        plot.draw(chart, by_route, options.plots)
    return sound


def interrupt(number: int, _frame: object) -> None:
    """Unwinds, and lets no second signal cut the clean-up short."""
    for other in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(other, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    options = parse_arguments()
    if options.list:
        for row in options.rows:
            print(f"{row.name:22}{row.work}{f', against {row.peer.name}' if row.peer else ''}")
        return
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, interrupt)
    # The figures are for default settings.
    for name in [name for name in os.environ if name.startswith(("CCI_", "UCX_", "FI_", "OMPI_"))]:
        print(f"note: {name} is set, and may change the figures", file=sys.stderr)
    try:
        sys.exit(0 if compare(options) else 1)
    except Failure as error:
        sys.exit(f"cannot compare: {error}")


main()
