from dataclasses import replace

import numpy as np
import pytest

from avsr_lib.audio.augmentation import change_speed, other_voice, reverberate, simulated_room
from avsr_lib.clip import Clip
from avsr_lib.errors import AvsrError, MissingStreamError


def tone(hertz, rate=16_000):
    samples = np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)
    return Clip("tone", 1.0, samples, rate)


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.mark.parametrize("factor", [0.8, 1.1])
def test_speed_scales_pitch_and_length(factor):
    played = change_speed(tone(1000, 8000), factor)
    assert pitch(played.samples, 8000) == pytest.approx(1000 * factor, abs=2)
    assert played.duration == pytest.approx(1 / factor, abs=1e-3)


def test_a_room_is_a_convolution_without_the_wait_or_the_gain():
    clip = Clip("noise", 0.1, np.random.default_rng(0).standard_normal(1600, np.float32))
    response = np.zeros(900)
    response[[500, 800]] = 0.02, 0.01
    expected = np.convolve(clip.samples, response[500 - 16 :])[:1600]
    expected *= clip.samples.std() / expected.std()
    np.testing.assert_allclose(reverberate(clip, response).samples, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_simulated_room_dies_away_by_60_db_over_its_length(seed):
    response = simulated_room(16_000, np.random.default_rng(seed))
    assert 0.2 <= len(response) / 16_000 <= 1
    _, early, _, late, _ = (10 * np.log10(np.mean(x**2)) for x in np.array_split(response, 5))
    assert early - late == pytest.approx(60 * 2 / 5, abs=2)


@pytest.mark.parametrize("seed", range(5))
def test_a_second_talker_has_another_pitch_whatever_its_rate(seed):
    voice = other_voice(tone(1000, 8000), 16_000, np.random.default_rng(seed))
    assert 90 < abs(pitch(voice, 16_000) - 1000) < 310


def test_bad_input_is_named():
    with pytest.raises(MissingStreamError, match="tone: has no sound"):
        change_speed(replace(tone(100), samples=None), 1.1)
    with pytest.raises(AvsrError, match="a speed must be"):
        change_speed(tone(100), 0)
    with pytest.raises(AvsrError, match="response is silent"):
        reverberate(tone(100), np.zeros(9))
