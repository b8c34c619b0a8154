"""Takes that Chromium records in real time are whole, or else they are marked."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
from playwright.sync_api import expect
from scipy.signal import correlate, resample_poly

from avsr_lib import load_corpus
from tests.studio_browser import ALLOW, press, tab
from tests.studio_client import PATIENCE
from tools.drawn_talker import fake_devices, performance

N_TAKES = 32  # one every 2 s
SPIN = f"import time\nend = time.monotonic() + {PATIENCE}\nwhile time.monotonic() < end: pass"
STUTTER = """window.AudioContext = class extends AudioContext {
  constructor(options) {
    super(options);
    setInterval(() => this.suspend().then(() => setTimeout(() => this.resume(), 120)), 400);
  }
}"""


@contextmanager
def busy_processors():
    """Keep up to five processes spinning. They stop by themselves if the test is killed."""
    with ExitStack() as stack:
        for _ in range(min(os.cpu_count(), 4) + 1):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", SPIN]))
            stack.callback(process.kill)
        yield


def repeating_microphone(folder):
    """Return a word's samples, and Chromium's flags for a microphone that says it every 2 s."""
    turn = performance(["alto/seven-1"])[1]
    sound = np.tile(turn, 2 * N_TAKES)
    sound += np.random.default_rng(1).normal(0, 1e-3, len(sound))
    loud = np.flatnonzero(np.abs(turn) > 0.02)
    return turn[loud[0] : loud[-1]], [ALLOW, *fake_devices(folder, None, sound)]


def likeness(take, word):
    """Return the correlation of a word with the best place for it in a take: 1 if it is whole."""
    # Two changes of rate leave the take a fraction of a sample out of step.
    take, word = (resample_poly(sound, 8, 1) for sound in (take, word))
    take = np.pad(take, len(word))
    start = correlate(take, word, "valid").argmax()
    return np.corrcoef(take[start : start + len(word)], word)[0, 1]


def whole_and_marked(client, folder, word):
    """Return whether each take holds the whole word, and whether it is marked as damaged."""
    takes = [take.clip(views=()).samples for take in load_corpus(folder)]
    is_whole = np.array([likeness(take, word) > 0.98 for take in takes])
    return is_whole, np.array(["sound was lost" in (text or "") for text in client.warnings()])


def test_a_minute_of_recording_under_load_gives_whole_takes(playwright, client, tmp_path):
    word, flags = repeating_microphone(tmp_path)
    client.do("add-words", text="seven")
    client.do("rounds", rounds=N_TAKES)
    with tab(playwright, f"{client.url}#record", flags) as page:
        press(page, "Start recording")
        expect(page.locator("#prompt")).to_be_visible()
        with busy_processors():
            expect(page.locator("#tally")).to_have_text(f"{N_TAKES} of {N_TAKES} takes")
    is_whole, is_marked = whole_and_marked(client, tmp_path / "mine", word)
    assert np.flatnonzero(~is_whole & ~is_marked).tolist() == []
    # No program can keep up with every load, so a few may be lost if they are marked.
    assert np.mean(is_whole & ~is_marked) >= 0.75


def test_takes_are_marked_when_the_browser_drops_sound(playwright, client, tmp_path):
    word, flags = repeating_microphone(tmp_path)
    client.do("add-words", text="seven")
    client.do("rounds", rounds=8)
    with tab(playwright, f"{client.url}#record", flags, STUTTER) as page:
        press(page, "Start recording")
        expect(page.locator("#tally")).to_have_text("8 of 8 takes")
        shown = page.get_by_role("button", name="sound was lost").count()
    is_whole, is_marked = whole_and_marked(client, tmp_path / "mine", word)
    # A stutter may miss a word, so it is not known beforehand which takes it damages.
    assert shown
    assert np.flatnonzero(~is_whole & ~is_marked).tolist() == []
