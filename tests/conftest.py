import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of the papers' data sets, named by SYMLOGDENS_DATA; they are not in the repository."""
    folder = os.environ.get("SYMLOGDENS_DATA")
    if not folder:
        pytest.skip("SYMLOGDENS_DATA does not name a folder with the papers' data")
    return Path(folder)
