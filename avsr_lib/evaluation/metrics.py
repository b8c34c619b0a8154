"""Word accuracy and error rate, their intervals, and the paired test between two systems.

Every function takes *rows*: a table with one row for each tested item, and the columns
``item``, ``talker``, ``truth`` and ``prediction``.
"""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import jiwer
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from avsr_lib.arrays import Array
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.intervals import accuracy_interval, paired_interval

#: What counts as one independent draw: a recording, or a talker with all their recordings.
Unit = Literal["item", "talker"]

#: The columns that define a test condition. Rows have ``room`` only if a room was used.
CONDITION = ("noise", "snr", "video", "room")


class Accuracy(NamedTuple):
    """Word accuracy and its 95% interval, in percent, over ``n`` spoken words."""

    value: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.value:.1f}% ({self.low:.1f} to {self.high:.1f}, n = {self.n})"


class Difference(NamedTuple):
    """A difference in accuracy and its 95% interval, in points, with a two-sided p-value."""

    value: float
    low: float
    high: float
    p: float

    def __str__(self) -> str:
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return f"{self.value:+.1f} points ({self.interval}, {p})"

    @property
    def interval(self) -> str:
        """The interval as text, with enough decimals to show on which side of 0 each end lies."""
        ends = []
        for end in (self.low, self.high):
            decimals = next((d for d in range(1, 7) if round(end, d)), 1)
            ends.append(f"{end:+.{decimals}f}")
        return " to ".join(ends)


class WordErrors(NamedTuple):
    """The edits that turn a transcript of ``words`` words into a recogniser's output."""

    words: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def rate(self) -> float:
        """The word error rate, 100 (S + D + I) / N, in percent. It is 100 less the accuracy."""
        return 100 * (self.substitutions + self.deletions + self.insertions) / self.words

    def __str__(self) -> str:
        edits = f"S = {self.substitutions}, D = {self.deletions}, I = {self.insertions}"
        return f"{self.rate:.1f}% ({edits}, n = {self.words})" if self.words else edits


@functools.lru_cache(maxsize=100_000)
def word_errors(truth: str, prediction: str) -> WordErrors:
    """Count the fewest substitutions, deletions and insertions between two texts."""
    edits = jiwer.process_words(truth, prediction)
    return WordErrors(len(truth.split()), edits.substitutions, edits.deletions, edits.insertions)


def word_error_rate(rows: pd.DataFrame) -> WordErrors:
    """Add up the substitutions, deletions and insertions of all the rows; ``rate`` is the WER."""
    return WordErrors(*_edits(rows).sum(axis=0).tolist())


def condition_columns(rows: pd.DataFrame) -> list[str]:
    """Return those of the `CONDITION` columns that the rows have."""
    return [column for column in CONDITION if column in rows]


def resampling_unit(rows: pd.DataFrame) -> Unit:
    """Return what counts as one independent draw in these rows.

    It is the talker if the column ``new_talker`` says that none was trained on, and there are at
    least two. Recordings that name no talker count as one talker's. Otherwise it is the item.
    """
    all_new = "new_talker" in rows and rows["new_talker"].isin([True]).all()
    return "talker" if all_new and rows["talker"].nunique(dropna=False) > 1 else "item"


def accuracy(rows: pd.DataFrame, *, unit: Unit | None = None) -> Accuracy:
    """Return 100 (N - S - D - I) / N over all the rows, with a 95% interval.

    The interval comes from leaving out each whole unit in turn (the jackknife), since the words
    of one sentence or one talker tend to fail together. It is wide when units are few, and never
    narrower than Wilson's interval for independent words, so a perfect score still has one.

    Parameters
    ----------
    rows
        One row for each tested item.
    unit
        What counts as one independent draw. By default, the `resampling_unit` of the rows.
    """
    credit, words = _counts(rows, unit or resampling_unit(rows))
    low, high = accuracy_interval(credit, words)
    n = int(words.sum())
    value = 100 * int(credit.sum()) / n
    return Accuracy(value, min(100 * low, value), max(100 * high, value), n)


