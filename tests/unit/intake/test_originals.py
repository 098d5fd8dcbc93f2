import numpy as np
import pytest

from brainseek.intake.originals import find_parts, hash_files, token_of
from brainseek.storage.folder import FolderStore
from tests.support.writers import save


@pytest.fixture
def store(tmp_path):
    return save("ome-zarr-0.4", tmp_path, "fly", np.ones((1, 4, 4, 4), np.uint8), (1, 1, 1), chunks=(1, 1, 1, 4, 4))


def token_and_hash(path):
    parts = find_parts(FolderStore(path.parent), path.name)
    return token_of(parts, parts), hash_files(path.parent / key for key in parts)


@pytest.mark.parametrize("meanwhile", ["../../elsewhere", ".0.0.3.0.0.tmp", "0.0.3.0.0.partial"])
def test_a_zarr_folder_has_changed_once_its_last_chunk_has_its_name(meanwhile, store):
    chunk = store / "0/0.0.3.0.0"
    on_its_way = chunk.rename(chunk.parent / meanwhile)
    half_token, half_hash = token_and_hash(store)
    on_its_way.rename(chunk)
    whole_token, whole_hash = token_and_hash(store)
    assert whole_token != half_token
    assert whole_hash != half_hash


def test_a_folder_has_the_same_content_under_another_name(store):
    _, before = token_and_hash(store)
    assert token_and_hash(store.rename(store.with_name("other.zarr")))[1] == before
