"""Marking a submission, so that a fault in one task costs that task alone."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from tools.assignments.interpreter import Failure, Interpreter, Job, Limits
from tools.assignments.masters import HiddenTest, Task
from tools.assignments.submissions import Statement

_MOST_ERRORS = 5


@dataclass(frozen=True)
class Result:
    """A submission's marks, by the title of each task, and the sentences that explain them."""

    marks: dict[str, int]
    feedback: list[str]


def mark(statements: list[Statement], tasks: list[Task], limits: Limits) -> Result:
    """Run a student's statements, and then each task's hidden tests."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(Interpreter(folder, limits)) as python,
    ):
        errors = {each: error for each in statements if (error := python.run(Job(each.source)))}
        marks, feedback = {}, []
        failed: list[Task] = []
        for task in tasks:
            failures = {test: _failure(python, test, task, failed) for test in task.tests}
            marks[task.title] = sum(test.marks for test in task.tests if not failures[test])
            if causes := [_cause(each, errors) for each in failures.values() if each]:
                feedback += [f"{task.title}: {cause}." for cause in dict.fromkeys(causes)]
                failed.append(task)
    return Result(marks, [*feedback, *list(_other_errors(errors, feedback))[:_MOST_ERRORS]])


def _failure(
    python: Interpreter, test: HiddenTest, task: Task, failed: list[Task]
) -> Failure | None:
    """Run a test. The master's functions stand in for those of the earlier tasks that failed."""
    replaced = tuple(name for earlier in failed for name in earlier.functions)
    if not replaced:
        return python.run(Job(test.source, is_test=True))
    failure = python.run(Job(test.source, True, task.earlier_solutions, replaced))
    # A student's function may suit their own version of an earlier one, and not the master's.
    return failure and python.run(Job(test.source, is_test=True)) and failure


def _cause(failure: Failure, errors: dict[Statement, Failure]) -> str:
    """Return a failure's message, or for a missing name the error that kept it from being made."""
    if failure.name:
        for statement, error in errors.items():
            if not error.name and re.search(rf"\b{failure.name}\b", statement.source):
                return _placed(statement, error)
    return failure.message


def _other_errors(errors: dict[Statement, Failure], feedback: list[str]) -> Iterator[str]:
    """Yield the errors of the student's own statements that the feedback has not yet given."""
    told = " ".join(feedback)
    for statement, error in errors.items():
        if _cause(error, errors) not in told:
            yield f"Also {_placed(statement, error)}."


def _placed(statement: Statement, error: Failure) -> str:
    return f"in cell {statement.cell}, line {statement.line + error.line - 1}, {error.message}"
