from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from avsr_lib.diagnostics.results import write_report
from avsr_lib.errors import AvsrError
from avsr_lib.evaluation.scores import remarks, score_table


def results(name, answers, noise=None, snr=np.nan):
    rows = pd.DataFrame(answers, columns=["item", "truth", "prediction"])
    return rows.assign(experiment=name, talker=None, noise=noise, snr=snr, video="intact")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data.strip()] * bool(data.strip())


ANSWERS = [("1", "a b c", "a x c"), ("2", "a b c", "a c"), ("3", "a b", "d a b d d")]


def test_the_three_kinds_of_error_are_counted():
    (row,) = score_table(results("one", ANSWERS)).itertuples()
    assert (row.n, row.substitutions, row.deletions, row.insertions) == (8, 1, 1, 3)
    assert (row.wer, row.accuracy) == (62.5, 37.5)


def test_systems_are_compared_on_the_items_that_they_all_answered():
    perfect = [(item, truth, truth) for item, truth, _ in ANSWERS[:2]]
    rows = pd.concat([results("one", ANSWERS), results("two", perfect)])
    table = score_table(rows)
    assert table.n.tolist() == [6, 6] and table.difference[1] == pytest.approx(100 / 3)
    assert "some system cannot use them: 1." in " ".join(remarks(rows))


def test_a_room_is_scored_apart_from_clean_sound(tmp_path):
    perfect = [(item, truth, truth) for item, truth, _ in ANSWERS]
    both = pd.concat([results("", perfect), results("", ANSWERS).assign(room="hall")])
    rows = pd.concat([both.assign(experiment=name) for name in ("one", "two")])
    table = score_table(rows)
    assert table.accuracy.tolist() == [100, 37.5, 100, 37.5]
    assert table.difference[2:].tolist() == [0, 0]
    write_report(rows, tmp_path / "r.html")
    assert "two, clean, room hall: 37.5%" in Page(tmp_path / "r.html").texts


def test_the_report_counts_confusions_and_puts_the_worst_answer_first(tmp_path):
    write_report(results("one", ANSWERS), tmp_path / "r.html")
    text = "|".join(Page(tmp_path / "r.html").texts)
    assert "Times|(no word)|d|3|b|x|1|b|(no word)|1|" in text
    assert "worst first|Recording|Said|Recognised|3|a b|d|a b|d|d|1|" in text


def test_the_report_keeps_text_as_text_and_needs_no_other_file(tmp_path):
    word = "<script>$\\x$"
    rows = pd.concat(
        results(name, [(word, word, word[::-1]), ("2", word, word)], word, 0)
        for name in (word, "b")
    )
    rows.attrs = {"skipped": [(word, word)], "unknown_words": [word]}
    write_report(rows, tmp_path / "r.html", word, [word])
    page = Page(tmp_path / "r.html")
    assert "script" not in page.tags and page.texts.count(word) > 8
    assert [source[:5] for source in page.sources] == ["data:"]


def test_only_an_earlier_report_is_replaced(tmp_path):
    for title in ("First", "Second"):
        write_report(results("one", ANSWERS), tmp_path / "r.html", title)
    assert Page(tmp_path / "r.html").texts[0] == "Second"
    (thesis := tmp_path / "thesis.html").write_text("<!doctype html>mine")
    with pytest.raises(AvsrError, match="not an earlier report"):
        write_report(results("one", ANSWERS), thesis)
    assert thesis.read_text() == "<!doctype html>mine"
