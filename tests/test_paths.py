import errno
import os
import tempfile
from types import SimpleNamespace

import pytest

from avsr_lib.corpora.archives import staging
from avsr_lib.errors import AvsrError
from avsr_lib.paths import scratch_folder
from avsr_lib.recognition.model_file import write_model


@pytest.mark.parametrize(
    "write", [lambda at: write_model(at / "m.avsr", {}), lambda at: staging(at).__enter__()]
)
def test_a_folder_that_windows_protects_is_refused_at_once(write, tmp_path, monkeypatch):
    """There `os.access` allows what is then denied, and `tempfile` tries name after name."""
    attempts = []

    def deny(*arguments):
        attempts.append(arguments)
        assert len(attempts) < 10
        raise PermissionError(errno.EACCES, "Access is denied")

    windows = SimpleNamespace(**vars(os) | {"name": "nt", "open": deny, "mkdir": deny})
    with monkeypatch.context() as patch, pytest.raises(AvsrError, match="Access is denied"):
        patch.setattr(tempfile, "_os", windows)
        patch.setattr(os, "mkdir", deny)
        write(tmp_path)


def test_a_scratch_folder_goes_even_after_an_error(tmp_path):
    with pytest.raises(KeyError), scratch_folder(tmp_path) as folder:
        (folder / "file").touch()
        raise KeyError
    assert not list(tmp_path.iterdir())
