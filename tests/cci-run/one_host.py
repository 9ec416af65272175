"""Debian's programs on loopback, with the shim on both ends and on each alone."""

from functools import partial

import workloads
from harness import PLAIN, End, run_cases_in_isolation

run_cases_in_isolation({
    f"{work.__name__} with the shim on {ends}": partial(work, server, client, path)
    for work in (workloads.redis, workloads.memcached, workloads.nginx, workloads.iperf3,
                 workloads.iperf3_reverse, workloads.forking_python)
    for ends, server, client, path in (("both ends", End(), End(), "sm"),
                                       ("the server", End(), PLAIN, "tcp"),
                                       ("the client", PLAIN, End(), "tcp"))
})
