"""Noises, rooms and faults: the settings that systems are tested in, and trained to bear."""

__all__: list[str] = []
