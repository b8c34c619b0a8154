"""Every page of a book, with the numbers that the site gives to it and to what it labels."""

import copy
import functools
import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import yaml
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from tools.book.chapters import Book
from tools.book.reference import completed

EQUATION_LABEL = re.compile(r"\$\$ *\((\S+)\)$", re.MULTILINE)
DIRECTIVE = re.compile(
    r"^(`{3,}|:{3,})\{([\w-]+)\} *(.*)\n((?::\w[\w-]*:.*\n)*)((?:.*\n)*?)\1$", re.MULTILINE
)
GLOSSARY = "reference/glossary"
GLOSSARY_ENTRY = re.compile(r"^(\S.*)\n((?: .*\n?)*)", re.MULTILINE)
# The site makes the first two itself, and the third quotes markup that a copy would mangle.
_ON_THE_SITE_ALONE = ("reference/api", "reference/bibliography", "reference/contributing")
_EQUATION = re.compile(r"^\$\$[^$]+\$\$ *\(\S+\)$", re.MULTILINE)
_EXERCISE_LABEL = re.compile(r"\{exercise-start\}.*\n:label: (\S+)")
# A label on a paragraph has no words of its own, so a link to it must give them.
_SECTION_LABEL = re.compile(r"^\(([\w-]+)\)=\n+(?:#+ (.+))?", re.MULTILINE)


@dataclass(frozen=True)
class Target:
    """What a label marks: its page, its cell's id in a copy, and words such as ``Fig. 5.1``."""

    page: str
    cell: str
    words: str


class Contents:
    """A book's pages, each read once. A Markdown page is a notebook of one cell."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.read = functools.cache(self._read)
        parts = yaml.safe_load((book.folder / "_toc.yml").read_bytes())["parts"]
        numbered = [
            entry["file"] for part in parts if part.get("numbered") for entry in part["chapters"]
        ]
        self.numbers = {name: number for number, name in enumerate(numbered, start=1)}
        #: The pages of which a reader has a copy, in order. The rest are on the site alone.
        self.copied = [
            name
            for name in book.pages()
            if name in self.numbers
            or book.path(name).is_file()
            or (name.startswith("reference/") and name not in _ON_THE_SITE_ALONE)
        ]

    def file_name(self, name: str) -> str:
        """Return the name of a page's copy. Such names sort in reading order."""
        if name in self.numbers or name == self.book.pages()[0]:
            return f"{self.numbers.get(name, 0):02}-{posixpath.basename(name)}.ipynb"
        return f"{name.replace('/', '-')}.ipynb"

    def title(self, name: str) -> str:
        """Return the first heading of a page."""
        return re.findall("^# (.+)", self.read(name).cells[0].source, re.MULTILINE)[0]

    def linkable_cells(self, name: str) -> list[NotebookNode]:
        """Return a page's cells, cut where each label stands, since a link can only name a cell.

        A labelled cell has its first label as its id, which outlasts any edit of the chapter.
        """
        cells = [part for cell in self.read(name).cells for part in _cut_at_labels(cell)]
        for cell in cells:
            cell.id = next((label for _, label in _labels(cell)), cell.id)
        return cells

    @functools.cached_property
    def targets(self) -> dict[str, Target]:
        """The figure, equation, exercise, section or paragraph that each label marks."""
        found = {}
        for name in self.copied:
            chapter = f"{self.numbers[name]}." if name in self.numbers else ""
            counts = Counter[str]()
            for cell in self.linkable_cells(name):
                for pattern, label in _labels(cell):
                    counts[pattern] += 1
                    words = pattern.replace("{}", f"{chapter}{counts[pattern]}")
                    found[label] = Target(name, cell.id, words)
        return found

    @functools.cached_property
    def terms(self) -> dict[str, str]:
        """Each term as the glossary spells it, by its lower case."""
        (directive,) = DIRECTIVE.finditer(self.read(GLOSSARY).cells[0].source)
        return {term.lower(): term for term, _ in GLOSSARY_ENTRY.findall(directive[5])}

    def _read(self, name: str) -> NotebookNode:
        if self.book.path(name).is_file():
            return self.book.read(name)
        text = (self.book.folder / f"{name}.md").read_text(encoding="utf-8")
        return new_notebook(cells=[new_markdown_cell(completed(name, text), id="page")])


def _labels(cell: NotebookNode) -> Iterator[tuple[str, str]]:
    """Yield the words for each label in a cell, with ``{}`` for its number, and the label."""
    if cell.cell_type == "markdown":
        yield from ((words, label) for label, words in _SECTION_LABEL.findall(cell.source))
        yield from (("Exercise {}", label) for label in _EXERCISE_LABEL.findall(cell.source))
        yield from (("({})", label) for label in EQUATION_LABEL.findall(cell.source))
    for output in cell.get("outputs", []):
        if label := output.get("metadata", {}).get("caption_of"):
            yield "Fig. {}", label


def _cut_at_labels(cell: NotebookNode) -> Iterator[NotebookNode]:
    if cell.cell_type != "markdown":
        yield copy.deepcopy(cell)
        return
    text, cuts = cell.source, {0}
    blocks = [match.span() for match in DIRECTIVE.finditer(text)]
    for pattern in (_SECTION_LABEL, _EXERCISE_LABEL, _EQUATION):
        for place in (match.start() for match in pattern.finditer(text)):
            # A directive, such as a box, stays whole.
            cuts.add(next((start for start, end in blocks if start <= place < end), place))
    for number, (start, end) in enumerate(itertools.pairwise([*sorted(cuts), len(text)])):
        yield new_markdown_cell(text[start:end], id=f"{cell.id}-{number}")
