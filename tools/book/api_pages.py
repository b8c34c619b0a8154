"""The API reference: a page for each package, with the names in its ``__all__``."""

import ast
import importlib
import inspect
import textwrap
from collections.abc import Mapping
from pathlib import Path

from sphinx.pycode import ModuleAnalyzer

from tools.book.api_links import Use, public_names

Uses = Mapping[str, Mapping[str, Use]]  # by chapter, then by name

_MOST_CHAPTERS = 3


def home_of(package: str, name: str) -> str:
    """Return the module that defines a name which a package exports."""
    opening = Path(str(importlib.import_module(package).__file__))
    stub = opening.with_suffix(".pyi")
    for node in ast.parse((stub if stub.is_file() else opening).read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and name in (item.name for item in node.names):
            return f"{package}.{node.module}" if node.level else str(node.module)
    return package


def write_api_pages(folder: Path, uses: Uses) -> str:
    """Write the packages' pages to a folder named ``api``, and return Markdown that lists them."""
    folder.mkdir()
    rows = []
    for package, names in public_names().items():
        summary = importlib.import_module(package).__doc__ or ""
        at_top = [
            name for name in names if package != "avsr_lib" and name in public_names()["avsr_lib"]
        ]
        blocks = [f"{package}\n{'=' * len(package)}", f".. py:module:: {package}", summary]
        if at_top:
            links = ", ".join(f"`~avsr_lib.{name}`" for name in at_top)
            blocks.append(f"It also holds these names of the top level: {links}.")
        blocks += [_entry(package, name, uses) for name in names if name not in at_top]
        (folder / f"{package}.rst").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
        rows.append(f"| {{doc}}`api/{package}` | {summary.splitlines()[0]} |")
    return "\n".join(["| Package | What it holds |", "|---|---|", *rows])


def chapters_of(package: str, name: str, uses: Uses) -> dict[str, list[str]]:
    """Return the chapters that explain a name, and then those that only use it."""
    found = {
        page: used[name]
        for page, used in uses.items()
        if name in used and used[name].package == package and not page.startswith("reference/")
    }
    taught = [page for page, use in found.items() if use.explained and use.in_code]
    taught = sorted(taught, key=lambda page: -found[page].explained)[:_MOST_CHAPTERS]
    used = [page for page, use in found.items() if use.in_code and page not in taught]
    return {"Taught in": taught, "Used in": used[:_MOST_CHAPTERS]}


def _entry(package: str, name: str, uses: Uses) -> str:
    value = getattr(importlib.import_module(package), name)
    sentences = " ".join(
        f"{words} {'; '.join(f':doc:`/{page}`' for page in pages)}."
        for words, pages in chapters_of(package, name, uses).items()
        if pages
    )
    pointer = f"   .. container:: avsr-taught\n\n      {sentences}" if sentences else ""
    if inspect.ismodule(value):
        return f".. py:data:: {name}\n\n{textwrap.indent(value.__doc__ or '', '   ')}\n\n{pointer}"
    if inspect.isclass(value):
        # Named one by one, since scikit-learn adds methods of its own to every estimator.
        methods = [key for key, item in vars(value).items() if _is_own_method(key, item)]
        members = f"   :members: {', '.join(methods)}\n" if methods else ""
        return f".. autoclass:: {name}\n{members}\n{pointer}"
    if inspect.isroutine(inspect.unwrap(value)):
        return f".. autofunction:: {name}\n\n{pointer}"
    # Sphinx's autodata would read a "#:" comment that holds a colon as a type and a description.
    comments = (
        ModuleAnalyzer.for_module(home_of(package, name)).find_attr_docs().get(("", name), [])
    )
    return f".. py:data:: {name}\n\n{textwrap.indent(chr(10).join(comments), '   ')}\n\n{pointer}"


def _is_own_method(name: str, member: object) -> bool:
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    is_own = inspect.isfunction(function) and function.__module__.startswith("avsr_lib")
    return is_own and not name.startswith("_") and bool(function.__doc__)
