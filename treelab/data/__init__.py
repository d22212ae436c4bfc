"""Reading tables, and the bundled data sets."""
