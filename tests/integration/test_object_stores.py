"""What a folder and a bucket both promise."""

import pytest

from brainseek.errors import NotFoundError, UnavailableError
from brainseek.settings import Settings
from brainseek.storage.places import Places
from tests.support.servers import free_port

AWKWARD_KEYS = ["a b/é+%20#.tif", "deep/er/still/x.nrrd", "100%.tif", "q?x=1&y.tif"]


def places(s3, home, **changed):
    settings = {name.removeprefix("BRAINSEEK_").lower(): value for name, value in s3.environment.items()}
    return Places(Settings(home=home, **settings | changed))


@pytest.fixture(params=["folder", "bucket"])
def store(request, s3, tmp_path):
    uri = str(tmp_path / "store") if request.param == "folder" else f"s3://{s3.new_bucket()}/some/prefix"
    opened = places(s3, tmp_path).open(uri)
    opened.create()
    return opened


@pytest.mark.parametrize("key", AWKWARD_KEYS)
def test_what_is_put_can_be_read_in_every_way(store, key, tmp_path):
    store.put(key, b"content")
    assert store.get(key) == b"".join(store.stream(key)) == b"content"
    assert (store.fetch(key, tmp_path / "scratch") / key).read_bytes() == b"content"
    assert [(entry.key, entry.size, entry.token) for entry in store.list()] == [(key, 7, store.stat(key).token)]


def test_a_large_file_is_put_whole(store, tmp_path):
    (path := tmp_path / "large").write_bytes(content := bytes(range(256)) * 50_000)
    store.put("large", path)
    assert store.get("large") == content


def test_a_prefix_need_not_end_at_a_folder(store):
    for key in ("fly1.tif", "fly1.json", "fly1/part", "fly2.tif", "sub/fly1.tif"):
        store.put(key, b"")
    assert {entry.key for entry in store.list("fly1")} == {"fly1.tif", "fly1.json", "fly1/part"}
    assert {entry.key for entry in store.list("sub/")} == {"sub/fly1.tif"}
    assert not list(store.list("nothing/"))


def test_other_content_has_another_token(store):
    store.put("key", b"one")
    before = store.stat("key").token
    store.put("key", b"other")
    assert store.stat("key").token != before


def test_a_deleted_object_is_not_found_and_can_be_deleted_again(store):
    store.put("folder/key", b"")
    store.delete("folder/key")
    store.delete("folder/key")
    for read in (store.get, store.stat):
        with pytest.raises(NotFoundError):
            read("folder/key")


def test_a_folder_is_no_object(store):
    store.put("folder/key", b"")
    with pytest.raises(NotFoundError):
        store.stat("folder")


@pytest.mark.parametrize("uri", ["/no/such/share", "s3://bucket/prefix"])
def test_a_store_that_is_away_does_not_look_empty(s3, tmp_path, uri):
    store = places(s3, tmp_path, s3_endpoint=f"http://127.0.0.1:{free_port()}").open(uri)
    with pytest.raises(UnavailableError):
        list(store.list())
    with pytest.raises(UnavailableError):
        store.get("key")
