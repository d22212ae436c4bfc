"""Importing a plugin from a loose file, so that any process can import it again.

The file becomes a submodule of this one, with its path spelt out in the module's name. Pickle
stores that name, so functions from the file reach workers and come back from saved estimators.
"""

import hashlib
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType

from treelab.core.errors import TreelabError

__path__: list[str] = []  # lets a plain module have submodules


def module_name(file: str | os.PathLike[str]) -> str:
    """The name under which a file can be imported. It changes when the file does."""
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise TreelabError(f"There is no plugin file {str(file)!r}. Give the path of a .py file.")
    version = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    return f"{__name__}.v{version}_{os.fsencode(path).hex()}"


def path_of(name: str) -> Path:
    return Path(os.fsdecode(bytes.fromhex(name.rpartition("_")[2])))


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Always from the source: cached bytecode can miss a quick edit, and litters the folder."""
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}.v"):
            return None
        file = str(path_of(name))
        return spec_from_file_location(name, file, loader=_Loader(name, file))


sys.meta_path.append(_Finder())
