"""A source on a local disk."""

import os
from pathlib import Path

from extract.files import Readers, is_same_file
from extract.input_files import Whereabouts
from extract.sources.folders.folder import Folder, ListedFile, is_settled
from extract.sources.folders.paths import files_of, folder_of


class LocalFolder(Folder):
    """`own` is the pipeline's own path, if that is a local one."""

    def __init__(self, path: Path, own: Path | None) -> None:
        self.is_one_file = os.path.exists(path) and not path.is_dir()
        self._folder, self.names = (path.parent, [path.name]) if self.is_one_file else files_of(path)
        self._real_folder = os.path.realpath(self._folder)
        is_own = own == path or (own and self.is_one_file and own.name == path.name and is_same_file(own, path))
        self._home = self._folder if is_own else own and folder_of(own)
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

    def whereabouts(self) -> Whereabouts:
        home = os.path.join(os.path.realpath(self._home), "") if self._home else None
        return Whereabouts(os.path.join(self._real_folder, ""), home, _is_absent, self.home)


def _is_absent(address: str) -> bool:
    """False where that cannot be told, as for a URL or in a folder that is closed to us."""
    try:
        os.lstat(address)
    except (OSError, ValueError) as error:
        return os.path.isabs(address) and isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class _LocalFile(ListedFile):
    def __init__(self, path: Path, address: str) -> None:
        self._path, self.address = path, address
        self._facts = facts = self._stat()
        self.version = self.modified = None
        if facts:
            self.readers = Readers.of(facts)
            self.modified = facts.st_mtime_ns / 1e9
            # A program can set the time of the last write back, as tar and rsync do, but not that of the last change.
            times = facts.st_mtime_ns, facts.st_ctime_ns
            self.version = f"{facts.st_size} {times[0]} {times[1]}" if all(map(is_settled, times)) else None

    @property
    def path(self) -> Path:
        return self._path

    def has_changed(self) -> bool:
        before, after = (facts and (facts.st_size, facts.st_mtime_ns) for facts in (self._facts, self._stat()))
        return after != before or not (after or os.path.lexists(self._path))

    def _stat(self) -> os.stat_result | None:
        try:
            return os.stat(self._path)
        except OSError:
            return None
