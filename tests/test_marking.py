"""The marker, on submissions that crash, hang, cannot be read, or are oddly named."""

import csv
import json
import os
import signal
import subprocess
import sys

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from avsr_lib.errors import AvsrError
from tools.assignments.interpreter import Limits
from tools.assignments.marks_table import mark_folder
from tools.assignments.masters import find_master, student_version, tasks_of
from tools.assignments.submissions import submitted_code
from tools.book.chapters import ROOT, tags


def solved(body):
    return f"    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


# The second task builds on the first.
ANSWERS = {
    "double": "return 2 * x",
    "quadruple": "return double(double(x))",
    "root": "return math.sqrt(x)",
}
CELLS = [new_code_cell("import math")]
for number, (name, expected) in enumerate(zip(ANSWERS, (18, 36, 3), strict=True), start=1):
    CELLS += [
        new_markdown_cell(f"## {number}. {name} ({10 * number} marks)"),
        new_code_cell(f"def {name}(x):\n{solved(ANSWERS[name])}"),
        new_code_cell(f"assert sum([{name}(9)]) == {expected}, 'wrong'"),
    ]
    CELLS[-1].metadata.tags = [f"marks-{10 * number}"]
TASKS = tasks_of(new_notebook(cells=CELLS))
HUNGRY = "hoard = [b'x' * 10**7 for _ in range(100)]"


def notebook(*sources):
    return nbformat.writes(new_notebook(cells=list(map(new_code_cell, sources))))


def work(before="", after="", **bodies):
    functions = [f"def {name}(x):\n    {body}" for name, body in (ANSWERS | bodies).items()]
    return notebook(f"{before}\nimport math", "\n\n".join(functions), after)


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def marked(folder, text, tasks=TASKS, seconds=120):
    (folder / "work.ipynb").write_text(text, encoding="utf-8")
    row = rows_of(mark_folder(tasks, folder, Limits(seconds, megabytes=500)))["work.ipynb"]
    return int(row["total"]), row["feedback"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("exit()", "it called exit()"),
        ("import os; os._exit(3)", "it stopped Python (exit status 3)"),
        (HUNGRY, "it ran out of memory (500 MB)"),
        ("return absent.twice(x)", "in cell 1, line 1, ModuleNotFoundError: No module named"),
        ("return (2 * x", "in cell 2, line 2, SyntaxError: '(' was never closed"),
        ("raise NotImplementedError", "not answered"),
    ],
)
def test_a_fault_costs_its_own_task_alone_and_is_named(tmp_path, body, cause):
    total, feedback = marked(tmp_path, work("import absent, os", "double(1)", double=body))
    assert total == 50 and feedback.startswith(f"1. double: {cause}")
    assert "NameError" not in feedback


def test_an_endless_loop_costs_its_own_task_alone(tmp_path):
    text = work(double="while True: print('still here')")
    assert marked(tmp_path, text, seconds=3) == (50, "1. double: it ran out of time (3 s).")


def test_faults_outside_the_tasks_cost_nothing(tmp_path):
    before = f"%time sum = 1\n!echo > {tmp_path / 'ran'}\nimport os; os._exit(0)\ninput()\n{HUNGRY}"
    total, feedback = marked(tmp_path, work(before, "if True:\n    x = = 1"))
    assert total == 60 and not (tmp_path / "ran").exists()
    assert feedback.count("Also in cell") == 4 and "cell 3, line 2, SyntaxError" in feedback


def test_a_task_may_rest_on_the_students_own_version_of_an_earlier_one(tmp_path):
    text = work(double="return [2 * x]", quadruple="return 2 * double(x)[0]", root="return x")
    total, feedback = marked(tmp_path, text)
    assert total == 20 and feedback.endswith("3. root: wrong.")


