"""Makes the man pages that pages.ini lists, from docs/ and the public headers."""

import argparse
import configparser
import os
import sys
import time
from pathlib import Path
from typing import Dict, List, Optional

import headers
import roff

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ["cci.h", "cci/ext.h"]
OVERVIEW = "cci.7"


def cited(page: str) -> str:
    return "{}({})".format(*page.rsplit(".", 1))


class Manual:
    def __init__(self, index: Path) -> None:
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(index.read_text(encoding="utf-8"), str(index))
        self.pages = {name: parser[name] for name in parser.sections()}
        self.documents = {page["document"]: name for name, page in self.pages.items()
                          if "document" in page}

    def words(self, page: str, key: str) -> List[str]:
        return self.pages[page].get(key, "").split()

    def summary(self, page: str) -> str:
        return roff.escape(self.pages[page]["summary"])

    def aliases(self) -> Dict[str, str]:
        return {f"{function}.3": page for page in self.pages
                for function in self.words(page, "functions") if f"{function}.3" != page}

    def sources(self) -> List[Path]:
        return [*(ROOT / "docs" / name for name in self.documents),
                *(ROOT / "include" / name for name in HEADERS)]

    def document(self, page: str) -> str:
        name = self.pages[page].get("document")
        return (ROOT / "docs" / name).read_text(encoding="utf-8") if name else ""

    def resolve(self, target: str) -> Optional[str]:
        page = self.documents.get(target.split("#")[0])
        return page and cited(page)

    def from_document(self, page: str) -> List[str]:
        """The title is dropped. A code block that comes straight after it is the synopsis."""
        _, first, *rest = roff.blocks(self.document(page))
        if first.startswith("```"):
            rows = [".SH SYNOPSIS", ".nf", *map(roff.literal, first.splitlines()[1:-1]), ".fi"]
        else:
            rows, rest = [], [first, *rest]
        if not rest[0].startswith("#"):
            rows.append(".SH DESCRIPTION")
        return [*rows, *roff.Writer(self.resolve).document("\n\n".join(rest))]

    def entries(self, page: str, key: str) -> List[headers.Entry]:
        known = {name: entry for header in HEADERS
                 for entry in headers.read(ROOT / "include", header) for name in entry.names}
        found = []
        for name in self.words(page, key):
            if name not in known:
                raise ValueError(f"no public header declares {name}")
            if known[name] not in found:
                found.append(known[name])
        return found

    def from_headers(self, page: str) -> List[str]:
        writer = roff.Writer(self.resolve)
        calls, definitions = self.entries(page, "functions"), self.entries(page, "definitions")
        rows = [".SH SYNOPSIS", ".nf"]
        for header in HEADERS:
            declared = [row for call in calls if call.header == header
                        for row in headers.prototypes(call)]
            if declared:
                rows += [roff.bold(f"#include <{header}>"), "", *map(roff.literal, declared), ""]
        rows += [".fi", f"Build with {roff.bold('pkg-config --cflags --libs cci')}.",
                 ".SH DESCRIPTION"]
        for call in calls:
            rows += [f".SS {', '.join(call.names)}"] if len(calls) > 1 else []
            rows += writer.document(call.comment)
        for header in HEADERS:
            shown = [entry for entry in definitions if entry.header == header]
            rows += [f".SH DEFINED IN <{header}>"] if shown else []
            for entry in shown:
                rows += roff.code(headers.definition(entry))
                if entry.comment:
                    rows += [".RS 8", *writer.document(entry.comment)[1:], ".RE"]
        return rows

    def contents(self) -> List[str]:
        rows = [".SH PAGES"]
        for page in sorted(self.pages, key=lambda name: name[-1]):
            if page != OVERVIEW:
                rows += [".TP", roff.reference(cited(page)), self.summary(page)]
        return rows

    def see_also(self, page: str) -> List[str]:
        linked = [other for name, other in self.documents.items()
                  if f"]({name}" in self.document(page)]
        others = sorted({*self.words(page, "see"), *linked, OVERVIEW} - {page},
                        key=lambda name: (name[-1], name))
        for other in others:
            if other not in self.pages and other not in self.aliases():
                raise ValueError(f"there is no page {other}")
        return [".SH SEE ALSO", ",\n".join(roff.reference(cited(other)) for other in others)]

    def render(self, page: str, version: str, date: str) -> str:
        name, section = page.rsplit(".", 1)
        names = ",\n".join(self.words(page, "functions") or [name])
        return roff.join([
            f'.TH {name.upper()} {section} {date} "CCI {version}" "CCI Manual"',
            ".nr HY 0", ".nh", ".ad l",
            ".SH NAME", rf"{roff.literal(names)} \-", self.summary(page),
            *(self.from_headers(page) if section == "3" else self.from_document(page)),
            *(self.contents() if page == OVERVIEW else self.see_also(page))])


def write(manual: Manual, directory: Path, version: str) -> None:
    newest = max(source.stat().st_mtime for source in manual.sources())
    date = time.strftime("%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", newest))))
    for page in manual.pages:
        try:
            (directory / page).write_text(manual.render(page, version, date))
        except ValueError as error:
            sys.exit(f"cannot make {page}: {error}")
    for alias, page in manual.aliases().items():
        (directory / alias).write_text(f".so man3/{page}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--list", action="store_true", help="print the names of the files")
    action.add_argument("--into", type=Path, help="write the files to this directory")
    parser.add_argument("--version", default="")
    parser.add_argument("--depfile", type=Path, help="list the sources here, for ninja")
    options = parser.parse_args()
    manual = Manual(options.index)
    if options.list:
        print(*manual.pages, *manual.aliases())
        return
    write(manual, options.into, options.version)
    if options.depfile:
        paths = [options.into / next(iter(manual.pages)), *manual.sources()]
        target, *sources = (str(path).replace(" ", r"\ ") for path in paths)
        options.depfile.write_text(f"{target}: {' '.join(sources)}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
