from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from brainseek.evaluation.searches import quick_map, score_searches
from brainseek.evaluation.studies import cross_validate, sweep
from brainseek.evaluation.truth import Entry, Truth
from brainseek.methods.base import Matrix, Query
from brainseek.methods.mip_pca import MipPca
from brainseek.methods.mip_pca.model import MipPcaModel


def ranked(screen, positives, negatives=()):
    examples = [[screen.matrix[row] for row in rows] for rows in (positives, negatives)]
    return screen.model.rank(screen.matrix, Query(np.arange(40) != positives[0], 40, *examples))


def test_map_is_scikit_learns_over_searches_that_leave_out_the_query(screen):
    rankings = [ranked(screen, [row]) for row in range(40)]
    expected = [average_precision_score(r.rows == row ^ 1, r.scores) for row, r in enumerate(rankings)]
    assert 0.2 < np.mean(expected) < 0.95
    entries = [entry._replace(flagged=row < 10) for row, entry in enumerate(screen.entries)]
    shares = []
    scores = score_searches(screen.model, screen.matrix, Truth(entries), progress=shares.append)

    assert scores.measures["plain"]["map"] == pytest.approx(np.mean(expected))
    assert scores.unflagged_map == pytest.approx(np.mean(expected[10:]))
    assert scores.classes["line3"]["plain"]["map"] == pytest.approx(np.mean(expected[6:8]))
    assert quick_map(screen.model, screen.matrix, screen.truth) == pytest.approx(np.mean(expected))
    assert shares == pytest.approx(np.arange(1, 41) / 40)


def test_without_replicates_there_is_no_quick_map(screen):
    assert quick_map(screen.model, screen.matrix, Truth([Entry(str(row), str(row)) for row in range(40)])) is None


def test_feedback_judges_the_first_twenty_hits(screen):
    classes = np.arange(40) // 2 % 2
    truth = Truth([Entry(str(row), str(label)) for row, label in enumerate(classes)])
    scores = score_searches(screen.model, screen.matrix, truth, queries=1, feedback=True)
    query = int(scores.searches[0].image)
    relevant, first = classes == classes[query], ranked(screen, [query]).rows
    judged = first[:20]
    second = ranked(screen, [query, *judged[relevant[judged]]], judged[~relevant[judged]]).rows

    orders = {"plain": first, "feedback": second, "unjudged": first[20:]}
    orders["unjudged_feedback"] = [row for row in second if row not in judged]
    expected = {name: average_precision_score(relevant[rows], -np.arange(len(rows))) for name, rows in orders.items()}
    assert {name: measures["map"] for name, measures in scores.measures.items()} == pytest.approx(expected)


def test_a_method_gains_nothing_by_leaving_images_out(screen):
    class Mute(MipPcaModel):
        def rank(self, matrix, query):
            return super().rank(matrix, replace(query, allowed=np.zeros(40, bool)))

    model = Mute(screen.method.space, screen.method.fit(screen.descriptions, [None] * 40))
    assert score_searches(model, screen.matrix, screen.truth).measures["plain"]["first_rank"] == 39


def test_the_sweep_scores_each_setting_as_a_fit_of_its_own_would(screen):
    trials = sweep(screen.method, screen.descriptions, screen.truth).trials
    assert len(trials) == 48
    assert trials[0].measures["map"] > trials[-1].measures["map"]
    descriptions = [screen.descriptions[row] for row in screen.truth.entries]
    lines = [entry.line for entry in screen.truth.entries.values()]
    for trial in trials[::47]:
        method = MipPca(screen.method.space, trial.setup)
        model = method.load(method.fit(descriptions, lines))
        alone = quick_map(model, Matrix([model.encode(screen.descriptions)], [40]), screen.truth)
        assert trial.measures["map"] == pytest.approx(alone)


def test_cross_validation_holds_out_each_line_once_and_trains_on_no_flagged_image(screen):
    trained_on = []

    class Watched(MipPca):
        def fit(self, descriptions, lines):
            trained_on.append(lines)
            return super().fit(descriptions, lines)

    truth = Truth([entry._replace(flagged=entry.name == "fly0") for entry in screen.entries])
    trials = cross_validate(Watched(screen.method.space), screen.descriptions, truth).trials
    lines = {entry.line for entry in screen.entries}
    assert sorted(line for seen in trained_on for line in lines.difference(seen)) == sorted(lines)
    assert max(seen.count("line0") for seen in trained_on) == 1
    assert [trial.measures["queries"] for trial in trials] == [4] * 10
