"""The library's own source: what each module depends on, and whether it runs as it is written."""

import ast
import functools
import hashlib
import importlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

#: Installed packages whose version can change a result.
NUMERICAL = ("av", "cv2", "numba", "numpy", "pandas", "pywt", "scipy", "sklearn")

_ROOT = Path(__file__).parent.parent
# Code that only schedules the work, or keeps or shows its results, cannot change them.
_WITHOUT_EFFECT = ("avsr_lib.cache", "avsr_lib.media.players", "avsr_lib.parallel")


class _Module(NamedTuple):
    code: str
    imports: list[str]
    literals: dict[str, Any]


def _status(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (found := path.stat()).st_size, found.st_mtime_ns
    return None


# Taken before any other module of the library is loaded.
_AT_IMPORT = {path: _status(path) for path in Path(__file__).parent.rglob("*.py")}


@functools.cache
def dependencies(module: str) -> tuple[str, ...]:
    """Return a module of the library, and all those that it imports, directly or not."""
    found: set[str] = set()
    waiting = [module]
    if module == "avsr_lib":  # which imports its parts by name, as they are needed
        files = (path.relative_to(_ROOT).with_suffix("") for path in _AT_IMPORT)
        waiting = [".".join(path.parts) for path in files]
    while waiting:
        name = waiting.pop()
        if name not in found and _file(name) and not name.startswith(_WITHOUT_EFFECT):
            found.add(name)
            waiting += [item for item in _parsed(name).imports if item.startswith("avsr_lib.")]
    return tuple(sorted(found))


@functools.cache
def source_fingerprint(module: str) -> str:
    """Return a digest of a module's `dependencies`, and of the versions that they run on."""
    parsed = {name: _parsed(name) for name in dependencies(module)}
    used = {name.partition(".")[0] for item in parsed.values() for name in item.imports}
    versions = [importlib.import_module(name).__version__ for name in NUMERICAL if name in used]
    code = [(name, item.code) for name, item in parsed.items()]
    return hashlib.sha256(repr((code, versions, sys.version_info[:2])).encode()).hexdigest()


def written_values(module: str) -> dict[str, str]:
    """Return a short digest of the values written in each constant, function and method.

    It changes with a default, a constant or a number passed in a call, but not with a message.
    """
    found = {}
    for node in _tree(module).body:
        members, prefix = (
            (node.body, f"{node.name}.") if isinstance(node, ast.ClassDef) else ([node], "")
        )
        for member in members:
            match member:
                case ast.FunctionDef(name=name, args=arguments):
                    values = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
                    values += filter(_is_setting, ast.walk(ast.Module(member.body, [])))  # type: ignore[arg-type]
                case (
                    ast.Assign(targets=[target], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    name, values = ast.unparse(target), [value]
                case _:
                    continue
            text = " ".join(map(ast.unparse, values))
            found[prefix + name] = hashlib.sha256(text.encode()).hexdigest()[:6] if text else ""
    return found


def _is_setting(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, str):
        return value.isalnum()
    # In a function's body, 0 and 1 are nearly always indices and axes.
    return isinstance(value, bool) or (isinstance(value, int | float) and value not in (0, 1))


def is_edited(module: str) -> bool:
    """Return whether a file among a module's `dependencies` has changed since it was imported."""
    files = filter(None, map(_file, dependencies(module)))
    return any(_status(path) != _AT_IMPORT.get(path) for path in files)


def is_patched(module: str) -> bool:
    """Return whether a program has replaced a function, method or constant that a module uses."""
    for name in filter(sys.modules.__contains__, dependencies(module)):
        members = vars(sys.modules[name])
        constants = [(members.get(key), value) for key, value in _parsed(name).literals.items()]
        if any(type(now) is not type(written) or now != written for now, written in constants):
            return True
        if not all(map(is_known_code, _functions(members, name))):
            return True
    return False


def is_known_code(code: Any) -> bool:
    """Return whether a class or function is the library's, Python's, or a `NUMERICAL` package's."""
    # `functools.wraps` copies a function's module, but not its globals.
    home = getattr(code, "__globals__", {}).get("__name__") or getattr(code, "__module__", None)
    package = (home or "builtins").partition(".")[0]
    return package in ("avsr_lib", *NUMERICAL) or package in sys.stdlib_module_names


def _functions(members: dict[str, Any], module: str) -> Iterator[Any]:
    """Yield what now stands under the names of a module's own functions, classes and methods."""
    for name in _defined(module):
        yield (value := members.get(name))
        if inspect.isclass(value):
            yield from filter(inspect.isfunction, vars(value).values())


@functools.cache
def _defined(module: str) -> list[str]:
    names = []
    for node in _tree(module).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("avsr_lib."):
            names += [item.asname or item.name for item in node.names]
    return names


@functools.cache
def _file(module: str) -> Path | None:
    stem = _ROOT.joinpath(*module.split("."))
    return next(
        (p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p in _AT_IMPORT), None
    )


@functools.cache
def _tree(module: str) -> ast.Module:
    path = _file(module)
    assert path is not None
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None  # a docstring changes no result
    return tree


@functools.cache
def _parsed(module: str) -> _Module:
    tree, imports, literals = _tree(module), [], {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            imports += [f"{node.module}", *(f"{node.module}.{item.name}" for item in node.names)]
        elif isinstance(node, ast.Import):
            imports += [item.name for item in node.names]
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) if name.isupper():
                with suppress(ValueError):
                    literals[name] = ast.literal_eval(node.value)
            case ast.Assign(targets=[ast.Tuple(elts=names)]):
                with suppress(ValueError):
                    values = ast.literal_eval(node.value)
                    literals.update(zip(map(ast.unparse, names), values, strict=True))
    # An empty container is there to be filled.
    constants = {name: value for name, value in literals.items() if value not in ([], {})}
    return _Module(ast.dump(tree), imports, constants)
