"""What the manual's pages hold: blocks, commands in running text, headings and links."""

import functools
import json
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
_SOURCES = ["benchmarks", "configs", "examples", "kernels", "pipeline", "scripts", "tests"]
_SOURCE_SUFFIXES = {".py", ".js", ".mjs", ".ts", ".html", ".css", ".toml", ".sh"}
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```\n", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"""(?:\]\(|\bsrc=")(?!https?:)([^)"#\s]*)#?([^)"\s]*)[)"]""")


class Block(NamedTuple):
    language: str
    code: str
    shown: str = ""  # the output that the page gives for it


class Link(NamedTuple):
    source: Path
    path: Path
    anchor: str

    def __str__(self):
        return f"{self.source.relative_to(ROOT)} -> {self.path.name}#{self.anchor}"


def blocks(page):
    """In order, each with its output. A console block gives an `sh` block for each command."""
    text, found, last_end = page.read_text("utf-8"), [], 0
    for fence in _FENCE.finditer(text):
        language, code = fence[1], textwrap.dedent(fence[2])
        follows_code = found and found[-1].language in ("sh", "python") and not found[-1].shown
        if language == "console" or code.startswith("$ "):
            assert code.startswith("$ "), f"a console block begins with a command: {code}"
            for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                found.append(Block("sh", *re.split(r"(?<!\\)\n", step, maxsplit=1)))
        elif language == "text" and follows_code and not text[last_end : fence.start()].strip():
            found[-1] = found[-1]._replace(shown=code)
        else:
            found.append(Block(language, code))
        last_end = fence.end()
    return found


def _prose(path):
    if path.suffix == ".ipynb":
        cells = json.loads(path.read_text("utf-8"))["cells"]
        return "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return _FENCE.sub("", path.read_text("utf-8"))


def mentioned_commands(page):
    spans = (" ".join(span.split()) for span in re.findall("`([^`]+)`", _prose(page)))
    return [span.replace(r"\|", "|") for span in spans if span.startswith(("farkle ", "make "))]


@functools.cache
def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall("^#+ (.*)", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    """Those of the pages and the notebooks, and every page that the source names."""
    for page in [*PAGES, ROOT / "CHANGELOG.md", *NOTEBOOKS]:
        for target, anchor in _LINK.findall(_prose(page)):
            yield Link(page, (page.parent / target).resolve() if target else page, anchor)
    for source in (path for folder in _SOURCES for path in (ROOT / folder).rglob("*")):
        if source.suffix in _SOURCE_SUFFIXES:
            named = re.findall(r"\b(docs/[\w-]+\.md)#?([\w-]*)", source.read_text("utf-8"))
            yield from (Link(source, ROOT / target, anchor) for target, anchor in named)
