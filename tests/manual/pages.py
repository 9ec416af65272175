"""The man pages cover the product that was built, and are well formed."""

import json
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Iterable

from sources import BUILD, LOOPBACK, ROOT, needs, output, read

def introspect(subject: str) -> dict:
    return json.loads(read(BUILD / f"meson-info/intro-{subject}.json"))


PLACES = {Path(built): Path(place) for built, place in introspect("installed").items()}
PAGES = {built.name: built for built in PLACES if built.parent.name == "man"}


def text_of(page: str) -> str:
    source = read(PAGES[page])
    if source.startswith(".so "):
        return text_of(Path(source.split()[1]).name)
    return re.sub(r"\\f.|\\&", "", source).replace(r"\-", "-")


class Pages(unittest.TestCase):
    def assert_mentions(self, text: str, words: Iterable[str]):
        words = set(words)
        self.assertTrue(words)
        self.assertEqual(words - set(re.findall(r"[\w-]+", text)), set())

    @needs("nm")
    def test_every_exported_function_is_declared_and_described(self):
        exported = re.findall(r" T (\w+)", output("nm", "-D", LOOPBACK["LIBCCI"]))
        self.assertEqual({f"{name}.3" for name in exported},
                         {page for page in PAGES if page.endswith(".3")})
        for name in exported:
            with self.subTest(name):
                text = text_of(f"{name}.3")
                self.assertRegex(text, rf"\.SH SYNOPSIS\n(?:(?!\.SH).*\n)*.*\b{name}\(")
                self.assertNotRegex(text, r"\.SH DESCRIPTION\n\.SH|\.SS .*\n\.S[HS]")

    def test_every_public_type_and_constant_is_shown(self):
        headers = read(ROOT / "include/cci.h") + read(ROOT / "include/cci/ext.h")
        code = re.sub(r"/\*.*?\*/", "", headers, flags=re.S)
        names = set(re.findall(r"\b(?:CCI_\w+|cci_\w+_t)\b", code))
        shown = "".join(block for page in PAGES if page.endswith(".3")
                        for block in re.findall(r"\.EX\n.*?\.EE", text_of(page), re.S))
        self.assert_mentions(shown, names - {"CCI_H", "CCI_EXT_H", "CCI_OPEN_ENUM"})

    def test_every_tool_and_option_has_its_page(self):
        tools = [Path(built) for built, facts in introspect("install_plan")["targets"].items()
                 if facts["destination"].startswith("{bindir}")]
        self.assertTrue(tools)
        for tool in tools:
            with self.subTest(tool.name):
                self.assert_mentions(text_of(f"{tool.name}.1"),
                                     re.findall(r"--[a-z][\w-]*", output(tool, "--help")))

    def test_every_key_has_its_range_and_default(self):
        report = output(BUILD / "tools/info/cci-info", "--json", env={
            **LOOPBACK, "CCI_CTP": "", "CCI_CONFIG": str(ROOT / "tests/programs/loopback.ini")})
        keys = {key: facts for transport in json.loads(report)["transports"]
                for key, facts in transport["settings"].items()}
        rows = {key: (values, default) for key, values, default in re.findall(
            r"\.TP\n(\w+)\nValues:\n(.*)\n\.br\nDefault:\n(.*)", text_of("cci-config.5"))}
        self.assertTrue(keys)
        for key, facts in keys.items():
            with self.subTest(key):
                values, default = rows[key]
                self.assertEqual(values, facts["range"] or values)
                self.assertEqual(default, {"on": "yes", "off": "no", None: default}.get(
                    facts["default"], facts["default"]))

    def test_references_name_pages_that_exist(self):
        for page in PAGES:
            cited = re.findall(r"\b(cci[\w-]*)\(([1-7])\)", text_of(page))
            self.assertEqual({".".join(other) for other in cited} - set(PAGES), set(), page)

    def test_no_markdown_is_left(self):
        for page in PAGES:
            prose = re.sub(r"\.EX\n.*?\.EE|\.nf\n.*?\.fi", "", text_of(page), flags=re.S)
            self.assertEqual(re.findall(r".*(?:`|\]\(|\*\*|\| ---|^##).*", prose, re.M), [], page)

    @needs("mandoc")
    def test_mandoc_has_no_warning(self):
        full = [path for path in PAGES.values() if not read(path).startswith(".so ")]
        self.assertEqual(output("mandoc", "-Tlint", *full), "")

    @needs("man")
    def test_man_follows_a_second_name_to_its_page(self):
        with tempfile.TemporaryDirectory() as manual:
            for built in PAGES.values():
                section = Path(manual, PLACES[built].parent.name)
                section.mkdir(exist_ok=True)
                shutil.copy(built, section)
            self.assertIn("int cci_sendv(", output("man", "-M", manual, "cci_sendv"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
