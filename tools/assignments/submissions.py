"""Finding the files that students handed in, and reading their code statement by statement."""

import ast
import itertools
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from avsr_lib.errors import AvsrError

_EXPERIMENT = re.compile(r"^## \d+\. An experiment", re.MULTILINE)
_MAY_START_A_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LEFT_BY_PROGRAMS = {".ipynb_checkpoints", ".git", ".DS_Store", "__MACOSX", "__pycache__"}


@dataclass(frozen=True)
class Statement:
    """A top-level statement of a notebook. Its cell and its first line are counted from 1."""

    cell: int
    line: int
    source: str


def submitted_files(folder: Path) -> list[Path]:
    """Return every file under a folder, whatever its name, but for those that programs leave."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(p for p in files if _LEFT_BY_PROGRAMS.isdisjoint(p.relative_to(folder).parts))


def submitted_code(path: Path) -> list[Statement]:
    """Return the statements of the code cells that come before a submission's experiment."""
    try:
        # Front ends add and drop fields, so the notebook is not held to the schema.
        cells = json.loads(path.read_bytes())["cells"]
        texts = [(cell.get("cell_type"), "".join(cell.get("source") or "")) for cell in cells]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise AvsrError(
            f"It cannot be read as a notebook ({type(error).__name__}: {error})"
        ) from None
    found = []
    for number, (kind, text) in enumerate(texts, start=1):
        if kind == "code":
            found += [Statement(number, *statement) for statement in _statements(text)]
        elif _EXPERIMENT.search(text):
            break
    return found


def _statements(cell: str) -> Iterator[tuple[int, str]]:
    """Yield each top-level statement after its line number, also those around a syntax error."""
    lines = re.split(r"\r\n|\r|\n", cell)
    # IPython runs a cell that starts with %%time as one call, but its code is what is marked.
    if lines[0].strip() in ("%%time", "%%capture"):
        lines[0] = ""
    if lines[0].startswith("%%"):
        yield 1, _as_python(lines)
        return
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    starts = [n for n, line in enumerate(lines) if n > first and _MAY_START_A_STATEMENT.match(line)]
    start, ends = first, [*starts, len(lines)]
    while ends := [end for end in ends if end > start]:
        # A line at the margin may also lie inside a string or a bracket, or follow a decorator.
        whole = (end for end in ends if _parsed(_as_python(lines[start:end])))
        end = next(itertools.chain(whole, ends))
        for source in _imports_apart(_as_python(lines[start:end])):
            yield start + 1, source
        start = end


def _as_python(lines: list[str]) -> str:
    """Return some lines with IPython's magics as the calls that they stand for."""
    source = "\n".join(lines)
    try:
        return source if _parsed(source) else TransformerManager().transform_cell(source)
    except (SyntaxError, ValueError, RuntimeError):
        return source


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _imports_apart(source: str) -> list[str]:
    """Split ``import a, b``, so that a missing ``a`` does not cost ``b``."""
    match _parsed(source):
        case ast.Module(body=[ast.Import(names=names)]):
            return [ast.unparse(ast.Import([name])) for name in names]
        case ast.Module(body=[ast.ImportFrom(module=module, names=names, level=level)]):
            return [ast.unparse(ast.ImportFrom(module, [name], level)) for name in names]
    return [source]
