"""A source on a local disk: one file, or the files that a folder or a glob stands for."""

import fnmatch
import glob
import os
from collections.abc import Container
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from extract.errors import InputError
from extract.files import Readers, is_same_file
from extract.input_files import Whereabouts
from extract.sources.folders.folder import NOT_INPUT, Folder, ListedFile, is_settled
from extract.sources.reading import COMPRESSED, unreadable


class LocalFolder(Folder):
    """The files at a local path. `own` is the pipeline's own path, if that is a local one."""

    def __init__(self, path: Path, own: Path | None) -> None:
        self.is_one_file = os.path.exists(path) and not path.is_dir()
        self._folder, self.names = (path.parent, [path.name]) if self.is_one_file else _files_of(path)
        self._real_folder = os.path.realpath(self._folder)
        is_own = own == path or (own and self.is_one_file and own.name == path.name and is_same_file(own, path))
        self._home = self._folder if is_own else own and _folder_of(own)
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
    """Return whether there is surely no file there. That cannot be told of a URL, or in a folder that is closed."""
    try:
        os.lstat(address)
    except (OSError, ValueError) as error:
        return os.path.isabs(address) and isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class _LocalFile(ListedFile):
    path: Path

    def __init__(self, path: Path, address: str) -> None:
        self.path, self.address = path, address
        self._facts = facts = self._stat()
        self.version = self.modified = None
        if facts:
            self.readers = Readers.of(facts)
            self.modified = facts.st_mtime_ns / 1e9
            # A program can set the time of the last write back, as tar and rsync do, but not that of the last change.
            times = facts.st_mtime_ns, facts.st_ctime_ns
            self.version = f"{facts.st_size} {times[0]} {times[1]}" if all(map(is_settled, times)) else None

    def prepare(self) -> int:
        return self._facts.st_size if self._facts else 0

    def has_changed(self) -> bool:
        before, after = (facts and (facts.st_size, facts.st_mtime_ns) for facts in (self._facts, self._stat()))
        return after != before or not (after or os.path.lexists(self.path))

    def _stat(self) -> os.stat_result | None:
        try:
            return os.stat(self.path)
        except OSError:
            return None


def _files_of(path: Path) -> tuple[Path, list[str]]:
    """Return the source folder that a folder or a glob stands for, and the files' paths below it."""
    return (path, _walked(path)) if os.path.isdir(path) else _matched(path)


def _folder_of(path: Path) -> Path | None:
    """Return the folder that a path names, or that a glob starts from. A single file has none."""
    if os.path.exists(path):
        return path if path.is_dir() else None
    folder, pattern = _pattern_of(path)
    return folder if is_wildcard(pattern.parts[0]) or glob.glob(pattern.parts[0], root_dir=folder) else None


def includes(path: Path, file: Path, readable: Container[str]) -> bool:
    """Return whether `file` is read from `path`, under any name, or would be once it is written."""
    if os.path.isfile(path):
        return is_same_file(path, file)
    if os.path.exists(file):
        with suppress(InputError):
            folder, names = _files_of(path)
            if any(name in readable and is_same_file(folder / name, file) for name in names):
                return True
    return file.name in readable and not file.name.startswith(NOT_INPUT) and _would_list(path, file)


def is_wildcard(step: str) -> bool:
    """Return whether one step of a path is a pattern. Brackets alone do not tell, since names have them too."""
    return "*" in step or "?" in step


def with_ending_in_any_case(pattern: str) -> str:
    """Make the pattern for a name match its ending in any case. In `*.csv.gz`, both parts are the ending."""
    stem, ending = os.path.splitext(pattern)
    if not ending[1:].isalnum():
        return pattern
    stem = with_ending_in_any_case(stem) if ending.lower() in COMPRESSED else stem
    return f"{stem}.{''.join(f'[{letter.lower()}{letter.upper()}]' for letter in ending[1:])}"


def _would_list(path: Path, file: Path) -> bool:
    home = Path(os.path.realpath(file.parent))
    walked = [path]
    if not os.path.isdir(path):
        folder, pattern = _pattern_of(path)
        fits = fnmatch.fnmatch(file.name, pattern.name)
        if fits and any(is_same_file(matched, home) for matched in _folders(folder, pattern.parent)):
            return True
        walked = _folders(folder, pattern)
    above = takewhile(lambda step: not step.name.startswith(NOT_INPUT), [home, *home.parents])
    reaching = [home, *(step.parent for step in above)]
    return any(is_same_file(one, other) for one in walked for other in reaching)


def _folders(folder: Path, pattern: Path) -> list[Path]:
    return list(map(Path, glob.iglob(os.path.join(glob.escape(str(folder)), pattern, ""), recursive=True)))


def _walked(folder: Path) -> list[str]:
    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename), error)

    names = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(NOT_INPUT)]
        inside = "".join(f"{step}/" for step in Path(parent).relative_to(folder).parts)
        names += [inside + name for name in files if not name.startswith(NOT_INPUT)]
    return names


def _pattern_of(path: Path) -> tuple[Path, Path]:
    """Split a path into the folder that exists and the pattern below it."""
    # The part that exists is no pattern, even if it is called `export [2026]`.
    folder = next(parent for parent in path.absolute().parents if os.path.isdir(parent))
    pattern = path.absolute().relative_to(folder)
    return folder, pattern.with_name(with_ending_in_any_case(pattern.name))


def _matched(path: Path) -> tuple[Path, list[str]]:
    folder, pattern = _pattern_of(path)
    found = glob.iglob(str(pattern), root_dir=folder, recursive=True)
    # For `a/**`, Python 3.11 gives `a/` even if there is no such folder.
    matches = {Path(name) for name in found if not name.endswith(os.sep) or os.path.isdir(folder / name)}
    if not matches and not is_wildcard(pattern.parts[0]):
        raise InputError(f"There is no file or folder at {path}. Correct `source.path` or --input.")
    names: set[str] = set()
    for match in matches:
        if os.path.isdir(folder / match):
            # A recursive pattern has already listed what is inside.
            if "**" not in pattern.parts:
                names.update((match / name).as_posix() for name in _walked(folder / match))
        elif not match.name.startswith(NOT_INPUT):
            names.add(match.as_posix())
    return folder, list(names)
