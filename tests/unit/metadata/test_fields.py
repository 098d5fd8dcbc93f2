import csv
import io

import pytest

from brainseek.errors import InputError
from brainseek.metadata import csv_text, fields_from_name, normalise_fields, read_sidecar


def test_fields_have_one_form():
    given = {" Line ": 104, "SEX": "F", "Age  days": 3.5, "note": " ", "channel": [1, 2], "dose": float("nan")}
    expected = {"line": "104", "sex": "female", "age days": 3.5, "note": None, "channel": "1,2", "dose": None}
    assert normalise_fields(given) == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"line": "a", "LINE": "b"}, "twice"),
        ({"": 1}, "name"),
        ({"note": "a\0b"}, "not text"),
        ({"note": "x" * 10_001}, "limit"),
        ({str(number): 1 for number in range(201)}, "limit"),
    ],
)
def test_fields_that_cannot_be_stored_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        normalise_fields(fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sidecar_keeps_the_spelling_of_a_line(encoding):
    data = '{"Line": 1E05, "sex": "m", "scope": {"lens": "20x", "gain": 1.5}}'.encode(encoding)
    assert read_sidecar(data) == {"line": "1E05", "sex": "male", "scope.lens": "20x", "scope.gain": 1.5}


@pytest.mark.parametrize("data", [b"", b"[1]", b'{"a": 1,}', b'{"a": 1, "a": 2}', b"[" * 10_000], ids=len)
def test_a_faulty_sidecar_is_refused(data):
    with pytest.raises(InputError, match="metadata file"):
        read_sidecar(data)


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("{line}-{sex}-*.tif", "2024/0104-M-01-a.TIF", {"line": "0104", "sex": "male"}),
        ("{line}/*_{lens}.nrrd", "screen/R31G04/fly_20x.nrrd", {"line": "R31G04", "lens": "20x"}),
        ("{line}-{sex}-*.tif", "0104.tif", {}),
    ],
)
def test_fields_from_names(pattern, name, expected):
    assert fields_from_name(pattern, name) == expected


@pytest.mark.parametrize("pattern", ["*.tif", "{line}{sex}.tif", "{line}-{line}", "{line-*.tif"])
def test_a_faulty_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="pattern"):
        fields_from_name(pattern, "")


def test_exported_text_is_never_a_formula():
    text = csv_text([{"id": "=1+1", "score": -0.5}, {"id": "a,b", "@note": " +x"}])
    assert list(csv.reader(io.StringIO(text))) == [
        ["id", "score", "'@note"],
        ["'=1+1", "-0.5", ""],
        ["a,b", "", "' +x"],
    ]
