"""Every row of the comparison, with its target."""

from collections.abc import Callable, Iterator

import fabric
import preload
import probes
import rdma
from model import Metric, Peer, Row, Run, Target
from network import Route
from probes import MIB

MEDIAN = Metric("p50_us", "us")
MEAN = Metric("mean_us", "us")
P99 = Metric("p99_us", "us")
MESSAGES = Metric("operations_per_s", "M/s", 1e6)
BYTES = Metric("bytes_per_s", "MB/s", 1e6)


def run(probe: Callable, *arguments: object) -> Run:
    return Run(probe, arguments)


def over(transport: str, probe: Callable, *arguments: object) -> Run:
    return Run(probe, arguments, transport)


def peer(name: str, program: str, size: int, *modes: str) -> Peer:
    return Peer(name, tuple(run(probes.peer, program, mode, size) for mode in modes))


def at_most(bound: float) -> Target:
    return Target(f"at most {bound:g}", lambda value: value <= bound)


def at_least(bound: float) -> Target:
    return Target(f"at least {bound:g}", lambda value: value >= bound)


def below(bound: float) -> Target:
    return Target(f"below {bound:g}", lambda value: value < bound)


LAT = run(probes.cci, "lat", 64)
WRITE = run(probes.cci, "write", MIB)
TCP = peer("TCP", "tcp", MIB, "blocking", "polled")


def round_trips() -> Iterator[Row]:
    work = "64 B round trip, polled"
    yield Row("lat", work, MEDIAN, LAT, peer("bare UDP", "udp", 64, "polled"), at_most(1.15))
    yield Row("lat-connected", work, MEDIAN, LAT,
              peer("connected UDP", "udp", 64, "connected"), None)
    yield Row("lat-ucx", work, MEDIAN, LAT, Peer("UCX over TCP", (run(probes.ucx, 64),)), below(1))
    yield Row("wait", "64 B round trip, blocking in poll()", MEDIAN, run(probes.cci, "wait", 64),
              peer("bare UDP", "udp", 64, "blocking"), at_most(1.2))


def streams(prefix: str, remark: str, route: Route) -> Iterator[Row]:
    for name, text, size in ("64", "64 B", 64), ("1k", "1 KiB", 1024):
        yield Row(f"{prefix}rate-{name}", f"{text} message rate{remark}", MESSAGES,
                  run(probes.cci, "rate", size), peer("ZeroMQ", "zeromq", size, "rate"),
                  at_least(2), route)
    for test in "write", "read":
        yield Row(f"{prefix}{test}", f"1 MiB RMA {test}{remark}", BYTES, run(probes.cci, test, MIB),
                  TCP, at_least(1.5), route)
    yield Row(f"{prefix}write-udp", f"1 MiB RMA write{remark}", BYTES, WRITE,
              peer("unreliable UDP", "udp", MIB, "flood"), None, route)


def sm() -> Iterator[Row]:
    def ucx(test: str, size: int, per_second: int) -> Peer:
        return Peer(f"UCX {test}", (run(probes.ucx_shared, test, size, per_second),))

    lat, rate = ucx("tag_lat", 64, 2_000_000), ucx("tag_bw", 64, 8_000_000)
    for suffix, remark, probe, slack in (("", "batch calls, single thread", probes.cci_fastest, 1),
                                         ("-plain", "CCI 2 calls", probes.cci, 1.5)):
        yield Row(f"sm-lat{suffix}", f"sm: 64 B round trip, {remark}", MEDIAN,
                  over("sm", probe, "lat", 64), lat, at_most(slack))
        yield Row(f"sm-rate{suffix}", f"sm: 64 B message rate, {remark}", MESSAGES,
                  over("sm", probe, "rate", 64), rate, at_least(round(1 / slack, 2)))
    for test, theirs in ("write", "ucp_put_bw"), ("read", "ucp_get"):
        bulk = ucx(theirs, MIB, 6000)
        yield Row(f"sm-{test}", f"sm: 1 MiB RMA {test}", BYTES, over("sm", probes.cci, test, MIB),
                  bulk, at_least(1))
        yield Row(f"sm-{test}-ring", f"sm: 1 MiB RMA {test}, one_copy = no", BYTES,
                  over("sm", probes.cci, test, MIB, "one_copy = no"), bulk, None)
    yield Row("sm-connections", "sm: 900 connections, 64 B round trip", MEDIAN,
              over("sm", probes.connections, 900),
              Peer("one connection", (over("sm", probes.connections, 1),)), None)


