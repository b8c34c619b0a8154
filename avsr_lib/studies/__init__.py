"""The definitions of the book's experiments.

Each module holds one study. Its experiments are dicts by name, which `results` reads or runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
