import os

import pytest


def require(condition, why):
    """Skip a test whose needs are not met; but under .ci/run, which meets them all, fail it."""
    if not condition:
        (pytest.fail if os.environ.get("TREELAB_ALL_TESTS") else pytest.skip)(why)