def tcp() -> Iterator[Row]:
    lat = over("tcp", probes.cci, "lat", 64)
    work = "tcp: 64 B round trip, polled"
    yield Row("tcp-lat", work, MEDIAN, lat, peer("bare TCP", "tcp", 64, "ping"), at_most(1.15))
    yield Row("tcp-lat-ucx", work, MEDIAN, lat, Peer("UCX over TCP", (run(probes.ucx, 64),)), None)
    yield Row("tcp-wait", "tcp: 64 B round trip, blocking in poll()", MEDIAN,
              over("tcp", probes.cci, "wait", 64), peer("bare TCP", "tcp", 64, "wait"), None)
    yield Row("tcp-rate-64", "tcp: 64 B message rate", MESSAGES,
              over("tcp", probes.cci, "rate", 64), peer("ZeroMQ", "zeromq", 64, "rate"),
              at_least(1.5))
    for test in "write", "read":
        yield Row(f"tcp-{test}", f"tcp: 1 MiB RMA {test}", BYTES,
                  over("tcp", probes.cci, test, MIB), TCP, at_least(0.9))


def keyed() -> Iterator[Row]:
    zeromq = peer("ZeroMQ, unencrypted", "zeromq", 64, "rate")
    tls = peer("TLS 1.3 over TCP", "tls", MIB, "blocking", "polled")
    # An empty transport is sock, whose unkeyed runs are then shared with the other rows.
    for transport, lat_target, target in ("", at_most(1.2), at_least(1)), ("tcp", None, None):
        prefix, label = ("keyed-tcp-", "tcp, keyed") if transport else ("keyed-", "Keyed")
        yield Row(f"{prefix}lat", f"{label}: 64 B round trip, polled", MEDIAN,
                  over(transport, probes.keyed, "lat", 64),
                  Peer("no key", (over(transport, probes.cci, "lat", 64),)), lat_target)
        yield Row(f"{prefix}rate-64", f"{label}: 64 B message rate", MESSAGES,
                  over(transport, probes.keyed, "rate", 64), zeromq, target)
        yield Row(f"{prefix}write", f"{label}: 1 MiB RMA write", BYTES,
                  over(transport, probes.keyed, "write", MIB), tls, target)


def posted() -> Iterator[Row]:
    ucx = Peer("UCX tag_bw over TCP", (run(probes.ucx_stream, MIB, 1500),))
    # An empty transport is sock, whose runs are then shared with the other rows.
    for transport, tagged_target, large_target, atomic_target in (
            ("", at_most(1.05), at_least(0.9), at_most(1.1)),
            ("sm", at_most(1.25), None, at_most(1.1)),
            ("tcp", None, None, None)):
        prefix, label = (f"{transport}-", f"{transport}: ") if transport else ("", "")
        plain = Peer("plain message", (over(transport, probes.cci, "lat", 64),))
        large = over(transport, probes.cci, "large", MIB)
        yield Row(f"{prefix}tagged", f"{label}64 B tagged round trip", MEDIAN,
                  over(transport, probes.cci, "tagged", 64), plain, tagged_target)
        yield Row(f"{prefix}large", f"{label}1 MiB tagged stream", BYTES, large,
                  Peer("RMA write", (over(transport, probes.cci, "write", MIB),)), large_target)
        if transport != "sm":
            yield Row(f"{prefix}large-ucx", f"{label}1 MiB tagged stream", BYTES, large, ucx,
                      None if transport else at_least(2))
        yield Row(f"{prefix}atomic", f"{label}64-bit fetch-add round trip", MEDIAN,
                  over(transport, probes.cci, "atomic", 8), plain, atomic_target)


def libfabric() -> Iterator[Row]:
    software = (("tcp", "msg"), ("net", "msg"), ("net", "rdm"), ("tcp;ofi_rxm", "rdm"),
                ("udp;ofi_rxd", "rdm"))
    for name, text, size, metric, best, lead, no_slower in (
            ("lat", "64 B", 64, MEAN, min, at_most(1), at_most(1)),
            ("large", "1 MiB", MIB, BYTES, max, at_least(1.3), at_least(1))):
        others = tuple(run(fabric.pingpong, *other, size) for other in software)
        yield Row(f"fi-{name}", f"fi_pingpong between hosts, {text}", metric,
                  over("auto", fabric.pingpong, "cci", "rdm", size),
                  Peer("the best software provider", others, best=best), lead)
        yield Row(f"fi-shm-{name}", f"fi_pingpong on one host, {text}", metric,
                  over("auto", fabric.pingpong_on_one_host, "cci", size),
                  Peer("shm", (run(fabric.pingpong_on_one_host, "shm", size),)), no_slower)
        yield Row(f"mpi-{name}", f"MPI ping-pong between hosts, {text}", metric,
                  over("auto", fabric.netpipe, "cci", size),
                  Peer("Open MPI's TCP", (run(fabric.netpipe, "tcp", size),)), no_slower)


