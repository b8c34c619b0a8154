"""Opening scikit-learn's objects in another version than the one that saved them.

Most are plain attributes, which any version can take. A tree is a compiled structure whose layout
changes, so it is read as arrays, and built again in the pattern of a tree that is grown here.
"""

import functools
import io
import json
import warnings
import zipfile
from contextlib import suppress
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator

_SCHEMA = "schema.json"  # where skops describes the objects
_LEAF = -1  # in place of a child's index
_NOT_CATEGORICAL = -1  # in place of a feature's number of categories


def written_by(content: bytes) -> str:
    """Return the version of scikit-learn that a skops file names, or else this one."""
    versions = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if "_sklearn_version" in node:
            versions.append(json.loads(node["_sklearn_version"]["content"]))
        return node

    json.loads(zipfile.ZipFile(io.BytesIO(content)).read(_SCHEMA), object_hook=note)
    return versions[0] if versions else sklearn.__version__


def taken_apart(content: bytes) -> bytes:
    """Return a skops file in which each tree is a plain pair: its arguments and its state."""

    def as_pair(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__loader__") != "TreeNode":
            return node
        pair = {"__class__": "tuple", "__module__": "builtins", "__loader__": "TupleNode"}
        return node | pair | {"content": [node["__reduce__"]["args"], node["content"]]}

    saved, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for member in saved.infolist():
            with saved.open(member) as file:
                data = file.read(member.file_size)
            if member.filename == _SCHEMA:
                data = json.dumps(json.loads(data, object_hook=as_pair)).encode()
            archive.writestr(member.filename, data)
    return result.getvalue()


def brought_up_to_date(machines: list[Any], is_other_version: bool) -> list[Any]:
    """Build the trees of `taken_apart`, and give estimators what this version expects of them.

    An estimator of another version is tried once, so that it fails now if it is going to.
    """
    estimators: list[BaseEstimator] = []
    _build_trees(machines, estimators, set())
    if is_other_version:
        for estimator in estimators:
            kind: type = type(estimator)
            vars(estimator).update(_unused_state(kind) | vars(estimator))
        for estimator in estimators:
            _try_out(estimator)
    return machines


def _build_trees(value: Any, estimators: list[BaseEstimator], seen: set[int]) -> Any:
    """Return a value with its trees built, and list the estimators in it."""
    match value:
        case (tuple() as arguments, {"nodes": _, "node_count": _} as state):
            return _tree(arguments, state)
        case _ if id(value) in seen:
            return value
    seen.add(id(value))
    if isinstance(value, BaseEstimator):
        estimators.append(value)
    members = value if isinstance(value, dict) else getattr(value, "__dict__", None)
    if isinstance(members, dict):
        members.update({key: _build_trees(x, estimators, seen) for key, x in members.items()})
    elif isinstance(value, list):
        value[:] = [_build_trees(x, estimators, seen) for x in value]
    elif isinstance(value, tuple) or isinstance(value, np.ndarray) and value.dtype == object:
        for member in value.flat if isinstance(value, np.ndarray) else value:
            _build_trees(member, estimators, seen)
    return value


def _tree(arguments: tuple[Any, ...], state: dict[str, Any]) -> Any:
    kind, expected, pattern = _stump(arguments[0]).__reduce__()
    if any(np.any(extra != _NOT_CATEGORICAL) for extra in arguments[len(expected) :]):
        raise ValueError("this version has no trees of categories")
    saved = state["nodes"]
    # A field that was not saved is as in the stump's root, or as in its first leaf.
    nodes = pattern["nodes"][(saved["left_child"] == _LEAF).astype(int)]
    for field in set(nodes.dtype.names) & set(saved.dtype.names):
        nodes[field] = saved[field]
    tree = kind(*arguments[: len(expected)], *expected[len(arguments) :])
    tree.__setstate__(state | {"nodes": nodes})
    return tree


@functools.lru_cache(maxsize=8)
def _stump(n_features: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier().fit(np.outer([0, 1], np.ones(n_features)), [0, 1]).tree_


@functools.cache
def _unused_state(kind: type) -> dict[str, Any]:
    """Return an estimator's default settings, and what those leave as None when it is fitted."""
    try:
        estimator = kind()
    except TypeError:  # it must be given another estimator, which is brought up to date by itself
        return {}
    settings = dict(vars(estimator))
    with warnings.catch_warnings(action="ignore"), suppress(TypeError, ValueError):
        estimator.fit(np.arange(1.0, 21).reshape(10, 2), np.arange(10) // 5)
    return {name: None for name, value in vars(estimator).items() if value is None} | settings


def _try_out(estimator: BaseEstimator) -> None:
    if not hasattr(estimator, "n_features_in_"):
        return
    method = "predict" if hasattr(estimator, "predict") else "transform"
    # A `ValueError` is its opinion of this made-up example, and no sign of another version.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        getattr(estimator, method, np.asarray)(np.ones((1, estimator.n_features_in_)))
