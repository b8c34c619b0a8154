"""Models of other versions of scikit-learn. Real ones are among the stored models."""

import io
import zipfile

import numpy as np
import pytest
import sklearn
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from avsr_lib.errors import AvsrError
from avsr_lib.recognition.model_file import read_model, write_model
from tests.recognition.test_model_file import rewrite

X = np.random.default_rng(0).normal(size=(60, 4))
Y = np.digitize(X[:, 0] + X[:, 1], [-1, 1])


def saved(path, estimator, replacements):
    """Save a fitted estimator, and then replace some text in the description of it."""

    def change(_, members):
        old, new = zipfile.ZipFile(io.BytesIO(members["machines.skops"])), io.BytesIO()
        with zipfile.ZipFile(new, "w") as archive:
            for name in old.namelist():
                content = old.read(name)
                for before, after in replacements.items() if name == "schema.json" else ():
                    assert before.encode() in content
                    content = content.replace(before.encode(), after.encode())
                archive.writestr(name, content)
        members["machines.skops"] = new.getvalue()

    write_model(path, {"part": estimator.fit(X, Y)})
    rewrite(path, change)
    return path


@pytest.mark.parametrize("kind", [RandomForestClassifier, GradientBoostingClassifier])
def test_trees_that_are_built_again_give_the_same_probabilities(kind, tmp_path):
    estimator = kind(n_estimators=3, random_state=0)
    path = saved(tmp_path / "m.avsr", estimator, {sklearn.__version__: "1.2.3", '"verbose"': '"v"'})
    opened, unseen = read_model(path, dict)["part"], 2 * X[::-1]
    np.testing.assert_array_equal(opened.predict_proba(unseen), estimator.predict_proba(unseen))


@pytest.mark.parametrize(
    "change", [{'"LogisticRegression"': '"Gone"'}, {'"intercept_"': '"bias_"'}]
)
def test_what_cannot_be_used_names_both_versions_and_is_otherwise_damage(change, tmp_path):
    path = saved(tmp_path / "m.avsr", LogisticRegression(), change | {sklearn.__version__: "1.2.3"})
    with pytest.raises(AvsrError, match=rf"m.avsr: .*learn 1.2.3, .*learn {sklearn.__version__} "):
        read_model(path, dict)
    with pytest.raises(AvsrError, match="damaged"):
        read_model(saved(path, LogisticRegression(), {'"LogisticRegression"': '"Gone"'}), dict)
