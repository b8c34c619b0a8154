"""What the pages tell a reader to type: each line of a shell block, and each block of Python.

All of it is run, unless a comment just above the block says why not:

    <!-- not run: it is a pattern to copy. -->
    <!-- not run `avsr data fetch grid`: it downloads 400 MB. -->

The first form stands for the whole block, and the second for the lines that start so.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from avsr_lib.errors import AvsrError
from tools.book.chapters import ROOT, Book

README = "README"

_SHELLS = ("bash", "sh", "shell", "console")
_CODE_DIRECTIVES = ("{code}", "{code-block}")
_COMMAND = re.compile(r"^\s*(\$ |(avsr|pip|python) |(import|from) avsr_lib)", re.MULTILINE)
_MARK = re.compile(r"<!--\s*not run(?: `(.+?)`)?:\s+(\S.*?)\s*-->", re.DOTALL)


@dataclass(frozen=True)
class Step:
    """A command or a block of Python, and the reason for which it is not run, if there is one."""

    text: str
    is_python: bool = False
    excuse: str = ""

    @property
    def words(self) -> list[str]:
        """A command's program and arguments."""
        return shlex.split(self.text, comments=True)


def page_texts(book: Book) -> dict[str, str]:
    """Return the Markdown of the README and of every page of the book, in reading order."""
    texts = {README: (ROOT / "README.md").read_text("utf-8")}
    for name in book.pages():
        if book.path(name).is_file():
            prose = [cell.source for cell in book.read(name).cells if cell.cell_type == "markdown"]
            texts[name] = "\n\n".join(prose)
        else:
            texts[name] = (book.folder / f"{name}.md").read_text("utf-8")
    return texts


def steps_in(markdown: str) -> Iterator[Step]:
    """Yield a page's steps. A mark that excuses nothing, or a block in disguise, is an error."""
    marks: dict[str, str] = {}
    for token in MarkdownIt().parse(markdown):
        if token.type == "html_block" and "not run" in token.content:
            if not (found := _MARK.findall(token.content)):
                raise AvsrError(f"{token.content.strip()} gives no reason")
            marks.update(found)
            continue
        language, *arguments = token.info.split() or [""]
        if language in _CODE_DIRECTIVES and arguments:
            language = arguments[0]
        steps = []
        if language in _SHELLS:
            steps = [Step(line) for line in _commands(token.content, language == "console")]
        elif language == "python":
            steps = [Step(token.content, is_python=True)]
        elif language.startswith("{"):  # such as a tip, which may hold blocks of its own
            steps = list(steps_in(token.content))
        elif token.type in ("fence", "code_block") and (line := _COMMAND.search(token.content)):
            raise AvsrError(f"the block with {line[0].strip()!r} must be labelled bash or python")
        yield from _excused(steps, marks)
        marks = {}
    yield from _excused([], marks)


def _commands(block: str, has_prompts: bool) -> list[str]:
    lines = [line.strip() for line in re.sub(r"\\\n\s*", "", block).splitlines()]
    typed = [line for line in lines if line.startswith("$ ")] if has_prompts else lines
    commands = [line.removeprefix("$ ") for line in typed or lines]
    return [command for command in commands if Step(command).words]


def _excused(steps: list[Step], marks: dict[str, str]) -> Iterator[Step]:
    for start in marks:
        if not any(step.text.startswith(start) for step in steps):
            raise AvsrError(f"no block after the mark for {start or marks[start]!r} has that line")
    for step in steps:
        reasons = (reason for start, reason in marks.items() if step.text.startswith(start))
        yield Step(step.text, step.is_python, next(reasons, step.excuse))
