import io
import json
import pickle
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from avsr_lib.errors import AvsrError
from avsr_lib.fusion.lda import FrameLDA
from avsr_lib.recognition.model_file import read_model, write_model

PARTS = {"weights": np.arange(600.0).reshape(20, 30), "lda": FrameLDA(3, context=(-1, 0))}


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "m.avsr", PARTS)
    return tmp_path / "m.avsr"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    description = json.loads(members["model.json"])
    change(description, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            archive.writestr(name, content)


def test_every_kind_of_value_comes_back_with_its_type(tmp_path):
    parts = {
        "plain": [None, True, 3, 0.1, -np.inf, "één", (1, [2]), {(1, 2): "a", "tuple": 1}],
        "scalars": [np.float32(0.1), np.float64(np.inf), np.int64(2), np.str_("a"), np.True_],
        "arrays": [np.eye(2, dtype=np.float32), np.array(["二", "b"]), np.zeros((0, 2), int)],
        "objects": np.array([["a", None]], object),
    }
    write_model(tmp_path / "m", parts)
    assert repr(read_model(tmp_path / "m", dict)) == repr(parts)


def test_a_setting_added_since_the_file_was_written_gets_its_default(path):
    rewrite(path, lambda file, _: file["model"]["lda"]["settings"].pop("shrinkage"))
    assert read_model(path, dict)["lda"].get_params() == PARTS["lda"].get_params()
    assert b"avsr_lib" not in path.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file, _: file.update(version=4), "format 4, but .* up to format 3; upgrade"),
        (lambda file, _: file.update(format="other"), "is not a model"),
        (lambda file, _: file.update(version="one"), "damaged"),
        (lambda file, _: file["model"]["lda"].update({"class": "new"}), "'new'.* upgrade"),
        (lambda file, _: file["model"]["lda"]["settings"].update(new=1), "'frame lda'.* upgrade"),
        (lambda _, members: members.popitem(), "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(path, change, cause):
    rewrite(path, change)
    with pytest.raises(AvsrError, match=f"m.avsr: .*{cause}"):
        read_model(path, dict)


def test_random_damage_gives_the_same_model_or_a_clear_error(path):
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for at in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:at])
        with pytest.raises(AvsrError, match="damaged|not a model"):
            read_model(path, dict)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            parts = read_model(path, dict)
        except AvsrError:
            continue
        assert repr(parts) == repr(PARTS)


def test_nothing_in_a_file_is_run(path, tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.save(pickled := io.BytesIO(), np.array([trap]), allow_pickle=True)
    for change in (
        lambda _, members: members.update({list(members)[-1]: pickled.getvalue()}),
        lambda file, _: file["model"]["lda"].update({"class": "os.system"}),
        lambda _, members: members.update(
            {"machines.skops": skops.io.dumps([FunctionTransformer(Path.touch)])}
        ),
    ):
        write_model(path, PARTS)
        rewrite(path, change)
        with pytest.raises(AvsrError):
            read_model(path, dict)
    path.write_bytes(pickle.dumps(trap))
    with pytest.raises(AvsrError, match="is not a model"):
        read_model(path, dict)
    assert not trap.path.exists()


def test_a_failed_write_leaves_the_earlier_model(path, monkeypatch):
    before = path.read_bytes()
    with pytest.raises(AvsrError, match="cannot hold a bytes"):
        write_model(path, {"part": b"1"})

    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", disk_full)
    with pytest.raises(AvsrError, match="No space left"):
        write_model(path, PARTS)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_another_programs_archive_is_never_replaced(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("model.json", '{"format": "layers-model"}')
    with pytest.raises(AvsrError, match="exists, and is not a model"):
        write_model(tmp_path / "a.zip", PARTS)


def npy_header(shape):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


@pytest.mark.parametrize("claim", ["zeros", "header", "zeros under a false size"])
def test_an_array_that_would_not_fit_in_memory_is_damage(path, claim):
    with zipfile.ZipFile(path) as archive:
        description, name = archive.read("model.json"), archive.namelist()[1]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", description)
        content = (
            npy_header((10**12,)) if claim == "header" else npy_header((10**7,)) + bytes(8 * 10**7)
        )
        archive.writestr(name, content, zipfile.ZIP_DEFLATED, 1)
        if claim.endswith("false size"):
            archive.getinfo(name).file_size = 1000
    tracemalloc.start()
    with pytest.raises(AvsrError, match="damaged"):
        read_model(path, dict)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_a_true_model_with_a_large_blank_array_opens(tmp_path):
    write_model(tmp_path / "m", {"blank": np.zeros(3 * 10**6)})
    assert read_model(tmp_path / "m", dict)["blank"].shape == (3 * 10**6,)
