import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.servers import eventually


@pytest.fixture
def empty(stack, screen):
    """A new collection in the screen's space."""
    collection = stack.new_collection(screen, space="simulated")
    yield collection
    collection.delete()


@pytest.fixture
def fly(screen):
    return lambda line, replicate=0: screen / f"volumes/SIM{line:03}_{replicate}.tif"


@pytest.fixture
def folder(tmp_path, fly):
    """One fly of each of three lines, as 0.tif, 1.tif and 2.tif."""
    (folder := tmp_path / "registered").mkdir()
    for line in range(3):
        shutil.copy2(fly(line), folder / f"{line}.tif")
    return folder


@pytest.fixture
def postpone_listings(stack):
    """Stops the periodic listing of a bucket, as if it were a big one."""

    def postpone(bucket):
        with closing(sqlite3.connect(stack.home / "catalog.sqlite", timeout=60, isolation_level=None)) as catalog:
            listing = "SELECT 1 FROM jobs WHERE kind = 'discover' AND jobs.collection_id = watches.collection_id"
            change = f"UPDATE watches SET next_listing_at = 1e12 WHERE uri = ? AND NOT EXISTS ({listing})"
            eventually(lambda: catalog.execute(change, [f"s3://{bucket}"]).rowcount)

    return postpone
