import unicodedata

import pytest

from avsr_lib import AvsrError, load_corpus
from avsr_lib.studio.folder import StudioFolder, take_id
from tests.media_files import tone, write_media
from tests.studio_client import contents


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    return StudioFolder(tmp_path / "mine")


def record(folder, word):
    hertz = 200 + len(contents(folder.root))
    return folder.add_take(
        word, write_media(folder.root.with_name("a.wav"), None, tone(0.2, hertz=hertz))
    )


@pytest.mark.parametrize(
    ("typed", "word", "name"),
    [
        (" Yes! ", "yes", "yes"),
        ("lights  on", "lights-on", "lights-on"),
        (unicodedata.normalize("NFD", "Café"), "café", "café"),
        ("はい", "はい", "はい"),
        ("ｎｏ\u200b", "no", "no"),
        (".hidden.", "hidden", "hidden"),
        ("CON", "con", "(con)"),
        ("nul.txt", "nul.txt", "(nul.txt)"),
        ("Thumbs.db", "thumbs.db", "(thumbs.db)"),
        ("r&b's", "r&b's", "r&b's"),
    ],
)
def test_the_corpus_reads_back_the_word_that_was_typed(folder, typed, word, name):
    folder.add_words(typed)
    assert record(folder, word) == folder.root / "me" / name / "1.wav"
    assert list(load_corpus(folder.root).vocabulary) == folder.words([]) == [word]


@pytest.mark.parametrize(
    "typed",
    ["..", "../up", "a/b", "a\\b", "a／b", "c:x", "<b>no</b>", "a*", "x" * 41, "a\x80b", "a\ud800"],
)
def test_what_cannot_be_a_folder_is_refused_with_the_rest_of_its_list(folder, typed):
    for change in (lambda: folder.add_words(f"fine, {typed}"), lambda: folder.set_talker(typed)):
        with pytest.raises(AvsrError):
            change()
    assert not contents(folder.root)


def test_words_that_one_system_would_merge_are_one_word_or_refused(folder):
    folder.add_words("Straße, STRAßE")
    with pytest.raises(AvsrError, match="share a folder"):
        folder.add_words("strasse")
    assert folder.words([]) == ["straße"]


def test_prompts_go_round_by_round_and_fill_gaps_first(folder):
    folder.add_words("yes, no")
    folder.set_rounds(3)
    prompts = []
    while prompt := folder.next_prompt():
        prompts.append(prompt)
        record(folder, prompt[0])
    assert prompts == [(word, turn) for turn in (1, 2, 3) for word in ("yes", "no")]
    folder.delete(folder.takes()[:1])
    assert folder.next_prompt() == ("no", 3)
    folder.set_talker("Ana")
    assert folder.next_prompt() == ("yes", 1)


def test_a_restored_take_replaces_nothing_and_keeps_its_sound_file(folder):
    folder.add_words("yes")
    sound = record(folder, "yes")
    sound.with_suffix(".mp4").write_bytes(b"its video")
    before = sound.read_bytes()
    folder.remove_word("yes")
    assert folder.corpus() is None and folder.words([]) == []
    folder.add_words("yes")
    assert record(folder, "yes") == sound
    newer = sound.read_bytes()
    folder.restore(*folder.deleted())
    assert contents(sound.parent) == {"1.wav": newer, "2.wav": before, "2.mp4": b"its video"}
    assert not folder.deleted()


def warnings(folder):
    return {take.name: folder.settings()["warnings"].get(take_id(take)) for take in folder.takes()}


def test_a_renamed_word_keeps_its_place_and_everyones_takes_with_their_marks(folder):
    folder.add_words("yse, no")
    deleted, marked, _ = (record(folder, word) for word in ("yse", "yse", "no"))
    folder.mark(deleted, "too soft")
    folder.mark(marked, "too loud")
    folder.delete([take for take in folder.takes() if take.path == deleted])
    write_media(folder.root / "Ana" / "YSE" / "7.wav", None, tone(0.2))
    sounds = {content for name, content in contents(folder.root).items() if name.endswith(".wav")}
    folder.rename_word("yse", " Con! ")
    (deletion,) = folder.deleted()
    for _ in range(2):
        folder.restore(deletion)
    assert folder.words(folder.takes()) == ["con", "no"]
    assert warnings(folder) == {
        "Ana/(con)/7": None,
        "me/(con)/1": "too soft",
        "me/(con)/2": "too loud",
        "me/no/1": None,
    }
    assert {take.path.read_bytes() for take in folder.takes()} == sounds
    assert not list(folder.root.rglob("yse"))


@pytest.mark.parametrize("text", ["No", "", "a, b", "../up", "strasse"])
def test_a_spelling_that_is_taken_or_is_not_one_word_renames_nothing(folder, text):
    folder.add_words("yes, no, straße")
    record(folder, "yes")
    before = contents(folder.root)
    with pytest.raises(AvsrError):
        folder.rename_word("yes", text)
    assert contents(folder.root) == before


def test_new_takes_join_a_corpus_in_its_own_spelling_and_a_copy_is_refused(folder):
    old = write_media(folder.root / "Ana" / "YES" / "7.wav", None, tone(0.2))
    assert record(folder, "yes") == old.with_name("8.wav")
    with pytest.raises(AvsrError, match="already a take"):
        folder.add_take("yes", old)


def test_damaged_settings_lose_no_take(folder):
    folder.add_words("yes")
    record(folder, "yes")
    (folder.hidden / "settings.json").write_text('{"words": ["y')
    assert folder.next_prompt() == ("yes", 2)


def test_a_manifests_recordings_are_left_alone(folder):
    write_media(folder.root / "a.wav", None, tone(0.2))
    (folder.root / "manifest.csv").write_text("path,text\na.wav,yes\n")
    before = contents(folder.root)
    for change in (lambda: folder.delete(folder.takes()), lambda: record(folder, "yes")):
        with pytest.raises(AvsrError, match="manifest.csv"):
            change()
    assert contents(folder.root) == before
