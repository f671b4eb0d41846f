"""The files that a local path, a folder or a glob stands for."""

import fnmatch
import glob
import os
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from extract.errors import InputError
from extract.files import is_same_file
from extract.sources.folders.folder import NOT_INPUT
from extract.sources.reading import COMPRESSED, unreadable


def files_of(path: Path) -> tuple[Path, list[str]]:
    """For a folder or a glob: the source folder, and the files' paths below it."""
    return (path, _walked(path)) if os.path.isdir(path) else _matched(path)


def folder_of(path: Path) -> Path | None:
    """The folder that a path names, or that a glob starts from. A single file has none."""
    if os.path.exists(path):
        return path if path.is_dir() else None
    folder, pattern = _pattern_of(path)
    return folder if is_wildcard(pattern.parts[0]) or glob.glob(pattern.parts[0], root_dir=folder) else None


def includes(path: Path, file: Path, readable: Container[str]) -> bool:
    """Whether `file` is read from there, under any name, or would be once it is written."""
    if os.path.isfile(path):
        return is_same_file(path, file)
    if os.path.exists(file):
        with suppress(InputError):
            folder, names = files_of(path)
            if any(name in readable and is_same_file(folder / name, file) for name in names):
                return True
    return file.name in readable and not file.name.startswith(NOT_INPUT) and _would_list(path, file)


def is_wildcard(step: str) -> bool:
    """Brackets alone do not tell, since names have them too."""
    return "*" in step or "?" in step


def with_ending_in_any_case(pattern: str) -> str:
    """`pattern` is for one name. In `*.csv.gz`, both parts are its ending."""
    stem, ending = os.path.splitext(pattern)
    if not ending[1:].isalnum():
        return pattern
    stem = with_ending_in_any_case(stem) if ending.lower() in COMPRESSED else stem
    return f"{stem}.{''.join(f'[{each.lower()}{each.upper()}]' for each in ending[1:])}"


def _would_list(path: Path, file: Path) -> bool:
    home = Path(os.path.realpath(file.parent))
    walked = [path]
    if not os.path.isdir(path):
        folder, pattern = _pattern_of(path)
        fits = fnmatch.fnmatch(file.name, pattern.name)
        if fits and any(is_same_file(each, home) for each in _folders(folder, pattern.parent)):
            return True
        walked = _folders(folder, pattern)
    above = takewhile(lambda each: not each.name.startswith(NOT_INPUT), [home, *home.parents])
    reaching = [home, *(each.parent for each in above)]
    return any(is_same_file(one, other) for one in walked for other in reaching)


def _folders(folder: Path, pattern: Path) -> list[Path]:
    return list(map(Path, glob.iglob(os.path.join(glob.escape(str(folder)), pattern, ""), recursive=True)))


def _walked(folder: Path) -> list[str]:
    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename), error)

    def below() -> Iterator[str]:
        for parent, folders, files in os.walk(folder, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(NOT_INPUT)]
            inside = "".join(f"{step}/" for step in Path(parent).relative_to(folder).parts)
            yield from (inside + name for name in files if not name.startswith(NOT_INPUT))

    return list(below())


def _pattern_of(path: Path) -> tuple[Path, Path]:
    """The folder, and the pattern below it, with its ending in any case."""
    # The part that exists is no pattern, even if it is called `export [2026]`.
    folder = next(parent for parent in path.absolute().parents if os.path.isdir(parent))
    pattern = path.absolute().relative_to(folder)
    return folder, pattern.with_name(with_ending_in_any_case(pattern.name))


def _matched(path: Path) -> tuple[Path, list[str]]:
    folder, pattern = _pattern_of(path)
    matches = {Path(name) for name in glob.iglob(str(pattern), root_dir=folder, recursive=True)}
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
