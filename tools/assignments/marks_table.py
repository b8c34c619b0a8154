"""The table of marks for a folder of submissions, which gains a row as each is marked."""

import csv
from pathlib import Path

from avsr_lib.errors import AvsrError
from tools.assignments.interpreter import Limits
from tools.assignments.marking import Result, mark
from tools.assignments.masters import Task
from tools.assignments.submissions import submitted_code, submitted_files


def mark_folder(tasks: list[Task], folder: Path, limits: Limits) -> Path:
    """Mark each file under a folder that has no row in its ``marks.csv``, and return that table."""
    table = folder / "marks.csv"
    headings = ["file", "total", *(task.title for task in tasks), "feedback"]
    files = {_name(path, folder): path for path in submitted_files(folder) if path != table}
    if not files:
        raise AvsrError(f"{folder}: is not a folder with submissions in it")
    if table.exists():
        marked = _marked_files(table, headings)
        files = {name: path for name, path in files.items() if name not in marked}
        if not files:
            raise AvsrError(f"{table} is already there, with a row for each file; move it first")
        print(f"Files that have a row are not marked again: {len(marked)}.")
    else:
        _append(table, headings)
    most = sum(test.marks for task in tasks for test in task.tests)
    for name, path in files.items():
        try:
            result = mark(submitted_code(path), tasks, limits)
        except AvsrError as error:
            result = Result({task.title: 0 for task in tasks}, [f"{error}."])
        total = sum(result.marks.values())
        _append(table, [name, total, *result.marks.values(), " ".join(result.feedback)])
        print(f"{name}: {total} of {most}", flush=True)
    return table


def _name(path: Path, folder: Path) -> str:
    # An archive from another system can leave names that are not valid Unicode.
    name = path.relative_to(folder).as_posix().encode(errors="backslashreplace").decode()
    # A spreadsheet would take a name such as "=x.ipynb" for a formula.
    return name if name[0].isalnum() else f"./{name}"


def _marked_files(table: Path, headings: list[str]) -> set[str]:
    text = table.read_bytes().decode("utf-8-sig", errors="replace")
    rows = list(csv.reader(text.splitlines(keepends=True)))
    if rows[:1] != [headings] or not text.endswith("\n"):
        raise AvsrError(f"{table} is already there, and may hold your own marks; move it first")
    return {row[0] for row in rows[1:] if row}


def _append(table: Path, row: list) -> None:
    with table.open("a", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        csv.writer(file).writerow(row)
