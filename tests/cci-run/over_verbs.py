"""Redis over the RDMA device of tests/rdma-guest. tests/verbs/run starts it there."""

import os

import workloads
from harness import End, run_cases, write


def redis_moves_to_verbs() -> None:
    address = os.environ["RDMA_GUEST_IP"]
    key = write("key", os.urandom(32).hex())
    end = End(address=address, environment={
        "CCI_CONFIG": write("verbs.ini", f"[tested]\ntransport = verbs\nip = {address}\n"),
        "CCI_PRELOAD_CONFIG": write("rules", f"key_file = {key}\n* * * * {address} verbs\n")})
    workloads.redis(end, end, "verbs", pings=500, keys=32)


run_cases({"redis_moves_to_verbs": redis_moves_to_verbs})
