"""The assignments as their author keeps them, and as a student gets them.

In a master, a cell tagged ``marks-N`` is a hidden test worth N marks, and one tagged ``oracle``
holds what such tests share. The cell tagged ``experiment`` starts the part marked by hand.
"""

import copy
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from avsr_lib.errors import AvsrError
from tools.book.chapters import ROOT, tags

FOLDER = ROOT / "assignments"
_SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)
_TASK_HEADING = re.compile(r"^## (.+) \(\d+ marks", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) (\w+)", re.MULTILINE)
_HOW_TO = (
    "*Write each function where it is marked, in NumPy, without calling a library's version of it. "
    "The check below it tries one small case, and the marking tries others, so test it yourself "
    "too. Automatic marking runs only the cells above the experiment. "
    "Hand in this file.*"
)


@dataclass(frozen=True)
class HiddenTest:
    """Code that asserts, complete in itself, and what passing it earns."""

    marks: int
    source: str


@dataclass(frozen=True)
class Task:
    """One numbered part of an assignment.

    Attributes
    ----------
    title
        Its heading, without the marks.
    earlier_solutions
        The master's code above that heading.
    functions
        The names of the functions and classes that the student writes.
    tests
        Its hidden tests.
    """

    title: str
    earlier_solutions: str
    functions: list[str] = field(default_factory=list)
    tests: list[HiddenTest] = field(default_factory=list)


def masters() -> dict[str, NotebookNode]:
    """Return each assignment by its name, such as ``2-hmms``."""
    return {path.stem: nbformat.read(path, as_version=4) for path in sorted(FOLDER.glob("*.ipynb"))}


def find_master(text: str) -> NotebookNode:
    """Return the assignment that a teacher means by ``2``, ``hmms`` or ``2-hmms``."""
    for name, master in masters().items():
        if Path(text).stem in (name, *name.split("-", 1)):
            return master
    raise AvsrError(f"{text}: no such assignment; choose from {', '.join(masters())}")


def tasks_of(master: NotebookNode) -> list[Task]:
    """Return the tasks of a master that have hidden tests."""
    tasks, solutions, oracle = [Task("", "")], "", "import numpy as np\n"
    for cell in master.cells:
        if cell.cell_type == "markdown":
            tasks += [Task(title, solutions) for title in _TASK_HEADING.findall(cell.source)]
        elif "oracle" in tags(cell):
            oracle += f"{cell.source}\n"
        elif marks := _marks(cell):
            tasks[-1].tests.append(HiddenTest(marks, oracle + cell.source))
        elif cell.cell_type == "code" and "check" not in tags(cell):
            solutions += f"{TransformerManager().transform_cell(cell.source)}\n"
            if _SOLUTION.search(cell.source):
                tasks[-1].functions.extend(_DEFINITION.findall(cell.source))
    return [task for task in tasks if task.tests]


def student_version(master: NotebookNode) -> NotebookNode:
    """Return an assignment without its solutions and hidden tests."""
    notebook = copy.deepcopy(master)
    notebook.cells = [c for c in notebook.cells if not _marks(c) and "oracle" not in tags(c)]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.source = _SOLUTION.sub("raise NotImplementedError  # your code here", cell.source)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook.cells.insert(1, new_markdown_cell(_HOW_TO, id="how-to"))
    return notebook


def hand_out(folder: Path) -> None:
    """Write every student version to a folder, unless that would replace a different file."""
    texts = {
        folder / f"{name}.ipynb": f"{nbformat.writes(student_version(master))}\n".encode()
        for name, master in masters().items()
    }
    for path, text in texts.items():
        if path.exists() and path.read_bytes() != text:
            raise AvsrError(f"{path} is already there, and differs; move it or name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_bytes(text)


def _marks(cell: NotebookNode) -> int:
    return sum(int(tag.removeprefix("marks-")) for tag in tags(cell) if tag.startswith("marks-"))
