from pathlib import Path

import pytest

from tests.needs import require
from treelab.core.jit import fixed_kernel


@pytest.fixture
def checked_kernels(monkeypatch):
    """Fail if a kernel that trusts its argument types is ever given others."""
    monkeypatch.setattr(fixed_kernel, "is_checked", True)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and peers' results, beside the clone."""
    folder = Path(__file__).parents[2] / "shared"
    require(folder.is_dir(), "needs the public data sets in ../shared, which are not shipped")
    return folder
