"""Write the spectra that the generated noises copy: ``python -m tools.measure_noise``.

Only the training excerpts under ``AVSR_DATA/noise`` are measured, never the test excerpts.
"""

import pandas as pd

from avsr_lib.audio.noise_sources import noise_source
from avsr_lib.audio.spectrum import SPECTRUM_BANDS, band_levels
from avsr_lib.paths import corpora_folder, project_data

EXCERPTS = {"car": "volvo_22050Hz_20s.wav", "babble": "babble_22050Hz_20s.wav"}


def main() -> None:
    table = pd.DataFrame({"low_hz": SPECTRUM_BANDS[:-1], "high_hz": SPECTRUM_BANDS[1:]})
    for name, file in EXCERPTS.items():
        samples = noise_source(corpora_folder() / "noise" / file, 16_000)
        table[f"{name}_db"] = band_levels(samples, 16_000)
    table.to_csv(project_data() / "noise_spectra.csv", index=False, float_format="%.2f")


if __name__ == "__main__":
    main()
