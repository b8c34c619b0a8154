"""The table of results: the conditions that it needs run, and a row for each item in each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from avsr_lib.audio.noise_sources import noise_source
from avsr_lib.conditions.condition import Condition
from avsr_lib.conditions.interference import RECORDED_ROOMS
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.metrics import resampling_unit
from avsr_lib.evaluation.protocols import Fold, holds_out_talkers

#: Columns with a value for each test item: one set of them, or one for each variant of a system.
Answers = Sequence[Mapping[str, Any]]


def conditions_to_run(conditions: Iterable[Condition], streams: str) -> dict[Condition, Condition]:
    """Map the conditions that a system of these streams can tell apart to their `checked` forms."""
    to_run = {seen: checked(seen) for seen in (each.seen_by(streams) for each in conditions)}
    if any(isinstance(condition.snr, tuple) for condition in to_run):
        raise AvsrError("a test needs one SNR in each condition; sweep gives a list of them")
    return to_run


def checked(condition: Condition) -> Condition:
    """Refuse a condition whose files cannot be read, or return it with their full paths.

    A worker has its own working folder. Recorded noises and rooms keep their names.
    """
    if condition.speed is not None or condition.sound is not None:
        raise AvsrError(
            "a condition's speed and sound are for a system's training copies; "
            "to test without the sound, choose the streams 'video'"
        )
    for path in (*condition.noise_files[:1], *condition.room_files):
        noise_source(path)
    if condition.room_files and condition.room not in RECORDED_ROOMS:
        condition = replace(condition, room=str(condition.room_files[0].absolute()))
    file = condition.noise_file
    is_named = condition.for_training().noise != condition.noise
    return replace(condition, noise=str(file.absolute())) if file and not is_named else condition


def result_rows(
    folds: Sequence[Fold],
    found: Sequence[Mapping[Condition, Answers]],
    conditions: Iterable[Condition],
    streams: str,
) -> pd.DataFrame:
    """Return the rows of `Experiment.run`, from each fold's answers in `conditions_to_run`."""
    tables = [
        _item_rows(fold, condition).assign(**columns)
        for condition in dict.fromkeys(conditions)
        for fold, answers in zip(folds, found, strict=True)
        for columns in answers[condition.seen_by(streams)]
    ]
    rows = pd.concat(tables, ignore_index=True).assign(new_talker=holds_out_talkers(folds))
    rows.attrs["unit"] = resampling_unit(rows)
    return rows


def _item_rows(fold: Fold, condition: Condition) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "item": [recording.name for recording in fold.test],
            "talker": [recording.talker for recording in fold.test],
            "fold": fold.name,
            "noise": condition.noise,
            "snr": np.nan if condition.snr is None else condition.snr,
            "video": condition.video,
            **({"room": condition.room} if condition.room else {}),
            "truth": [recording.text for recording in fold.test],
        }
    )
