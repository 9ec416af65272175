"""usage: proofs.py TEST [ARGUMENT]...

Runs Debian's unmodified libfabric and MPI programs on the provider in FI_PROVIDER_PATH.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import testbed
from testbed import Skip, require

HERE = Path(__file__).resolve().parent
EXIT_SKIPPED = 77
RANKS = 4
ROUND_TRIPS = 2
NETPIPE_LARGEST_BYTES = 8 << 20


def start(*command: object) -> subprocess.Popen:
    words = [str(word) for word in command]
    testbed.need(words[0])
    print("$", *words, flush=True)
    return subprocess.Popen(["setpriv", "--pdeathsig", "TERM", *words], text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)


def finish(process: subprocess.Popen) -> str:
    output = ""
    for line in process.stdout:
        print(line, end="", flush=True)
        output += line
    require(process.wait() == 0, f"it ended with status {process.returncode}")
    return output


def info() -> None:
    testbed.configure("sock")
    for kind in "FI_EP_RDM", "FI_EP_MSG", "FI_EP_DGRAM":
        listing = finish(start("fi_info", "-p", "cci", "-t", kind))
        for field, value in ("provider", "cci"), ("fabric", "tested/sock"), ("type", kind):
            require(set(re.findall(rf"\b{field}: (.*)", listing)) == {value},
                    f"the {field} is not always {value}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def pingpong(kind: str, transport: str, largest: str) -> None:
    testbed.configure(transport)
    command = "fi_pingpong", "-p", "cci", "-e", kind, "-c", "-I", ROUND_TRIPS
    port = free_port()
    server = start(*command, "-B", port)
    while f":{port:04X} 00000000:0000 0A" not in Path("/proc/net/tcp").read_text():
        require(server.poll() is None, "the server ended before it listened")
        time.sleep(0.01)
    client = start(*command, "-P", port, "127.0.0.1")
    # An end whose peer has found a wrong byte would spin for ever.
    while client.poll() is None and not server.poll():
        time.sleep(0.01)
    for end in (client, server) if client.poll() else (server, client):
        table = finish(end)

    rows = [line.split() for line in table.splitlines()[1:]]
    require(all(row[1:3] == [str(ROUND_TRIPS), f"={ROUND_TRIPS}"] for row in rows),
            "a message had no answer")
    require(rows and rows[-1][0] == largest, f"the sizes do not end at {largest}")
    testbed.expect_carried(2, 2 * ROUND_TRIPS * len(rows))


def mpirun(ranks: int, hosts: list[str], program: str, *arguments: object) -> str:
    """With no hosts, the ranks run on this one. They get no path to each other but the provider."""
    if not program:
        raise Skip("Open MPI's headers were not installed when the build was set up")
    testbed.need(program)
    settings = {"pml": "cm", "mtl": "ofi", "mtl_ofi_provider_include": "cci", "btl": "self",
                "mpi_yield_when_idle": 1, "if_base_do_not_resolve": 1}
    if hosts:
        settings |= {"plm_rsh_agent": "enter-host", "plm_rsh_no_tree_spawn": 1}
    else:
        settings |= {"oob_tcp_if_include": "lo"}
    options = [word for setting in settings.items() for word in ("--mca", *setting)]
    return finish(start("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", ranks,
                        "--bind-to", "none", "--host", ",".join(hosts) or "localhost", *options,
                        program, *arguments))


def check_ranks(program: str, hosts: list[str]) -> int:
    """Gives the bytes that the ranks got from each other and found right."""
    verdict = re.search(r"checked (\d+) messages and (\d+) bytes", mpirun(RANKS, hosts, program))
    require(verdict, "the program did not reach its end")
    testbed.expect_carried(RANKS, int(verdict[1]))
    return int(verdict[2])


def one_host(program: str) -> None:
    testbed.configure("auto")
    check_ranks(program, [])


def lossy_hosts(program: str) -> None:
    hosts = testbed.lay_lossy_network(RANKS)
    testbed.configure("sock", "interface = wire")
    testbed.expect_lossy_udp(hosts, check_ranks(program, hosts))


def netpipe() -> None:
    testbed.configure("auto")
    output = mpirun(2, [], "NPopenmpi", "-i", "-n", ROUND_TRIPS, "-u", NETPIPE_LARGEST_BYTES)
    sizes = [int(size) for size in re.findall(r"(\d+) bytes +\d+ times", output)]
    require(sizes and sizes[-1] > NETPIPE_LARGEST_BYTES / 2, "it stopped early")
    require(output.count("Integrity check passed") == len(sizes), "not every size passed")
    testbed.expect_carried(2, 2 * ROUND_TRIPS * len(sizes))


def main() -> None:
    tests = {test.__name__: test for test in (info, pingpong, one_host, lossy_hosts, netpipe)}
    if len(sys.argv) < 2 or sys.argv[1] not in tests:
        sys.exit(__doc__)
    testbed.isolate()
    with tempfile.TemporaryDirectory(prefix="cci-mpi-") as scratch:
        os.chdir(scratch)
        os.environ.update(TMPDIR=scratch, FI_PROVIDER="cci",
                          PATH=f"{HERE}:{os.environ['PATH']}")
        try:
            tests[sys.argv[1]](*sys.argv[2:])
        except Skip as reason:
            print(f"Skipped: {reason}")
            sys.exit(EXIT_SKIPPED)


main()
