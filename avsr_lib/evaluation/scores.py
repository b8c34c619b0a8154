"""Accuracy, word error rate and paired differences of several systems, as one table."""

import pandas as pd

from avsr_lib.evaluation.metrics import (
    Difference,
    accuracy,
    condition_columns,
    paired_differences,
    resampling_unit,
    word_error_rate,
)


def score_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Score each experiment in each condition, and compare the others with the first.

    Parameters
    ----------
    rows
        From `Experiment.run`, `run_experiments` or `Recognizer.evaluate`. Several experiments
        are scored on the items that they all answered.

    Returns
    -------
    pandas.DataFrame
        ``experiment``, ``noise``, ``snr``, ``video`` and any ``room``; ``accuracy``, ``low``,
        ``high`` and ``n``; ``wer``, ``substitutions``, ``deletions`` and ``insertions``. With
        several experiments, also ``baseline``, ``difference``, ``difference_low``,
        ``difference_high``, ``p`` and ``p_holm``, as in `paired_differences`.
    """
    rows = comparable(rows)
    keys, lines = ["experiment", *condition_columns(rows)], []
    for key, group in rows.groupby(keys, dropna=False, sort=False):
        errors = word_error_rate(group)
        lines.append((*key, *accuracy(group), errors.rate, *errors[1:]))
    scores = ["accuracy", "low", "high", "n", "wer", "substitutions", "deletions", "insertions"]
    table = pd.DataFrame(lines, columns=[*keys, *scores])
    baseline, *others = rows["experiment"].unique()
    if not others:
        return table
    paired = paired_differences(rows, baseline)
    paired = paired.rename(columns={"low": "difference_low", "high": "difference_high"})
    paired.insert(0, "baseline", baseline)
    return table.merge(paired.astype(table.dtypes[keys]), on=keys, how="left")


def comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the items that every experiment answered, with a column for its name."""
    if "experiment" not in rows:
        return rows.assign(experiment="system")
    answered = rows.groupby("item")["experiment"].transform("nunique")
    return rows[answered == rows["experiment"].nunique()]


def sound_label(
    noise: str | None, snr: float | None, video: str = "intact", room: str | None = None
) -> str:
    """Name a condition, such as ``"babble 0 dB"``."""
    sound = "clean" if pd.isna(snr) else f"{noise} {snr:g} dB"
    return sound + f", video {video}" * (video != "intact") + f", room {room}" * pd.notna(room)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return a `score_table` as text, under headings for people."""
    lines = []
    conditions = table[condition_columns(table)].to_numpy()
    for row, condition in zip(table.itertuples(), conditions, strict=True):
        line = {
            "System": row.experiment,
            "Sound": sound_label(*condition),
            "Accuracy": f"{row.accuracy:.1f}%",
            "95% interval": f"{row.low:.1f} to {row.high:.1f}",
            "Words": str(row.n),
            "WER": f"{row.wer:.1f}%",
            "Sub": str(row.substitutions),
            "Del": str(row.deletions),
            "Ins": str(row.insertions),
        }
        if pd.notna(getattr(row, "baseline", None)):
            gain = Difference(row.difference, row.difference_low, row.difference_high, row.p_holm)
            line[f"Against {row.baseline}"] = f"{gain.value:+.1f} ({gain.interval})"
            line["Holm's p"] = "< 0.001" if gain.p < 0.001 else f"{gain.p:.3f}"
        lines.append(line)
    text = pd.DataFrame(lines).fillna("")
    if table["experiment"].nunique() == 1:
        return text.drop(columns="System")
    # Systems that are compared stand together.
    return text.iloc[pd.factorize(text["Sound"])[0].argsort(kind="stable")]


def remarks(rows: pd.DataFrame) -> list[str]:
    """Return the sentences that a reader of these rows' scores needs."""
    found = ["WER is the word error rate: substitutions, deletions and insertions, over words."]
    if "experiment" in rows and rows["experiment"].nunique() > 1:
        found.append(
            "Differences are paired, in points, with 95% intervals; p allows for their number."
        )
    if left_out := rows["item"].nunique() - comparable(rows)["item"].nunique():
        found.append(f"Recordings left out because some system cannot use them: {left_out}.")
    if unknown := rows.attrs.get("unknown_words"):
        found.append(f"The model lacks these words, which count as errors: {', '.join(unknown)}.")
    if resampling_unit(rows) == "talker":
        found.append(
            "Each test talker is taken as new, and is one observation: few give wide intervals."
        )
    return found
