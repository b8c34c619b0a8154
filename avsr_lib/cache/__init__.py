"""A bounded disk cache, for work whose code and inputs are known to be unchanged."""

from avsr_lib.cache.entries import CacheWarning

__all__ = ["CacheWarning"]
