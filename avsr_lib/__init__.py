"""Audio-visual speech recognition: corpora, front ends, systems, experiments and recognisers."""

import lazy_loader

# First, since it watches every other module as it is imported.
import avsr_lib.library_source  # noqa: F401

# Each name of `__init__.pyi` is imported on first use, so help does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
