import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

import run
from tools import pythons


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The commands that run.py would run; one with FAIL in it fails."""
    made = []

    def python(*arguments, folder=None):
        made.append(" ".join(arguments))
        return int("FAIL" in made[-1])

    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).write_text("")
    for name in ("ROOT", "VENV", "PROGRAMS"):
        monkeypatch.setattr(run, name, tmp_path)
    monkeypatch.setattr(run, "python", python)
    monkeypatch.setattr(run, "make_environment", lambda: None)
    monkeypatch.setattr(run, "ONE_THREAD", {})
    return made


def test_it_needs_only_the_standard_library(tmp_path):
    command = [sys.executable, "-S", run.__file__, "--help"]
    assert "refresh" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_it_installs_only_when_the_requirements_change(calls, tmp_path):
    run.prepare()
    run.prepare()
    assert len(calls) == 2
    (tmp_path / "requirements.txt").write_text("numpy")
    run.prepare()
    assert calls[2:] == calls[:2]


def test_a_failed_installation_is_tried_again(calls, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(SystemExit):
        broken.setattr(run, "python", lambda *_: 1)
        run.prepare()
    run.prepare()
    assert len(calls) == 2


def test_one_failing_check_fails_the_test_task(calls):
    assert run.test([]) == 0
    assert run.test(["FAIL"]) == 1


def test_refresh_writes_nothing_when_it_must_refuse_or_only_check(calls):
    assert run.refresh(["FAIL", "--all"]) == 1
    assert run.refresh(["--check"]) == 0
    assert calls == ["-m tools.book.refresh FAIL --dry-run", "-m tools.results --check"]


LINUX = {
    "version": [3, 12],
    "standard": True,
    "platform": "linux-x86_64",
    "machine": "x86_64",
    "macos": "",
    "ensurepip": True,
}


def machine_with(monkeypatch, **changes):
    """Pretend that these Pythons, each differing so from `LINUX`, are all that there are."""
    found = {name: {**LINUX, "executable": name, **change} for name, change in changes.items()}
    monkeypatch.setattr(pythons, "_candidates", lambda: [["gone"], *([name] for name in found)])
    monkeypatch.setattr(pythons, "describe", lambda command: found.get(command[0]))


def test_the_supported_versions_are_those_that_pip_accepts():
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    accepted = SpecifierSet(project["requires-python"]).filter(f"3.{n}" for n in range(30))
    assert list(accepted) == [
        f"3.{n}" for n in range(30) if not pythons.fault(LINUX | {"version": [3, n]})
    ]


def test_a_suitable_python_is_found_behind_unsuitable_ones(monkeypatch):
    arm = {"macos": "15.1", "machine": "arm64"}
    machine_with(monkeypatch, old={"version": [3, 9]}, intel={"macos": "15.1"}, arm=arm)
    assert pythons.find_python(run.preference) == "arm"


@pytest.mark.parametrize("minors", [(12, 14, 15), (14, 15), (15, 16), (16, 10)])
def test_a_python_without_the_peers_or_the_pins_is_the_last_choice(monkeypatch, minors):
    machine_with(monkeypatch, **{f"3.{minor}": {"version": [3, minor]} for minor in minors[::-1]})
    assert pythons.find_python(run.preference) == f"3.{minors[0]}"


@pytest.mark.parametrize(("minor", "pinned"), [(14, True), (15, False)])
def test_a_python_newer_than_the_pins_is_not_held_to_them(calls, monkeypatch, minor, pinned):
    monkeypatch.setattr(run, "describe", lambda _: {"version": [3, minor]})
    run.prepare()
    assert ("requirements.txt" in calls[0]) == pinned


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": [3, 9]}, "is version 3.9"),
        ({"standard": False}, "64-bit"),
        ({"platform": "win-arm64"}, "the x64 build"),
        ({"macos": "14.2"}, "Intel"),
        ({"macos": "13.6", "machine": "arm64"}, "needs 14"),
        ({"ensurepip": False}, "python3.12-venv"),
    ],
)
def test_with_no_suitable_python_it_says_what_to_install(monkeypatch, change, cause):
    machine_with(monkeypatch, only=change)
    with pytest.raises(SystemExit, match=f"only .*{cause}.*\nInstall Python 3.13"):
        pythons.find_python(run.preference)


@pytest.fixture
def venv(monkeypatch, tmp_path):
    monkeypatch.setattr(run, "PROGRAMS", tmp_path / run.PROGRAMS.name)
    monkeypatch.setattr(run, "VENV", tmp_path)
    (tmp_path / "installed.sha256").write_text("as before")
    return tmp_path


def test_an_environment_whose_python_has_gone_is_made_again_once(venv, capsys, monkeypatch):
    call = subprocess.call  # installing pip would take seconds
    monkeypatch.setattr(subprocess, "call", lambda words: call([*words, "--without-pip"]))
    (venv / "pyvenv.cfg").write_text("home = /gone")
    run.make_environment()
    assert "no longer runs" in capsys.readouterr().out
    assert not (venv / "installed.sha256").exists()
    (run.PROGRAMS / "pip").touch()
    run.make_environment()
    assert capsys.readouterr().out == ""


def test_a_folder_that_is_no_environment_is_not_cleared(venv):
    with pytest.raises(SystemExit, match="Move it away"):
        run.make_environment()
    assert (venv / "installed.sha256").exists()
