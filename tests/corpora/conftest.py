import pytest

from avsr_lib.extraction import mouths
from avsr_lib.media import timeline


@pytest.fixture
def decodes(tmp_path, monkeypatch, caching_despite_patches):
    """Start from an empty cache, and count how often sound and video are decoded."""
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path / ".cache"))
    counts = {"audio": 0, "video": 0}

    def count(module, name, kind):
        original = getattr(module, name)

        def counting(path):
            counts[kind] += 1
            return original(path)

        monkeypatch.setattr(module, name, counting)

    count(timeline, "read_audio", "audio")
    count(mouths, "iter_frames", "video")
    return counts
