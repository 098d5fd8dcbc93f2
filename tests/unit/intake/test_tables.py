import pytest

from brainseek.intake.tables import match_rows

IDS = ["a/fly1.tif", "a/twin.tif", "b/twin.tif", "Fle\u0301ur.nrrd"]


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ("a/fly1.tif", "a/fly1.tif"),
        ("FLY1.TIF", "a/fly1.tif"),
        ("fly1", "a/fly1.tif"),
        ("D:\\scans\\b\\twin.tif", "b/twin.tif"),
        ("Fl\u00e9ur.nrrd", "Fle\u0301ur.nrrd"),
        ("fly1.nrrd", None),
        ("c/twin.tif", None),
    ],
)
def test_a_row_finds_the_one_file_that_it_can_mean(row, meant):
    assert match_rows([row], IDS) == ({row: meant} if meant else {}, [])


def test_a_row_that_could_mean_two_files_is_reported():
    matches, [warning] = match_rows(["twin.tif"], IDS)
    assert not matches
    assert "a/twin.tif or b/twin.tif" in warning


def test_an_exact_row_is_not_overruled_by_a_loose_one():
    assert match_rows(["fly1", "a/fly1.tif"], IDS)[0] == {"a/fly1.tif": "a/fly1.tif"}


def test_two_rows_that_could_mean_one_file_are_reported():
    matches, [warning] = match_rows(["a/w.tif", "b/w.tif"], ["w.tif"])
    assert not matches
    assert "a/w.tif and b/w.tif" in warning
