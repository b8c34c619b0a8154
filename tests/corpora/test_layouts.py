"""One small corpus, written in each of the field's layouts, must load as the same recordings."""

import gzip
import json
import os
from typing import NamedTuple

import pytest
from praatio import textgrid

from avsr_lib.corpora.own import load_takes
from avsr_lib.corpora.registry import load_corpus
from avsr_lib.errors import AvsrError


class Said(NamedTuple):
    name: str
    text: str
    talker: str
    split: str


SAID = [
    Said("u1", "turn left", "ana", "train"),
    Said("u2", "sí", "bo", "train"),
    Said("u3", "stop", "cy", "dev"),
    Said("u4", "turn left", "di", "test"),
]
SPLITS = ("train", "dev", "test")


def write(path, *lines):
    """Write a text file. Listing a corpus decodes nothing, so an empty one stands for a sound."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def found(path):
    corpus = load_corpus(path)
    split_of = {name: split for split, names in corpus.splits.items() for name in names}
    return sorted((r.path.stem, r.text, r.talker, split_of.get(r.name)) for r in corpus)


def spans(path):
    return [(r.text, r.talker, r.start, r.end) for r in load_corpus(path)]


def of(split):
    return [said for said in SAID if said.split == split]


def folders(pattern, **names):
    def lay_out(root):
        for said in SAID:
            shown = said._replace(split=names.get(said.split, said.split))
            write(root / pattern.format(**shown._asdict()) / f"{said.name}.wav")
        return root

    return lay_out


def table(name, header, row):
    def lay_out(root):
        folders("{split}" if "{split}/" in row else "")(root)
        write(root / name, header, *(row.format(**said._asdict()) for said in SAID))
        return root

    return lay_out


def table_for_each(name, header, row, sounds="{split}"):
    def lay_out(root):
        folders(sounds)(root)
        for split in SPLITS:
            rows = (row.format(**said._asdict()) for said in of(split))
            write(root / name.format(split=split), header, *rows)
        return root

    return lay_out


def kaldi(source="audio/{}.wav", give="data", **names):
    def lay_out(root):
        folders("audio")(root)
        for split in SPLITS:
            folder = root / "data" / names.get(split, split)
            write(folder / "wav.scp", *(f"{s.name} {source.format(s.name)}" for s in of(split)))
            write(folder / "text", *(f"{s.name}\t{s.text.upper()}\r" for s in of(split)))
            write(folder / "utt2spk", *(f"{s.name} {s.talker}" for s in of(split)))
            write(folder / "split2/1/wav.scp", "x audio/u1.wav")
        return root / give

    return lay_out


def recording(name, **more):
    sources = [{"type": "file", "channels": [0], "source": f"audio/{name}.wav"}]
    return {"id": name, "sources": sources, "sampling_rate": 8000, "duration": 9.0} | more


def supervision(said, start=0, duration=9.0):
    named = {"id": said.name, "recording_id": said.name, "text": said.text, "speaker": said.talker}
    return named | {"start": start, "duration": duration, "channel": 0}


def cut(said, **more):
    parts = {"supervisions": [supervision(said)], "recording": recording(said.name)}
    return {"id": f"{said.name}-0", "start": 0, "duration": 9.0, "type": "MonoCut"} | parts | more


def lhotse(name, kinds):
    items = {"cuts": cut, "supervisions": supervision, "recordings": lambda s: recording(s.name)}

    def lay_out(root):
        folders("audio")(root)
        for split in SPLITS:
            for kind in kinds.split():
                lines = (json.dumps(items[kind](said)) for said in of(split))
                write(root / "manifests" / name.format(kind=kind, split=split), *lines)
        return root / "manifests"

    return lay_out


def write_grid(path, tiers, form="long_textgrid", encoding="utf-8"):
    grid = textgrid.Textgrid(0, 9)
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
    grid.save(str(path), form, includeBlankSpaces=True)
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding)


def transcribed(pattern, tier, *options):
    def lay_out(root):
        for said in SAID:
            sound = write(root / pattern.format(**said._asdict()) / f"{said.name}.wav")
            if tier is None:
                write(sound.with_suffix(".lab"), said.text)
                continue
            tiers = {tier.format(said.talker): [(1, 2, said.text)], "phones": [(1, 2, "S")]}
            write_grid(sound.with_suffix(".TextGrid"), tiers, *options)
        return root

    return lay_out


HUB = "file_name,transcription,speaker_id"
LAYOUTS = {
    "split above talker": folders("{split}/{talker}/{text}"),
    "split below talker": folders("{talker}/{split}/{text}"),
    "split below word": folders("{talker}/{text}/{split}"),
    "other names": folders("{split}/{talker}/{text}", train="Training", dev="VAL", test="test set"),
    "split column": table(
        "manifest.csv", "path;text;talker;Split", "{name}.wav;{text};{talker};{split}"
    ),
    "subset column": table(
        "manifest.csv", "subset,path,text,talker", "{split},{name}.wav,{text},{talker}"
    ),
    "manifest of split folders": table("metadata.csv", HUB, "{split}/{name}.wav,{text},{talker}"),
    "metadata in each split": table_for_each(
        "{split}/metadata.csv", HUB, "{name}.wav,{text},{talker}"
    ),
    "metadata as JSON": table_for_each(
        "data/{split}/metadata.jsonl",
        "",
        '{{"file_name": "{name}.wav", "sentence": "{text}", "speaker": "{talker}"}}',
        "data/{split}",
    ),
    "a table for each split": table_for_each("{split}.csv", HUB, "{name}.wav,{text},{talker}", ""),
    "kaldi": kaldi(),
    "kaldi recipe": kaldi(give="", train="train_yesno", dev="train_dev", test="eval92"),
    "kaldi with sox": kaldi("/usr/bin/sox 'audio/{}.wav' -t wav -r 16k -b 16 - remix 1 |"),
    "kaldi with flac": kaldi("flac -c -d -s audio/{}.wav |"),
    "kaldi with two programs": kaldi(
        "sph2pipe -f wav -p audio/{}.wav | ffmpeg -i pipe:0 -ar 8000 -f wav - |"
    ),
    "lhotse": lhotse("test-corpus_{kind}_{split}.jsonl.gz", "recordings supervisions"),
    "lhotse in folders": lhotse("{split}/{kind}.jsonl", "recordings supervisions"),
    "lhotse cuts": lhotse("{split}_{kind}.jsonl.gz", "cuts recordings supervisions"),
    "tiers named for talkers": transcribed("{split}", "{}"),
    "folders named for talkers": transcribed("{split}/{talker}", "labels", "short_textgrid"),
    "aligner's tiers": transcribed("{split}", "{} - words", "long_textgrid", "utf-16"),
    "lab files": transcribed("{talker}/{split}", None),
}


@pytest.mark.parametrize("lay_out", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_words_talkers_and_splits(tmp_path, lay_out):
    path = lay_out(tmp_path)
    assert found(path) == SAID and load_corpus(path).skipped == []


def test_split_folders_are_not_talkers(tmp_path):
    assert found(folders("{split}/{text}")(tmp_path)) == [s._replace(talker=None) for s in SAID]
    write(tmp_path / "spare/stop/u5.wav")
    assert [name for name, _ in load_corpus(tmp_path).skipped] == ["spare/stop/u5.wav"]


@pytest.mark.parametrize(
    "names",
    [
        ["ana/train", "ana/test", "ana/bus"],
        ["ana/train", "ana/test"],
        ["Val/yes", "Dev/yes"],
        ["test/yes", "test/no"],
        ["test/yes", "Val/yes", "ana/yes"],
        ["ana/train one", "bo/test one"],
    ],
)
def test_a_word_or_a_talker_may_have_a_splits_name(tmp_path, names):
    for name in names:
        write(tmp_path / name / "1.wav")
    corpus = load_corpus(tmp_path)
    assert {f"{r.talker}/{r.text}" for r in corpus} == set(names) and not corpus.splits


def test_splits_below_words_that_have_their_names_are_still_found(tmp_path):
    for word in ("train", "test", "bus"):
        write(tmp_path / word / "train/a.wav")
        write(tmp_path / word / "test/b.wav")
    write(tmp_path / "stray.wav")
    assert {(name, split) for name, *_, split in found(tmp_path)} == {("a", "train"), ("b", "test")}


def test_the_studios_talkers_are_never_splits(tmp_path):
    assert set(load_takes(folders("{split}/{text}")(tmp_path)).talkers) == set(SPLITS)


def test_one_split_given_by_itself_is_a_whole_corpus(tmp_path):
    expected = [said._replace(split=None) for said in of("train")]
    data, manifests = LAYOUTS["kaldi"](tmp_path), LAYOUTS["lhotse"](tmp_path)
    assert found(data / "train") == found(data / "train/wav.scp") == expected
    for kind in ("recordings", "supervisions"):
        assert found(manifests / f"test-corpus_{kind}_train.jsonl.gz") == expected


def test_a_recording_that_is_also_held_out_is_not_trained_on(tmp_path):
    rows = ["a.wav,no,train", "b.wav,no,train", "./a.wav,no,TEST", "c.wav,no,dev", "c.wav,no,train"]
    for name in "abc":
        write(tmp_path / f"{name}.wav")
    corpus = load_corpus(write(tmp_path / "m.csv", "path,text,split", *rows))
    assert corpus.splits == {"train": ("b",), "dev": ("c",), "test": ("a",)}
    assert corpus.skipped[0] == ("line 2", "repeats line 4, which is in test")


@pytest.mark.parametrize("split", ["", "2", "other"])
def test_a_row_in_no_split_is_refused(tmp_path, split):
    write(tmp_path / "a.wav")
    write(tmp_path / "m.csv", "path,text,start,split", "a.wav,no,1,test", f"a.wav,no,2,{split}")
    with pytest.raises(AvsrError, match=f"line 3: the split is '{split}'"):
        load_corpus(tmp_path / "m.csv")


def test_kaldis_segments_cut_a_recording_and_its_gaps_are_named(tmp_path):
    write(tmp_path / "wav.scp", f"tape {write(tmp_path / 'my tape.wav')}", "lost gone.wav")
    write(tmp_path / "segments", "a tape 0.5 1.25", "b tape 2 -1", "c lost 0 1", "d tape 3 4")
    write(tmp_path / "text", "a one", "b two", "c six", "e ten")
    write(tmp_path / "utt2spk", *(f"{name} {name}" for name in "abcde"))
    assert spans(tmp_path) == [("one", None, 0.5, 1.25), ("two", None, 2, None)]
    assert load_corpus(tmp_path).skipped == [
        ("c", "no such file: gone.wav"),
        ("e", "e is not in the file segments"),
        ("d", "d is not in the file text"),
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("touch made.wav |", "commands are never run"),
        ("cat a.wav; touch made.wav |", "commands are never run"),
        ("sox a.wav -t wav - speed 0.9 |", "does more than convert"),
        ("ffmpeg -ss 5 -i a.wav -f wav - |", "does more than convert"),
        ("sph2pipe -t 1:2 a.wav |", "does more than convert"),
        ("sox a.wav a.wav -t wav - |", "does more than convert"),
        ("sph2pipe -f wav -c 2 a.wav |", "give each its own file"),
        ("sounds.ark:17", "inside an archive"),
    ],
)
def test_a_source_that_is_not_plainly_one_file_is_refused(tmp_path, monkeypatch, source, cause):
    monkeypatch.chdir(tmp_path)
    for name, line in {"a.wav": "", "wav.scp": f"u {source}", "text": "u yes"}.items():
        write(tmp_path / name, line)
    with pytest.raises(AvsrError, match=cause):
        load_corpus(tmp_path)
    assert sorted(os.listdir()) == ["a.wav", "text", "wav.scp"]


def test_a_cuts_supervisions_count_from_its_start_and_altered_cuts_are_named(tmp_path):
    first, second, *_ = SAID
    folders("audio")(tmp_path)
    cuts = [
        cut(first, start=2, supervisions=[supervision(first, 0.5, 1), supervision(second, 3, 2)]),
        cut(second),
        cut(first, recording=recording("u1", transforms=[{"name": "Speed"}])),
        {"id": "mixed", "tracks": [{"cut": cut(first)}], "type": "MixedCut"},
    ]
    path = write(tmp_path / "mine.jsonl", *map(json.dumps, cuts))
    assert spans(path) == [
        ("turn left", "ana", 2.5, 3.5),
        ("sí", "bo", 5, 7),
        ("sí", "bo", None, None),
    ]
    assert [place for place, _ in load_corpus(path).skipped] == ["line 3", "line 4"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("wav.scp", "u a.wav", "no file named text"),
        ("metadata.jsonl", '{"file_name": "a.wav"}', "needs the columns path and text"),
        ("supervisions.jsonl", "{}", "needs its manifest of recordings"),
        ("cuts.jsonl", '{"id": "a", "sta', "line 1: is not one whole JSON object"),
        ("cuts.jsonl", '{"id": "a"}', "line 1: is not a cut"),
        ("metadata.csv", "file_name,age\na.wav,3", "needs a header row with the columns"),
        ("a.TextGrid", "not a grid", "a.TextGrid: cannot be read as a TextGrid"),
        ("a.lab", "0 100 sil\n100 900 yes", "has times"),
    ],
)
def test_a_broken_listing_is_refused_with_the_cause(tmp_path, name, content, cause):
    write(tmp_path / "a.wav")
    write(tmp_path / name, content)
    with pytest.raises(AvsrError, match=cause):
        load_corpus(tmp_path)


def test_a_tier_of_words_is_cut_at_its_pauses_unless_there_are_utterances(tmp_path):
    words = [(0.1, 0.5, "turn"), (0.5, 0.6, "sp"), (0.6, 1, "left"), (1, 3, "sil"), (3, 4, "stop")]
    grid = write(tmp_path / "a.mp4").with_suffix(".TextGrid")
    write_grid(grid, {"words": words, "stress": [(0, 1, "H")]})
    assert spans(tmp_path) == [("turn left", None, 0, 1.25), ("stop", None, 3, 4)]
    write_grid(grid, {"words": words, "Sentence": [(0, 5, "Turn left, stop.")]})
    assert spans(tmp_path) == [("turn left stop", None, 0, 5)]


def test_notes_beside_folders_of_words_do_not_replace_their_labels(tmp_path):
    folders("{talker}/{text}")(tmp_path)
    write(tmp_path / "metadata.csv", "talker,age", "ana,30")
    for said in SAID:
        grid = tmp_path / said.talker / said.text / f"{said.name}.TextGrid"
        write_grid(grid, {"words": [(1, 2, said.text.replace("stop", "misheard"))]})
    assert found(tmp_path) == [said._replace(split=None) for said in SAID]
