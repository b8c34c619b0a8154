"""Tables that judge the cascade, from the rows of its trials."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from avsr_lib.evaluation.experiment import Experiment, run_experiments
from avsr_lib.evaluation.metrics import paired_test
from avsr_lib.evaluation.store import results
from avsr_lib.paths import project_data
from avsr_lib.studies.absent_class import EXPERIMENTS, SAMPLE
from avsr_lib.studies.absent_class_cascades import SCORED


def stored_rows(scenarios: Sequence[str] | None = None, *, recompute: str = "none") -> pd.DataFrame:
    """Return the stored rows of the `CascadeVariants`, with their ``scenario`` and ``method``.

    Parameters
    ----------
    scenarios
        Which to read; by default all.
    recompute
        As in `results`.
    """
    trials = {
        key: trial
        for key, trial in EXPERIMENTS.items()
        if scenarios is None or key.split("/")[0] in scenarios
    }
    return _labelled(results(trials, recompute=recompute, sample=SAMPLE), trials)


def fresh_rows(trials: Mapping[str, Experiment]) -> pd.DataFrame:
    """Run trials, such as those of `trials_on`, and return rows like `stored_rows`."""
    return _labelled(run_experiments(trials), trials)


def _labelled(rows: pd.DataFrame, trials: Mapping[str, Experiment]) -> pd.DataFrame:
    methods = {key: trial.system.system.classifier.method for key, trial in trials.items()}
    return rows.assign(
        scenario=rows["experiment"].map({key: key.split("/")[0] for key in trials}),
        method=rows["experiment"].map(methods),
    )


def tally(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Summarise each group of rows, without tests.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``by``. In percent of items: the accuracies ``plain``, ``cascade``,
        ``control`` and ``ceiling``; ``fired``; ``rescued`` and ``spoiled``, which the cascade
        put right and wrong; and their difference, ``gain``. ``n`` counts the rows.
    """
    right = rows[list(SCORED)].eq(rows["truth"], axis=0)
    flags = right.rename(columns={"prediction": "cascade"}).assign(
        fired=rows["fired"],
        rescued=right["prediction"] & ~right["plain"],
        spoiled=right["plain"] & ~right["prediction"],
    )
    groups = flags.groupby([rows[column] for column in by], sort=False, dropna=False)
    table = 100 * groups.mean()
    return table.assign(gain=table["rescued"] - table["spoiled"], n=groups.size())


def compare(rows: pd.DataFrame, by: Sequence[str], *, against: str = "plain") -> pd.DataFrame:
    """Return `tally` with a paired test of the cascade in each group.

    The unit is the talker where no talker was trained on, and otherwise the recording, with its
    answers at all the group's SNRs.

    Parameters
    ----------
    rows, by
        As in `tally`.
    against
        ``"plain"`` or ``"control"``: what ``gain``, its 95% interval from ``low`` to ``high``,
        and ``p`` compare the cascade with.
    """
    tests = [
        paired_test(group, group.assign(prediction=group[against]))
        for _, group in rows.groupby(list(by), sort=False, dropna=False)
    ]
    gain, low, high, p = np.transpose(tests)
    return tally(rows, by).assign(gain=gain, low=low, high=high, p=p)


def paper_table() -> pd.DataFrame:
    """Return Sad and Gómez's Table I: ``accuracy`` in percent and ``source``, by system."""
    return pd.read_csv(project_data() / "papers" / "sad_gomez_table1.csv", index_col="system")


def paper_largest_gain() -> pd.Series:
    """Return the one number that the paper's text gives from its Figure 5, with its setting."""
    return pd.read_csv(project_data() / "papers" / "sad_gomez_figure5.csv").iloc[0]
