import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """Public data that is not part of the project."""
    folder = os.environ.get("BRAINSEEK_REFERENCE_DIR")
    if not folder:
        pytest.skip("needs the reference data: set BRAINSEEK_REFERENCE_DIR")
    return Path(folder) / "data"
