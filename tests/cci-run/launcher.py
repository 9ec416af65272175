"""cci-run itself, and what a rules file and the variables do to a running program."""

import os
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

from harness import (CCI_RUN, HERE, PYTHON, TALK_BYTES, End, Program, cleanup, expect_carried,
                     expect_equal, require, reserve_port, run_cases_in_isolation, talk, wait_until,
                     write)

SHIM = (CCI_RUN.parent / "../../lib/preload/libcci-preload.so").resolve()
BAD_RULES = "# A comment\n* * * *\n* INET7 * *\n\nsq_size = 0\n"


def launch(*words: object, status: int = 0, launcher: Path = CCI_RUN,
           **environment: str) -> subprocess.CompletedProcess:
    done = subprocess.run([launcher, *map(str, words)], input="input", text=True,
                          capture_output=True, env=os.environ | environment)
    expect_equal(done.returncode, status, f"the status for {words}, after {done.stderr!r}")
    return done


def expect_within(text: str, *parts: str) -> None:
    for part in parts:
        require(part in text, f"{part!r} is not in {text!r}")


def passes_on_the_status(*options: str) -> None:
    for status in 0, 1, 255:
        launch(*options, "sh", "-c", f"exit {status}", status=status)
    for number in signal.SIGTERM, signal.SIGKILL:
        launch(*options, "sh", "-c", f"kill -{number} $$", status=-number)
    expect_within(launch(*options, "./absent", status=127).stderr, "cannot run ./absent")
    expect_within(launch(*options, write("text", ""), status=126).stderr, "Permission denied")


