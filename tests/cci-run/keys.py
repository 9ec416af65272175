"""An end that is given a key for CCI never moves a connection to one that has none."""

import os
from pathlib import Path

from harness import (HERE, PYTHON, TALK_BYTES, End, Program, expect_carried, expect_equal,
                     reserve_port, run_cases_in_isolation, write)

TALK = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0])"


def end(variable: str) -> End:
    key = Path("key").absolute()
    if not key.exists():
        write("key", os.urandom(32).hex())
        write("sock.ini", "[tested]\ntransport = sock\nip = 127.0.0.1\nmtu = 1500")
        write("rules", f"key_file = {key}\n* * * * 127.0.0.0/8 sock")
    return End(environment={"CCI_CONFIG": "sock.ini", "CCI_PRELOAD_CONFIG": "rules",
                            **({variable: key} if variable else {})})


def converse(echo_variable: str, talker_variable: str, path: str, prelude: str = "") -> None:
    port = reserve_port()
    echo = Program(end(echo_variable), Path(os.environ["ECHO_DIRECTORY"], "echo-unseen"), "listen",
                   port, "libc", "libc").await_listening(port)
    talker = Program(end(talker_variable), PYTHON, "-ISc", prelude + TALK, HERE / "talker.py",
                     "connect", port, TALK_BYTES)
    talker.finish()
    echo.finish()
    expect_carried(path, echo, [talker], TALK_BYTES, TALK_BYTES)


def moves_with_no_key_at_either_end() -> None:
    converse("", "", "sock")


def stays_on_tcp_with_a_key_at_one_end() -> None:
    converse("", "CCI_KEY_FILE", "tcp")


def stays_on_tcp_with_a_key_for_another_device() -> None:
    converse("CCI_AUTO_KEY_FILE", "CCI_AUTO_KEY_FILE", "tcp")


def stays_on_tcp_once_the_program_has_dropped_the_variable() -> None:
    converse("", "CCI_KEY_FILE", "tcp", "import os; del os.environ['CCI_KEY_FILE']; ")


def moves_with_a_key_at_both_ends() -> None:
    converse("CCI_KEY_FILE", "CCI_KEY_FILE", "sock")


def an_exit_delivers_though_the_program_cleans_up_openssl() -> None:
    port = reserve_port()
    reader = Program(end("CCI_KEY_FILE"), PYTHON, "-IS", HERE / "last_words.py", "read", port)
    reader.await_listening(port)
    writer = Program(end("CCI_KEY_FILE"), PYTHON, "-IS", HERE / "last_words.py", "write", port)
    writer.finish()
    reader.finish()
    expect_equal((writer.totals().moved, writer.totals().reset), (1, 0), "the moves and resets")


cases = [moves_with_no_key_at_either_end, stays_on_tcp_with_a_key_at_one_end,
         stays_on_tcp_with_a_key_for_another_device,
         stays_on_tcp_once_the_program_has_dropped_the_variable]
if os.environ["HAS_CRYPTO"] == "true":
    cases += [moves_with_a_key_at_both_ends, an_exit_delivers_though_the_program_cleans_up_openssl]
run_cases_in_isolation({case.__name__: case for case in cases})
