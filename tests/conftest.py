from pathlib import Path

import pytest

from tests.needs import require


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and peers' results, beside the clone."""
    folder = Path(__file__).parents[2] / "shared"
    require(folder.is_dir(), "needs the public data sets in ../shared, which are not shipped")
    return folder
