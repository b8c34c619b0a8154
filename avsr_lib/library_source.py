"""One digest of the library's source, and whether the code that is running is still that source.

A reader may edit a file while a kernel runs, or replace a function or a constant in a notebook.
To notice both, this module is imported first. It notes the state of every file, and what each
later module holds at the moment when its import ends.
"""

import functools
import hashlib
import importlib
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

#: Installed packages whose version can change a result.
NUMERICAL = ("av", "cv2", "numba", "numpy", "pandas", "pywt", "scipy", "sklearn")

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^ *(?:from|import) (avsr_lib[\w.]*)", re.MULTILINE)


def _status(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _module_name(path: Path) -> str:
    return ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)


_FILES = {_module_name(path): path for path in _PACKAGE.rglob("*.py")}
_STATUS_AT_START = {module: _status(path) for module, path in _FILES.items()}
# For each module: its own namespace and its classes', each beside a copy from its import.
_namespaces: dict[str, list[tuple[Mapping[str, Any], dict[str, Any]]]] = {}
# Undoing a change is not enough, since what was computed under it may still be held in memory.
_changed: set[str] = set()


@functools.cache
def source_fingerprint() -> str:
    """Return one digest of the library's source, and of the versions that it runs on."""
    sources = [(module, _source(module)) for module in sorted(_FILES)]
    versions = [importlib.import_module(name).__version__ for name in NUMERICAL]
    return hashlib.sha256(repr((sources, versions, sys.version_info[:2])).encode()).hexdigest()


def runs_as_written(modules: Iterable[str]) -> bool:
    """Return whether some modules, and all that they import, have never been edited or patched.

    Other modules may have been. A patch to the sound's features, say, is no reason to find every
    face again.
    """
    used = _with_imports(frozenset(modules))
    _changed.update(module for module in used if _is_edited(module) or _is_patched(module))
    return _changed.isdisjoint(used)


def is_known_code(code: Any) -> bool:
    """Return whether a class or function is the library's, Python's, or a `NUMERICAL` package's."""
    # `functools.wraps` copies a function's module, but not its globals.
    home = getattr(code, "__globals__", {}).get("__name__") or getattr(code, "__module__", None)
    package = (home or "builtins").partition(".")[0]
    return home in _FILES or package in NUMERICAL or package in sys.stdlib_module_names


@functools.cache
def _source(module: str) -> str:
    path = _FILES[module]
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


@functools.cache
def _with_imports(modules: frozenset[str]) -> frozenset[str]:
    """Return those of some modules that are the library's, with all that they import."""
    wider = modules.union(*map(_imports_of, modules))
    return modules.intersection(_FILES) if wider == modules else _with_imports(wider)


@functools.cache
def _imports_of(name: str) -> list[str]:
    if name in _FILES:
        return _IMPORT.findall(_source(name))
    return [module for module in _FILES if module.startswith(f"{name}.")]  # a package's modules


def _is_edited(module: str) -> bool:
    return _status(_FILES[module]) != _STATUS_AT_START[module]


def _is_patched(module: str) -> bool:
    for now, before in _namespaces.get(module, ()):
        # A new name in a class may hide one that it inherits. Python adds only special names.
        if len(now) > len(before) and any(map(_is_ordinary, now.keys() - before.keys())):
            return True
        try:
            if not before.items() <= now.items():
                return True
        except ValueError:  # an array was compared with what has replaced it
            return True
    return False


def _is_ordinary(name: str) -> bool:
    return not name.startswith("__")


def _copied(value: Any) -> Any:
    """Copy tables, so that a change within one shows. An empty one is there to be filled."""
    if type(value) is dict and value:
        return {key: _copied(item) for key, item in value.items()}
    if type(value) in (list, set, tuple) and value:
        return type(value)(map(_copied, value))
    return value


class _NotingLoader(SourceFileLoader):
    """Imports the library's modules as Python would, and notes what each then holds."""

    @classmethod
    def find_spec(cls, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _FILES else None
        if spec is not None:
            spec.loader = cls(name, str(spec.origin))
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        held = {name: value for name, value in vars(module).items() if _is_ordinary(name)}
        classes = [v for v in held.values() if isinstance(v, type) and v.__module__ == self.name]
        _namespaces[self.name] = [
            (vars(module), vars(module) | _copied(held)),
            *((vars(each), _copied(dict(vars(each)))) for each in classes),
        ]


sys.meta_path.insert(0, _NotingLoader)
