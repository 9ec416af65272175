"""Work for Debian's unmodified programs. Each takes the two ends and the path that it expects."""

import json
import os
from pathlib import Path

from harness import (HERE, MIB, PYTHON, TALK_BYTES, End, Program, expect_carried, expect_equal,
                     expect_same_bytes, require, reserve_port, talk, wait_until, write)

CLIENTS = 3


def redis(server_end: End, client_end: End, path: str, pings: int = 2000, keys: int = 128) -> None:
    """One connection sets the keys, starts a save, and changes and reads them while that runs."""
    value_bytes = 16 << 10
    port = reserve_port()
    place = "-h", server_end.address, "-p", port

    def serve(end: End) -> Program:
        return Program(end, "redis-server", "--bind", end.address, "--port", port, "--save", "",
                       "--protected-mode", "no", "--rdb-key-save-delay", 1000,
                       "--logfile", "redis.log").await_listening(port)

    def ask(end: End, commands: list[str]) -> Program:
        return Program(end, "redis-cli", *place, stdin="\n".join([*commands, ""]).encode())

    def lines(replies: list[str]) -> bytes:
        return "\n".join([*replies, ""]).encode()

    old, new = ([os.urandom(value_bytes // 2).hex() for _ in range(keys)] for _ in range(2))
    set_old, set_new = ([f"SET {key} {value}" for key, value in enumerate(values)]
                        for values in (old, new))
    get_all = [f"GET {key}" for key in range(keys)]

    server = serve(server_end)
    client = ask(client_end, ["PING"] * pings + set_old + get_all + ["BGSAVE"] + set_new + get_all)
    expect_same_bytes(client.finish(),
                      lines(["PONG"] * pings + ["OK"] * keys + old + ["Background saving started"]
                            + ["OK"] * keys + new), "the replies")
    wait_until(lambda: "Background saving terminated" in Path("redis.log").read_text())
    server.stop()
    # The save's fork takes the connection back to TCP for a time that depends on load and loss.
    expect_carried(path, server, [client], keys * value_bytes, keys * value_bytes)

    plain = End(False, server_end.address, server_end.namespace)
    serve(plain)
    wait_until(lambda: Path("redis.log").read_text().count("Ready to accept") == 2)
    expect_same_bytes(ask(plain, get_all).finish(), lines(old), "the saved values")


def memcached(server_end: End, client_end: End, path: str) -> None:
    values, value_bytes = 40, 100_003
    port = reserve_port()
    server = Program(server_end, "memcached", "--listen", server_end.address, "--port", port,
                     "--udp-port=0", "--threads=2", "--user=root").await_listening(port)
    clients = [Program(client_end, PYTHON, "-IS", HERE / "memcached_client.py", port, values,
                       value_bytes) for _ in range(CLIENTS)]
    for client in clients:
        client.finish()
    server.stop()
    expect_carried(path, server, clients, values * value_bytes, values * value_bytes)


def nginx(server_end: End, client_end: End, path: str) -> None:
    """On one connection, each curl gets many small pages, then puts a file and gets it back."""
    pages, file_bytes = 600, 6 * MIB + 1
    port = reserve_port()
    site = f"http://{server_end.address}:{port}"
    Path("site").mkdir()
    page = write("site/page", os.urandom(50).hex()).read_bytes()
    temporary = "".join(f"{kind}_temp_path {kind};"
                        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = write("nginx.conf", f"""
        {"user root;" if os.geteuid() == 0 else ""}
        daemon off; pid nginx.pid; error_log stderr; worker_processes 3;
        events {{}}
        http {{
            access_log off; sendfile on; client_max_body_size 0; {temporary}
            server {{ listen {server_end.address}:{port}; root site; dav_methods PUT; }}
        }}""")
    server = Program(server_end, "nginx", "-p", Path.cwd(), "-c", config).await_listening(port)

    files = [os.urandom(file_bytes) for _ in range(CLIENTS)]
    options = ("--silent", "--show-error", "--fail", "--noproxy", "*",
               "--write-out", "%{num_connects}")
    clients = []
    for number, content in enumerate(files):
        Path(f"file{number}").write_bytes(content)
        clients.append(Program(client_end, "curl", "--disable",
                               *options, f"{site}/page?[1-{pages}]", "--next",
                               *options, "--upload-file", f"file{number}", f"{site}/", "--next",
                               *options, f"{site}/file{number}"))
    for client, content in zip(clients, files):
        # After each body stands the number of new connections that it took.
        expect_same_bytes(client.finish(),
                          page + b"1" + (page + b"0") * (pages - 1) + b"0" + content + b"0",
                          "what curl got")
    server.stop()
    expect_carried(path, server, clients, file_bytes, file_bytes)


def _run_iperf3(server_end: End, client_end: End, path: str, is_reverse: bool, count: int,
                options: list[str], files: tuple[list[str], list[str]] = ([], [])) -> None:
    port = reserve_port()
    server = Program(server_end, "iperf3", "--server", "--one-off", "--bind", server_end.address,
                     "--port", port, *files[not is_reverse]).await_listening(port)
    client = Program(client_end, "iperf3", "--client", server_end.address, "--port", port,
                     "--json", "--bytes", count, *options, *files[is_reverse],
                     *["--reverse"] * is_reverse)
    report = json.loads(client.finish())
    server.finish()
    expect_equal(report.get("error"), None, "iperf3's error")

    # Its receiver stops when the sender says so, and leaves what is on the way.
    received = report["end"]["sum_received"]["bytes"]
    require(received > count // 2, f"only {received} bytes came")
    expect_carried(path, server, [client], 0 if is_reverse else received,
                   received if is_reverse else 0)


def _iperf3(server_end: End, client_end: End, path: str, is_reverse: bool) -> None:
    _run_iperf3(server_end, client_end, path, is_reverse, 256 * MIB, [])

    # iperf3 garbles its file after a short write, on plain TCP too, and one byte cannot be short.
    content = os.urandom(100_000)
    Path("sent").write_bytes(content)
    _run_iperf3(server_end, client_end, path, is_reverse, len(content),
                ["--length", "1", "--window", "8K"], (["--file", "sent"], ["--file", "received"]))
    received = Path("received").read_bytes()
    require(len(received) > len(content) // 2, f"only {len(received)} bytes came")
    expect_same_bytes(received, content[:len(received)], "the file that iperf3 received")


def iperf3(server_end: End, client_end: End, path: str) -> None:
    _iperf3(server_end, client_end, path, is_reverse=False)


def iperf3_reverse(server_end: End, client_end: End, path: str) -> None:
    _iperf3(server_end, client_end, path, is_reverse=True)


def forking_python(server_end: End, client_end: End, path: str) -> None:
    port = reserve_port()
    server = Program(server_end, PYTHON, "-IS", HERE / "forking_server.py",
                     port).await_listening(port)
    clients = [talk(client_end, "connect", port) for _ in range(CLIENTS)]
    for client in clients:
        client.finish()
    server.stop()
    expect_carried(path, server, clients, TALK_BYTES, TALK_BYTES)
