"""Where the programs run, and the evidence that the library carried their traffic."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

SWITCH_ADDRESS = "192.0.2.254"  # The range is reserved for documentation.
# With its own process ids, whatever a test leaves running ends with it.
UNSHARE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]


class Skip(Exception):
    """The test cannot run here. The text says why."""


def require(is_true: object, complaint: str) -> None:
    if not is_true:
        sys.exit(f"FAILED: {complaint}")


def need(program: str) -> None:
    if not shutil.which(program):
        raise Skip(f"{program} is not installed")


def call(command: str) -> str:
    return subprocess.run(shlex.split(command), check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def is_isolated() -> bool:
    return os.getpid() == 1


def isolate() -> None:
    """Starts this script again with no network but its own loopback, if this user may."""
    if is_isolated():
        call("ip link set lo up")
    elif subprocess.run([*UNSHARE, "ip", "link"], capture_output=True).returncode == 0:
        os.execvp("setpriv", ["setpriv", "--pdeathsig", "KILL", *UNSHARE, *sys.orig_argv])


def configure(transport: str, place: str = "ip = 127.0.0.1") -> None:
    """Gives the library one device, and has each process log its messages in this directory."""
    Path("cci.ini").write_text(f"[tested]\ntransport = {transport}\n{place}\n")
    os.environ.update(CCI_CONFIG=f"{Path.cwd()}/cci.ini", CCI_DEBUG="msg",
                      CCI_LOG_FILE=f"{Path.cwd()}/cci-%p.log")


def expect_carried(processes: int, least_messages: int) -> None:
    """Only the provider brings the library into these programs, so only it can leave such logs."""
    sends = [len(re.findall(r"queues \d+ bytes", log.read_text()))
             for log in Path.cwd().glob("cci-*.log")]
    print(f"The library made {sends} sends.")
    require(sum(map(bool, sends)) == processes, f"not all {processes} processes sent through it")
    require(sum(sends) >= least_messages, f"that is fewer than {least_messages} in all")


def lay_lossy_network(count: int) -> list[str]:
    """Joins hosts to a switch in this namespace. Each drops 1% of the UDP that reaches it."""
    if not is_isolated():
        raise Skip("only root can make network namespaces")
    for program in "nft", "ethtool":
        need(program)
    hosts = [f"host{number}" for number in range(1, count + 1)]
    Path("/run/netns").mkdir(exist_ok=True)
    call("mount -t tmpfs names /run/netns")
    call("ip link add switch up type bridge")
    call(f"ip address add {SWITCH_ADDRESS}/24 dev switch")
    for number, host in enumerate(hosts, 1):
        call(f"ip netns add {host}")
        call(f"ip link add {host} up master switch type veth peer name wire netns {host}")
        call(f"ip -n {host} address add 192.0.2.{number}/24 dev wire")
        call(f"ip -n {host} link set lo up")
        call(f"ip -n {host} link set wire up")
        # Otherwise a whole batch of datagrams crosses, or is dropped, as one.
        call(f"ip netns exec {host} ethtool -K wire tx-udp-segmentation off")
        call(f"""ip netns exec {host} nft 'add table ip loss;
                 add chain ip loss arrivals {{ type filter hook input priority 0; }};
                 add rule ip loss arrivals iifname wire meta l4proto udp counter;
                 add rule ip loss arrivals iifname wire meta l4proto udp \
                     numgen random mod 100 < 1 counter drop'""")
    for host in hosts:
        while "state UP" not in call(f"ip -n {host} link show wire"):
            time.sleep(0.01)
    return hosts


def expect_lossy_udp(hosts: list[str], least_bytes: int) -> None:
    """Nothing else here uses UDP."""
    total_bytes = 0
    for host in hosts:
        rules = call(f"ip netns exec {host} nft list table ip loss")
        (arrived, size), (dropped, _) = re.findall(r"counter packets (\d+) bytes (\d+)", rules)
        print(f"{host} dropped {dropped} of {arrived} datagrams.")
        require(int(dropped), f"{host} lost nothing")
        total_bytes += int(size)
    require(total_bytes >= least_bytes, f"{total_bytes} bytes came by UDP, not {least_bytes}")
