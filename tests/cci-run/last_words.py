"""usage: last_words.py read|write PORT

The writer starts OpenSSL, which cleans up in an exit handler, and exits with bytes still unread.
"""

import hashlib
import socket
import sys
import time

# The library first changes its keys after 1,000 datagrams, which falls within the exit.
ROUND_TRIPS = 500
WORDS = hashlib.sha256().digest() * 28_000


def main(role: str, port: str) -> None:
    address = "127.0.0.1", int(port)
    peer = (socket.create_server(address).accept()[0] if role == "read"
            else socket.create_connection(address))
    for _ in range(ROUND_TRIPS):
        peer.sendall(b"?")
        peer.recv(1)
    if role == "write":
        peer.sendall(WORDS)
        return
    time.sleep(0.3)
    if peer.recv(len(WORDS) + 1, socket.MSG_WAITALL) != WORDS or peer.recv(1):
        sys.exit("the last words are wrong")


main(*sys.argv[1:])
