"""Redis between two network namespaces that lose datagrams."""

import functools
import os

import workloads
from harness import MIB, End, run_cases_in_isolation, testbed, write

KEY, OTHER_KEY = (os.urandom(32).hex() for _ in range(2))
SERVER, CLIENT = 1, 2


@functools.cache
def hosts() -> list[str]:
    return testbed.lay_lossy_network(2)


def end(number: int, key: str = "", has_shim: bool = True) -> End:
    """With no key, it has no rules."""
    environment = {"CCI_CONFIG": write("sock.ini", "[tested]\ntransport = sock\ninterface = wire")}
    if key:
        environment["CCI_PRELOAD_CONFIG"] = write(
            f"rules{number}", f"key_file = {write(f'key{number}', key)}\n* * * * 192.0.2.0/24 sock")
    return End(has_shim, f"192.0.2.{number}", hosts()[number - 1], environment)


def moves_to_sock_despite_loss() -> None:
    # A lost knock or answer is repeated only after a while.
    workloads.redis(end(SERVER, KEY), end(CLIENT, KEY), "sock", pings=8000)
    testbed.expect_lossy_udp(hosts(), 6 * MIB)


def stays_on_tcp_with_another_key() -> None:
    workloads.redis(end(SERVER, KEY), end(CLIENT, OTHER_KEY), "tcp")


def stays_on_tcp_with_a_plain_client() -> None:
    workloads.redis(end(SERVER, KEY), end(CLIENT, has_shim=False), "tcp")


def stays_on_tcp_with_a_plain_server() -> None:
    workloads.redis(end(SERVER, has_shim=False), end(CLIENT, KEY), "tcp")


def stays_on_tcp_with_no_rules() -> None:
    workloads.redis(end(SERVER), end(CLIENT), "tcp")


run_cases_in_isolation({case.__name__: case for case in (
    moves_to_sock_despite_loss, stays_on_tcp_with_another_key, stays_on_tcp_with_a_plain_client,
    stays_on_tcp_with_a_plain_server, stays_on_tcp_with_no_rules)})
