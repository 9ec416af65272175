"""The rows that need an RDMA device, for which this script starts itself in tests/rdma-guest."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from model import Row
from probes import MIB, Figures, await_listening, path
from process import Failure
from trial import Trial

HERE = Path(__file__).resolve().parent
PERFTEST_PORT = 18515
# About what the emulated device does. perftest gives no median for a run of a set time.
ROUND_TRIPS_PER_S = 8000
BYTES_PER_S = 18 * MIB
IN_FLIGHT = 4  # as in cci-perf
COUNTED_ROUND_TRIPS = 1000


def is_in_guest() -> bool:
    return "RDMA_GUEST_DEV" in os.environ


def compare_in_guest(rows: list[Row], options: argparse.Namespace) -> bool:
    """Prints those rows. Every run has a time limit, so the guest needs none."""
    command = [str(HERE.parents[1] / "tests/rdma-guest"), sys.executable, "-B", str(HERE),
               f"--build={options.build}", f"--ucx={options.ucx}", f"--rounds={options.rounds}",
               f"--seconds={options.seconds}", "--rows", *["--verbose"] * options.verbose,
               *(row.name for row in rows)]
    return subprocess.run(command, env=os.environ | {"RDMA_GUEST_TIMEOUT": "0"}).returncode == 0


def _perftest(trial: Trial, program: str, size: int, count: int, *options: object) -> list[float]:
    """Gives the figures that follow the size and the count in the client's table."""
    command = [f"/usr/bin/{program}", "--ib-dev", os.environ["RDMA_GUEST_DEV"], "--CPU-freq",
               "--port", PERFTEST_PORT, "--size", size, "--iters", count, *options]
    server = trial.start(trial.server, command, {})
    await_listening(trial, server, PERFTEST_PORT)
    output = trial.start(trial.client, [*command, trial.server.address], {}).finish()
    server.finish()
    for fields in map(str.split, output.splitlines()):
        if fields[:2] == [str(size), str(count)]:
            return [float(field) for field in fields[2:]]
    raise Failure(f"no result in the output of {program}: {output}")


def latency(trial: Trial, size: int) -> Figures:
    count = max(100, int(trial.seconds * ROUND_TRIPS_PER_S))
    _, _, median_us, *_ = _perftest(trial, "ib_send_lat", size, count)
    return {"p50_us": 2 * median_us}  # it reports half round trips


def bandwidth(trial: Trial, direction: str, size: int) -> Figures:
    count = max(2 * IN_FLIGHT, int(trial.seconds * BYTES_PER_S / size))
    _, mean_mib_per_s, *_ = _perftest(trial, f"ib_{direction}_bw", size, count,
                                      "--tx-depth", IN_FLIGHT, "--cq-mod", 1)
    return {"bytes_per_s": mean_mib_per_s * MIB}


def chosen(trial: Trial) -> Figures:
    """The ends share a host, where auto would take sm."""
    trial.environment["CCI_CTP"] = "^sm"
    return path(trial, "verbs")


def calls(trial: Trial, size: int) -> Figures:
    command = [trial.build / "bench/bench-verbs-calls", "polled", size, COUNTED_ROUND_TRIPS]
    return trial.start(trial.client, command, trial.cci_environment(trial.client)).record()
