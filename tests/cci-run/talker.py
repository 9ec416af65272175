"""usage: talker.py listen|connect PORT BYTES

Makes small round trips, which give the connection time to move. Then it sends BYTES while it
receives, shuts its side, and checks the whole echo.
"""

import hashlib
import os
import socket
import sys
import threading

ROUND_TRIPS = 2000
CHUNK_BYTES = 50_001

# A half-close takes the connection back to TCP, so it waits until little is left.
is_nearly_echoed = threading.Event()


def send_all(peer: socket.socket, data: bytes) -> None:
    for offset in range(0, len(data), CHUNK_BYTES):
        peer.sendall(data[offset:offset + CHUNK_BYTES])
    is_nearly_echoed.wait()
    peer.shutdown(socket.SHUT_WR)


def main(role: str, port: str, size: str) -> None:
    address = "127.0.0.1", int(port)
    peer = (socket.create_server(address).accept()[0] if role == "listen"
            else socket.create_connection(address))
    for number in range(ROUND_TRIPS):
        ping = number.to_bytes(8, "big")
        peer.sendall(ping)
        if peer.recv(len(ping), socket.MSG_WAITALL) != ping:
            sys.exit(f"wrong echo in round trip {number}")

    data = os.urandom(int(size))
    threading.Thread(target=send_all, args=(peer, data), daemon=True).start()
    echo = hashlib.sha256()
    offset = 0
    while chunk := peer.recv(1 << 16):
        if not data.startswith(chunk, offset):
            sys.exit(f"wrong echo after byte {offset}")
        echo.update(chunk)
        offset += len(chunk)
        if offset > len(data) * 7 / 8:
            is_nearly_echoed.set()
    if echo.digest() != hashlib.sha256(data).digest():
        sys.exit(f"wrong echo: it ended after {offset} bytes")


main(*sys.argv[1:])
