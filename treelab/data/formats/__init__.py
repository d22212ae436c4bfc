"""Each file format, turned into a table of cells."""
