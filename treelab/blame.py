"""An exception from a plugin's code, in one line."""

import os
import sysconfig
import traceback
from pathlib import Path

from treelab.core.errors import TreelabError

# Frames in these places are passed over, in favour of the author's own line.
LIBRARIES = ("<frozen", sysconfig.get_path("stdlib"), str(Path(__file__).parent) + os.sep)


def blame(error: BaseException) -> str:
    """What went wrong, and on which of the author's lines."""
    text = str(error).strip().partition("\n")[0]
    if not isinstance(error, TreelabError):
        text = f"{type(error).__name__}: {text}"
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
    if not own or isinstance(error, SyntaxError):
        return text.rstrip(".")
    return f"{text.rstrip('.')} ({Path(own[0].filename).name}, line {own[0].lineno})"
