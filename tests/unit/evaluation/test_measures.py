import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from brainseek.evaluation.measures import Outcome, mean_curves, mean_measures
from brainseek.evaluation.ratings import ndcg, rated_measures

rankings = st.lists(st.booleans(), min_size=2, max_size=150).filter(lambda r: 0 < sum(r) < len(r)).map(np.array)


def falling(ranking):
    return -np.arange(len(ranking))


@given(rankings)
def test_measures_agree_with_scikit_learn(relevant):
    found = mean_measures([Outcome.of(relevant)])
    precision, recall, _ = (values[:-1] for values in metrics.precision_recall_curve(relevant, falling(relevant)))
    assert found["map"] == pytest.approx(metrics.average_precision_score(relevant, falling(relevant)))
    assert found["roc_area"] == pytest.approx(metrics.roc_auc_score(relevant, falling(relevant)))
    assert found["f_measure"] == pytest.approx(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-12)))
    assert found["recall_at_half_precision"] == pytest.approx(recall[precision >= 0.5].max(initial=0))
    assert found["first_rank"] == relevant.argmax() + 1

    places = np.arange(len(relevant))
    assert found["r_precision"] == pytest.approx(metrics.precision_score(relevant, places < relevant.sum()))
    assert found["recall_at_100"] == pytest.approx(metrics.recall_score(relevant, places < 100))
    assert found["precision_at_20"] == pytest.approx(relevant[:20].sum() / 20)


@given(rankings)
def test_curves_agree_with_scikit_learn(relevant):
    curves = mean_curves([Outcome.of(relevant)])
    precision, recall, _ = (values[:-1] for values in metrics.precision_recall_curve(relevant, falling(relevant)))
    false, true, _ = metrics.roc_curve(relevant, falling(relevant), drop_intermediate=False)
    assert curves["eleven_point"].y == pytest.approx([precision[recall >= level / 10].max() for level in range(11)])
    assert curves["roc"].y == pytest.approx([true[false <= rate].max() for rate in curves["roc"].x])
    for x, y in zip(curves["precision_recall"].x, curves["precision_recall"].y, strict=True):
        assert (np.isclose(recall, x) & np.isclose(precision, y)).any()


@pytest.mark.parametrize(("ranks", "expected"), [([1, 2, 3], 0), ([2, 5, 9], (16 - 6) / 30), ([8, 9, 10], 0.7)])
def test_normalised_rank_follows_muellers_formula(ranks, expected):
    assert Outcome(np.array(ranks), 10).normalised_rank() == pytest.approx(expected)


@given(st.lists(st.integers(0, 2), min_size=2, max_size=40), st.integers(1, 45))
def test_ndcg_agrees_with_scikit_learn(grades, k):
    assert ndcg(grades, k) == pytest.approx(metrics.ndcg_score([grades], [falling(grades)], k=k))


def test_a_partial_match_counts_for_precision_and_a_short_list_only_as_far_as_it_goes():
    rows = rated_measures([[2, 1, 0], [0, 1]])
    assert [(row["k"], row["searches"]) for row in rows] == [(1, 2), (2, 2), (3, 1)]
    assert (rows[1]["precision"], rows[1]["precision_deviation"], rows[1]["full_precision"]) == (0.75, 0.25, 0.25)
