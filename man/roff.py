"""Turns the Markdown that docs/ and the headers' comments use into man(7).

It knows headings, paragraphs, flat lists, tables, fenced code, `code`, emphasis and links. Being
this small lets the pages be built wherever Meson runs.
"""

import re
import textwrap
from typing import Callable, Iterator, List, Optional

# Gives the page for a link's target, as "cci(7)", or None if it has none.
Resolver = Callable[[str], Optional[str]]

SPAN = re.compile(r"`(?P<code>[^`]+)`|\*\*(?P<strong>.+?)\*\*|(?<!\w)\*(?P<emphasis>\w[^*]*)\*"
                  r"|!?\[(?P<label>[^\]]+)\]\((?P<target>[^)]+)\)|(?P<name>\b(?:cci|CCI)_\w+)")
ITEM = re.compile(r"^(-|\d+\.) ", re.M)
LITERALS = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti",
            '"': r"\(dq"}


def escape(text: str, special: str = "\\^~") -> str:
    return "".join(LITERALS[c] if c in special else c if c.isascii() else rf"\[u{ord(c):04X}]"
                   for c in text)


def literal(text: str) -> str:
    """Text that must survive being copied from the page into a shell or an editor."""
    return escape(text, "".join(LITERALS))


def bold(text: str) -> str:
    return rf"\fB{literal(text)}\fR"


def reference(page: str) -> str:
    name, section = page.split("(")
    return f"{bold(name)}({section}"


def line(text: str) -> str:
    return r"\&" + text if text.startswith((".", "'")) else text


def code(text: str) -> List[str]:
    return [".PP", ".RS 4", ".EX",
            *(line(literal(row.expandtabs())) for row in text.splitlines()), ".EE", ".RE"]


def blocks(markdown: str) -> Iterator[str]:
    for index, piece in enumerate(re.split(r"^(```.*?^```)$", markdown, flags=re.M | re.S)):
        parts = [piece] if index % 2 else re.split(r"\n\n+|\n(?=- )(?<=:\n)", piece)
        yield from (part.strip("\n") for part in parts if part.strip())


def cells(row: str) -> List[str]:
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


class Writer:
    def __init__(self, resolve: Resolver) -> None:
        self.resolve = resolve

    def link(self, label: str, target: str) -> str:
        page = self.resolve(target)
        if not page:
            return self.spans(label)
        if label.endswith(".md") or label.strip("`") in (page, page.split("(")[0]):
            return reference(page)
        if page.startswith(f"cci-{label.strip('`')}("):
            return self.spans(label)
        return f"{self.spans(label)} [{reference(page)}]"

    def span(self, match: re.Match) -> str:
        if match["label"]:
            return self.link(match["label"], match["target"])
        if match["strong"]:
            return rf"\fB{self.spans(match['strong'])}\fR"
        if match["emphasis"]:
            return rf"\fI{escape(match['emphasis'])}\fR"
        return bold(match["code"] or match["name"])

    def spans(self, text: str) -> str:
        result, done = "", 0
        for match in SPAN.finditer(text):
            result += escape(text[done:match.start()]) + self.span(match)
            done = match.end()
        return result + escape(text[done:])

    def text(self, markdown: str) -> str:
        rows = textwrap.wrap(self.spans(" ".join(markdown.split())), 78, break_long_words=False,
                             break_on_hyphens=False)
        return "\n".join(map(line, rows))

    def table(self, block: str) -> Iterator[str]:
        """Cells hold sentences, too wide for a terminal's columns, so each row is a paragraph."""
        headings, _, *rows = map(cells, block.splitlines())
        for first, *rest in rows:
            if len(rest) != len(headings) - 1:
                raise ValueError(f"the row for {first} does not have {len(headings)} cells")
            yield from (".TP", r"\&" + self.spans(first))
            for heading, cell in zip(headings[1:], rest):
                if cell and len(rest) > 1:
                    yield from (rf"\fI{self.spans(heading)}:\fR", self.text(cell), ".br")
                elif cell:
                    yield self.text(cell)

    def items(self, block: str) -> Iterator[str]:
        pieces = ITEM.split(block)[1:]
        for mark, item in zip(pieces[::2], pieces[1::2]):
            yield from (r".IP \(bu 2" if mark == "-" else f".IP {mark} 3", self.text(item))

    def block(self, block: str) -> List[str]:
        if block.startswith("```"):
            return code("\n".join(block.splitlines()[1:-1]))
        if block.startswith("#"):
            marks, title = block.replace("`", "").split(" ", 1)
            return [f".SH {literal(title.upper())}" if marks == "##" else f".SS {literal(title)}"]
        if block.startswith("|"):
            return list(self.table(block))
        if ITEM.match(block):
            return list(self.items(block))
        return [".PP", self.text(block)]

    def document(self, markdown: str) -> List[str]:
        return [row for block in blocks(markdown) for row in self.block(block)]


def join(rows: List[str]) -> str:
    """Leaves out the breaks that a heading or a new paragraph makes anyway."""
    text = "\n".join(rows) + "\n"
    text = re.sub(r"^\.br\n(?=\.|\Z)", "", text, flags=re.M)
    return re.sub(r"^(\.S[HS] .*\n)\.PP\n", r"\1", text, flags=re.M)