def paired_test(
    rows: pd.DataFrame, baseline: pd.DataFrame, *, unit: Unit | None = None
) -> Difference:
    """Compare two systems on the same items: the accuracy of ``rows`` minus ``baseline``'s.

    The p-value is that of a permutation test, which swaps the two systems' results unit by
    unit. For isolated words it equals McNemar's exact test. The interval excludes 0 exactly when
    p < 0.05. That takes at least six units that differ, so with five talkers or fewer it always
    includes 0, however large the difference: they cannot show that it holds for other talkers.

    Parameters
    ----------
    rows
        One row for each tested item.
    baseline
        The same items, in any order.
    unit
        What counts as one independent draw. By default, the `resampling_unit` of the rows.
    """
    ours, theirs = (sorted(zip(r["item"], r["truth"], strict=True)) for r in (rows, baseline))
    if ours != theirs:
        raise AvsrError("a paired test needs both systems' results on the same items")
    if unit is None:
        unit = "talker" if "talker" in map(resampling_unit, (rows, baseline)) else "item"
    credit, words = _counts(rows, unit)
    gains = credit - _counts(baseline, unit)[0]
    low, high, p = paired_interval(gains, words)
    return Difference(100 * int(gains.sum()) / int(words.sum()), 100 * low, 100 * high, p)


def paired_differences(
    rows: pd.DataFrame,
    baseline: str,
    by: str | Sequence[str] | None = None,
    *,
    unit: Unit | None = None,
) -> pd.DataFrame:
    """Compare every other experiment with one of them, in each condition that both were tested in.

    Parameters
    ----------
    rows
        The rows of several experiments, named in the column ``experiment``.
    baseline
        The experiment whose accuracy is subtracted.
    by
        The columns that define a condition. By default, those of ``noise``, ``snr``,
        ``video`` and ``room`` that the rows have.
    unit
        See `paired_test`.

    Returns
    -------
    pandas.DataFrame
        ``experiment`` and the ``by`` columns; ``difference``, ``low`` and ``high`` in points;
        ``p``; and ``p_holm``, which is adjusted for all the table's rows. The intervals are not.
    """
    if "experiment" not in rows:
        raise AvsrError("name each system's rows first, as in rows.assign(experiment='mine')")
    names = rows["experiment"].unique().tolist()
    if baseline not in names:
        raise AvsrError(f"the baseline {baseline!r} is not among the experiments {names}")
    if by is None:
        by = condition_columns(rows)
    keys = [by] if isinstance(by, str) else list(by)
    table = []
    for _, condition in rows.groupby(keys, dropna=False, sort=False) if keys else [(None, rows)]:
        runs = dict(list(condition.groupby("experiment", sort=False)))
        if (theirs := runs.pop(baseline, None)) is not None:
            for name, ours in runs.items():
                table.append((name, *ours[keys].iloc[0], *paired_test(ours, theirs, unit=unit)))
    if not table:
        raise AvsrError(f"no other experiment shares a condition with {baseline!r}")
    found = pd.DataFrame(table, columns=["experiment", *keys, "difference", "low", "high", "p"])
    return found.assign(p_holm=holm(found["p"]))


def holm(p_values: ArrayLike) -> Array:
    """Adjust p-values for their number, by Holm's method.

    If no effect is real, the chance that any adjusted value falls below 0.05 is at most 5%.
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def summarise(
    rows: pd.DataFrame, by: str | Sequence[str], *, unit: Unit | None = None
) -> pd.DataFrame:
    """Return a table with the ``by`` columns and ``accuracy``, ``low``, ``high`` and ``n``.

    Parameters
    ----------
    rows
        One row for each tested item in each group.
    by
        The columns that define a group, such as ``["experiment", "noise", "snr"]``.
    unit
        See `accuracy`.
    """
    keys = [by] if isinstance(by, str) else list(by)
    groups = rows.groupby(keys, dropna=False, sort=False)
    table = [(*key, *accuracy(group, unit=unit)) for key, group in groups]
    return pd.DataFrame(table, columns=[*keys, "accuracy", "low", "high", "n"])


def slot_only(rows: pd.DataFrame, position: int) -> pd.DataFrame:
    """Keep one word of each sentence, such as GRID's digit, which is at position 4."""

    def word(text: str) -> str:
        return " ".join(text.split()[position : position + 1])

    return rows.assign(truth=rows["truth"].map(word), prediction=rows["prediction"].map(word))


def _edits(rows: pd.DataFrame) -> Array:
    if rows.empty:
        raise AvsrError("there are no results to score")
    return np.array(list(map(word_errors, rows["truth"], rows["prediction"])))


def _counts(rows: pd.DataFrame, unit: Unit) -> Array:
    """Return the words less errors, and the words: shape (2, units), in the order of names."""
    edits = _edits(rows)
    table = pd.DataFrame({"credit": edits[:, 0] - edits[:, 1:].sum(axis=1), "n": edits[:, 0]})
    return table.groupby(rows[unit].to_numpy(), dropna=False).sum().to_numpy().T
