"""scikit-learn's own objects in a model file, which go through skops."""

import functools
import importlib
import inspect
import warnings
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from avsr_lib.errors import AvsrError
from avsr_lib.recognition.sklearn_versions import brought_up_to_date, taken_apart, written_by

# What estimators hold besides other estimators, which skops does not trust by itself.
_INNER_PARTS = (
    "sklearn._loss.",
    "sklearn.calibration._",
    "sklearn.ensemble._hist_gradient_boosting.",
    "sklearn.feature_selection._",
    "sklearn.gaussian_process.",
    "sklearn.metrics._classification.",
    "sklearn.metrics._dist_metrics.",
    "sklearn.metrics._scorer.",
    "sklearn.model_selection._split.",
    "sklearn.neighbors._",
    "sklearn.neural_network._stochastic_optimizers.",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
)


def is_sklearns(value: Any) -> bool:
    """Return whether a value is scikit-learn's or NumPy's, and holds no part of anyone else's."""
    if isinstance(value, np.ufunc | np.random.RandomState | np.random.Generator | np.dtype):
        return True
    code = value if inspect.isfunction(value) else type(value)
    return code.__module__.startswith("sklearn.") and not _holds_others(value, set())


def _holds_others(value: Any, seen: set[int]) -> bool:
    if id(value) in seen:
        return False
    seen.add(id(value))
    code = value if inspect.isfunction(value) or inspect.isclass(value) else type(value)
    if code.__module__.partition(".")[0] not in ("sklearn", "numpy", "scipy", "builtins", "_loss"):
        return True
    members = value if isinstance(value, list | tuple | dict) else getattr(value, "__dict__", ())
    members = () if code is value else members.values() if isinstance(members, dict) else members
    return any(_holds_others(member, seen) for member in members)


@functools.cache
def sklearn_containers() -> dict[str, type]:
    """Return, by name, the classes of scikit-learn's that may hold a part of someone else's."""
    from sklearn.calibration import _CalibratedClassifier
    from sklearn.metrics._scorer import _PassthroughScorer
    from sklearn.utils import all_estimators

    inner = (_CalibratedClassifier, _PassthroughScorer)
    return dict(all_estimators()) | {kind.__name__: kind for kind in inner}


def dump_machines(machines: list[Any]) -> bytes:
    """Return objects as bytes, or refuse them now if `load_machines` would."""
    # Importing skops imports all of scikit-learn, which most models can do without.
    import skops.io

    content = skops.io.dumps(machines)
    if refused := _untrusted(content)[1]:
        raise AvsrError(f"a model file cannot hold {refused[0]}, since loading it could run code")
    return content


def load_machines(content: bytes) -> list[Any]:
    """Undo `dump_machines`, making nothing but scikit-learn's and NumPy's numerical objects."""
    import skops.io

    theirs, ours, content = written_by(content), sklearn.__version__, taken_apart(content)
    try:
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            machines = skops.io.loads(content, trusted=_untrusted(content)[0])
        return brought_up_to_date(machines, is_other_version=theirs != ours)
    except (AttributeError, ImportError, LookupError, TypeError, ValueError) as error:
        if theirs == ours:
            raise
        raise AvsrError(
            f"was saved with scikit-learn {theirs}, and holds a part that scikit-learn {ours} "
            f"cannot use; install scikit-learn=={theirs}, or train it again"
        ) from error


def _untrusted(content: bytes) -> tuple[list[str], list[str]]:
    import skops.io

    names = skops.io.get_untrusted_types(data=content)
    inner = [name for name in names if _is_inner_part(name)]
    return inner, [name for name in names if name not in inner]


def _is_inner_part(name: str) -> bool:
    if name == "numpy.dtype" or name.startswith("_loss.Cy"):
        return True
    if not name.startswith(_INNER_PARTS):
        return False
    # A module's namespace also holds whatever it imports, which need not be scikit-learn's.
    module, _, member = name.rpartition(".")
    found = getattr(importlib.import_module(module), member, None)
    return getattr(found, "__module__", None) == module
