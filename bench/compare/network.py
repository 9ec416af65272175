"""Builds the network between the two ends, out of namespaces that last as long as it does."""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from process import Gate, Process, call, time_limit

INTERFACE = "wire0"


@dataclass(frozen=True)
class Route:
    """What lies between the ends. The default is one clean veth pair."""

    offload: bool = True
    loss_percent: int = 0  # each way
    bottleneck_mbit: int = 0  # a router in the middle, limiting what goes to the server
    round_trip_ms: int = 0  # added behind the bottleneck
    rdma: bool = False  # instead, both ends are in tests/rdma-guest, on its one device


@dataclass(frozen=True)
class Host:
    namespace: str  # or "" for this script's own
    address: str
    core: int


@contextlib.contextmanager
def _namespace(role: str) -> Iterator[str]:
    name = f"cci-compare-{os.getpid()}-{role}"
    try:
        call(f"ip netns add {name}")
        call(f"ip -n {name} link set lo up")
        yield name
    finally:
        if Path("/run/netns", name).exists():
            call(f"ip netns delete {name}")


def _join(near: str, near_device: str, far: str) -> None:
    call(f"ip -n {near} link add name {near_device} type veth peer name {INTERFACE} netns {far}")


def _bring_up(namespace: str, device: str, address: str) -> None:
    call(f"ip -n {namespace} address add {address}/24 dev {device}")
    call(f"ip -n {namespace} link set {device} mtu 1500 up")


def _await_carrier(host: Host) -> None:
    """The kernel may take a second to call a link running, and UCX ignores it until then."""
    with time_limit(10):
        while "NO-CARRIER" in call(f"ip -n {host.namespace} link show {INTERFACE}"):
            time.sleep(0.02)


def _join_with_delay(stack: contextlib.ExitStack, router: str, server: Host, route: Route,
                     build: Path) -> None:
    lifetime = stack.enter_context(contextlib.closing(Gate()))
    command = [build / "bench/bench-delay", "to-server", INTERFACE, route.round_trip_ms / 2]
    stack.enter_context(contextlib.closing(Process(router, None, command, gate=lifetime))).ready()
    call(f"ip -n {router} link set to-server txqueuelen 4096")
    call(f"ip -n {router} link set {INTERFACE} txqueuelen 4096 netns {server.namespace}")


def _join_by_router(stack: contextlib.ExitStack, client: Host, server: Host, route: Route,
                    build: Path) -> None:
    router = stack.enter_context(_namespace("router"))
    _join(router, "to-client", client.namespace)
    if route.round_trip_ms:
        _join_with_delay(stack, router, server, route, build)
    else:
        _join(router, "to-server", server.namespace)
    for host, device in (client, "to-client"), (server, "to-server"):
        gateway = host.address.rpartition(".")[0] + ".254"
        _bring_up(router, device, gateway)
        _bring_up(host.namespace, INTERFACE, host.address)
        call(f"ip -n {host.namespace} route add default via {gateway}")
    call(f"ip netns exec {router} tee /proc/sys/net/ipv4/ip_forward", stdin="1")
    call(f"tc -n {router} qdisc add dev to-server root tbf rate {route.bottleneck_mbit}mbit "
         "burst 32kb latency 10ms")


def _impair(host: Host, route: Route) -> None:
    inside = f"ip netns exec {host.namespace}"
    # veth passes a batch of segments whole, and a drop would take all of it, for TCP as for UDP.
    if not route.offload or route.loss_percent or route.bottleneck_mbit:
        call(f"{inside} ethtool -K {INTERFACE} tso off tx-udp-segmentation off")
    if route.loss_percent:
        call(f"{inside} nft -f -", stdin=f"""
            table ip loss {{
                chain input {{
                    type filter hook input priority 0
                    iifname {INTERFACE} numgen random mod 100 < {route.loss_percent} drop
                }}
            }}
        """)


@contextlib.contextmanager
def connect(route: Route, cores: tuple[int, int], build: Path) -> Iterator[tuple[Host, Host]]:
    """Gives the client's host and the server's."""
    if route.rdma:
        address = os.environ["RDMA_GUEST_IP"]
        yield Host("", address, cores[0]), Host("", address, cores[1])
        return
    with contextlib.ExitStack() as stack:
        client = Host(stack.enter_context(_namespace("client")), "10.0.1.1", cores[0])
        server = Host(stack.enter_context(_namespace("server")),
                      "10.0.2.1" if route.bottleneck_mbit else "10.0.1.2", cores[1])
        if route.bottleneck_mbit:
            _join_by_router(stack, client, server, route, build)
        else:
            _join(client.namespace, INTERFACE, server.namespace)
            for host in client, server:
                _bring_up(host.namespace, INTERFACE, host.address)
        for host in client, server:
            _impair(host, route)
            _await_carrier(host)
        yield client, server
