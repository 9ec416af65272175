"""The measurements. Each takes a Trial and gives named figures."""

import secrets
import tempfile
import time
from dataclasses import replace

from network import INTERFACE, Host
from process import Failure, Process
from trial import Trial

Figures = dict[str, float]

KIB = 1 << 10
MIB = 1 << 20
UCX_PORT = 13337
UCX_OVER_TCP = {"UCX_TLS": "tcp", "UCX_NET_DEVICES": INTERFACE}
UCX_ROUND_TRIPS_PER_S = 100_000
UCX_ECHOED_BYTES_PER_S = 500 * MIB
IDLE_SETTLE_S = 0.2


def _result(client: Process) -> Figures:
    figures = client.record()
    client.finish()
    return figures


def _ready_peer(trial: Trial, program: str, mode: str, size: int) -> Process:
    trial.bench(trial.server, program, mode, size).ready()
    client = trial.bench(trial.client, program, mode, size)
    client.ready()
    return client


def _ready_cci(trial: Trial, mode: str, count: int = 1, size: int = MIB) -> list[Process]:
    uri = trial.cci_server()
    clients = [trial.bench(trial.client, "cci", mode, size, uri) for _ in range(count)]
    for client in clients:
        client.ready()
    return clients


def cci(trial: Trial, test: str, size: int, settings: str = "") -> Figures:
    uri = trial.cci_server(settings)
    return _result(trial.cci_perf(trial.client, "--test", test, "--size", size,
                                  "--seconds", trial.seconds, uri, settings=settings))


def keyed(trial: Trial, test: str, size: int) -> Figures:
    key = trial.enter_context(tempfile.NamedTemporaryFile("w", suffix=".key"))
    print(secrets.token_hex(32), file=key, flush=True)
    return cci(trial, test, size, f"key_file = {key.name}")


def watched(trial: Trial, test: str, size: int) -> Figures:
    """With cci-top at its fastest on both hosts, and on the cores of the two ends."""
    viewers = [trial.start(host, [trial.build / "tools/top/cci-top", "--json", "--repeat",
                                  "--interval", 0.1], {}) for host in (trial.client, trial.server)]
    figures = cci(trial, test, size)
    # One that never saw its endpoint runs into the time limit.
    for viewer in viewers:
        while '"uri"' not in viewer.line():
            pass
    return figures


def path(trial: Trial, carrier: str) -> Figures:
    """Round trips that the given transport must carry. For sm the ends share a namespace."""
    uri = trial.cci_server()
    host = replace(trial.server, core=trial.client.core) if carrier == "sm" else trial.client
    if carrier == "tcp":
        uri = "tcp:" + uri.partition(":")[2].partition("?")[0]
    figures = _result(trial.cci_perf(host, "--test", "lat", "--size", 64,
                                     "--seconds", trial.seconds, uri))
    if figures["transport"] != carrier:
        raise Failure(f"{figures['transport']} carried the connection, not {carrier}")
    return figures


def cci_fastest(trial: Trial, test: str, size: int) -> Figures:
    """With the batch calls and the single-thread flag, at both ends."""
    options = "--batch", "--single-thread"
    uri = trial.cci_perf(trial.server, "--server", *options).record()["uri"]
    return _result(trial.cci_perf(trial.client, *options, "--test", test, "--size", size,
                                  "--seconds", trial.seconds, uri))


def peer(trial: Trial, program: str, mode: str, size: int) -> Figures:
    client = _ready_peer(trial, program, mode, size)
    trial.release()
    return _result(client)


def await_listening(trial: Trial, server: Process, port: int) -> None:
    listening = f":{port:04X} 00000000:0000 0A"
    while server.has_failed() or listening not in (server.proc / "net/tcp").read_text():
        trial.check_servers()
        time.sleep(0.01)


