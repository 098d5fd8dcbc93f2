import datetime

import openpyxl
import pytest

from brainseek.errors import InputError
from brainseek.metadata import Table, read_table

CLEAN = "file,line,sex,by\nfly 1.tif,0104,male,Müller\nb/fly2.tif,1E05,female,de Sá\n"
ROWS = {
    "fly 1.tif": {"line": "0104", "sex": "male", "by": "Müller"},
    "b/fly2.tif": {"line": "1E05", "sex": "female", "by": "de Sá"},
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("file,line,sex", " File Name , LINE ,Sex"),
        "Screen of 2024, batch 3\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",male", ",M").replace("female", "Female"),
        CLEAN.replace("ü", "u\u0308").replace(" ", "\u00a0"),
        CLEAN.replace("b/", ".\\b\\").replace("\\b", "/b"),
        CLEAN + CLEAN,
    ],
)
def test_a_table_as_people_save_it(text, read):
    assert read(text) == Table(ROWS, [])


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Screen"], [], ["File", "Line", "Age", "Imaged"], ["a.tif", 104, 3.0, datetime.date(2024, 2, 1)]):
        sheet.append(row)
    sheet["B4"].number_format = "0000"
    book.save(tmp_path / "table.xlsx")
    assert read_table(tmp_path / "table.xlsx").rows == {"a.tif": {"line": "0104", "age": "3", "imaged": "2024-02-01"}}


def test_conflicts_and_rows_without_a_file_are_reported(read):
    table = read("file,line,sex\na.tif,L1,M\na.tif,L2,male\n,L3,F\n")
    assert table.rows == {"a.tif": {"sex": "male"}}
    assert [warning[:15] for warning in table.warnings] == ["Row 3 conflicts", "Row 4 names no "]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,line\na.tif,L1\n", "`file` column"),
        ("file,line,Line\na.tif,L1,L2\n", "two columns named 'line'"),
        ("file,note\na.tif,weak, patchy\n", "Row 2 .* more cells"),
        ('file,note\na.tif,"weak\nb.tif,fine\n', "Row 2 .* never closed"),
        ("file,line\na.tif,1.00E+05\n", "took for a number"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


def test_another_encoding_is_refused_with_the_cure(read):
    with pytest.raises(InputError, match=r"Line 2 .* 'CSV UTF-8'"):
        read(CLEAN, "cp1252")
