"""usage: forking_server.py PORT

Echoes each connection in a child of its own, until SIGTERM.
"""

import signal
import socketserver
import sys


class Echo(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        while chunk := self.request.recv(1 << 16):
            self.request.sendall(chunk)


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
socketserver.ForkingTCPServer.allow_reuse_address = True
with socketserver.ForkingTCPServer(("127.0.0.1", int(sys.argv[1])), Echo) as server:
    server.serve_forever()
