from tests.command import empty_store, store, treelab  # noqa: F401
