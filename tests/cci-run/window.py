"""Holds both ends of a connection, makes it busy, and prints how much one write can then queue."""

import socket

ROUND_TRIPS = 5000

listener = socket.create_server(("127.0.0.1", 0))
near = socket.create_connection(listener.getsockname())
far, _ = listener.accept()
for _ in range(ROUND_TRIPS):
    for sender, receiver in (near, far), (far, near):
        sender.send(b"x")
        receiver.recv(1)
print(near.send(bytes(1 << 20), socket.MSG_DONTWAIT))
