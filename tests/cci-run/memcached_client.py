"""usage: memcached_client.py PORT VALUES BYTES

Counts up, which gives the connection time to move. Then it stores random values, fetches them all
with one request, and compares their checksums.
"""

import hashlib
import os
import socket
import sys

COUNTS = 2000


def main(port: int, count: int, size: int) -> None:
    # The timeout makes Python use a non-blocking socket and poll.
    peer = socket.create_connection(("127.0.0.1", port), timeout=600)
    replies = peer.makefile("rb")
    prefix = b"%d" % os.getpid()

    def ask(request: bytes, wanted: bytes) -> None:
        peer.sendall(request)
        if (reply := replies.readline()) != wanted + b"\r\n":
            sys.exit(f"memcached said {reply[:80]}, not {wanted}")

    ask(b"set %s 0 0 1\r\n0\r\n" % prefix, b"STORED")
    for number in range(1, COUNTS):
        ask(b"incr %s 1\r\n" % prefix, b"%d" % number)

    sums = {}
    for number in range(count):
        key, value = b"%s-%d" % (prefix, number), os.urandom(size)
        sums[key] = hashlib.sha256(value).digest()
        ask(b"set %s 0 0 %d\r\n%s\r\n" % (key, size, value), b"STORED")

    peer.sendall(b"get %s\r\n" % b" ".join(sums))
    for key, wanted in sums.items():
        ask(b"", b"VALUE %s 0 %d" % (key, size))
        if hashlib.sha256(replies.read(size)).digest() != wanted:
            sys.exit(f"the value of {key} is wrong")
        ask(b"", b"")
    ask(b"", b"END")


main(*map(int, sys.argv[1:]))
