"""Runs the programs under bench/matrix/, with default settings and the default device."""

import secrets
import tempfile
from dataclasses import replace
from pathlib import Path

from cells import MPI, OPEN_MPI, SHIM, UCX, Work
from fabric import PEER_INTERFACES, mpirun
from network import INTERFACE, Host
from probes import Figures
from process import Process
from trial import Trial, Unavailable

# A shorter run on a path with delay would time little but its last round trip.
LEAST_ROUND_TRIPS = 60


def _environment(trial: Trial, work: Work, library: Path, scratch: Path) -> dict[str, str]:
    environment = {"TMPDIR": str(scratch)}
    if work.program == UCX:
        if not (trial.ucx / "lib/libucp.so").exists():
            raise Unavailable(f"there is no UCX in {trial.ucx}")
        return environment | {"LD_LIBRARY_PATH": str(trial.ucx.resolve() / "lib"),
                              "UCX_TLS": "sm,self" if work.path.is_one_host else "tcp",
                              "UCX_NET_DEVICES": INTERFACE}
    if not work.program.is_ours:
        return environment | PEER_INTERFACES
    if work.path.is_keyed:
        key = scratch / "key"
        key.touch(0o600)
        key.write_text(secrets.token_hex(32))
        environment["CCI_AUTO_KEY_FILE"] = str(key)
    return environment | {"LD_LIBRARY_PATH": str(library / "lib"),
                          "FI_PROVIDER_PATH": str(library / "lib/libfabric")}


def _figures(client: Process) -> Figures:
    """Under mpirun, the server's line comes first."""
    figures = client.record(skipping="ready")
    client.finish()
    return figures


def measure(trial: Trial, work: Work, other_build: Path | None = None) -> Figures:
    """The programs are this build's, whichever build's library they load."""
    library = (other_build or trial.build).resolve()
    scratch = Path(trial.enter_context(tempfile.TemporaryDirectory()))
    environment = _environment(trial, work, library, scratch)
    program = trial.build.resolve() / f"bench/matrix/matrix-{work.program.link}"
    if not program.exists():
        raise Unavailable(f"there is no {program}")
    seconds = max(trial.seconds, LEAST_ROUND_TRIPS * work.path.route.round_trip_ms / 1000)

    def command(role: str) -> list[object]:
        return [*([library / "tools/run/cci-run"] if work.program == SHIM else []), program, role,
                work.pattern.traffic, "blocking" if work.pattern.sleeps else "polled", work.size,
                seconds, trial.server.address, scratch / "control",
                *([work.program.provider] if work.program.link == "fabric" else [])]

    client: Host = (replace(trial.server, core=trial.client.core) if work.path.is_one_host
                    else trial.client)
    if work.program in (MPI, OPEN_MPI):
        own = "vader" if work.path.is_one_host else "tcp"
        return _figures(mpirun(trial, "cci" if work.program == MPI else own, environment,
                               [(trial.server, command("serve")), (client, command("run"))]))
    server = trial.start(trial.server, command("serve"), environment)
    figures = _figures(trial.start(client, command("run"), environment))
    server.finish()
    return figures
