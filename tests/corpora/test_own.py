import io
import unicodedata
import zipfile
from pathlib import Path, PureWindowsPath

import pytest

from avsr_lib.corpora.layouts.rows import FileFinder
from avsr_lib.corpora.loading import load_clips
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.corpora.text import known_words, words_of
from avsr_lib.errors import AvsrError
from tests.media_files import event_times, plain_images, tone, write_event, write_media

CLEAN = """\
path,text,talker,start,end
clips/one.wav,01,Anna,0.1,0.5
clips/one.wav,NA,Anna,0.5,1
clips/señal.wav,Sí,José,,
"""
EXPECTED = [
    ("clips/one@0.1-0.5", "01", "Anna", 0.1, 0.5),
    ("clips/one@0.5-1", "na", "Anna", 0.5, 1.0),
    ("clips/señal", "sí", "José", None, None),
]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def sounds(root, *names):
    for name in names:
        write_media(root / name, None, tone(1))
    return root


@pytest.fixture
def load(tmp_path):
    sounds(tmp_path, "clips/one.wav", "clips/señal.wav")

    def load_manifest(content):
        (tmp_path / "m.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return load_corpus(tmp_path / "m.csv")

    return load_manifest


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.", "0,"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comma in a heading": CLEAN.replace(",", ";").replace("end\n", "end;notes, if any\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "header case": CLEAN.replace("path,text,talker", "Path,TEXT, Talker "),
    "speaker": CLEAN.replace("talker", "speaker"),
    "other headings": CLEAN.replace("path,text,talker", "File name,Transcription,Speaker ID"),
    "blank rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "title row": "Recordings; week 3,,,,\n\n" + CLEAN,
    "repeated header": CLEAN + CLEAN.splitlines()[0],
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "other columns": CLEAN.replace("end\n", "end,take,gender,notes\n"),
    "short rows": CLEAN.replace("José,,", "José"),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "backslashes": CLEAN.replace("clips/", ".\\clips\\"),
    "copied as paths": CLEAN.replace("clips/one.wav", '"""clips/one.wav"""'),
    "case of paths": CLEAN.replace("clips/one.wav", "Clips/ONE.WAV"),
    "decomposed accents": decomposed(CLEAN),
    "clock times": CLEAN.replace("0.1,0.5", "0:00.1,00:00:00.500"),
    "punctuation": CLEAN.replace("Sí", "¡Sí!\u200b"),
    "talker retyped": CLEAN.replace("NA,Anna", "NA,ａｎｎａ."),
    "control codes": CLEAN.replace("Sí", "\x1b[32mSí\x1b[0m\x00"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_manifest_reads_the_same_however_it_was_saved(load, content):
    corpus = load(content)
    assert [(r.name, r.text, r.talker, r.start, r.end) for r in corpus] == EXPECTED
    assert (corpus.task, corpus.streams, corpus.skipped, corpus.splits) == (
        "words",
        "audio",
        [],
        {},
    )


def zipped(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return content.getvalue()


MODEL = next((Path(__file__).parents[1] / "recognition" / "format-1").glob("*.avsr"))
TIMED = "path,text,start,end\nclips/one.wav,a,"
REFUSED = {
    "line 2: .* fractions of a day .* would be 5 s": TIMED + "3.47222E-05,5.78704E-05",
    "fractions of a day .* would be 85 s": TIMED + "0.000961,0.000984",
    "line 2: the times look like": TIMED + "0.057639,0.059028",  # 1:23 taken for hours
    "fractions of a day .* would be 3 s": TIMED + "3.47222E-05,",
    "is a spreadsheet's workbook; save": zipped("[Content_Types].xml", "xl/workbook.xml"),
    "is a spreadsheet's workbook": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "is an archive; unpack it": zipped("al/yes/1.wav"),
    "is a trained model": MODEL.read_bytes()[:4096],
    "save it as .CSV UTF-8": CLEAN.encode("cp1252"),
    "must be UTF-8": CLEAN.encode("utf-16"),
    "it is empty": "",
    "columns path and text, but its first line is 'file,text": CLEAN.replace("path", "file"),
    "two columns named text": CLEAN.replace("talker", "text"),
    "'speaker_name' would be ignored": CLEAN.replace("talker", "Speaker Name"),
    "'talkr' would be ignored": CLEAN.replace("talker", "talkr"),
    "'start_ms' would be ignored": CLEAN.replace("start", "start_ms"),
    "'duration' would be ignored": CLEAN.replace("end", "duration"),
    "line 3: has no talker": CLEAN.replace("NA,Anna", "NA,"),
    "line 2: has 6 cells": CLEAN.replace("01", "zero, one"),
    "is never closed": CLEAN.replace("NA", '"NA'),
    "line 2: start is 'n/a'": CLEAN.replace("0.1", "n/a"),
    "line 2: start is '-0.1'": CLEAN.replace("0.1", "-0.1"),
    "line 2: end .0.5. is not after start .0.7.": CLEAN.replace("0.1", "0.7"),
    "line 3: end is '1000', past the limit": CLEAN.replace("0.5,1", "0.5,1000"),
    "line 5: .* but line 4 gives it 'sí'": CLEAN + "clips/señal.wav,no,José,,",
    "line 2: no such file: film/one.wav": CLEAN.replace("clips", "film"),
    "lists no recording": CLEAN.splitlines()[0],
}


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_manifest_that_could_be_misread_is_refused_with_the_cause(load, cause, content):
    with pytest.raises(AvsrError, match=f"m.csv.*{cause}"):
        load(content)


@pytest.mark.parametrize(
    ("written", "found"),
    [
        (r"C:\takes\a.wav", r"C:\takes\a.wav"),
        ("D:/takes/a.wav", r"D:\takes\a.wav"),
        (r"\\server\share\takes\a.wav", r"\\server\share\takes\a.wav"),
        (r"takes\a.wav", r"C:\corpus\takes\a.wav"),
    ],
)
def test_on_windows_a_drive_or_a_share_is_not_joined_to_the_manifests_folder(written, found):
    class OnWindows(PureWindowsPath):
        def exists(self):
            return PureWindowsPath(found).is_relative_to(self)

    assert str(FileFinder([OnWindows(r"C:\corpus")]).find(written)) == found


def test_bad_rows_are_skipped_and_named(load):
    corpus = load(CLEAN + "gone.wav,no,Anna\nclips/one.wav,,Anna\n,no\nclips/señal.wav,sí,José")
    assert len(corpus) == 3
    assert corpus.skipped == [
        ("line 5", "no such file: gone.wav"),
        ("line 6", "has no text"),
        ("line 7", "has no path"),
        ("line 8", "repeats line 4"),
    ]


def test_a_manifest_of_sentences_with_separate_sound_gives_clips(tmp_path, monkeypatch, decodes):
    write_event(tmp_path / "c" / "a.mp4", at=0.6)
    write_event(tmp_path / "c" / "b.mkv", at=0.8)
    (tmp_path / "c" / "manifest.csv").write_text("path,audio,text,start\na.mp4,b.mkv,Turn left,0.2")
    monkeypatch.chdir(tmp_path)
    corpus = load_corpus("c", cropped=True)
    monkeypatch.chdir(tmp_path / "c")
    assert (corpus.task, corpus.streams, corpus.talkers) == ("sentences", "av", [])
    assert event_times(corpus[0].clip()) == pytest.approx((0.6, 0.4), abs=0.01)


def test_files_that_differ_only_in_extension_keep_names_apart(load, tmp_path):
    sounds(tmp_path, "clips/one.flac")
    assert len({r.name for r in load("path,text\nclips/one.wav,a\nclips/one.flac,b")}) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t  STOP.", ("don't", "stop")),
        ("Да, нет", ("да", "нет")),
        ("はい。", ("はい",)),
        ("น้ำ", ("น้ำ",)),
        ("हाँ नहीं।", ("हाँ", "नहीं")),
        ("bin,blue—at - ‘f’ 'two'...now;1,000", ("bin", "blue", "at", "f", "two", "now", "1,000")),
        ("-", ("-",)),
        ("c# -1 1.5 thank_you", ("c#", "-1", "1.5", "thank_you")),
    ],
)
def test_words_of_any_language_keep_their_spelling(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("bin/blue [f] 3. *don't*", "bin blue f three don't"),
        ("bin–blue_F3 — 0", "bin blue f three oh"),
        ("seven 7 lights-on 'lights-on", "7 7 lights-on lights-on"),
        ("3.3 33 हाँ", "3.3 33 हाँ"),
        ("-", ""),
    ],
)
def test_a_transcript_is_respelt_only_to_give_known_words(text, words):
    known = {"bin", "blue", "f", "three", "oh", "7", "lights-on", "don't"}
    assert " ".join(known_words(text, known.__contains__)) == words


def test_an_untidy_folder_reads_as_the_clean_one(tmp_path):
    names = ["Ana María/sí/take 2", "Ana María/sí/take 10", "bo/no/1"]
    clean = sounds(tmp_path / "clean", *(f"{name}.wav" for name in names))
    untidy = sounds(tmp_path / "my [clips]", *(f"{decomposed(name)}.WAV" for name in names))
    sounds(untidy, "__MACOSX/bo/1.wav", ".Trash/no/1.wav")
    for litter in (".DS_Store", "bo/no/._1.WAV", "bo/no/Thumbs.db", "notes.txt"):
        (untidy / litter).write_bytes(b"\0\5\26\7")
    for corpus in (load_corpus(clean), load_corpus(untidy)):
        assert [(r.name, r.text, r.talker, r.take) for r in corpus] == [
            (names[0], "sí", "Ana María", 1),
            (names[1], "sí", "Ana María", 2),
            (names[2], "no", "bo", 1),
        ]
        assert corpus.skipped == []


def test_stray_files_are_named_and_a_sound_beside_a_video_is_its_sound(tmp_path):
    sounds(tmp_path, "a/yes please/1.wav", "a/2.wav")
    for name in ("1.mov", "1.mp4"):
        write_media(tmp_path / "a" / "yes please" / name, plain_images(25))
    (tmp_path / "a" / "yes please" / "3.heic").touch()
    corpus = load_corpus(tmp_path)
    (recording,) = corpus
    assert (recording.path.name, recording.audio_path.name) == ("1.mov", "1.wav")
    assert (corpus.task, corpus.streams) == ("sentences", "av")
    assert [name for name, _ in corpus.skipped] == [
        "a/yes please/3.heic",
        "a/yes please/1.mp4",
        "a/2.wav",
    ]


def test_a_mixed_folder_gives_each_stream_the_recordings_that_have_it(tmp_path, decodes):
    write_media(tmp_path / "a/no/1.mp4", plain_images(5))
    (tmp_path / "a/no/0.mp4").touch()
    assert load_corpus(tmp_path).streams == "video"
    write_event(tmp_path / "a/no/2.mp4")
    corpus = load_corpus(sounds(tmp_path, "a/no/3.wav"), cropped=True)
    assert corpus.streams == "av"
    for audio, views, takes in [(True, (), "23"), (False, ("box",), "12"), (True, ("box",), "2")]:
        loaded = load_clips(corpus, audio=audio, views=views, jobs=1)
        assert [r.name for r in loaded.recordings] == [f"a/no/{take}" for take in takes]
        assert len(loaded.skipped) == 4 - len(takes)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "holds no sound or video files"),
        (["yes/1.wav"], "even for one talker, but the first is at yes/1.wav"),
        (["all/a/yes/1.wav"], "the first is at all/a/yes/1.wav"),
    ],
)
def test_a_folder_in_another_layout_is_not_guessed_at(tmp_path, names, cause):
    with pytest.raises(AvsrError, match=cause):
        load_corpus(sounds(tmp_path, *names))


def test_one_recording_is_not_a_corpus(tmp_path):
    with pytest.raises(AvsrError, match="a.wav: is one recording"):
        load_corpus(sounds(tmp_path, "a.wav") / "a.wav")
