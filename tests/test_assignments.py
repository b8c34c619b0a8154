"""The assignments and their hidden tests, on right, wrong and blank answers."""

import nbformat
import numpy as np
import pytest

from avsr_lib.errors import AvsrError
from tools.assignments.masters import hand_out, masters, student_version, tasks_of
from tools.book.chapters import code_cells, tags

MASTERS = masters()
# The assignment, the task that must lose marks, a piece of the solution, and the slip made there.
MISTAKES = [
    ("1", "1", "width + 1, hop", "width, hop"),
    ("1", "1", "np.hamming(width)", "np.hanning(width)"),
    ("1", "1", "n_fft)) ** 2", "n_fft))"),
    ("1", "2", "np.maximum(powers @ filters.T, 1e-10)", "powers @ filters.T"),
    ("1", "2", "np.arange(1, n + 1)", "np.arange(n)"),
    ("1", "3", "std(axis=0)", "std(axis=0, ddof=1)"),
    ("1", "3", "np.where(spread > 0, spread, 1)", "spread"),
    ("1", "4", "[(i - 1, j - 1), ", "["),
    ("1", "4", "path[::-1]", "path"),
    ("1", "5", " / sum(costs.shape)", ""),
    ("1", "5", "axis=2)", "axis=2) ** 2"),
    ("1", "5", "axis=2)", "ord=1, axis=2)"),
    ("1", "5", "sum(costs.shape)", "len(warp(costs)[1])"),
    ("1", "5", "sum(costs.shape)", "max(costs.shape)"),
    ("2", "1", "** 2 / variances", "** 2 / variances**2"),
    ("2", "2", "+ moves, axis=0)", "+ moves.T, axis=0)"),
    (
        "2",
        "2",
        "logsumexp(alpha[-1][:, None] + moves, axis=0)",
        "np.log(np.exp(alpha[-1]) @ np.exp(moves))",
    ),
    ("2", "3", "emissions[:0:-1]", "emissions[-2::-1]"),
    ("2", "4", "(emissions + beta)[1:, None]", "beta[1:, None]"),
    ("2", "5", "axis=1, keepdims=True", "axis=1"),
    (
        "2",
        "5",
        "np.maximum(weights @ frames**2 - means**2, floor)",
        "weights @ frames**2 - means**2 + floor",
    ),
    ("2", "6", "best.max(), path[::-1]", "best.max(), path"),
    ("2", "6", "arrivals.max(axis=0)", "logsumexp(arrivals, axis=0)"),
    ("3", "1", "(new - mean)", "(new - new.mean(axis=0))"),
    ("3", "1", " / np.sqrt(len(train))", ""),
    ("3", "2", "(np.arange(k) + 0.5) / k", "np.linspace(0, 1, k)"),
    ("3", "3", "scores.max(axis=1, keepdims=True)", "scores.max()"),
    ("3", "3", "np.reshape(weight, (-1, 1))", "np.array(weight)"),
    ("3", "4", "right[:, groups != group]", "right"),
    ("3", "4", "groups != group", "groups == group"),
    ("3", "4", "others.argmax()", "-1 - others[::-1].argmax()"),
    ("3", "5", "2 * tail", "tail"),
    ("3", "5", "min(1.0, 2 * tail / 2**n)", "2 * tail / 2**n"),
    ("4", "1", "sum(map(len, all_said))", "sum(map(len, all_heard))"),
    ("4", "1", "above[j] + (word != other)", "above[j] + 2 * (word != other)"),
    ("4", "2", "log_probs.argmax(axis=1)", "np.array([k for k in log_probs.argmax(1) if k], int)"),
    (
        "4",
        "3",
        "np.add.at(counts, ([0, *sentence], [*sentence, 0]), 1)",
        "counts[[0, *sentence], [*sentence, 0]] += 1",
    ),
    ("4", "4", "blank if repeats else total", "total"),
    ("4", "4", "np.logaddexp(grown[new][end], score)", "max(grown[new][end], score)"),
    ("4", "4", "ranked[:width]", "ranked"),
    ("4", "4", "-np.logaddexp(*grown[p])", "-grown[p][1]"),
    ("4", "5", "table[[0, *words], [*words, 0]]", "table[[0, *words][:-1], list(words)]"),
    ("4", "5", " + bonus * len(words)", ""),
]

