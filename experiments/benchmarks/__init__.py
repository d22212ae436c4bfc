"""Timings of treelab beside its peers."""
