import numpy as np
import pandas as pd
import pytest

from avsr_lib.errors import AvsrError
from avsr_lib.fusion.weighting import evidence_weights, fixed_weights, normalised, weighted_sum

PRIORS = {"quiet": 4, "noisy": 2, "lips": 1}
RATIOS = {name: np.full((3, 2), n, np.float32) for n, name in enumerate(PRIORS)}


@pytest.mark.parametrize(
    ("evidences", "expected"),
    [([1, 2, 2], [0.4, 0.4, 0.2]), ([-3, 1, 2], [0, 0.5, 0.5]), ([-3, -1, -np.inf], [0, 1, 0])],
)
def test_weights_follow_prior_weights_and_positive_evidence(evidences, expected, monkeypatch):
    monkeypatch.setattr("avsr_lib.fusion.weighting.evidence", lambda _, x: evidences[int(x[0, 0])])
    weights = normalised(evidence_weights(RATIOS, PRIORS, None), RATIOS, PRIORS)
    np.testing.assert_allclose(list(weights.values()), expected)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (fixed_weights(RATIOS, PRIORS, None), [4 / 7, 2 / 7, 1 / 7]),
        ({"lips": 3, "quiet": 1}, [0.25, 0, 0.75]),
        (pd.Series({"lips": 3, "quiet": 1}), [0.25, 0, 0.75]),
        ({}, [4 / 7, 2 / 7, 1 / 7]),
        (
            {"lips": [0, 1, 3], "noisy": [0, 1, 0]},
            [[4 / 7, 0, 0], [2 / 7, 0.5, 0], [1 / 7, 0.5, 1]],
        ),
    ],
)
def test_a_rules_weights_are_scaled_and_the_prior_weights_fill_in(given, expected):
    weights = normalised(given, RATIOS, PRIORS)
    np.testing.assert_allclose(list(weights.values()), expected)
    by_hand = sum(n * np.broadcast_to(weight, 3) for n, weight in enumerate(expected))
    np.testing.assert_allclose(weighted_sum(RATIOS, weights)[:, 1], by_hand, rtol=1e-6)


def test_a_rule_may_name_a_stream_that_this_clip_lacks():
    assert normalised({"lips": 1}, {"noisy": RATIOS["noisy"]}, PRIORS) == {"noisy": 1}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "must return a dict"),
        ([1, 2, 3], "keys are quiet, noisy, lips"),
        ({"video": 1}, "keys are quiet, noisy, lips"),
        ({"lips": -1}, "gave lips a weight of -1"),
        ({"lips": [1, np.nan, 1]}, "gave lips a weight of nan"),
        ({"lips": np.inf}, "must be finite"),
        ({"lips": np.ones((3, 2))}, "one for each of the 3 frames"),
    ],
)
def test_a_wrong_answer_from_a_rule_is_named(given, cause):
    with pytest.raises(AvsrError, match=cause):
        normalised(given, RATIOS, PRIORS)
