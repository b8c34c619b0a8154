"""Measure a noise's long-term spectrum in narrow bands, and give that spectrum to another sound."""

import numpy as np
import scipy
from scipy import fft

from avsr_lib.arrays import Array

#: Band edges in hertz: 2 Hz apart at the bottom, where a car's power lies, and 2% at the top.
SPECTRUM_BANDS = np.round(100 * (81 ** np.linspace(0, 1, 221) - 1), 2)


def band_levels(samples: Array, rate: int) -> Array:
    """Return the power density in each of `SPECTRUM_BANDS`, in dB per hertz of the total power.

    Parameters
    ----------
    samples
        Shape (samples,), lasting a second or more.
    rate
        Samples per second: 16,000 or more.

    Returns
    -------
    ndarray of shape (220,)
    """
    # Without a taper, the step between the two ends would drown a car's faint high bands.
    taper = scipy.signal.windows.tukey(len(samples), 0.02)
    spectrum = fft.rfft((samples - samples.mean()) * taper)
    density = _band_power(spectrum, fft.rfftfreq(len(samples), 1 / rate))
    return 10 * np.log10(density / (density @ np.diff(SPECTRUM_BANDS)))


def shape_spectrum(samples: Array, rate: int, levels: Array) -> Array:
    """Filter a sound so that its `band_levels` become ``levels``.

    The filter is circular, so the result loops without a click. Nothing above 8 kHz is kept.

    Parameters
    ----------
    samples
        Shape (samples,), lasting a second or more, with some power in every band.
    rate
        Samples per second: 16,000 or more.
    levels
        Shape (220,), in decibels.

    Returns
    -------
    ndarray of shape (samples,), with a power of about 1
    """
    spectrum = fft.rfft(samples - samples.mean())
    hertz = fft.rfftfreq(len(samples), 1 / rate)
    gains = np.sqrt(10 ** (levels / 10) / _band_power(spectrum, hertz) * len(samples) * rate / 2)
    return fft.irfft(
        spectrum * np.append(gains, 0)[np.digitize(hertz, SPECTRUM_BANDS) - 1], len(samples)
    )


def _band_power(spectrum: Array, hertz: Array) -> Array:
    band = np.digitize(hertz, SPECTRUM_BANDS) - 1
    n_bands = len(SPECTRUM_BANDS) - 1
    return np.bincount(band, np.abs(spectrum) ** 2)[:n_bands] / np.bincount(band)[:n_bands]
