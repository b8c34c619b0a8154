import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from avsr_lib.visual.matching import _correlations, best_shift


@pytest.mark.parametrize("seed", range(5))
def test_correlations_are_those_of_whole_number_sums_to_the_last_bit(seed):
    """The lip box builds on each step, so any rounding would give other crops elsewhere."""
    rng = np.random.default_rng(seed)
    image = rng.integers(256, size=(64 + seed, 80 - seed), dtype=np.uint8)
    template = rng.integers(256, size=(48, 64), dtype=np.uint8)
    t, windows = template.astype(np.int64), sliding_window_view(image.astype(np.int64), (48, 64))
    sums, squares, products = (x.sum(axis=(2, 3)) for x in (windows, windows**2, windows * t))
    spreads = (t.size * squares - sums**2) * float(t.size * np.sum(t**2) - t.sum() ** 2)
    found = _correlations(template, image)
    np.testing.assert_array_equal(found, (t.size * products - sums * t.sum()) / np.sqrt(spreads))
    assert found[2, 3] == pytest.approx(np.corrcoef(t.ravel(), windows[2, 3].ravel())[0, 1])


def test_nothing_moves_where_either_picture_is_blank():
    blank = np.full((20, 20), 200, np.uint8)
    rough = np.random.default_rng(0).integers(256, size=(20, 20), dtype=np.uint8)
    assert best_shift(blank[:9, :9], rough) == best_shift(rough[:9, :9], blank) == 0
