"""A local page on which to record a few words, train on them, and try the recogniser."""

__all__: list[str] = []
