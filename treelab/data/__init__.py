"""Reading data: files, OpenML and the bundled sets. Heavy libraries load only when needed."""

from treelab.data.bundled import BUNDLED, bundled_name
from treelab.data.loading import Loaded, load_dataset

__all__ = ["BUNDLED", "Loaded", "bundled_name", "load_dataset"]