# The same, for answers that leave out the very thing that the task is about.
WARPED = "warp(costs)[0] / sum(costs.shape)"
SHORTCUTS = [
    ("1", "4", "min(ways, default=(0, None))", "[*ways, (0, None)][0]"),
    ("1", "4", "min(ways, ", "min(ways, key=lambda way: costs[way[1]], "),
    ("1", "5", WARPED, "np.linalg.norm(features.mean(axis=0) - template[1].mean(axis=0))"),
    ("1", "5", WARPED, "costs.mean()"),
    ("1", "5", WARPED, "costs.min(axis=0).mean() + costs.min(axis=1).mean()"),
    ("1", "5", WARPED, "costs.diagonal().mean()"),
    ("2", "2", "logsumexp(alpha[-1][:, None]", "np.max(alpha[-1][:, None]"),
    ("2", "3", "logsumexp(moves", "np.max(moves"),
    ("2", "4", "np.exp(alpha + beta - total)", "np.exp(alpha - logsumexp(alpha, 1)[:, None])"),
    ("2", "5", "(posteriors / ", "((posteriors := posteriors.round() + 1e-9) / "),
    ("2", "6", "path[::-1]", "forward(start, moves, emissions).argmax(axis=1)"),
    ("2", "6", "path[::-1]", "expectations(start, moves, emissions)[0].argmax(axis=1)"),
    ("3", "1", "axes[:n].T", "np.eye(len(mean))[:, :n]"),
    ("3", "2", "np.interp(new, old, x)", "x[(new * len(x)).astype(int)]"),
    ("3", "3", "weight * audio + (1 - weight) * video", "np.where(weight > 0.5, audio, video)"),
    ("3", "4", "others.argmax()", "0"),
    ("3", "5", "min(1.0, 2 * tail / 2**n)", "np.exp(-((wins - losses) ** 2) / (2 * n or 1))"),
    ("4", "1", "return row[-1]", "return sum(map(np.not_equal, said, heard))"),
    ("4", "2", "path[starts_run & (path != 0)]", "np.unique(path[path != 0])"),
    ("4", "3", "counts / counts.sum(axis=1, keepdims=True)", "0 * counts + counts.mean(axis=0)"),
    ("4", "4", "ranked[:width]", "ranked[:1]"),
    ("4", "5", "key=score", "key=candidates.get"),
]


def source_of(notebook, *kinds):
    cells = [cell for cell in code_cells(notebook) if set(tags(cell)) <= {"answer", *kinds}]
    return "\n".join(cell.source for cell in cells)


def faults(source, master):
    """The errors of the hidden tests that this code fails, by the task's number."""
    names, found = {}, {}
    exec(source, names)
    for task in tasks_of(master):
        for test in task.tests:
            try:
                with np.errstate(all="ignore"):
                    exec(test.source, dict(names))
            except (AssertionError, NotImplementedError) as error:
                found.setdefault(task.title[0], []).append(error)
    return found


@pytest.mark.parametrize("name", MASTERS)
def test_the_solutions_pass_everything_and_the_experiment_runs(name, capsys):
    master = MASTERS[name]
    assert faults(source_of(master), master) == {}
    assert sum(test.marks for task in tasks_of(master) for test in task.tests) == 80
    exec(source_of(master, "check", "experiment"), {})
    said = capsys.readouterr().out
    assert said.count("Correct.") == sum("check" in tags(cell) for cell in master.cells)
    assert not said.endswith("Correct.\n")


@pytest.mark.parametrize("name", MASTERS)
def test_each_task_is_worth_what_its_heading_says(name):
    text = "".join(cell.source for cell in MASTERS[name].cells)
    for task in tasks_of(MASTERS[name]):
        assert f"## {task.title} ({sum(test.marks for test in task.tests)} marks)" in text


@pytest.mark.parametrize("name", MASTERS)
def test_a_student_version_holds_no_answer_and_earns_nothing(name):
    master, blank = MASTERS[name], student_version(MASTERS[name])
    nbformat.validate(blank)
    text = "\n".join(cell.source for cell in blank.cells)
    tests = [test for task in tasks_of(master) for test in task.tests]
    assert "SOLUTION" not in text and not any(test.source[-80:] in text for test in tests)
    errors = sum(faults(source_of(blank), master).values(), [])
    assert list(map(type, errors)) == [NotImplementedError] * len(tests)


@pytest.mark.parametrize(("assignment", "task", "right", "wrong"), MISTAKES)
def test_a_likely_mistake_loses_marks_and_is_told_why(assignment, task, right, wrong):
    master = MASTERS[sorted(MASTERS)[int(assignment) - 1]]
    assert right in source_of(master)
    assert all(map(str, faults(source_of(master).replace(right, wrong), master)[task]))


@pytest.mark.parametrize(("assignment", "task", "right", "wrong"), SHORTCUTS)
def test_a_shortcut_around_the_method_earns_nothing(assignment, task, right, wrong):
    master = MASTERS[sorted(MASTERS)[int(assignment) - 1]]
    assert right in source_of(master)
    errors = faults(source_of(master).replace(right, wrong), master)[task]
    assert len(errors) == len(tasks_of(master)[int(task) - 1].tests)


def test_handing_out_never_replaces_work(tmp_path):
    hand_out(tmp_path)
    hand_out(tmp_path)
    (tmp_path / "2-hmms.ipynb").write_text("my work")
    with pytest.raises(AvsrError, match="already there"):
        hand_out(tmp_path)
    assert (tmp_path / "2-hmms.ipynb").read_text() == "my work"