def cci_run() -> Iterator[Row]:
    def row(name: str, work: str, metric: Metric, target: Target, shim: str, probe: Callable,
            *arguments: object) -> Row:
        return Row(f"run-{name}", f"cci-run: {work}", metric, over("sm", probe, shim, *arguments),
                   Peer("TCP", (over("sm", probe, "neither", *arguments),)), target)

    rate = Metric("operations_per_s", "k/s", 1e3)
    for clients, text, factor in (1, "one client", 3), (50, "50 clients", 2):
        yield row(f"redis-{clients}", f"redis-benchmark GET, {text}", rate, at_least(factor),
                  "both", preload.redis, clients)
    yield row("iperf3", "iperf3", BYTES, at_least(1.5), "both", preload.iperf3)
    for end in "server", "client":
        yield row(f"only-{end}", f"polled 64 B round trips, shim on the {end} only", rate,
                  at_least(0.97), end, preload.bench, "tcp", "ping")
    yield row("connect", "connect, request and close", rate, at_least(0.9), "both",
              preload.bench, "sockets", "connect")
    yield Row("run-idle", "cci-run: idle moved connection, wake-ups", Metric("wake_ups"),
              over("sm", preload.idle), None, at_most(0))


def verbs() -> Iterator[Row]:
    route = Route(rdma=True)
    lat = over("verbs", probes.cci, "lat", 64)
    yield Row("verbs-lat", "verbs, emulated: 64 B round trip, polled", MEDIAN, lat,
              Peer("ib_send_lat", (run(rdma.latency, 64),)), at_most(1.3), route)
    for test, target in ("write", at_least(0.9)), ("read", None):
        yield Row(f"verbs-{test}", f"verbs, emulated: 1 MiB RMA {test}", BYTES,
                  over("verbs", probes.cci, test, MIB),
                  Peer(f"ib_{test}_bw", (run(rdma.bandwidth, test, MIB),)), target, route)
    yield Row("auto-verbs", "auto over verbs, emulated: 64 B round trip, polled", MEDIAN,
              over("auto", rdma.chosen), Peer("verbs alone", (lat,)), at_most(1.1), route)
    for key, what, bound in (("posts", "send posts", 1), ("system_calls", "system calls", 0),
                             ("allocations", "allocations", 0)):
        yield Row(f"verbs-{key.replace('_', '-')}", f"verbs: {what} for a polled 64 B message",
                  Metric(key), over("verbs", rdma.calls, 64), None, at_most(bound), route)


def idleness() -> Iterator[Row]:
    for mode, work in ("idle", "Idle endpoint"), ("idle-handle", "Idle endpoint with a handle"):
        ours = run(probes.idle, mode)
        yield Row(f"{mode}-wakeups", f"{work}, wake-ups", Metric("wake_ups"), ours, None,
                  at_most(0))
        yield Row(f"{mode}-memory", f"{work}, resident", Metric("resident_bytes", "MiB", MIB), ours,
                  None, below(4))


