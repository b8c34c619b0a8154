"""Fitted estimators as JSON and arrays, and back again, without running anything that is read."""

import dataclasses
import functools
import hashlib
import inspect
import math
import pkgutil
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from avsr_lib.arrays import Array
from avsr_lib.errors import AvsrError
from avsr_lib.extras import NEURAL
from avsr_lib.library_source import is_known_code
from avsr_lib.recognition.sklearn_parts import is_sklearns, sklearn_containers
from avsr_lib.recognition.stable_names import CLASSES, FUNCTIONS

_NAMES = {f"avsr_lib.{place}": name for name, place in CLASSES.items()}
_FUNCTION_NAMES = {f"avsr_lib.{place}": name for name, place in FUNCTIONS.items()}


class Encoder:
    """Turns a value into JSON's types, and sets aside what JSON cannot hold.

    Attributes
    ----------
    arrays
        By a digest of their content, so that an array that many models share is kept once.
    machines
        Objects that are wholly scikit-learn's, whose state is private to it.
    own
        The user's own classes and functions, by name.
    """

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self.machines: list[Any] = []
        self.own: dict[str, Any] = {}
        self._tensors: list[Any] = []

    def __call__(self, value: Any) -> Any:
        """Return a number, string, None or list as itself, and anything else as a tagged object."""
        if isinstance(value, np.ndarray | np.generic):
            return self._numpy(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) is list:
            return [self(item) for item in value]
        if type(value) in (tuple, set):
            items = sorted(value, key=repr) if type(value) is set else value
            return {type(value).__name__: [self(item) for item in items]}
        if type(value) in (slice, range):
            return {type(value).__name__: self([value.start, value.stop, value.step])}
        if type(value) in (dict, OrderedDict):
            return {type(value).__name__: [[self(key), self(item)] for key, item in value.items()]}
        if name := _NAMES.get(f"{type(value).__module__}.{type(value).__name__}"):
            settings, learnt = _parts(value)
            return {"class": name, "settings": self._each(settings), "learnt": self._each(learnt)}
        if inspect.isfunction(value) and (
            name := _FUNCTION_NAMES.get(f"{value.__module__}.{value.__name__}")
        ):
            return {"function": name}
        return self._foreign(value)

    def _foreign(self, value: Any) -> Any:
        if is_sklearns(value):
            self.machines.append(value)
            return {"machine": len(self.machines) - 1}
        if sys.modules.get("torch"):  # else nothing can be PyTorch's, and importing it is slow
            from avsr_lib.recognition.torch_parts import encoded, is_torchs

            if is_torchs(value):
                return {"torch": encoded(value, self, self._tensors)}
        code = value if inspect.isfunction(value) or inspect.isclass(value) else type(value)
        is_estimator = code.__module__.startswith("sklearn.") and code is not value
        if is_estimator and code in sklearn_containers().values():
            # Such as a pipeline, with a part of the library's or the user's inside it.
            return {"sklearn": code.__name__, "state": self._each(vars(value))}
        if is_known_code(code) or code.__name__ == "<lambda>" or not hasattr(value, "__dict__"):
            raise AvsrError(
                f"a model file cannot hold a {code.__name__.strip('<>')}; a part's state must be "
                "numbers, text, arrays, lists, dicts, networks, named functions and other parts"
            )
        if self.own.setdefault(code.__name__, code).__qualname__ != code.__qualname__:
            raise AvsrError(f"two different parts are named {code.__name__}; rename one")
        state = {} if code is value else {"state": self._each(vars(value))}
        return {"own": code.__name__, **state}

    def _each(self, members: dict[str, Any]) -> dict[str, Any]:
        return {name: self(item) for name, item in members.items()}

    def _numpy(self, value: Array | np.generic) -> Any:
        if isinstance(value, np.generic):
            return {"scalar": self(value.item()), "dtype": value.dtype.str}
        value = np.asarray(value)
        if value.dtype == object:
            return {"objects": self(value.ravel().tolist()), "shape": list(value.shape)}
        layout = f"{value.dtype.str} {value.shape} {np.isfortran(value)}"
        name = hashlib.sha256(layout.encode() + value.tobytes()).hexdigest()[:20]
        self.arrays[name] = value
        return {"array": name}


