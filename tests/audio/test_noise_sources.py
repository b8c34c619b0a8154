import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from avsr_lib.audio.mfcc import log_mel
from avsr_lib.audio.noise_sources import GENERATED_NOISES, measured_levels, noise_source
from avsr_lib.audio.spectrum import SPECTRUM_BANDS, band_levels, shape_spectrum
from avsr_lib.errors import AvsrError
from avsr_lib.paths import corpora_folder
from avsr_lib.sequences.deltas import deltas
from tools.measure_noise import EXCERPTS


@pytest.mark.parametrize("name", GENERATED_NOISES)
@pytest.mark.parametrize("rate", [8000, 16_000])
def test_a_generated_noise_is_shared_and_cannot_be_altered(name, rate):
    noise = noise_source(name, rate)
    assert noise is noise_source(name, rate)
    assert noise.shape == (30 * rate,)
    assert not noise.flags.writeable


def test_shaping_gives_the_asked_spectrum_by_welchs_method():
    density = 1 / (1 + (SPECTRUM_BANDS[:-1] + SPECTRUM_BANDS[1:]) / 200) ** 2
    levels = 10 * np.log10(density / (density @ np.diff(SPECTRUM_BANDS)))
    shaped = shape_spectrum(np.random.default_rng(0).normal(size=480_000), 16_000, levels)
    hertz, power = signal.welch(shaped, 16_000, nperseg=512)
    expected = np.interp(hertz, (SPECTRUM_BANDS[:-1] + SPECTRUM_BANDS[1:]) / 2, levels)
    np.testing.assert_allclose(10 * np.log10(power[4:-1]), expected[4:-1], atol=0.6)


@pytest.mark.parametrize("name", ["car", "babble"])
def test_a_generated_noise_has_the_stored_spectrum(name):
    levels = band_levels(noise_source(name), 16_000)
    np.testing.assert_allclose(levels, measured_levels(name), atol=0.6)


@pytest.mark.corpus("noise")
@pytest.mark.parametrize("name", ["car", "babble"])
def test_a_generated_noise_resembles_its_recording(name):
    recorded = noise_source(corpora_folder() / "noise" / EXCERPTS[name])
    np.testing.assert_allclose(band_levels(recorded, 16_000), measured_levels(name), atol=0.05)
    ours, theirs = (log_mel(x / x.std(), 16_000) for x in (noise_source(name), recorded))
    np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), atol=0.35)
    for view in (np.asarray, deltas):
        depth = view(ours).std(axis=0) / view(theirs).std(axis=0)
        assert depth.mean() == pytest.approx(1, abs=0.08)
        np.testing.assert_allclose(depth, 1, atol=0.3)


def test_a_file_is_resampled_and_read_again_when_it_changes(tmp_path):
    path = tmp_path / "hum.wav"
    for hertz in (100, 300):
        hum = 0.2 + 0.1 * np.sin(2 * np.pi * hertz * np.arange(44_100 + hertz) / 44_100)
        wavfile.write(path, 44_100, hum.astype(np.float32))
        assert np.abs(np.fft.rfft(noise_source(path, 8000)[:8000])).argmax() == hertz


def test_a_silent_file_and_an_unknown_name_are_named(tmp_path):
    wavfile.write(tmp_path / "hush.wav", 16_000, np.zeros(8000, np.int16))
    with pytest.raises(AvsrError, match="hush.wav: the noise is silent"):
        noise_source(tmp_path / "hush.wav")
    with pytest.raises(AvsrError, match="bable: .* car, babble, white"):
        noise_source("bable")
