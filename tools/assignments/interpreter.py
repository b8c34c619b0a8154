"""A Python process for a student's code, which is stopped when it overruns its time or memory."""

import builtins
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any

import psutil

from tools.threads import ONE_THREAD

_WATCH_EVERY = 0.02  # seconds
_LONGEST_MESSAGE = 200  # characters


@dataclass(frozen=True)
class Limits:
    """The time that one statement or test may take, and the memory that the process may hold."""

    seconds: float = 60
    megabytes: int = 2000


@dataclass(frozen=True)
class Job:
    """Code to run.

    Attributes
    ----------
    source
        Python.
    is_test
        A test is given a copy of the student's names, so it changes none of them.
    solutions
        Code whose functions of the names in ``replaced`` stand in for the student's, in this test.
    """

    source: str
    is_test: bool = False
    solutions: str = ""
    replaced: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failure:
    """Why a job failed. ``line`` is that of a syntax error, and ``name`` is a missing name."""

    message: str
    line: int = 1
    name: str | None = None


class Interpreter:
    """Runs jobs in turn. If one ends the process, a new one repeats the statements that did not."""

    def __init__(self, folder: str, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self._statements: list[Job] = []
        self._process: Any = None

    def run(self, job: Job) -> Failure | None:
        """Run a job, and return why it failed, if it did."""
        while self._process is None:
            self._start()
        failure = self._ask(job)
        if self._process is not None and not job.is_test:
            self._statements.append(job)
        return failure

    def close(self) -> None:
        """Stop the process, and any that it started."""
        if self._process is not None:
            for member in self._family():
                with contextlib.suppress(psutil.Error):
                    member.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, self.folder))
        process.start()
        self._process = process
        far_end.close()
        self._pipe.recv()  # starting up does not count against the student's time
        for statement in self._statements:
            self._ask(statement)
            if self._process is None:
                self._statements.remove(statement)
                return

    def _ask(self, job: Job) -> Failure | None:
        try:
            self._pipe.send(job)
            if not (overrun := self._wait()):
                return self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            status = self._process.exitcode or 0
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            overrun = f"it stopped Python ({how})"
        self.close()
        return Failure(overrun)

    def _wait(self) -> str:
        """Wait for an answer. Return the limit that was passed instead, if any."""
        deadline = time.monotonic() + self.limits.seconds
        while time.monotonic() < deadline:
            has_answered = self._pipe.poll(_WATCH_EVERY)
            if self._megabytes() > self.limits.megabytes:
                return f"it ran out of memory ({self.limits.megabytes} MB)"
            if has_answered:
                return ""
        return f"it ran out of time ({self.limits.seconds:g} s)"

    def _megabytes(self) -> float:
        """Measure the memory in use. A limit set in the system would hold on Linux alone."""
        with contextlib.suppress(psutil.Error):
            return sum(member.memory_info().rss for member in self._family()) / 1e6
        return 0

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            head = psutil.Process(self._process.pid)
            return [head, *head.children(recursive=True)]
        return []


def _serve(pipe: Any, folder: str) -> None:
    """In the new process: answer each job with its failure, or with None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the marker, not a student's error
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(ONE_THREAD, MPLBACKEND="agg", IPYTHONDIR=folder)
    os.chdir(folder)
    sys.path.insert(0, folder)

    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    # Shell commands are passed over, or a `%pip install` would change the teacher's Python.
    vars(shell).update(system=lambda command: None, enable_gui=lambda gui: None)
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    pipe.send(None)
    while job := pipe.recv():
        try:
            _do(job, shell.user_ns)
        except BaseException as error:
            pipe.send(_failure(error))
        else:
            pipe.send(None)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _do(job: Job, names: dict[str, Any]) -> None:
    if not job.is_test:
        exec(job.source, names)
        return
    solutions: dict[str, Any] = {}
    exec(job.solutions, solutions)
    before = dict(names)
    names.update({name: solutions[name] for name in job.replaced})
    try:
        # A student's variable called `sum` must not hide Python's own from the test.
        exec(job.source, {key: item for key, item in names.items() if not hasattr(builtins, key)})
    finally:
        names.clear()
        names.update(before)


def _failure(error: BaseException) -> Failure:
    text = str(error).strip().partition("\n")[0][:_LONGEST_MESSAGE]
    kind = type(error).__name__
    match error:
        case AssertionError():
            return Failure(text or "an assertion failed")
        case NotImplementedError():
            return Failure("not answered")
        case SystemExit():
            return Failure(f"it called exit({text})")
        case SyntaxError():
            return Failure(f"{kind}: {error.msg.partition(' on line')[0]}", line=error.lineno or 1)
        case NameError():
            return Failure(f"{kind}: {text}", name=error.name)
    return Failure(f"{kind}: {text}".removesuffix(": "))
