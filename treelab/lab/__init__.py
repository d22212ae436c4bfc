"""Experiments: folds, metrics, tracking, statistics and reports."""
