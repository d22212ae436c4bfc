"""Data, contracts, the builder and the tree. Knows no plugin by name."""
