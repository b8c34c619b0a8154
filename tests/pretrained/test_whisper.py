import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import ndtr, softmax

from avsr_lib.errors import AvsrError
from avsr_lib.pretrained import attention
from avsr_lib.pretrained.layers import gelu
from avsr_lib.pretrained.whisper import WhisperEncoder
from benchmarks.whisper import whisper_encoder
from tools.random_whisper import chirp

RANDOM = Path(__file__).with_name("random-whisper")


def test_the_encoder_gives_what_transformers_gave():
    found = WhisperEncoder.load(RANDOM)(chirp())
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, np.load(RANDOM / "chirp.npy"), atol=2e-4)


@pytest.mark.needs("neural", "whisper-tiny")
def test_whisper_tiny_agrees_with_transformers_on_speech():
    comparison = whisper_encoder(1)
    assert comparison.matched, comparison.agreement


def test_gelu_is_exact_far_into_both_tails():
    x = np.append(np.linspace(-12, 12, 2001), [-1e30, 1e30]).astype(np.float32)
    np.testing.assert_allclose(gelu(x), x * ndtr(x), atol=1e-6, rtol=1e-6)


def test_each_head_attends_on_its_own_columns():
    q, k, v = (
        np.random.default_rng(n).normal(0, 30, (rows, 6)) for n, rows in enumerate([4, 5, 5])
    )
    heads = zip(*(np.hsplit(x, 3) for x in (q, k, v)), strict=True)
    expected = np.hstack([softmax(a @ b.T / 2**0.5, axis=1) @ c for a, b, c in heads])
    np.testing.assert_allclose(attention(q, k, v, 3), expected, atol=1e-9)


@pytest.mark.parametrize("n_samples", [160, 479, 32_000, 32_160, 100_000])
def test_any_length_gives_a_frame_every_20_ms_even_past_the_table_of_positions(n_samples):
    frames = WhisperEncoder.load(RANDOM)(np.resize(chirp(), n_samples))
    assert len(frames) == -(-(n_samples // 160) // 2) and np.isfinite(frames).all()


@pytest.mark.parametrize("fault", ["cut short", "a layer lost", "another model", "no json"])
def test_a_damaged_folder_is_named(tmp_path, fault):
    folder = shutil.copytree(RANDOM, tmp_path / "mine")
    weights, config = folder / "model.safetensors", folder / "config.json"
    if fault == "cut short":
        weights.write_bytes(weights.read_bytes()[:-100])
    elif fault == "a layer lost":
        save_file({k: v for k, v in load_file(weights).items() if "1.fc1" not in k}, weights)
    else:
        config.write_text("{}" if fault == "another model" else "<html>")
    with pytest.raises(AvsrError, match="mine: does not hold a whole Whisper"):
        WhisperEncoder.load(folder)
