"""Every plot of the comparison. A point that is also a row shares that row's runs."""

from collections.abc import Callable

import probes
from model import Chart, Curve, Point, Run
from network import Route
from probes import KIB, MIB
from rows import BYTES, LAT, MEAN, MEDIAN, TCP, WRITE, over, run

SIZES = {"64 B": 64, "1 KiB": KIB, "8 KiB": 8 * KIB, "64 KiB": 64 * KIB}
LOSS_PERCENTS = 0, 1, 2, 5, 10
# Guesses, from which the length of UCX's runs follows.
UCX_MESSAGES_PER_S = 200_000
UCX_BYTES_PER_S = 1500 * MIB


def by_size(name: str, sizes: dict[str, int], run_of: Callable[[int], Run]) -> Curve:
    return Curve(name, tuple(Point(label, size, (run_of(size),)) for label, size in sizes.items()))


def by_loss(name: str, *runs: Run) -> Curve:
    return Curve(name, tuple(
        Point(f"{percent}%", percent, runs,
              Route(loss_percent=percent) if percent else Route(offload=False))
        for percent in LOSS_PERCENTS))


def ours(transport: str, test: str, size: int) -> Run:
    # Only a tagged message can be this long.
    return over(transport, probes.cci, "large" if size > 64 * KIB else test, size)


def ucx_stream(size: int) -> Run:
    return run(probes.ucx_stream, size, min(UCX_MESSAGES_PER_S, UCX_BYTES_PER_S // size))


STREAM_SIZES = SIZES | {"1 MiB": MIB}

CHARTS = [
    Chart("round-trip", "Median round trip, polled (lower is better)", "Message", MEDIAN, (
        by_size("CCI sock", SIZES, lambda size: ours("", "lat", size)),
        by_size("CCI tcp", SIZES, lambda size: ours("tcp", "lat", size)),
        by_size("UCX over TCP", SIZES, lambda size: run(probes.ucx, size)),
        by_size("bare TCP", SIZES, lambda size: run(probes.peer, "tcp", "ping", size)))),
    Chart("throughput", "Messages one way (higher is better)", "Message", BYTES, (
        by_size("CCI sock", STREAM_SIZES, lambda size: ours("", "rate", size)),
        by_size("CCI tcp", STREAM_SIZES, lambda size: ours("tcp", "rate", size)),
        by_size("UCX over TCP", STREAM_SIZES, ucx_stream),
        by_size("ZeroMQ", STREAM_SIZES, lambda size: run(probes.peer, "zeromq", "rate", size)))),
    Chart("loss-round-trip", "Mean 64 B round trip (lower is better)", "Loss each way", MEAN, (
        by_loss("CCI sock", LAT),
        by_loss("bare TCP", run(probes.peer, "tcp", "ping", 64)),
        by_loss("ENet", run(probes.peer, "enet", "polled", 64)))),
    Chart("loss-throughput", "1 MiB blocks (higher is better)", "Loss each way", BYTES, (
        by_loss("CCI sock", WRITE),
        by_loss("bare TCP", *TCP.runs))),
]
