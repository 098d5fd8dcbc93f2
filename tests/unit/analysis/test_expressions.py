import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainseek.analysis.expressions import And, Not, Or, Staining, parse
from brainseek.errors import InputError, TooLargeError


def test_not_binds_tightest_then_and_then_or(space):
    al, eb, fb = (space.select([name]) for name in ("AL", "EB", "FB"))
    both = And((Not(Staining(eb, ">=", 0.01)), Staining(fb, "<", 0.025)))
    assert parse("AL > 5% or not EB >= 1% and FB < 2.5%", space) == Or((Staining(al, ">", 0.05), both))


@pytest.mark.parametrize(
    "text",
    [
        "al≥5 % AND NOT(eb>0)",
        "antennal lobe >= 5% && !(EB > 0%)",
        "“antennal lobe” >= 5.0% &\n! EB > 0",
        '("AL">=5%)and\u00a0not EB>0',
    ],
)
def test_spellings(space, text):
    assert parse(text, space) == parse("AL >= 5% and not EB > 0%", space)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the name of a neuropil"),
        ("AL", ">, >=, < or <="),
        ("AL = 5%", ">, >=, < or <="),
        ("AL > 0.5", "a % sign"),
        ("AL > 2,5%", "such as 2.5%"),
        ("AL > 120%", "from 0 to 100"),
        ("(AL > 5%", "a closing bracket"),
        ("AL > 5% EB > 1%", "AND, OR or the end"),
        ("ALL > 5%", "nearest names are AL"),
    ],
)
def test_mistakes_are_named(space, text, message):
    with pytest.raises(InputError, match=message):
        parse(text, space)


@pytest.mark.parametrize("text", ["(" * 1000, "not " * 900, "AL > 1% or " * 1000])
def test_size_is_bounded(space, text):
    with pytest.raises(TooLargeError):
        parse(text, space)


@given(st.lists(st.sampled_from([*'()<>%!&|"=', "AL", "EB > 1%", "and", "not", "5", "nan"]), max_size=8))
def test_any_text_is_read_or_refused(space, words):
    try:
        expression = parse(" ".join(words), space)
    except InputError:
        return
    assert isinstance(expression, Staining | Not | And | Or)
