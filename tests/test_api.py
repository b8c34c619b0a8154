"""The public names, their examples, and the direction of the library's imports."""

import ast
import doctest
import graphlib
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import textwrap

import nbformat
import pytest

import avsr_lib
from avsr_lib.extras import NEURAL
from tools.book.api_pages import public_names
from tools.book.chapters import ROOT, code_cells

MODULES = [item.name for item in pkgutil.walk_packages(avsr_lib.__path__, "avsr_lib.")]
PUBLIC = [(package, name) for package, names in public_names().items() for name in names]
NOTEBOOKS = [*ROOT.glob("book/*/*.ipynb"), *ROOT.glob("assignments/*.ipynb")]


def source_of(module):
    stem = ROOT.joinpath(*module.split("."))
    return (stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")).read_text("utf-8")


def imports_of(source):
    """The library's modules that some code imports, also inside functions or for typing alone."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {item.name for item in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape these tests"
            inner = (f"{node.module}.{item.name}" for item in node.names)
            names |= {name if name in MODULES else node.module for name in inner}
    return {name for name in names if name.partition(".")[0] == "avsr_lib"}


def room(module):
    return [*module.split("."), "the top level"][1]


def layers():
    """Each package's height, read from the drawing on the contributing page."""
    page = (ROOT / "book/reference/contributing.md").read_text(encoding="utf-8")
    rows = re.findall(r'<div class="avsr-layer">.*', page)[::-1]
    return {name: n for n, row in enumerate(rows) for name in re.findall(r"<code>(\w+)<", row)}


def upward(module, source):
    height = layers()
    return [
        name for name in imports_of(source) if height.get(room(name), 99) > height[room(module)]
    ]


def test_the_drawing_shows_every_package():
    assert set(layers()) == set(map(room, MODULES))


def test_no_import_runs_upward():
    assert {m: found for m in MODULES if (found := upward(m, source_of(m)))} == {}
    assert upward("avsr_lib.corpora.x", "def f():\n from avsr_lib.display.style import line")
    assert upward("avsr_lib.hmm.x", "from avsr_lib import Experiment")


def cycle_among(sources, unit=str):
    """Some modules, or with ``unit=room`` some packages, that import each other in a circle."""
    graph = {}
    for module, source in sources.items():
        used = set(map(unit, imports_of(source))) - {unit(module)}
        graph.setdefault(unit(module), set()).update(used)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return set(error.args[1])
    return set()


@pytest.mark.parametrize("unit", [str, room], ids=["modules", "packages"])
def test_no_imports_form_a_cycle(unit):
    assert cycle_among({module: source_of(module) for module in MODULES}, unit) == set()


@pytest.mark.parametrize(
    "back",
    [
        "import avsr_lib.hmm.word",
        "from avsr_lib.hmm import word",
        "if TYPE_CHECKING:\n from avsr_lib.hmm.word import WordHMM",
        "class A:\n def f():\n  from avsr_lib.hmm.word import WordHMM",
    ],
)
def test_a_cycle_is_found_wherever_it_hides(back):
    sources = {
        "avsr_lib.hmm.word": "from avsr_lib.hmm.trellis import forward_scores",
        "avsr_lib.hmm.trellis": "from avsr_lib.hmm.grammar import Grammar",
    }
    assert cycle_among(sources) == set()
    assert cycle_among(sources | {"avsr_lib.hmm.grammar": back}) == {
        *sources,
        "avsr_lib.hmm.grammar",
    }


def test_the_library_imports_each_name_from_its_own_module():
    """The cache follows imports to find a result's code, and cannot see through a lazy package."""
    lazy = {m for m in MODULES if ROOT.joinpath(*m.split("."), "__init__.pyi").is_file()}
    assert {m: found for m in MODULES if (found := imports_of(source_of(m)) & lazy)} == {}


def test_the_top_level_is_small_and_quick_to_import():
    assert 20 <= len(avsr_lib.__all__) <= 32
    program = "import sys, avsr_lib.cli.app; print({'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_every_package_says_what_it_exports():
    packages = [item.name for item in pkgutil.iter_modules(avsr_lib.__path__) if item.ispkg]
    modules = [importlib.import_module(f"avsr_lib.{name}") for name in packages]
    assert [module for module in modules if not hasattr(module, "__all__")] == []


def test_every_public_name_is_there_and_is_documented():
    for module in MODULES:  # a module must not take the place of a function of its name
        if NEURAL.present or "\nimport torch\n" not in source_of(module):
            importlib.import_module(module)
    values = {name: getattr(importlib.import_module(package), name) for package, name in PUBLIC}
    modules = {value.__name__ for value in values.values() if inspect.ismodule(value)}
    assert {name for name in modules if ".studies." not in name} == {"avsr_lib.evaluation.store"}
    assert [name for name, value in values.items() if callable(value) and not value.__doc__] == []


def private_imports(code):
    """The names that some code imports from the library, and that the API pages do not list."""
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    imported = [(node.module, item.name) for node in nodes for item in node.names]
    return [
        f"{module}.{name}"
        for module, name in imported
        if module.startswith("avsr_lib")
        and f"{module}.{name}" not in public_names()
        # A study is listed as a whole module.
        and not {(module, name), tuple(module.rsplit(".", 1))} & set(PUBLIC)
    ]


def test_the_chapters_and_assignments_import_only_public_names():
    cells = [cell for path in NOTEBOOKS for cell in code_cells(nbformat.read(path, 4))]
    assert [name for cell in cells for name in private_imports(cell.source)] == []
    assert private_imports("from avsr_lib.audio.noise import power")


def test_every_public_name_is_shown_to_readers_or_is_named_by_another():
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells]
    pages = [path.read_text("utf-8") for path in ROOT.glob("book/*/*.md")]
    shown = set(re.findall(r"\w+", " ".join([*pages, *(cell.source for cell in cells)])))
    values = {name: getattr(importlib.import_module(package), name) for package, name in PUBLIC}
    for name, value in values.items():
        if inspect.isclass(value) or inspect.isfunction(value):
            shown |= set(re.findall(r"\w+", inspect.getsource(value))) - {name}
    assert set(values) - shown == set()


def _doc(value):
    return textwrap.indent(inspect.cleandoc(value.__doc__ or ""), "    ")


def test_no_docstring_lists_two_parameters_on_one_line():
    """The API pages would garble them."""
    doubled = r"\n( +)(\*{0,2}\w+(?:, \*{0,2}\w+)+)(?: : .*)?\n\1    [A-Z`]"
    values = [getattr(importlib.import_module(package), name) for package, name in PUBLIC]
    values += [
        member for value in values if inspect.isclass(value) for member in vars(value).values()
    ]
    own = [value for value in values if getattr(value, "__module__", "").startswith("avsr_lib")]
    assert [line for value in own for _, line in re.findall(doubled, _doc(value))] == []


@pytest.mark.parametrize("module", [name for name in MODULES if ">>> " in source_of(name)])
def test_the_examples_in_docstrings_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(importlib.import_module(module))
    assert tried and not failed
