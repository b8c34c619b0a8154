"""Other processes, and a Dask cluster on loopback, give what one process gives."""

import os
import shutil
import socket
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky import get_reusable_executor
from typer.testing import CliRunner

from avsr_lib import cluster
from avsr_lib.cli.app import app
from avsr_lib.cli.options import workers
from avsr_lib.conditions.condition import CLEAN, Condition
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.conditions import sweep
from avsr_lib.evaluation.experiment import Experiment
from avsr_lib.evaluation.runner import run_folds
from avsr_lib.parallel import parallel_map
from tests.small_corpus import write_small_corpus, write_sound

# Even with no dashboard, the scheduler and the workers each serve HTTP.
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}
QUIET = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def running(shared):
    environment = {"AVSR_CACHE": str(shared / "cache")}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, env=environment, **LOOPBACK, **QUIET
    ) as started:
        yield started


@pytest.fixture
def address(running, shared, monkeypatch):
    """The cluster's address. Each test starts from an empty cache."""
    monkeypatch.setenv("AVSR_CACHE", str(shared / "cache"))
    shutil.rmtree(shared / "cache", ignore_errors=True)
    running.wait_for_workers(2)
    return running.scheduler_address


@dataclass(frozen=True)
class Fatal(Condition):
    """A condition that kills the first worker to use it, unless ``fuse`` is gone."""

    fuse: str = ""

    def __call__(self, clip):
        try:
            os.rmdir(self.fuse)
        except FileNotFoundError:
            return super().__call__(clip)
        distributed.get_worker()  # raises, rather than ending pytest, anywhere but on a worker
        os._exit(1)


def process_id(_):
    return os.getpid()


def test_the_command_prints_the_same_however_the_work_is_shared(
    address, shared, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # the workers' folder is another, and the paths are relative
    write_small_corpus(Path("words"))
    write_sound(Path("hum.wav"), np.random.default_rng(0).normal(0, 0.1, 16_000))
    words = ["evaluate", "words", "--system=hmm", "--noise=hum.wav", "--snr=0,10,clean", "--json"]

    def printed(option):
        shutil.rmtree(shared / "cache", ignore_errors=True)
        return CliRunner().invoke(app, [*words, option], catch_exceptions=False).stdout

    alone = printed("--jobs=1")
    assert '"noise": "hum.wav"' in alone
    assert printed(f"--scheduler={address}") == alone
    get_reusable_executor().shutdown()  # joblib's earlier processes have another AVSR_CACHE
    assert printed("--jobs=2") == alone


def test_even_one_task_is_sent_to_the_cluster(address):
    with workers(None, address):
        assert list(parallel_map(process_id, [0], description="")) != [os.getpid()]


def test_one_job_stays_in_this_process(address):
    with workers(None, address):
        assert list(parallel_map(process_id, [0], description="", jobs=1)) == [os.getpid()]


def test_a_lost_worker_changes_no_prediction(address, shared, tmp_path, monkeypatch):
    fuse = tmp_path / "fuse"
    conditions = (*sweep("white", [0, 10]), Fatal("white", 5, fuse=str(fuse)), CLEAN)
    experiment = Experiment(
        str(write_small_corpus(tmp_path / "words")), "hmm", None, "talkers", conditions
    )
    expected = experiment.run(jobs=1)
    shutil.rmtree(shared / "cache")
    fuse.mkdir()
    # An experiment would keep a test's own class in this process, where no worker can be lost.
    monkeypatch.setattr(
        "avsr_lib.evaluation.experiment.run_folds",
        lambda *arguments, keys, jobs: run_folds(*arguments, keys=keys),
    )
    with workers(None, address):
        pd.testing.assert_frame_equal(experiment.run(), expected)
    assert not fuse.exists()


def test_a_worker_that_does_not_share_the_work_is_named(address, tmp_path, monkeypatch):
    def refusal(*files):
        with pytest.raises(AvsrError, match="the worker at tcp://127.0.0.1") as caught:
            workers(None, address, files).__enter__()
        return str(caught.value)

    assert refusal(tmp_path / "unseen.wav").endswith(f"cannot see {tmp_path / 'unseen.wav'}")
    monkeypatch.setenv("AVSR_CACHE", str(tmp_path))
    assert "set AVSR_CACHE to one shared folder" in refusal()
    monkeypatch.setattr(cluster, "source_fingerprint", lambda: "edited")
    assert "another version of the library" in refusal()


def one_line(*words):
    with pytest.raises(AvsrError) as caught:
        CliRunner().invoke(app, ["evaluate", "builtin", *words], catch_exceptions=False)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_scheduler_that_does_not_answer_gives_one_line(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert one_line("--scheduler", address) == f"{address}: no Dask scheduler answers there"
        assert "--jobs is for this machine" in one_line("--scheduler", address, "--jobs=2")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert 'pip install "dask[distributed]"' in one_line("--scheduler", address)


def test_a_cluster_with_no_workers_gives_one_line(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 2)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK, **QUIET) as empty:
        assert "has no workers" in one_line("--scheduler", empty.scheduler_address)


def test_a_lost_scheduler_gives_one_line():
    threads = {"processes": False, "protocol": "tcp", "n_workers": 1, "threads_per_worker": 2}
    with (
        distributed.LocalCluster(**threads, **LOOPBACK, **QUIET) as doomed,
        pytest.raises(AvsrError, match="the scheduler was lost"),
        workers(None, doomed.scheduler_address),
    ):
        for _ in parallel_map(time.sleep, [0, 1, 1, 1], description=""):
            doomed.close()


def test_a_killed_process_gives_one_line():
    with pytest.raises(AvsrError, match="fewer --jobs"), workers(2, None):
        list(parallel_map(os._exit, [1, 1], description=""))
