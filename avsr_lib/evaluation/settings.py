"""Every setting behind an experiment's results, so that a changed default is noticed."""

import dataclasses
import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from avsr_lib.library_source import dependencies, written_values

# The packages whose constants and defaults are settings of a system, rather than plumbing.
_ALGORITHMS = tuple(
    f"avsr_lib.{name}."
    for name in (
        *("audio", "cascade", "classifiers", "endpointing", "features", "fusion", "hmm"),
        *("neural", "pretrained", "sequences", "studies", "systems", "visual"),
    )
)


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


def written_settings(value: Any, *modules: str) -> dict[str, str]:
    """Return the `written_values` of the algorithms behind a value's classes, and some modules."""
    homes = {type(part).__module__ for part in parts_of(value)}
    used = {name for home in (*homes, *modules) for name in dependencies(home)}
    used.discard("avsr_lib.systems.registry")  # listing another system changes no result
    return {
        f"{module.removeprefix('avsr_lib.')}.{name}": digest
        for module in sorted(used)
        if module.startswith(_ALGORITHMS)
        for name, digest in written_values(module).items()
    }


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
