"""The `treelab` command."""
