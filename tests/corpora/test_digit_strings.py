from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from avsr_lib.corpora.corpus import Corpus
from avsr_lib.corpora.digit_strings import digit_strings
from avsr_lib.corpora.grid import DIGITS, LISTED_TALKERS
from avsr_lib.corpora.recording import Recording
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.errors import MissingCorpusError


def sentence(talker, number):
    words = ("bin", "blue", "at", "a", DIGITS[number % 10], "now")
    times = tuple(
        (w, number / 100 + i / 4, number / 100 + (i + 1) / 4) for i, w in enumerate(words)
    )
    return Recording(f"{talker}/{number}", Path("none.mpg"), words, talker, word_times=times)


def corpus_of(sentences, splits=None):
    return Corpus("grid", sentences, "sentences", "av", splits or {})


def test_a_string_keeps_to_one_talker_and_one_split_and_uses_no_digit_twice():
    sentences = [sentence(talker, number) for talker in ("s1", "s2") for number in range(35)]
    splits = {
        "train": tuple(r.name for r in sentences if int(r.name[3:]) < 23),
        "test": tuple(r.name for r in sentences if int(r.name[3:]) >= 23),
    }
    source = corpus_of(sentences, splits)
    strings = digit_strings(source, "strings")
    assert [len(strings.split(split)) for split in splits] == [4, 2]
    for split, names in splits.items():
        for string in strings.split(split):
            assert all(p.name in names and p.talker == string.talker for p in string.parts)
            cuts = [
                (word, p.start, p.end)
                for word, p in zip(string.words, string.parts[1:-1], strict=True)
            ]
            assert cuts == [source[part.name].word_times[4] for part in string.parts[1:-1]]
    assert len({part.name for string in strings for part in string.parts[1:-1]}) == 60


def test_sentences_without_alignments_are_named_and_too_few_are_refused():
    sentences = [replace(sentence("s1", 0), word_times=None)]
    sentences += [sentence("s1", number) for number in range(1, 11)]
    assert [name for name, _ in digit_strings(corpus_of(sentences), "strings").skipped] == ["s1/0"]
    with pytest.raises(MissingCorpusError, match="strings needs 10 of a talker's sentences"):
        digit_strings(corpus_of(sentences[:10]), "strings")


@pytest.mark.corpus("grid")
def test_the_last_digits_sound_and_lips_are_still_in_step():
    string = load_corpus("grid-strings").split("dev")[0]
    clip, digit = string.clip(), string.parts[-2].clip()
    start = clip.duration - string.parts[-1].clip().duration - digit.duration
    sound, lips = clip.samples[round(start * clip.rate) :], clip.lips("box")[round(start * 25) :]
    np.testing.assert_array_equal(sound[: len(digit.samples)], digit.samples)
    np.testing.assert_array_equal(lips[: len(digit.lips("box"))], digit.lips("box"))


@pytest.mark.corpus("grid", "grid-talkers")
def test_each_string_of_the_nine_talkers_opens_and_ends_before_any_word():
    strings = load_corpus("grid-listed-strings", talkers=LISTED_TALKERS)
    assert (len(strings), len(strings.talkers)) == (24, 9)
    for pause in (string.parts[end] for string in strings for end in (0, -1)):
        assert pause.end <= pause.word_times[0][1]
