import html
import json
from pathlib import Path

import av
import pysubs2
import pytest
from praatio import textgrid

from avsr_lib.corpora.text import tidy
from avsr_lib.errors import AvsrError
from avsr_lib.recognition import Rejection, Transcript
from avsr_lib.systems.hypothesis import Word

MARKUP = ["<i>", "<unk>", "a&b", "&amp;", "{\\p1}", "a\\nb", "-->", 'q"uote', "şü你"]
TWO = Transcript(
    (
        (Word("bin", 0.5, 0.8, ("lay",), 0.875), Word("blue", 0.8, 1.25)),
        (Word("now", 3661.0, 3661.5),),
    ),
    (Rejection(2.0, 2.5, "set", "not speech"),),
    path=Path("a folder/take 1.mp4"),
    duration=3700.0,
)


def one_by_one(texts):
    return Transcript(tuple((Word(text, i, i + 0.5),) for i, text in enumerate(texts)))


def tiers(transcript, folder):
    transcript.save(folder / "a.TextGrid")
    grid = textgrid.openTextgrid(str(folder / "a.TextGrid"), includeEmptyIntervals=False)
    return grid.maxTimestamp, {tier.name: list(map(tuple, tier.entries)) for tier in grid.tiers}


def test_subtitles_and_ctm_are_as_their_formats_say():
    srt = "1\n00:00:00,500 --> 00:00:01,250\nbin blue\n\n2\n01:01:01,000 --> 01:01:01,500\nnow\n\n"
    assert TWO.to_string("srt") == srt
    assert TWO.to_string("vtt") == f"WEBVTT\n\n{srt.replace(',', '.')}"
    assert TWO.to_string("text") == "bin blue\nnow\n"
    assert TWO.to_string("ctm").splitlines()[::2] == [
        "take_1 1 0.50 0.30 bin 0.875",
        "take_1 1 3661.00 0.50 now 1.000",
    ]
    assert TWO.to_string("ctm", ";;a\tb").startswith("_;a_b 1 ")


def test_json_keeps_what_was_rejected_out_of_the_text():
    record = json.loads(TWO.to_string("json"))
    assert record["text"] == "bin blue now"
    assert [(w["confidence"], w["utterance"]) for w in record["words"][::2]] == [(0.875, 1), (1, 2)]
    expected = {"start": 2, "end": 2.5, "guess": "set", "reason": "not speech"}
    assert record["rejected"][0].items() >= expected.items()


def test_a_textgrid_spans_the_file_and_has_three_tiers(tmp_path):
    assert tiers(TWO, tmp_path) == (
        3700,
        {
            "words": [(0.5, 0.8, "bin"), (0.8, 1.25, "blue"), (3661, 3661.5, "now")],
            "utterances": [(0.5, 1.25, "bin blue"), (3661, 3661.5, "now")],
            "rejected": [(2, 2.5, "set (not speech)")],
        },
    )


def test_words_that_overlap_by_a_frame_still_make_a_textgrid(tmp_path):
    touching = Transcript(((Word("a", 0, 1.02),), (Word("b", 1, 2),)))
    assert tiers(touching, tmp_path)[1]["words"] == [(0, 1, "a"), (1, 2, "b")]


def test_silence_gives_valid_empty_files(tmp_path):
    silence = Transcript((), duration=2.0)
    assert [silence.to_string(name) for name in ("srt", "vtt", "ctm")] == ["", "WEBVTT\n\n", ""]
    assert tiers(silence, tmp_path) == (2, {"words": [], "utterances": [], "rejected": []})


def test_a_word_that_looks_like_markup_stays_a_word(tmp_path):
    transcript = one_by_one(MARKUP)
    assert [text for *_, text in tiers(transcript, tmp_path)[1]["words"]] == MARKUP
    cues = transcript.to_string("vtt").splitlines()[4::4]
    assert [tidy(html.unescape(cue)) for cue in cues] == MARKUP and "<" not in "".join(cues)
    transcript.save(tmp_path / "a.srt")
    with av.open(tmp_path / "a.srt") as file:  # FFmpeg reads subtitles for most players
        shown = [item.dialogue.decode() for packet in file.demux() for item in packet.decode()]
    plain = [index for index, word in enumerate(MARKUP) if "{" not in word]
    assert [tidy(shown[index]) for index in plain] == [MARKUP[index] for index in plain]


def test_a_long_utterance_becomes_short_subtitles_that_break_at_its_pause():
    words = tuple(Word(f"word{i:02}", i + 3 * (i >= 9), i + 1 + 3 * (i >= 9)) for i in range(20))
    cues = pysubs2.SSAFile.from_string(Transcript((words,)).to_string("srt"))
    assert " ".join(cue.text for cue in cues) == " ".join(word.text for word in words)
    assert max(len(cue.text) for cue in cues) <= 42 and 9000 in [cue.end for cue in cues]


def test_save_replaces_nothing_unless_told_to(tmp_path):
    (path := tmp_path / "a.srt").write_text("mine")
    with pytest.raises(AvsrError, match="a.srt: exists"):
        TWO.save(path)
    assert path.read_text() == "mine"
    TWO.save(path, overwrite=True)
    assert path.read_text() == TWO.to_string("srt")
    with pytest.raises(AvsrError, match="name a format"):
        TWO.save(tmp_path / "a.docx")
