"""The measurements of the libfabric provider, by Debian's fi_pingpong and NetPIPE."""

import tempfile
from dataclasses import replace
from pathlib import Path

from network import INTERFACE, Host
from probes import Figures, await_listening
from process import Failure, Process
from trial import Trial, Unavailable

CONTROL_PORT = 47592
NETPIPE = Path("/usr/bin/NPopenmpi")
NETPIPE_TRIALS = 3  # of which it reports the best
ENTER_HOST = Path(__file__).resolve().parents[2] / "tests/mpi/enter-host"
MPI_PATHS = {
    "cci": {"pml": "cm", "mtl": "ofi", "mtl_ofi_provider_include": "cci", "btl": "self"},
    "tcp": {"pml": "ob1", "btl": "tcp,self", "btl_tcp_if_include": INTERFACE},
    "vader": {"pml": "ob1", "btl": "vader,self"},
}
PEER_INTERFACES = {f"FI_{name}_IFACE": INTERFACE for name in ("TCP", "NET", "UDP")}
# These programs take a count and not a time, so a run's length follows from guesses.
FAR_ROUND_TRIP_S = 15e-6
NEAR_ROUND_TRIP_S = 1.5e-6
BYTES_PER_S = 2e9
RXD_BYTES_PER_S = 0.25e9


def _round_trips(seconds: float, size: int, empty_s: float, rate: float = BYTES_PER_S) -> int:
    return max(10, int(seconds / (empty_s + 2 * size / rate)))


def _figures(size: int, one_way_s: float) -> Figures:
    return {"mean_us": 2e6 * one_way_s, "bytes_per_s": size / one_way_s}


def _environment(trial: Trial, provider: str) -> dict[str, str]:
    if provider != "cci":
        return PEER_INTERFACES
    directory = trial.build.resolve() / "lib/libfabric"
    if not (directory / "libcci-fi.so").exists():
        raise Unavailable(f"{trial.build} was set up without libfabric")
    config = trial.enter_context(tempfile.NamedTemporaryFile("w", suffix=".ini"))
    print(f"[bench]\ntransport = {trial.transport}\ninterface = {INTERFACE}", file=config,
          flush=True)
    return {"FI_PROVIDER_PATH": str(directory), "CCI_CONFIG": config.name}


def _pingpong(trial: Trial, client: Host, provider: str, kind: str, size: int,
              count: int) -> Figures:
    command = ["/usr/bin/fi_pingpong", "-p", provider, "-e", kind, "-S", size, "-I", count]
    environment = _environment(trial, provider)
    server = trial.start(trial.server, [*command, "-B", CONTROL_PORT], environment)
    await_listening(trial, server, CONTROL_PORT)
    output = trial.start(client, [*command, "-P", CONTROL_PORT, trial.server.address],
                         environment).finish()
    server.finish()
    lines = [line.split() for line in output.splitlines()]
    if len(lines) != 2 or "MB/sec" not in lines[0]:
        raise Failure(f"no result in the output of fi_pingpong: {output}")
    # Of its columns, this one has the most digits.
    return _figures(size, size / (1e6 * float(lines[1][lines[0].index("MB/sec")])))


def pingpong(trial: Trial, provider: str, kind: str, size: int) -> Figures:
    rate = RXD_BYTES_PER_S if provider.endswith("rxd") else BYTES_PER_S
    return _pingpong(trial, trial.client, provider, kind, size,
                     _round_trips(trial.seconds, size, FAR_ROUND_TRIP_S, rate))


def pingpong_on_one_host(trial: Trial, provider: str, size: int) -> Figures:
    return _pingpong(trial, replace(trial.server, core=trial.client.core), provider, "rdm", size,
                     _round_trips(trial.seconds, size, NEAR_ROUND_TRIP_S))


def mpirun(trial: Trial, path: str, environment: dict[str, str],
           ranks: list[tuple[Host, list[object]]]) -> Process:
    """It runs on the last rank's host."""
    settings = MPI_PATHS[path] | {"plm_rsh_agent": ENTER_HOST, "if_base_do_not_resolve": 1}
    home, _ = ranks[-1]
    # With process ids of their own, the ranks and the far daemon cannot outlive mpirun.
    command: list[object] = ["/usr/bin/unshare", "--pid", "--mount-proc", "--kill-child",
                             "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe",
                             "--bind-to", "none"]
    for host, program in ranks:
        name = "localhost" if host.namespace == home.namespace else host.namespace
        command += ["-n", 1, "--host", name, "taskset", "--cpu-list", host.core, *program, ":"]
    # Open MPI would yield, since it is given one core and finds two ranks on it.
    settings["mpi_yield_when_idle"] = 0
    return trial.start(home, command[:-1], environment | {
        f"OMPI_MCA_{name}": str(value) for name, value in settings.items()})


def netpipe(trial: Trial, path: str, size: int) -> Figures:
    if not NETPIPE.exists():
        raise Unavailable(f"there is no {NETPIPE}")
    scratch = Path(trial.enter_context(tempfile.TemporaryDirectory()))
    count = _round_trips(trial.seconds / NETPIPE_TRIALS, size, FAR_ROUND_TRIP_S)
    program = [NETPIPE, "-l", size, "-u", size, "-p", 0, "-n", count, "-o", scratch / "result"]
    mpirun(trial, path, _environment(trial, path) | {"TMPDIR": str(scratch)},
           [(trial.server, program), (trial.client, program)]).finish()
    _, mebibits_per_s, _ = (scratch / "result").read_text().split()
    return _figures(size, 8 * size / (float(mebibits_per_s) * 2**20))