def holds_no_pipe_of_the_programs_open(*options: str) -> None:
    with subprocess.Popen([CCI_RUN, *options, "sh", "-c", "exec >&-; read line"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        expect_equal(program.stdout.read(), b"", "the output")
        expect_equal(program.poll(), None, "the status before its input has ended")


def passes_on_arguments_and_input(*options: str) -> None:
    done = launch(*options, "sh", "-c", 'printf "[%s]" "$@"; cat', "sh", "--help", "", "a b")
    expect_equal(done.stdout, "[--help][][a b]input", "the output")
    expect_equal(bool(done.stderr), bool(options), "whether it wrote on stderr")


def start_waiting(options: tuple[str, ...], script: str) -> tuple[subprocess.Popen, int]:
    """Gives the launcher, and the process id of the shell once that has run the script."""
    process = cleanup.enter_context(subprocess.Popen(
        ["env", "--default-signal", CCI_RUN, *options, "sh", "-c", f"{script}; echo $$; read x"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    return process, int(process.stdout.readline())


def passes_on_signals(*options: str) -> None:
    for name in "HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "WINCH", "ALRM":
        process, shell = start_waiting(options, f"trap 'exit 42' {name}")
        # A shell may put a trap off until the end of a read that it was about to begin.
        wait_until(lambda: state_of(shell) == "S")
        process.send_signal(signal.Signals[f"SIG{name}"])
        expect_equal(process.wait(), 42, f"the status after SIG{name}")


def state_of(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def takes_the_program_along_when_killed(*options: str) -> None:
    process, shell = start_waiting(options, ":")
    process.kill()
    wait_until(lambda: state_of(shell) == "Z")


def leaves_signal_settings_alone(*options: str) -> None:
    settings = "--ignore-signal=CHLD,HUP", "--block-signal=USR1"
    show = "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"
    expect_equal(launch(*settings, CCI_RUN, *options, *show, launcher=Path("env")).stdout,
                 launch(*settings, *show, launcher=Path("env")).stdout, "the signal settings")


def explains_its_usage() -> None:
    expect_within(launch("--help").stdout, "usage: cci-run", "--stats", "--rules")
    expect_within(launch("--version").stdout, "cci-run 4.")
    for words in (), ("--stats",), ("--rules",), ("--fast", "true"):
        expect_within(launch(*words, status=2).stderr, "usage: cci-run")


def adds_to_ld_preload_once() -> None:
    done = launch(CCI_RUN, "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6")
    expect_equal(done.stdout, f"libm.so.6:{SHIM}\n", "LD_PRELOAD")


def says_when_its_shim_is_missing() -> None:
    Path("a/b/c").mkdir(parents=True)
    alone = Path(shutil.copy(CCI_RUN, "a/b/c"))
    expect_within(launch("true", launcher=alone, status=125).stderr, f"cannot find {SHIM.name}")


def copy_of_the_launcher(top: str) -> Path:
    """It lies as in the build directory, with the shim and libcci."""
    for directory in "tools/run", "lib/preload":
        Path(top, directory).mkdir(parents=True)
    shutil.copy(SHIM, f"{top}/lib/preload")
    shutil.copy(SHIM.parent.parent / "libcci.so.2", f"{top}/lib")
    return Path(shutil.copy(CCI_RUN, f"{top}/tools/run")).resolve()


def preloads_from_a_path_with_a_space() -> None:
    launcher = copy_of_the_launcher("two words")
    directory = Path("two words/lib/preload").resolve()
    expect_within(launch("cat", "/proc/self/maps", launcher=launcher, LD_LIBRARY_PATH="").stdout,
                  f"{directory}/{SHIM.name}")
    done = launch(launcher, "printenv", "LD_LIBRARY_PATH", launcher=launcher,
                  LD_LIBRARY_PATH=f"{directory}2")
    expect_equal(done.stdout, f"{directory}2:{directory}\n", "LD_LIBRARY_PATH")


def refuses_a_path_that_the_loader_would_divide() -> None:
    for top in "a:b", "a; b":
        expect_within(launch("true", launcher=copy_of_the_launcher(top), status=125).stderr,
                      "cannot preload from", top)


def names_the_rules_by_their_whole_path() -> None:
    rules = write("rules", "")
    for options, variable in (("--rules", "rules"), "absent"), ((), "rules"):
        done = launch(*options, "printenv", "CCI_PRELOAD_CONFIG", CCI_PRELOAD_CONFIG=variable)
        expect_equal(done.stdout, f"{rules.resolve()}\n", "CCI_PRELOAD_CONFIG")


def finds_the_key_beside_the_rules() -> None:
    Path("etc").mkdir()
    write("etc/key", "ab" * 32)
    write("etc/rules", "key_file = key\n* * * * sock\n")
    expect_equal(launch("--rules", "etc/rules", "env", "--chdir=/", "true").stderr, "", "stderr")


def runs_nothing_after_a_mistake() -> None:
    write("key", "ab" * 32, 0o644)
    for options, environment, complaints in (
            (["--rules", write("bad", BAD_RULES)], {}, ["bad:3: INET7 is", "bad:5: 0 is"]),
            ([], {"CCI_PRELOAD_CONFIG": "bad"}, ["bad:3: INET7 is"]),
            (["--rules", "absent"], {}, ["cannot read absent"]),
            (["--rules", ""], {"CCI_PRELOAD_CONFIG": "bad"}, ["cannot read"]),
            (["--rules", write("far", "key_file = key")], {}, ["far:1: key cannot be"]),
            ([], {"RS_INLINE": "many"}, ["RS_INLINE: many is not a number"])):
        done = launch(*options, "echo", "ran", status=2, **environment)
        expect_equal(done.stdout, "", "the output")
        expect_within(done.stderr, *complaints)


def converse(end: End, path: str) -> Program:
    """The other end has the shim and no rules."""
    port = reserve_port()
    peer = talk(End(), "listen", port).await_listening(port)
    echo = Program(end, Path(os.environ["ECHO_DIRECTORY"], "echo-unseen"), "connect", port, "libc",
                   "libc")
    echo.finish()
    peer.finish()
    expect_carried(path, echo, [peer], TALK_BYTES, TALK_BYTES)
    return echo


def obeys(rules: str, path: str) -> None:
    converse(End(environment={"CCI_PRELOAD_CONFIG": write("rules", rules)}), path)


def bare_shim_works() -> None:
    converse(End(has_shim=False, environment={"LD_PRELOAD": SHIM}), "sm")


def bare_shim_reports_bad_rules_and_stays_off() -> None:
    environment = {"LD_PRELOAD": SHIM, "CCI_PRELOAD_CONFIG": write("bad", BAD_RULES)}
    expect_within(converse(End(has_shim=False, environment=environment), "tcp").errors(),
                  "libcci-preload: ", "bad:3: INET7 is", "bad:5: 0 is")


def stays_on_tcp_with_no_sm_device() -> None:
    config = write("sock.ini", "[tested]\ntransport = sock\nip = 127.0.0.1\n")
    converse(End(environment={"CCI_CONFIG": config}), "tcp")


def copies_or_holds_messages_of_any_size() -> None:
    for size in 0, 65536:
        converse(End(environment={"RS_INLINE": size}), "sm")


def queue_sizes_bound_a_write() -> None:
    for variable, units in ("RS_SQ_SIZE", 3), ("RS_RQ_SIZE", 4):
        queued = int(Program(End(environment={variable: units}), PYTHON, "-IS",
                             HERE / "window.py").finish())
        # The last few bytes that were read may not have been credited yet.
        require((units - 1) * 4096 <= queued <= units * 4096, f"{queued} bytes with {variable}")


cases = {case.__name__: case for case in (
    explains_its_usage, adds_to_ld_preload_once, says_when_its_shim_is_missing,
    preloads_from_a_path_with_a_space, refuses_a_path_that_the_loader_would_divide,
    names_the_rules_by_their_whole_path, finds_the_key_beside_the_rules,
    runs_nothing_after_a_mistake, bare_shim_works, bare_shim_reports_bad_rules_and_stays_off,
    stays_on_tcp_with_no_sm_device, copies_or_holds_messages_of_any_size,
    queue_sizes_bound_a_write)}
for case in (passes_on_the_status, passes_on_arguments_and_input, passes_on_signals,
             takes_the_program_along_when_killed, leaves_signal_settings_alone,
             holds_no_pipe_of_the_programs_open):
    cases |= {case.__name__: case, f"{case.__name__} with --stats": partial(case, "--stats")}
for rules, path in (("* * * * off", "tcp"), ("other * * *", "tcp"),
                    ("* * * * 127.0.0.0/8 off", "tcp"),
                    ("ECHO-unseen PF_INET SOCK_STREAM IPPROTO_TCP", "sm"),
                    ("* * * * 192.0.2.0/24 off", "sm")):
    cases[f"obeys {rules}"] = partial(obeys, rules, path)
run_cases_in_isolation(cases)
