"""Reading data: files, OpenML and the bundled sets. Heavy libraries load only when needed."""

from treelab.data.bundled import BUNDLED, bundled_name
from treelab.data.frames import read_table
from treelab.data.loading import Loaded, load_dataset
from treelab.data.new_rows import Rows, read_like

__all__ = ["BUNDLED", "Loaded", "Rows", "bundled_name", "load_dataset", "read_like", "read_table"]
