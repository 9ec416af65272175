"""Reads a public header as entries: a comment, and the declarations that follow without a gap."""

import re
import textwrap
from pathlib import Path
from typing import Iterator, List, NamedTuple

WIDTH = 66
COMMENT = r"/\*(?:(?!\*/).)*\*/"
DEFINE = r"#define CCI_\w+ [^\n]*"
TYPEDEF = r"typedef [^;{]*(?:\{.*?^\}[^;]*)?;"
PROTOTYPE = r"\w[\w *]*\bcci_\w+\([^;]*\);"
ENTRY = re.compile(rf"^(?:({COMMENT})\n)?((?:(?:{DEFINE}|{TYPEDEF}|{PROTOTYPE})\n)+)", re.M | re.S)
NAME = re.compile(r"^(?:#define (\w+)|(?:typedef [^{\n]*|\} )\b(\w+);|\w[\w *]*\b(cci_\w+)\()",
                  re.M)


class Entry(NamedTuple):
    header: str
    comment: str
    code: str
    names: List[str]

    @property
    def is_functions(self) -> bool:
        return not self.code.startswith(("#", "typedef"))


def prose(comment: str) -> str:
    return re.sub(r"^[ \t]*\* ?", "", comment[2:-2], flags=re.M).strip()


def read(include: Path, header: str) -> Iterator[Entry]:
    for comment, code in ENTRY.findall((include / header).read_text(encoding="utf-8")):
        yield Entry(header, prose(comment), code, ["".join(name) for name in NAME.findall(code)])


def prototypes(entry: Entry) -> Iterator[str]:
    for prototype in entry.code.split(";")[:-1]:
        first, *rest = re.split(r"(?<=,) ", " ".join(prototype.split()) + ";")
        for parameter in rest:
            if len(first) + len(parameter) >= WIDTH:
                yield first
                first = " " * 7
            first += " " + parameter
        yield first


def narrowed(entry: Entry) -> Iterator[str]:
    """The code, with the comments that would not fit a terminal moved above their lines."""
    code = re.sub(COMMENT, lambda match: f"/* {' '.join(prose(match[0]).split())} */",
                  entry.code.replace(" CCI_OPEN_ENUM", ""), flags=re.S)
    for row in code.splitlines():
        indent = "    " * (len(row) - len(row.lstrip("\t")))
        statement, mark, comment = " ".join(row.split()).partition("/*")
        if len(indent + statement + mark + comment) <= WIDTH:
            yield (indent + statement + mark + comment).rstrip()
            continue
        yield from textwrap.wrap(mark + comment.replace(" */", "\0*/"), WIDTH,
                                 initial_indent=indent, subsequent_indent=indent + "   ")
        if statement:
            yield indent + statement.strip()


def definition(entry: Entry) -> str:
    return "\n".join(narrowed(entry)).replace("\0", " ")
