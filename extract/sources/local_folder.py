"""A source on a local disk."""

import os
from pathlib import Path

from extract.sources.folder import Folder, ListedFile, is_settled
from extract.sources.paths import files_of, folder_of


class LocalFolder(Folder):
    """`own` is the pipeline's own path, if that is a local one."""

    def __init__(self, path: Path, own: Path | None) -> None:
        self.is_one_file = os.path.exists(path) and not path.is_dir()
        self._folder, self.names = (path.parent, [path.name]) if self.is_one_file else files_of(path)
        self._real_folder = os.path.realpath(self._folder)
        self._home = self._folder if own == path else own and folder_of(own)
        self._prefixes = {str(self._home), os.path.realpath(self._home)} if self._home else set()
        self.home = str(self._home) if self._home else None

    def __str__(self) -> str:
        return str(self._folder)

    def file(self, name: str) -> ListedFile:
        return _LocalFile(self._folder / name, os.path.join(self._real_folder, name))

    def below_home(self, name: str) -> str | None:
        if self._home == self._folder:
            return name
        for folder in (str(self._folder), self._real_folder):
            path = Path(folder, name)
            for prefix in self._prefixes:
                if path.is_relative_to(prefix):
                    return path.relative_to(prefix).as_posix()
        return None


class _LocalFile(ListedFile):
    def __init__(self, path: Path, address: str) -> None:
        self._path, self.address = path, address
        self._state = state = self._size_and_time()
        self.version = f"{state[0]} {state[1]}" if state and is_settled(state[1]) else None
        self.modified = state[1] / 1e9 if state else None

    @property
    def path(self) -> Path:
        return self._path

    def has_changed(self) -> bool:
        state = self._size_and_time()
        return state != self._state or not (state or os.path.lexists(self._path))

    def _size_and_time(self) -> tuple[int, int] | None:
        try:
            facts = os.stat(self._path)
        except OSError:
            return None
        return facts.st_size, facts.st_mtime_ns
