import numpy as np
import pytest

from avsr_lib.corpora import read_lexicon
from avsr_lib.errors import AvsrError
from avsr_lib.hmm import SILENCE, VISEME_OF, PhoneHMM, SentenceHMM, pronunciations
from avsr_lib.hmm.lexicon import _cmudict
from avsr_lib.hmm.phone_set import VISEMES, nearest_phone

WORDS = {"bee": "B IY", "may": "M EY", "see": "S IY", "so": "S OW", "oboe": "OW B OW"}
MEANS = dict(zip([SILENCE, "B", "M", "S", "IY", "EY", "OW"], 4 * np.eye(7), strict=True))


def said(phones, rng):
    """Frames for some phones between silences, and the length of each."""
    names = [SILENCE, *phones.split(), SILENCE]
    lengths = rng.integers(7, 12, len(names))
    frames = np.repeat([MEANS[name] for name in names], lengths, axis=0)
    return frames + 0.5 * rng.normal(size=frames.shape), lengths


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list(WORDS)[:4], 1 + n % 3)) for n in range(40)]
    texts += ["oboe"] * 3
    return [said(" ".join(map(WORDS.get, text.split())), rng)[0] for text in texts], texts


@pytest.fixture(scope="module")
def model(data):
    return PhoneHMM().fit(*data)


def test_words_share_the_states_of_their_phones(model):
    bee, see = (model.tying[model.models_.topology.states_of(word)] for word in ("bee", "see"))
    assert bee[3:].tolist() == see[3:].tolist() and not set(bee[:3]) & set(see[:3])


def test_whole_words_answer_the_same_questions_as_phones(data, model):
    whole = SentenceHMM().fit(*data)
    for hmm in (whole, model):
        assert hmm.tying.shape == hmm.models_.topology.stay.shape
        assert set(hmm.tying) == set(range(hmm.n_tied_states)) and hmm.added_words == ()
    assert model.n_tied_states == 3 * len(MEANS) < len(model.tying)
    assert whole.n_tied_states == len(whole.tying)
    assert (whole.open_vocabulary, model.open_vocabulary) == (False, True)
    assert model.with_words({"same": ""}).added_words == ("same",)
    with pytest.raises(AvsrError, match="knows whole words"):
        whole.with_words({"same": ""})
    with pytest.raises(AvsrError, match="no model was trained for: same"):
        whole.with_words({"same": ""}, in_grammar=False).network("same bee")


def test_only_whole_words_refuse_a_grammar_with_a_word_never_said():
    PhoneHMM("bee|same").check_transcripts(["bee"])
    with pytest.raises(AvsrError, match="no model was trained for: same"):
        SentenceHMM("bee|same").check_transcripts(["bee"])


def test_a_word_never_said_is_recognised_and_its_phones_are_timed(model):
    x, lengths = said("S EY M B IY", np.random.default_rng(1))
    wider = model.with_words({"same": "", "bay": ()})
    assert wider.predict([x])[0] == "same bee" != model.predict([x])[0]
    phones = wider.phone_segments(wider.align([x], ["same bee"])[0])
    assert [p.word for p in phones] == [SILENCE, "S", "EY", "M", "B", "IY", SILENCE]
    np.testing.assert_allclose([p.end for p in phones], np.cumsum(lengths), atol=2)


def test_a_phone_never_said_borrows_the_nearest(model):
    wider = model.with_words({"pea": "", "zee": "z iy1"})
    states = {w: wider.tying[wider.models_.topology.states_of(w)].tolist() for w in wider.lexicon_}
    assert states["pea"] == states["bee"] and states["zee"] == states["see"]
    x, lengths = said("B IY S IY", np.random.default_rng(1))
    phones = wider.spoken_phones(wider.align([x], ["pea zee"])[0])
    assert [p.word for p in phones] == ["P", "IY", "Z", "IY"]
    np.testing.assert_allclose([p.end for p in phones], np.cumsum(lengths)[1:-1], atol=2)


