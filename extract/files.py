"""Writing a file whole and as privately as its input, and telling whether two paths lead to one file."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import ClassVar

from extract.errors import ConfigError

_ACCESS_LIST = "system.posix_acl_access"


@dataclass(frozen=True)
class Readers:
    """Who may read a file, beside its owner. `one & other` gives those who may read both."""

    # A group's id. None for everyone, and -1 for nobody.
    group: int | None

    EVERYONE: ClassVar["Readers"]
    OWNER: ClassVar["Readers"]

    def __and__(self, other: "Readers") -> "Readers":
        if self.group is None or other.group is None:
            return other if self.group is None else self
        return self if self == other else Readers.OWNER

    @staticmethod
    def of(facts: os.stat_result) -> "Readers":
        """Return who may read a file, or pass through a folder, by its mode alone."""
        others, group = (stat.S_IXOTH, stat.S_IXGRP) if stat.S_ISDIR(facts.st_mode) else (stat.S_IROTH, stat.S_IRGRP)
        if facts.st_mode & others:
            return Readers.EVERYONE
        return Readers(facts.st_gid) if facts.st_mode & group else Readers.OWNER

    @staticmethod
    def of_file(path: Path) -> "Readers":
        try:
            return Readers.of(path.stat())
        except OSError:
            return Readers.OWNER

    @staticmethod
    def of_folders(folders: Iterable[str], beside: Path) -> "Readers":
        """Return those who may reach these folders. One that also guards the file `beside` does not count."""
        above = {above for folder in map(Path, folders) for above in (folder, *folder.parents)}
        readers = Readers.EVERYONE
        for folder in above.difference(beside.resolve().parents):
            readers &= Readers.of_file(folder)
        return readers


Readers.EVERYONE, Readers.OWNER = Readers(None), Readers(-1)


def create_for(readers: Readers, path: Path, mode: int = 0o666) -> None:
    """Make an empty file that only these can read. The umask applies too. Raises OSError, as when the file exists."""
    if readers.group is not None:
        folder = path.parent.stat()
        # Linux gives a new file its maker's group, unless the folder has this flag. BSD gives it the folder's.
        groups = {folder.st_gid} if folder.st_mode & stat.S_ISGID or os.name == "nt" else {folder.st_gid, os.getegid()}
        mode &= 0o770 if groups == {readers.group} else 0o700
    path.touch(mode, exist_ok=False)


def _take_over_access(draft: Path, former: Path) -> None:
    """Give `draft` the owner, group, mode and access list of the file that it replaces, as far as we may."""
    facts = former.stat()
    for owner in (facts.st_uid, -1):
        # Only root can give a file away, and Windows has no such call.
        with suppress(OSError, AttributeError):
            os.chown(draft, owner, facts.st_gid)
    if draft.stat().st_gid != facts.st_gid:
        # The members of our own group get no more than others had.
        draft.chmod(facts.st_mode & 0o707 | (facts.st_mode & 0o007) << 3)
        return
    with suppress(OSError, AttributeError):
        os.removexattr(draft, _ACCESS_LIST)
    with suppress(OSError, AttributeError):
        os.setxattr(draft, _ACCESS_LIST, os.getxattr(former, _ACCESS_LIST))
    # Some file systems have no modes.
    with suppress(PermissionError):
        draft.chmod(facts.st_mode & 0o777)


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, through links and in any spelling. Neither need exist."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


@contextmanager
def written_whole(target: Path, readers: Readers) -> Iterator[Path]:
    """Give a path beside `target` to write to, and move that file into its place if all went well.

    A file that is there keeps its mode. A new one is for `readers`, who can read what it is made from.
    """
    draft = target.with_name(f".{target.stem}.{token_hex(4)}.part{target.suffix}")
    try:
        create_for(Readers.OWNER if target.exists() else readers, draft)
        try:
            yield draft
            if target.is_file():
                _take_over_access(draft, target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(
            f"Cannot write {target}: {error.strerror or error}. "
            "Check that its folder exists and has room, and that no program has the file open."
        ) from None