def _parts(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return what an object's constructor takes, and what it has learnt since."""
    if isinstance(value, BaseEstimator):
        settings = value.get_params(deep=False)
        return settings, {key: item for key, item in vars(value).items() if key not in settings}
    return {item.name: getattr(value, item.name) for item in dataclasses.fields(value)}, {}


@functools.cache
def _class_and_settings(name: str) -> tuple[type, set[str]]:
    kind = _imported(CLASSES[name])
    return kind, set(inspect.signature(kind).parameters)


def _imported(place: str) -> Any:
    return pkgutil.resolve_name(":".join(f"avsr_lib.{place}".rsplit(".", 1)))


@dataclass(frozen=True)
class Decoder:
    """Undoes `Encoder`. It makes only `CLASSES`, estimators, layers and what it is handed.

    Attributes
    ----------
    array
        Gives an array by its name.
    machines
        The encoder's.
    own
        The user's own classes and functions.
    """

    array: Callable[[str], Array]
    machines: list[Any]
    own: Iterable[Any] = ()
    _tensors: dict[int, Any] = field(default_factory=dict)

    def __call__(self, data: Any) -> Any:
        """Return the value that the encoder turned into this."""
        match data:
            case list():
                return [self(item) for item in data]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self(items))
            case {"set": items}:
                return set(self(items))
            case {"slice": ends}:
                return slice(*self(ends))
            case {"range": ends}:
                return range(*self(ends))
            case {"dict": pairs}:
                return dict(self(pairs))
            case {"OrderedDict": pairs}:
                return OrderedDict(self(pairs))
            case {"torch": value}:
                return self._torchs(value)
            case {"machine": index}:
                return self.machines[index]
            case {"array": name}:
                return self.array(name)
            case {"scalar": number, "dtype": dtype}:
                return np.array(self(number), _small(dtype))[()]
            case {"objects": items, "shape": shape}:
                return np.fromiter(self(items), object).reshape(shape)
            case {"class": name, "settings": settings, "learnt": learnt}:
                return self._with_state(self._constructed(name, settings), learnt)
            case {"function": name}:
                return _imported(FUNCTIONS[name])
            case {"sklearn": name, "state": state}:
                return self._with_state(object.__new__(sklearn_containers()[name]), state)
            case {"own": name, "state": state}:
                return self._with_state(object.__new__(self._handed(name)), state)
            case {"own": name}:
                return self._handed(name)
            case dict():
                raise ValueError(f"unknown tags {sorted(data)}")
        return data

    def _constructed(self, name: str, settings: dict[str, Any]) -> Any:
        if name not in CLASSES or set(settings) - _class_and_settings(name)[1]:
            raise AvsrError(
                f"holds a part, {name!r}, that this version of avsr does not know; upgrade it"
            )
        # Through the constructor, so a setting added since the file was written gets its default.
        return _class_and_settings(name)[0](**{key: self(item) for key, item in settings.items()})

    def _with_state(self, made: Any, state: dict[str, Any]) -> Any:
        vars(made).update({key: self(item) for key, item in state.items()})
        return made

    def _torchs(self, data: dict[str, Any]) -> Any:
        if not find_spec("torch"):
            raise AvsrError(f"holds a network, which needs {NEURAL.title}. {NEURAL.advice}")
        from avsr_lib.recognition.torch_parts import decoded

        return decoded(data, self, self._tensors)

    def _handed(self, name: str) -> Any:
        codes = (part if hasattr(part, "__name__") else type(part) for part in self.own)
        handed = {code.__name__: code for code in codes}
        if name not in handed:
            raise AvsrError(
                f"holds a part of your own, {name}, and a model file holds no code; "
                f"in Python, write Recognizer.load(path, parts=[{', '.join([*handed, name])}])"
            )
        return handed[name]


def _small(dtype: str) -> np.dtype:
    if np.dtype(dtype).itemsize > 1_000_000:
        raise ValueError("no scalar is this large")
    return np.dtype(dtype)
