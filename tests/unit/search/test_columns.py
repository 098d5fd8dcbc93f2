import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.api.images import Not, Range
from brainseek.search.columns import Column


def chosen(values, condition):
    return [value for value, meets in zip(values, Column.of(values).meeting(condition), strict=True) if meets]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (5, ["5", 5.0]),
        ("MALE", ["male"]),
        (104, []),
        (["0104", True], ["0104", True]),
        (Range(min=5, max=10), ["5", 5.0, "7,5"]),
        (Range(min="2026-01-01", max="2026-12-31"), ["2026-03-01"]),
        (Not(**{"not": ["male", 5, "7,5", "0104", True]}), [None, "2026-03-01"]),
    ],
)
def test_values_match_as_a_user_means_them(condition, expected):
    assert chosen(["5", 5.0, "7,5", "0104", "male", None, True, "2026-03-01"], condition) == expected


@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from([None, "a", "A", "b", 1]))))
def test_a_changed_column_equals_one_made_anew(changes):
    values, column = [], Column.of([])
    for slot, value in changes:
        slot = min(slot, len(values))
        values[slot : slot + 1] = [value]
        column = column.changed(len(values), [slot], [value])
    for wanted in ("a", "b", 1):
        assert column.meeting(wanted).tolist() == Column.of(values).meeting(wanted).tolist()