def _ucx_perftest(trial: Trial, host: Host, environment: dict[str, str], test: str, size: int,
                  per_second: int) -> Figures:
    command = [trial.ucx / "bin/ucx_perftest", "-p", UCX_PORT]
    count = max(100, int(trial.seconds * per_second))

    server = trial.start(trial.server, command, environment)
    await_listening(trial, server, UCX_PORT)
    output = trial.start(host, [*command, trial.server.address, "-t", test, "-s", size,
                                "-n", count, "-w", count // 10, "-f", "-v"], environment).finish()
    for line in output.splitlines():
        fields = line.split(",")
        if fields[0].strip() == str(count):
            rate = float(fields[-1])
            return {"p50_us": 2 * float(fields[1]),  # it reports half round trips
                    "operations_per_s": rate, "bytes_per_s": rate * size}
    raise Failure(f"no result in the output of ucx_perftest: {output}")


def ucx(trial: Trial, size: int) -> Figures:
    return _ucx_perftest(trial, trial.client, UCX_OVER_TCP, "tag_lat", size,
                         min(UCX_ROUND_TRIPS_PER_S, UCX_ECHOED_BYTES_PER_S // size))


def ucx_stream(trial: Trial, size: int, per_second: int) -> Figures:
    """The rate is a guess, from which the run's length follows."""
    return _ucx_perftest(trial, trial.client, UCX_OVER_TCP, "tag_bw", size, per_second)


def ucx_shared(trial: Trial, test: str, size: int, per_second: int) -> Figures:
    """The rate is a guess, from which the run's length follows. The ends share a namespace."""
    return _ucx_perftest(trial, replace(trial.server, core=trial.client.core),
                         {"UCX_TLS": "sm,self"}, test, size, per_second)


def idle(trial: Trial, mode: str) -> Figures:
    endpoint = trial.bench(trial.client, "cci", mode, 1)
    endpoint.ready()
    time.sleep(IDLE_SETTLE_S)
    before = endpoint.context_switches()
    time.sleep(trial.seconds)
    figures: Figures = {"wake_ups": endpoint.context_switches() - before,
                        "resident_bytes": endpoint.resident_bytes()}
    trial.release()
    endpoint.finish()
    return figures


def crowd(trial: Trial, count: int, size: int = MIB) -> Figures:
    senders = _ready_cci(trial, "blocking", count, size)
    start = time.monotonic()
    trial.release()
    moved = [sender.record()["operations"] * size for sender in senders]
    elapsed = time.monotonic() - start
    for sender in senders:
        sender.finish()
    return {"bytes_per_s": sum(moved) / elapsed,
            "jain_index": sum(moved) ** 2 / (count * sum(share**2 for share in moved))}


def simulated_crowd(trial: Trial, count: int) -> Figures:
    return _result(trial.start(trial.client, [trial.build / "tests/sim/cci-crowd", count], {}))


def beside_tcp(trial: Trial) -> Figures:
    [ours] = _ready_cci(trial, "blocking")
    theirs = _ready_peer(trial, "tcp", "blocking", MIB)
    trial.release()
    return {"bytes_per_s": _result(ours)["bytes_per_s"],
            "tcp_bytes_per_s": _result(theirs)["bytes_per_s"]}


def ping_beside_bulk(trial: Trial, program: str) -> Figures:
    client = (_ready_cci(trial, "mixed")[0] if program == "cci"
              else _ready_peer(trial, program, "mixed", MIB))
    trial.release()
    return {"bytes_per_s": client.record()["bytes_per_s"], "p99_us": _result(client)["p99_us"]}


def connections(trial: Trial, count: int) -> Figures:
    server = trial.bench(trial.server, "cci", "connections", 64, connections=count)
    uri = server.ready()
    empty_bytes = server.resident_bytes()  # both ends are one program, with one endpoint
    client = trial.bench(trial.client, "cci", "connections", 64, uri, count)
    client.ready()
    full_bytes = max(server.resident_bytes(), client.resident_bytes())
    trial.release()
    return _result(client) | {"bytes_each": (full_bytes - empty_bytes) / count}
