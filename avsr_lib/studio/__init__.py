"""A local page on which to record a few words, train on them, and try the recogniser."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
