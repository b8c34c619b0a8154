"""What does each sentence system cost to train? ``python -m benchmarks.training_times``

Processor time on one thread, for GRID s1's 600 training sentences with their mouths already cut.
The rows are in ``data/benchmarks/training_times.csv``, which the chapter "Pretrained ears" draws.
Name systems, such as ``tandem``, to renew only their rows.
"""

import argparse
from dataclasses import replace
from time import process_time

import pandas as pd

from avsr_lib.evaluation.experiment import Experiment, train_on_fold
from avsr_lib.evaluation.protocols import folds
from avsr_lib.studies.sentence_systems import SYSTEMS, TRAINING_TIMES
from avsr_lib.systems.training import usable_part


def training_seconds(experiment: Experiment) -> float:
    """Train an experiment's system on its first fold, and return the processor time."""
    corpus = experiment.load()
    system = experiment.untrained(corpus)
    fold = folds(corpus, experiment.protocol)[0]
    usable_part(replace(corpus, recordings=list(fold.train), splits={}), system, jobs=1)
    start = process_time()
    train_on_fold(system, experiment.study, experiment.training, fold)
    return process_time() - start


def main() -> None:
    """Measure the systems that are named, or all, and rewrite their rows."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", help=", ".join(SYSTEMS))
    names = parser.parse_args().systems
    if unknown := [name for name in names if name not in SYSTEMS]:
        parser.error(f"no system {unknown[0]}; there are {', '.join(SYSTEMS)}")
    for name in names or SYSTEMS:
        taken = round(training_seconds(SYSTEMS[name]), 1)
        seconds = pd.read_csv(TRAINING_TIMES, index_col="system").seconds
        seconds[name] = taken
        seconds.to_csv(TRAINING_TIMES)
        print(f"{name}: {taken} s", flush=True)


if __name__ == "__main__":
    main()
