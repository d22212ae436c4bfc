"""From the cells of a sweep to statistics, a verdict and a report."""

from treelab.lab.comparison.contest import Comparison, compare
from treelab.lab.comparison.report import write_report
from treelab.lab.comparison.tables import as_frame
from treelab.lab.comparison.terminal import summary

__all__ = ["Comparison", "as_frame", "compare", "summary", "write_report"]
