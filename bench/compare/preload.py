"""The measurements of cci-run, on the loopback of one namespace.

The argument `shim` says which ends get it: "both", "server", "client" or "neither".
"""

import csv
import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

from probes import Figures, await_listening
from process import Failure, Process, call
from trial import Trial, Unavailable

LOOPBACK = "127.0.0.1"
PORT = 4712
UNPACKED = Path(__file__).resolve().parents[2] / "build-servers"
# redis-benchmark takes a count and not a time, so a short run comes first and gives the rate.
TRIAL_REQUESTS = 20_000
IDLE_SETTLE_S = 2  # The shim's longest timer after a read is 1 s.
MOVED_MOST_TCP_PACKETS = 20_000


def _debian(name: str) -> str:
    path = shutil.which(name, path=f"{UNPACKED}/usr/bin:/usr/bin")
    if not path:
        raise Unavailable(f"there is no {name}")
    return path


def _start(trial: Trial, end: str, shim: str, *command: object) -> Process:
    host = trial.server if end == "server" else replace(trial.server, core=trial.client.core)
    launcher = [trial.build / "tools/run/cci-run"] if shim in (end, "both") else []
    return trial.start(host, [*launcher, *command], trial.cci_environment(host))


def redis(trial: Trial, shim: str, clients: int) -> Figures:
    def rate(test: str, count: int) -> float:
        output = _start(trial, "client", shim, _debian("redis-benchmark"), "-h", LOOPBACK,
                        "-p", PORT, "-t", test, "-c", clients, "-n", count, "--csv").finish()
        for row in csv.DictReader(output.splitlines()):
            if row.get("test") == "GET":
                return float(row["rps"])
        raise Failure(f"no result in the output of redis-benchmark: {output}")

    server = _start(trial, "server", shim, _debian("redis-server"), "--bind", LOOPBACK,
                    "--port", PORT, "--save", "", "--dbfilename", "absent.rdb")
    await_listening(trial, server, PORT)
    count = max(TRIAL_REQUESTS, int(trial.seconds * rate("set,get", TRIAL_REQUESTS)))
    return {"operations_per_s": rate("get", count)}


def iperf3(trial: Trial, shim: str) -> Figures:
    command = _debian("iperf3"), "--port", PORT, "--interval", 0
    server = _start(trial, "server", shim, *command, "--server", "--one-off", "--bind", LOOPBACK)
    await_listening(trial, server, PORT)
    report = json.loads(_start(trial, "client", shim, *command, "--client", LOOPBACK, "--json",
                               "--time", max(1, round(trial.seconds))).finish())
    if "error" in report:
        raise Failure(f"iperf3: {report['error']}")
    server.finish()
    return {"bytes_per_s": report["end"]["sum_received"]["bits_per_second"] / 8}


def _ready_ends(trial: Trial, shim: str, program: str, mode: str) -> list[Process]:
    ends = []
    for end, role in ("server", "serve"), ("client", "run"):
        ends.append(_start(trial, end, shim, trial.build / f"bench/bench-{program}", mode, role,
                           LOOPBACK, 64, trial.seconds))
        ends[-1].ready()
    return ends


def bench(trial: Trial, shim: str, program: str, mode: str) -> Figures:
    _, client = _ready_ends(trial, shim, program, mode)
    trial.release()
    figures = client.record()
    client.finish()
    return figures


def _loopback_packets(trial: Trial) -> int:
    [link] = json.loads(call(f"ip -n {trial.server.namespace} -json -stats link show lo"))
    return link["stats64"]["tx"]["packets"]


def idle(trial: Trial) -> Figures:
    packets_before = _loopback_packets(trial)
    ends = _ready_ends(trial, "both", "sockets", "idle")
    if _loopback_packets(trial) - packets_before > MOVED_MOST_TCP_PACKETS:
        raise Failure("the connection did not move")
    time.sleep(IDLE_SETTLE_S)
    before = sum(end.context_switches() for end in ends)
    time.sleep(trial.seconds)
    figures: Figures = {"wake_ups": sum(end.context_switches() for end in ends) - before}
    trial.release()
    for end in ends:
        end.finish()
    return figures