def scale() -> Iterator[Row]:
    crowd = run(probes.crowd, 64)
    yield Row("crowd-total", "64 senders into one receiver, total", BYTES, crowd,
              Peer("one sender", (run(probes.crowd, 1),)), at_least(0.8))
    yield Row("crowd-memory", "The same, beside one sender of as much memory", BYTES, crowd,
              Peer("one sender of 64 MiB blocks", (run(probes.crowd, 1, 64 * MIB),)), None)
    yield Row("crowd-fairness", "64 senders into one receiver, Jain index", Metric("jain_index"),
              crowd, None, at_least(0.9))

    ours = run(probes.ping_beside_bulk, "cci")
    tcp = Peer("TCP", (run(probes.ping_beside_bulk, "tcp"),))
    yield Row("mixed-ping", "64 B ping beside bulk, p99", P99, ours, tcp, below(1))
    yield Row("mixed-bulk", "The bulk beside that ping", BYTES, ours, tcp, None)

    many = run(probes.connections, 100_000)
    yield Row("connections-memory", "100,000 connections, each", Metric("bytes_each", "KiB", 1024),
              many, None, at_most(2))
    yield Row("connections-lat", "100,000 connections, 64 B round trip", MEDIAN, many,
              Peer("one connection", (run(probes.connections, 1),)), at_most(1.1))

    thousand = Peer("1,000 peers", (run(probes.simulated_crowd, 1000),))
    for name, metric in (("time", Metric("cpu_seconds", "s")),
                         ("memory", Metric("peak_bytes", "MiB", MIB))):
        yield Row(f"simulated-{name}", f"10,000 simulated peers into one, {name}", metric,
                  run(probes.simulated_crowd, 10_000), thousand, None)

    yield Row("small-buffer", "1 MiB RMA write, bufsize = 212992", BYTES,
              run(probes.cci, "write", MIB, "bufsize = 212992"), TCP, None)


def losses() -> Iterator[Row]:
    for percent in 1, 5:
        route = Route(loss_percent=percent)
        yield Row(f"loss{percent}-lat", f"Mean 64 B round trip, {percent}% loss", MEAN, LAT,
                  peer("ENet", "enet", 64, "polled"), at_most(0.25), route)
        for test in "write", "read":
            yield Row(f"loss{percent}-{test}", f"1 MiB RMA {test}, {percent}% loss", BYTES,
                      run(probes.cci, test, MIB), TCP, at_least(1), route)

    # cci-perf gives a result only if every byte of every operation was right.
    exact = Target("exact", lambda operations: operations > 0)
    for test, size, what in (("rate", 1024, "1 KiB messages"), ("write", MIB, "1 MiB RMA writes"),
                             ("read", MIB, "1 MiB RMA reads")):
        yield Row(f"loss20-{test}", f"{what}, 20% loss", Metric("operations", "checked"),
                  run(probes.cci, test, size), None, exact, Route(loss_percent=20))


def bottlenecks() -> Iterator[Row]:
    for percent in 0, 1:
        yield Row(f"far-loss{percent}", f"Bulk over 500 Mbit/s and 10 ms, {percent}% loss", BYTES,
                  WRITE, TCP, at_least(0.9),
                  Route(bottleneck_mbit=500, round_trip_ms=10, loss_percent=percent))

    both = run(probes.beside_tcp)
    a_quarter_each = Target("1/3 to 3", lambda ratio: 1 / 3 <= ratio <= 3)
    for name, mbit, round_trip_ms in ("near", 500, 0), ("far", 500, 10), ("far-slow", 200, 10):
        remark = f" and {round_trip_ms} ms" if round_trip_ms else ""
        yield Row(f"share-{name}", f"Sharing {mbit} Mbit/s{remark} with TCP", BYTES, both,
                  Peer("TCP", (both,), "tcp_bytes_per_s"), a_quarter_each,
                  Route(bottleneck_mbit=mbit, round_trip_ms=round_trip_ms))


def automatic() -> Iterator[Row]:
    for carrier in "sock", "tcp":
        yield Row(f"auto-{carrier}", f"auto by {carrier}: 64 B round trip", MEDIAN,
                  over("auto", probes.path, carrier),
                  Peer(f"{carrier} alone", (over(carrier, probes.path, carrier),)), at_most(1.1))
    yield Row("auto-sm", "auto by sm: 64 B round trip", MEDIAN, over("auto", probes.path, "sm"),
              Peer("sm alone", (over("sm", probes.path, "sm"),)),
              Target("at most 0.1 us more", lambda excess: excess <= 0.1, of_difference=True))


def watched() -> Iterator[Row]:
    for test, work, metric in ("lat", "round trip", MEDIAN), ("rate", "message rate", MESSAGES):
        yield Row(f"top-{test}", f"64 B {work} while cci-top watches", metric,
                  run(probes.watched, test, 64), Peer("unwatched", (run(probes.cci, test, 64),)),
                  None)


ROWS = [
    *round_trips(),
    *streams("", "", Route()),
    *sm(),
    *tcp(),
    *keyed(),
    *posted(),
    *libfabric(),
    *cci_run(),
    *idleness(),
    *watched(),
    *scale(),
    *streams("nooffload-", ", offload off", Route(offload=False)),
    *losses(),
    *bottlenecks(),
    *automatic(),
    *verbs(),
]
