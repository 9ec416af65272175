"""The code and the commands in the README and the tutorial work as they are written."""

import contextlib
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Iterator

from sources import BUILD, LOOPBACK, ROOT, code_blocks, needs, output, read

README = ROOT / "README.md"
TUTORIAL = ROOT / "docs/tutorial.md"
TEXT_BYTES_MAX = 16 << 20


def squeezed(code: str) -> str:
    return " ".join(code.split())


class Samples(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        for program in (BUILD / "examples").iterdir():
            (self.directory / program.name).symlink_to(program)

    def assert_prints_its_comment(self, line: str, **variables: str):
        command, expected = line.strip().split("    # ")
        self.assertIn(expected, output("sh", "-c", command, cwd=self.directory,
                                       env={**LOOPBACK, **variables}))

    @contextlib.contextmanager
    def server(self, command: str) -> Iterator[str]:
        with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command.split()], text=True,
                              cwd=self.directory, env=LOOPBACK, stdout=subprocess.PIPE) as process:
            try:
                yield process.stdout.readline().split("listening at ")[1].strip()
            finally:
                process.terminate()

    @needs("pkg-config")
    def test_readme_program_compiles_and_runs(self):
        (program,) = code_blocks(README, "c")
        (line,) = (block for block in code_blocks(README, "sh") if block.startswith("cc "))
        (self.directory / "hello.c").write_text(program)
        self.assert_prints_its_comment(
            line.replace("cc", f"{os.environ['CC']} -Wall -Wextra -Werror", 1),
            PKG_CONFIG_PATH=str(BUILD / "meson-uninstalled"), LD_LIBRARY_PATH=str(BUILD / "lib"))

    def test_tutorial_code_is_that_of_the_examples(self):
        examples = [squeezed(read(path)) for path in (ROOT / "examples").glob("*.[ch]")]
        snippets = code_blocks(TUTORIAL, "c")
        self.assertTrue(snippets)
        for snippet in snippets:
            self.assertTrue(any(squeezed(snippet) in example for example in examples), snippet)

    def test_tutorial_commands_print_what_it_says(self):
        steps = [block.splitlines() for block in code_blocks(TUTORIAL, "sh")]
        self.assertTrue(steps)
        for server, client in steps:
            with self.subTest(server), self.server(server) as uri:
                self.assert_prints_its_comment(client, URI=uri)

    def test_upper_is_exact_up_to_its_limit_and_refuses_the_rest(self):
        client = self.directory / "upper-client"
        with self.server("./upper-server") as uri:
            stranger = subprocess.run([self.directory / "echo-client", uri, "no request"],
                                      env=LOOPBACK, stdout=subprocess.DEVNULL)
            self.assertEqual(stranger.returncode, 0)
            for length in (0, 1, 65537, TEXT_BYTES_MAX):
                text = ("Some text, 23 letters.\n" * (length // 23 + 1))[:length]
                self.assertTrue(output(client, uri, input=text) == text.upper(), length)
            with self.assertRaisesRegex(AssertionError, "over 16 MiB"):
                output(client, uri, input="x" * (TEXT_BYTES_MAX + 1))


if __name__ == "__main__":
    unittest.main(verbosity=2)