def test_a_real_assignment_with_a_broken_task_and_a_missing_package(tmp_path):
    master = find_master("templates")
    mine, answers = student_version(master), (c for c in master.cells if "answer" in tags(c))
    for cell in mine.cells:
        if "answer" in tags(cell):
            cell.source = next(answers).source.replace("best = {}", "best = {")
        cell.source = cell.source.replace("import numpy", "import absent\nimport numpy")
    mine.cells.append(new_code_cell("del spectrogram"))  # in the experiment, which is not run
    total, feedback = marked(tmp_path, nbformat.writes(mine), tasks_of(master))
    broken = next(n for n, cell in enumerate(mine.cells, start=1) if "def warp" in cell.source)
    assert total == 55 and f"4. Dynamic time warping: in cell {broken}, line 4" in feedback
    assert "SyntaxError" in feedback and "No module named 'absent'" in feedback


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_cell_is_cut_only_between_statements(tmp_path, newline):
    statements = [
        '@decorated\ndef f():\n    """Text\nat the margin.\n"""\n# a comment\n    return 1',
        "try:\n    pass\nexcept Exception:\n    pass\nelse:\n    pass",
        "broken = (1,",
        "rows = [\n1,\n2\n]",
    ]
    (path := tmp_path / "a").write_text(notebook("\n".join(statements).replace("\n", newline)))
    assert [each.source.strip() for each in submitted_code(path)] == statements


def test_every_file_gets_a_row(tmp_path):
    right = work()
    loose = json.loads(right)
    loose["cells"] += [{"cell_type": "code", "source": None}, {}]
    readable = {
        "a.ipynb.txt": right.encode("utf-16"),
        "Zoë/B.IPYNB": json.dumps({"cells": loose["cells"]}).encode("utf-8-sig"),
    }
    others = [b"", b"[]", b'{"cells": 1}', b'{"cells": [1]}', b"\xff\x00%PDF", right[:99].encode()]
    files = readable | {f"={n}.ipynb": content for n, content in enumerate(others)}
    for name, content in (files | {".ipynb_checkpoints/a.ipynb": b"", ".DS_Store": b""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    rows = rows_of(mark_folder(TASKS, tmp_path, Limits()))
    assert [rows.pop(name)["total"] for name in readable] == ["60", "60"]
    assert list(rows) == [f"./={n}.ipynb" for n in range(len(others))]
    assert all("cannot be read as a notebook" in row["feedback"] for row in rows.values())


def test_a_table_is_added_to_and_never_rewritten(tmp_path):
    (tmp_path / "early").write_text("")
    table = mark_folder(TASKS, tmp_path, Limits())
    with pytest.raises(AvsrError, match="already there"):
        mark_folder(TASKS, tmp_path, Limits())
    table.write_bytes(edited := table.read_bytes().replace(b"early,0", b"early,7"))
    (tmp_path / "late").write_text("")
    assert list(rows_of(mark_folder(TASKS, tmp_path, Limits()))) == ["early", "late"]
    assert table.read_bytes().startswith(edited)
    table.write_text("name;my marks\n")
    with pytest.raises(AvsrError, match="your own marks"):
        mark_folder(TASKS, tmp_path, Limits())


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C to a process group")
def test_ctrl_c_keeps_the_marks_so_far_and_stops_the_students_code(tmp_path):
    (folder := tmp_path / "in").mkdir()
    os.mkfifo(pipe := tmp_path / "running")
    (folder / "a.ipynb").write_text("")
    tell = f"import os, pathlib\npathlib.Path({str(pipe)!r}).write_text(str(os.getpid()))"
    (folder / "b.ipynb").write_text(notebook(f"{tell}\nwhile True: pass"))
    command = [sys.executable, "-m", "tools.assignments", "mark", "1", folder]
    marker = subprocess.Popen(
        command,
        cwd=ROOT,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A test run that a shell started in the background inherits deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    student = int(pipe.read_text())
    os.killpg(marker.pid, signal.SIGINT)
    assert marker.communicate()[1].startswith(b"Stopped.") and not psutil.pid_exists(student)
    assert list(rows_of(folder / "marks.csv")) == ["a.ipynb"]
