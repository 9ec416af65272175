"""Measures the library beside its peers, in network namespaces, and prints a Markdown table of the
medians. It needs root. By default it runs the matrix, whose cells are named
INTERFACE/PATH/PATTERN/SIZE, and prints the worst first. The exit status is 1 if a run failed; a
missed target only shows in the table. COMPARE_BUILD and COMPARE_UCX name other directories for the
build and for UCX.
"""

import argparse
import fnmatch
import json
import os
import random
import signal
import sys
from pathlib import Path

import cells
import network
import plot
import ranking
import rdma
import table
from charts import CHARTS
from model import Row, Run
from process import Failure, time_limit
from rows import ROWS
from trial import Trial, Unavailable

GRACE_S = 60  # for a run's set-up and its last operations


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="a cell or row, or a pattern such as 'post/*/stream/*' (default: all)")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--quick", action="store_true",
                      help="a part of the matrix that takes under five minutes")
    form.add_argument("--rows", action="store_true",
                      help="in place of the matrix, the fixed rows that have targets")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000),
                        help="of the matrix's sizes (default: a new one)")
    parser.add_argument("--against", type=Path, metavar="BUILD",
                        help="also run each cell on the library of another build directory")
    parser.add_argument("--list", action="store_true", help="list the cells or rows and stop")
    parser.add_argument("--rounds", type=int,
                        help="runs of each program (default: 5, or 3 with --quick)")
    parser.add_argument("--seconds", type=float,
                        help="for each run (default: 0.2, 0.06 with --quick, or 2 with --rows)")
    parser.add_argument("--cores", type=int, nargs=2, metavar=("CLIENT", "SERVER"),
                        help="where the ends run (default: the first and the last core)")
    parser.add_argument("--plots", type=Path, metavar="DIRECTORY",
                        help="with --rows, also measure by size and by loss, and draw that there")
    parser.add_argument("--verbose", action="store_true",
                        help="print every run's figures and counters on stderr")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--ucx", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()

    if options.rounds is None:
        options.rounds = 3 if options.quick else 5
    if options.seconds is None:
        options.seconds = 2 if options.rows else 0.06 if options.quick else 0.2
    if options.plots and not options.rows:
        parser.error("--plots needs --rows")
    if options.against and (options.rows or not (options.against / "lib/libcci.so.2").exists()):
        parser.error("--against is for the matrix, and needs a directory with a built library")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not 0.001 <= options.seconds <= 3600:
        parser.error("--seconds must be from 0.001 to 3600")
    allowed = sorted(os.sched_getaffinity(0))
    options.cores = tuple(options.cores or (allowed[0], allowed[-1]))
    if not options.list and len(set(options.cores) & set(allowed)) != 2:
        parser.error(f"the ends need two different cores out of {allowed}")
    plan = cells.QUICK if options.quick else cells.FULL
    choices = ({row.name: row for row in ROWS} if options.rows else
               {str(cell.ours): cell for cell in cells.cells(plan, options.seed)})
    for pattern in options.names:
        if not fnmatch.filter(choices, pattern):
            parser.error(f"no {'row' if options.rows else 'cell'} is named {pattern}; see --list")
    options.chosen = [choice for name, choice in choices.items()
                      if any(fnmatch.fnmatch(name, pattern) for pattern in options.names or "*")]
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


def describe_method(options: argparse.Namespace) -> str:
    congestion_control = Path("/proc/sys/net/ipv4/tcp_congestion_control").read_text().strip()
    return (f"Medians of {options.rounds} x {options.seconds:g} s on Linux {os.uname().release}, "
            f"TCP with {congestion_control}.")


def compare_cells(options: argparse.Namespace) -> bool:
    """Prints the matrix, and says whether every run that could start also ended well."""
    results = table.Results()
    for route in dict.fromkeys(cell.ours.path.route for cell in options.chosen):
        runs = dict.fromkeys(run for cell in options.chosen if cell.ours.path.route == route
                             for run in ranking.runs_of(cell, options.against))
        found = measure(route, list(runs), options)
        results.rounds |= found.rounds
        results.problems |= found.problems
    print(f"{describe_method(options)} Sizes from seed {options.seed}, times in us.\n")
    print(*ranking.lines(options.chosen, results, options.against), sep="\n")
    return "failed" not in results.problems.values()


def compare_rows(options: argparse.Namespace) -> bool:
    """The same for the fixed rows."""
    if not rdma.is_in_guest():
        print(f"{describe_method(options)}\n\n{table.heading(table.COLUMNS)}", flush=True)
    sound = True
    charts = CHARTS if options.plots else []
    points = [point for chart in charts for curve in chart.curves for point in curve.points]
    wanted = [*options.chosen, *points]
    by_route = {}
    for route in dict.fromkeys(item.route for item in wanted):
        rows = [row for row in options.chosen if row.route == route]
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


def describe(choice: Row | cells.Cell) -> str:
    if isinstance(choice, Row):
        against = f", against {choice.peer.name}" if choice.peer else ""
        return f"{choice.name:22}{choice.work}{against}"
    names = dict.fromkeys(peer.program.name for peer in choice.peers)
    return f"{choice.ours!s:48}against {', '.join(names)}"


def main() -> None:
    options = parse_arguments()
    if options.list:
        print(*map(describe, options.chosen), sep="\n")
        return
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, interrupt)
    # The figures are for default settings.
    for name in [name for name in os.environ if name.startswith(("CCI_", "UCX_", "FI_", "OMPI_"))]:
        print(f"note: {name} is set, and may change the figures", file=sys.stderr)
    try:
        sys.exit(0 if (compare_rows if options.rows else compare_cells)(options) else 1)
    except Failure as error:
        sys.exit(f"cannot compare: {error}")


main()
