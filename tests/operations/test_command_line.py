"""The slips of someone who is new to the command line and the client."""

import csv
import io

import pytest

from brainseek.client import Client
from brainseek.errors import InputError
from tests.operations.helpers import volumes


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        ([], 2, "Give a FILE or an IMAGE"),
        (["mistyped.swc"], 1, "There is no file mistyped.swc"),
        (["SIM000_0.tif", "--channel", "2"], 2, "say how to read a FILE"),
    ],
)
def test_a_search_says_what_is_amiss(rough, undisturbed, words, status, advice):
    assert advice in rough.cli("search", undisturbed.name, *words, status=status).stderr


def test_a_breakdown_has_a_column_per_neuropil(rough, undisturbed, small):
    query = volumes(small)[0].name
    printed = rough.cli("search", undisturbed.name, query, "--breakdown", "--format", "csv").stdout
    row, hit = next(csv.DictReader(io.StringIO(printed))), undisturbed.search(query, breakdown=True).hits[0]
    assert len(hit.regions) > 3
    assert {name: float(row[f"in {name}"]) for name in hit.regions} == pytest.approx(hit.regions)


def test_a_refused_query_is_no_failed_job(rough, undisturbed, small):
    before = [queue.failed for queue in rough.client.status().queues]
    with pytest.raises(InputError):
        undisturbed.search_file(small / "metadata.csv")
    assert [queue.failed for queue in rough.client.status().queues] == before


def test_a_pasted_address_and_key_work_or_are_refused_by_name(rough):
    with Client(f"{rough.url}/#/screen/browse", f"{rough.key}\r\n") as client:
        assert client.request("GET", "/session").json()["role"] == "admin"
    for address in (rough.url.removeprefix("http://"), f"{rough.url}x"):
        with pytest.raises(InputError, match="BRAINSEEK_URL"):
            Client(address, rough.key)
    with pytest.raises(InputError, match="API key"):
        Client(rough.url, f"\u201c{rough.key}\u201d")


def test_adding_warns_of_a_table_that_contradicts_itself(fresh, small, tmp_path):
    volume, table = volumes(small)[0], tmp_path / "flies.csv"
    table.write_text(f"file,sex\n{volume.name},male\n{volume.name},female\n")
    with pytest.warns(UserWarning, match="sex"):
        fresh.add(volume, table=table)
