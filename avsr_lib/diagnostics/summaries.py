"""What a curve and a table start from: one line of scores for each system in each condition."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import TypeAlias

import pandas as pd

from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.metrics import CONDITION, summarise
from avsr_lib.evaluation.scores import sound_label

#: One table of results, or several by the names of their systems.
Results: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]


def joined(results: Results) -> pd.DataFrame:
    """Return results as one table, with the systems' names, if any, in ``experiment``."""
    if isinstance(results, Mapping) and results:
        results = pd.concat(results)
    if not isinstance(results, pd.DataFrame) or results.empty:
        raise AvsrError("there are no results: give a table of them, or tables by name in a dict")
    if results.index.nlevels > 1 and results.index.names[0] is None:  # from pd.concat of a dict
        results = results.assign(experiment=results.index.get_level_values(0))
    # An empty answer comes back from a CSV file as a missing value.
    return results.reset_index(drop=None in results.index.names).fillna({"prediction": ""})


def scores_of(results: Results) -> pd.DataFrame:
    """Return the `summarise` of answers by system and condition. Scores are returned as given."""
    rows = joined(results)
    if "prediction" not in rows:
        return rows
    keys = [column for column in ("experiment", *CONDITION) if column in rows]
    if rows.duplicated([*keys, *rows.columns.intersection(["fold", "item"])]).any():
        raise AvsrError(
            "an item is answered twice in one condition; name each system's rows, as in "
            "{'mine': rows, 'baseline': others} or rows.assign(experiment='mine')"
        )
    return summarise(rows, keys)


def with_conditions(scores: pd.DataFrame) -> pd.DataFrame:
    """Return scores with ``noise``, ``snr``, and two names for each line's condition.

    ``condition`` is the whole name, and ``setting`` is its ending, such as ``", video frozen"``.
    A noise or room from a file is called by the file's name, unless two files share it.
    """
    given = scores.reindex(columns=CONDITION).astype({"snr": float})
    noise, video, room = (
        _short_names(given[column].astype(object).fillna(usual))
        for column, usual in [("noise", "noise"), ("video", "intact"), ("room", "")]
    )
    setting = [
        f", video {fault}" * (fault != "intact") + f", room {name}" * bool(name)
        for fault, name in zip(video, room, strict=True)
    ]
    names = [
        sound_label(*sound) + rest
        for *sound, rest in zip(noise, given["snr"], setting, strict=True)
    ]
    return scores.assign(noise=noise, snr=given["snr"], setting=setting, condition=names)


def _short_names(paths: pd.Series) -> pd.Series:
    names = paths.map(lambda path: PurePath(path).name)
    return names if names.nunique() == paths.nunique() else paths
