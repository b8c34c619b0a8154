"""The recorded rooms and second talkers that tests use, each in two sets that share nothing."""

import functools
from pathlib import Path

from avsr_lib.corpora.grid_archives import sentence_files
from avsr_lib.corpora.splits import stored_list
from avsr_lib.errors import MissingCorpusError
from avsr_lib.paths import corpora_folder

#: Impulse responses under ``AVSR_DATA/rooms``. Settings are chosen in the ``-train`` rooms.
RECORDED_ROOMS = {
    "recorded": (
        "arroyo_house_living_room_close_a",
        "arroyo_house_living_room_mid_a",
        "arroyo_house_living_room_far_a",
        "college_house_foyer_stairwell",
        "college_house_master_bedroom",
    ),
    "recorded-train": (
        "college_house_master_bathroom",
        "college_house_office",
        "colonial_bedroom_mid_treatment",
        "colonial_bedroom_no_treatment",
    ),
}

#: GRID's talkers whose listed sentences are mixed in as a noise.
SECOND_TALKERS = {
    "second-talker": ("s3", "s5", "s26", "s30", "s33", "s34"),
    "second-talker-train": ("s2", "s4"),
}


def room_files(name: str) -> list[Path]:
    """Return the impulse responses of one of `RECORDED_ROOMS`."""
    paths = [corpora_folder() / "rooms" / f"{room}.wav" for room in RECORDED_ROOMS[name]]
    for path in paths:
        if not path.is_file():
            raise MissingCorpusError(f"{path}: this recorded room is not there")
    return paths


def talker_files(name: str) -> list[Path]:
    """Return the sentences of one of `SECOND_TALKERS`."""
    root = corpora_folder() / "grid"
    return [path for talker in SECOND_TALKERS[name] for path in _sentences(root / talker)]


@functools.cache
def _sentences(folder: Path) -> list[Path]:
    found = sentence_files(folder) if folder.is_dir() else {}
    listed = [name.split("/") for name in stored_list("grid-talkers/sentences")]
    codes = [code for talker, code in listed if talker == folder.name]
    if missing := [code for code in codes if code not in found]:
        raise MissingCorpusError(f"{folder}: the second talker's {missing[0]} is not there")
    return [found[code] for code in codes]
