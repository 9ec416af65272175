"""The documents lead to each other."""

import re
import unittest
from pathlib import Path
from typing import List

from sources import ROOT, read

README = ROOT / "README.md"
DOCUMENTS = sorted((ROOT / "docs").glob("*.md"))


def prose(document: Path) -> str:
    return re.sub(r"^```.*?^```$", "", read(document), flags=re.M | re.S)


def targets(document: Path) -> List[str]:
    return [target for target in re.findall(r"\]\(([^)]+)\)", prose(document))
            if "://" not in target]


def anchors(document: Path) -> List[str]:
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(document), re.M)]


class Links(unittest.TestCase):
    def test_every_link_has_its_file_and_heading(self):
        for document in [README, *DOCUMENTS]:
            for target in targets(document):
                with self.subTest(document=document.name, target=target):
                    name, _, anchor = target.partition("#")
                    path = document.parent / name if name else document
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_readme_links_every_document(self):
        self.assertEqual({f"docs/{path.name}" for path in DOCUMENTS} - set(targets(README)), set())


if __name__ == "__main__":
    unittest.main(verbosity=2)
