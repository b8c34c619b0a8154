"""PyTorch's networks and tensors in a model file, as plain data and arrays.

A network is its class's name and its attributes, as in PyTorch's own files. Unlike those, a model
file can name only PyTorch's layers and activations, and the classes that are handed to ``load``.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch

from avsr_lib.errors import AvsrError

_ACTIVATION_NAMES = "elu gelu leaky_relu log_softmax relu selu sigmoid silu softmax softplus tanh"
_ACTIVATIONS = {
    f"{home.__name__}.{name}": getattr(home, name)
    for home in (torch, torch.nn.functional)
    for name in _ACTIVATION_NAMES.split()
    if hasattr(home, name)
}


def is_torchs(value: Any) -> bool:
    """Return whether a value is a network or a tensor, or anything else that PyTorch defines."""
    code = value if inspect.isroutine(value) or inspect.isclass(value) else type(value)
    package = (getattr(code, "__module__", None) or "").partition(".")[0]
    return package == "torch" or isinstance(value, torch.nn.Module)


def encoded(value: Any, encode: Callable[[Any], Any], tensors: list[Any]) -> dict[str, Any]:
    """Return one of PyTorch's values as a tagged object.

    Parameters
    ----------
    value
        Anything for which `is_torchs` holds.
    encode
        Encodes its members.
    tensors
        Those met so far. They are numbered, so that layers which share one still do after loading.
    """
    if type(value) in (torch.Tensor, torch.nn.Parameter) and value.layout == torch.strided:
        number = next((n for n, known in enumerate(tensors) if known is value), len(tensors))
        tensors[number : number + 1] = [value]
        plain = value.float() if value.dtype == torch.bfloat16 else value  # which NumPy lacks
        return {
            "tensor": encode(plain.numpy(force=True)),
            "number": number,
            "dtype": encode(value.dtype),
            "is_parameter": isinstance(value, torch.nn.Parameter),
            "requires_grad": value.requires_grad and value.is_leaf,
        }
    if isinstance(value, torch.nn.Module):
        return {"network": encode(type(value)), "state": encode(value.__getstate__())}
    if isinstance(value, torch.Size):
        return {"size": list(value)}
    if isinstance(value, torch.device):
        return {"name": "cpu"}  # where the weights will be when they are loaded
    for name, known in _by_name().items():
        if known is value:
            return {"name": name}
    raise AvsrError(
        f"a model file cannot hold PyTorch's {getattr(value, '__name__', type(value).__name__)}, "
        "only its layers, activations and tensors; keep whatever only training needs, such as an "
        "optimiser, in a local variable of fit"
    )


def decoded(data: dict[str, Any], decode: Callable[[Any], Any], tensors: dict[int, Any]) -> Any:
    """Undo `encoded`. Every tensor is made on the CPU, and kept in ``tensors`` by its number."""
    match data:
        case {"tensor": array, "number": number}:
            tensor = torch.from_numpy(decode(array).copy()).to(decode(data["dtype"]))
            tensor = torch.nn.Parameter(tensor, False) if data["is_parameter"] else tensor
            return tensors.setdefault(number, tensor.requires_grad_(data["requires_grad"]))
        case {"network": kind, "state": state}:
            network = object.__new__(decode(kind))
            torch.nn.Module.__init__(network)
            network.__setstate__(decode(state))
            return network
        case {"size": lengths}:
            return torch.Size(lengths)
    if data["name"] not in _by_name():
        raise AvsrError(f"holds {data['name']}, which PyTorch {torch.__version__} does not have")
    return _by_name()[data["name"]]


@functools.cache
def _by_name() -> dict[str, Any]:
    """Return all of PyTorch that a model file may name."""
    layers = {
        f"torch.nn.{name}": item
        for _, family in inspect.getmembers(torch.nn.modules, inspect.ismodule)
        for name, item in inspect.getmembers(family, inspect.isclass)
        if issubclass(item, torch.nn.Module)
    }
    dtypes = {str(item): item for item in vars(torch).values() if isinstance(item, torch.dtype)}
    return layers | dtypes | _ACTIVATIONS | {"cpu": torch.device("cpu")}
