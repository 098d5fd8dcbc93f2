from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.api.images import Range
from brainseek.errors import InputError
from brainseek.search.ranges import Ordering

DAYS = st.dates(date(1990, 1, 1), date(2060, 1, 1))
LAYOUTS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%d %B %Y"]


def within(values, wanted):
    return Ordering(values).within(wanted).tolist()


@given(st.lists(DAYS), DAYS, DAYS, st.sampled_from(LAYOUTS), st.sampled_from(["", " 9:30", "T23:59:59"]))
def test_dates_are_ordered_however_they_are_spelt(days, first, last, layout, time):
    days.append(date(2024, 1, 31))  # which tells the order of day and month
    spelt = [day.strftime(layout) + time for day in days]
    assert within(spelt, Range(min=str(first), max=str(last))) == [first <= day <= last for day in days]


@pytest.mark.parametrize(
    ("values", "wanted", "inside"),
    [
        (["1,234.5", "1,500", "0.5"], Range(min=1000), [True, True, False]),
        (["1.234,5", "1,500", "0,5"], Range(min=1000), [True, False, False]),
        ([], Range(min="a", max=1), []),
        (["1,500", 3], Range(min=1), [True, True]),
        (["02.03.2024"], Range(min="1.3.2024"), [True]),
        (["02/03/2024", "30/01/2024"], Range(min="01/03/2024"), [True, False]),
        (["2024-01-31 9:30", "2024-01-31 11:00"], Range(min="2024-01-31T10:00"), [False, True]),
        (["02/03/2024"], Range(min="2024-01-01"), [True]),
        (["b", "D", 2, "99/99/99"], Range(min="A", max="c"), [True, False, False, False]),
    ],
)
def test_a_spelling_is_read_as_the_fields_others_are(values, wanted, inside):
    assert within(values, wanted) == inside


@pytest.mark.parametrize(
    ("value", "wanted", "meanings"),
    [
        ("02/03/2024", Range(min="2024-03-01"), "2024-02-03 or 2024-03-02"),
        ("2024-02-15", Range(max="02/03/2024"), "2024-02-03 or 2024-03-02"),
        ("1,500", Range(max=10), "1500.0 or 1.5"),
    ],
)
def test_a_spelling_that_leaves_the_answer_open_is_named(value, wanted, meanings):
    with pytest.raises(InputError, match=meanings):
        within([value], wanted)
