"""A system's parameters as plain data, so that a stored result notices a change in them."""

import dataclasses
import inspect
from collections.abc import Iterator, Mapping
from typing import Any


def described(value: Any) -> Any:
    """Return a value in JSON's types. An estimator becomes its class's name and its parameters."""
    if (parts := _parts(value)) is not None:
        named = {name: described(part) for name, part in parts.items()}
        return {"class": type(value).__name__, **named} if hasattr(value, "get_params") else named
    if isinstance(value, list | tuple):
        return [described(item) for item in value]
    if inspect.isfunction(value):
        return value.__qualname__
    return value if isinstance(value, str | int | float | None) else repr(value)


def differences(before: Any, now: Any, path: str = "") -> Iterator[str]:
    """Yield the place of each difference between two `described` values."""
    if isinstance(before, dict) and isinstance(now, dict):
        for name in sorted({*before, *now}):
            yield from differences(before.get(name, ...), now.get(name, ...), f"{path}{name}__")
    elif before != now:
        yield path.removesuffix("__")


def _parts(value: Any) -> Mapping[str, Any] | None:
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    if dataclasses.is_dataclass(value):
        # An optional field that is not in use leaves the names of stored results as they are.
        return {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if not field.metadata.get("optional") or getattr(value, field.name) is not None
        }
    return value if isinstance(value, Mapping) else None


def parts_of(value: Any) -> Iterator[Any]:
    """Yield a value, and every parameter, field and item within it."""
    yield value
    for part in value if isinstance(value, list | tuple) else (_parts(value) or {}).values():
        yield from parts_of(part)