def test_visemes_cannot_tell_words_that_look_alike(data):
    model = PhoneHMM(units="visemes", lexicon={"me": ""}).fit(*data)
    bee, me = (model.tying[model.models_.topology.states_of(word)] for word in ("bee", "me"))
    assert bee.tolist() == me.tolist() and "bilabial" in model.phones_.topology.words


def test_words_of_no_lexicon_are_modelled_by_their_letters(data):
    names = {"bee": "би", "may": "мэ", "see": "си", "so": "со", "oboe": "7"}
    X, texts = data[0], [" ".join(map(names.get, text.split())) for text in data[1]]
    model = PhoneHMM().fit(X, texts).with_words({"сэм": ""})
    assert model.predict([said("S EY M", np.random.default_rng(2))[0]])[0] == "сэм"
    with pytest.raises(AvsrError, match="cannot pronounce 'жэм'"):
        model.with_words({"жэм": ""})


def test_given_slots_place_a_new_word_and_inferred_ones_take_it_anywhere():
    texts = ["bee may", "see so"]
    placed = PhoneHMM("bee|see may|so|same", {"bay": ""}).fit_text(texts).grammar_
    assert placed.slots == (("bee", "see"), ("may", "so", "same"))
    for grammar in (None, "loop", "2"):
        assert PhoneHMM(grammar, {"bay": ""}).fit_text(texts).grammar_.allows(["bay", "bay"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"units": "letters"}, "phones or visemes"),
        ({"beam": 0}, "above 0"),
        ({"order": -1}, "whole number"),
        ({"lexicon": {"x": "EKS"}}, "'EKS' is no phone"),
        ({"lexicon": {f"w{n}": "" for n in range(1000)}}, "1,000 words"),
    ],
)
def test_wrong_settings_are_refused_from_the_text_alone(settings, message):
    with pytest.raises(AvsrError, match=message):
        PhoneHMM(**settings).check_transcripts(["bee"])


def test_the_phone_set_is_cmudicts():
    used = set(" ".join(" ".join(found) for found in _cmudict().values()).split())
    assert {phone.rstrip("012") for phone in used} == set(VISEME_OF)
    assert sum(map(len, VISEMES.values())) == 39
    assert all(nearest_phone(phone, VISEME_OF) == phone for phone in VISEME_OF)
    assert pronunciations("z") == ("Z IY", "Z EH D") and pronunciations("zzyzxq") == ()


@pytest.mark.parametrize(
    "text",
    [
        "zed Z EH D\nzed Z IY\nten\n",
        "sep=,\nzed,Z EH D,Z IY\nten,,\n",
        "zed\tZ EH D\tZ IY\nten\n",
        "zed,Z,EH,D\nzed Z\tIY\nten\n",
        ";;; a comment\r\nZED  Z EH1 D # British\r\nZED(2)\tZ IY1\r\n\r\nTen",
        '\ufeff"zed","z eh d"\nzed;Z IY\n,\nten,\n',
    ],
)
def test_a_lexicon_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    assert read_lexicon(tmp_path / "words") == {"zed": ("Z EH D", "Z IY"), "ten": ()}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ten\nzed ZEHD", "line 2: 'ZEHD' is no phone"),
        ("zed Z EH D".encode("utf-16"), "UTF-8"),
        (b"plan b", "line 1: 'plan b' looks like a phrase"),
        (b"SAY AH", "looks like a phrase"),
        (b"plan b,P L AE N B IY", "looks like a phrase"),
        (b"plan b P L AE N B IY", "looks like a phrase"),
        (b"# nothing\n", "has no words"),
    ],
)
def test_a_faulty_lexicon_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "words").write_bytes(content)
    with pytest.raises(AvsrError, match=message):
        read_lexicon(tmp_path / "words")


def test_a_word_may_be_one_phone_or_have_no_vowel(tmp_path):
    (tmp_path / "words").write_text("a,AH,EY\nowe OW1\nhmm HH M\nbzz=B Z")
    expected = {"a": ("AH", "EY"), "owe": ("OW",), "hmm": ("HH M",), "bzz": ("B Z",)}
    assert read_lexicon(tmp_path / "words") == expected
