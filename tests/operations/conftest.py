import pytest

from brainseek.simulation import write_screen
from tests.operations.frozen import ARCHIVE, thaw
from tests.operations.helpers import SHORT_LEASE, backend_of, fill
from tests.support.stack import Stack


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A coarse screen of twelve flies."""
    write_screen(folder := tmp_path_factory.mktemp("small"), lines=6, flies_per_line=2, voxel_um=5)
    return folder


@pytest.fixture(scope="package")
def rough(tmp_path_factory, small):
    """A `brainseek up` that tests may maltreat. It may read only the screen, as in a deployment."""
    limits = {"BRAINSEEK_ADMIN_READS_ANYWHERE": "false", "BRAINSEEK_ALLOWED_SOURCES": str(small / "volumes")}
    limits |= {"BRAINSEEK_UPLOAD_LIMIT": "4MB", "BRAINSEEK_WORKERS": "1", "BRAINSEEK_CLEANUP_SECONDS": "5"}
    limits |= {"BRAINSEEK_METRICS_KEY": "for-prometheus"}
    with Stack(tmp_path_factory.mktemp("rough") / "home", **SHORT_LEASE, **limits) as stack:
        yield stack


@pytest.fixture(scope="package")
def undisturbed(rough, small):
    """The small screen, added and refitted. Tests must not change its images."""
    return fill(rough.new_collection(small), small)


@pytest.fixture
def fresh(rough, small):
    collection = rough.new_collection(small)
    yield collection
    collection.delete()


@pytest.fixture
def home(tmp_path):
    """The backend of a copy of the frozen home folder, in tmp_path/home. No service runs on it."""
    backend = backend_of(thaw(ARCHIVE, tmp_path / "home"))
    backend.prepare()
    return backend
