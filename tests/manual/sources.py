"""Where the manual's tests find the tree and the build, and how they read and run things."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import List

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_ROOT"])
# The default device, as a newcomer has it, but on loopback whatever the caller has set.
LOOPBACK = {**{name: value for name, value in os.environ.items() if not name.startswith("CCI_")},
            **{f"CCI_{name}_IP": "127.0.0.1" for name in ("AUTO", "SOCK", "TCP")},
            "CCI_CTP": "^verbs"}


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def code_blocks(document: Path, language: str) -> List[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", read(document), re.M | re.S)


def needs(program: str):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


def output(*command: object, **options) -> str:
    """Of both streams, from a command that must succeed."""
    result = subprocess.run([str(word) for word in command], encoding="utf-8",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            **{"env": LOOPBACK, **options})
    if result.returncode != 0:
        raise AssertionError(f"{command} ended with {result.returncode}:\n{result.stdout}")
    return result.stdout
