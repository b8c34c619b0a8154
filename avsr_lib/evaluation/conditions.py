"""The conditions of a test."""

from collections.abc import Iterable

from avsr_lib.conditions.condition import CLEAN, Condition


def sweep(noise: str, snrs: Iterable[float | None]) -> tuple[Condition, ...]:
    """Return one condition for each SNR in dB. None stands for clean sound."""
    return tuple(CLEAN if snr is None else Condition(noise, snr) for snr in snrs)
