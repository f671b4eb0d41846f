"""Where a source's files are, at a local path or a URL, and what reading asks of such a place."""

import os
import re
import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from extract.config import secrets
from extract.errors import ConfigError
from extract.files import Readers
from extract.input_files import Whereabouts
from extract.sources.reading import Openable

# Hidden files, and the lock that Excel keeps beside an open workbook.
NOT_INPUT = (".", "~$")
# How long after one write a second can still get the same time: a clock tick, or two seconds on FAT.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000

_URL = re.compile(r"\s*([A-Za-z][\w+.-]*)://(.*)", re.DOTALL)
_PARAMETER = re.compile(r"\?[\w-]+=")
_WEB = ("http", "https")
_OTHER_SPELLINGS = {"s3a": "s3", "gcs": "gs", "local": "file"}


class ListedFile:
    """One file, as it was before it is read."""

    # Its path from the root, or its URL, with no link or password in it.
    address: str
    # What its reader opens.
    path: Openable
    # It changes when the file does. It is None if the file could change again and keep it.
    version: str | None
    # In seconds since 1970, if known.
    modified: float | None
    # It is known only of a file that has to be fetched.
    size: int | None = None
    # Who may read it, if it is on a local disk.
    readers: Readers | None = None

    def prepare(self) -> int:
        """Start to fetch it, as it will be read soon. Return the most memory that it may hold till then."""
        return 0

    def has_changed(self) -> bool:
        """Return whether it has changed since it was listed. This is asked once it has been read."""
        return False

    def close(self) -> None:
        return None


class Folder(ABC):
    """The files that a path covers. Making one raises InputError unless all of them could be listed."""

    # The files' paths below this folder, in any order.
    names: list[str]
    is_one_file: bool
    # The pipeline's own source folder, which differs from this one under --input.
    home: str | None

    @abstractmethod
    def file(self, name: str) -> ListedFile: ...

    @abstractmethod
    def below_home(self, name: str) -> str | None:
        """Return a file's path below `home`, so that --input does not change its id, or None if it is elsewhere."""

    def whereabouts(self) -> Whereabouts:
        return Whereabouts("", None, lambda address: False)

    def reading(self) -> AbstractContextManager[object]:
        """Return the block inside which files can be read."""
        return nullcontext()


def is_settled(modified_ns: int) -> bool:
    """Return whether another write to a file would give it another time."""
    return abs(time.time_ns() - modified_ns) > (_TICK_NS if modified_ns % 10**9 else _COARSE_TICK_NS)


@dataclass(frozen=True)
class Url:
    scheme: str
    login: str = field(repr=False)
    host: str
    # It is as it was written, with no first slash. Only a web address has escapes and a query.
    path: str = field(repr=False)

    @property
    def is_web(self) -> bool:
        return self.scheme in _WEB

    @property
    def root(self) -> str:
        """The URL up to its path, with no password. A web server's user is left out too, as that may be a key."""
        user = "" if self.is_web else self.login.partition(":")[0]
        return f"{self.scheme}://{user}{'@' * bool(user)}{self.host}/"

    @property
    def root_with_login(self) -> str:
        return f"{self.scheme}://{self.login}{'@' * bool(self.login)}{self.host}/"

    @property
    def web_name(self) -> str:
        """The name of the file that a web address stands for."""
        return unquote(urlsplit(self.root + self.path).path.rpartition("/")[2])

    def __str__(self) -> str:
        whole = self.root + self.path
        return secrets.strike(secrets.masked(whole) if self.is_web else whole)


def location_of(written: str) -> Path | Url:
    # Anywhere else, `${` may be part of a folder's name.
    has_variables = "://" in written or written.startswith("${")
    # Without an empty variable's part, the path would cover the whole bucket or disk.
    text = secrets.expand(written, "source.path", may_be_empty=False) if has_variables else written
    if not text.strip():
        raise ConfigError("`source.path` is blank. Set it to a path or a URL.")
    if "://" not in text:
        return Path(os.path.abspath(os.path.expanduser(text)) if text != written else text)
    found = _URL.fullmatch(text)
    if not found or re.search(r"::\w+://", text):
        raise ConfigError(
            "`source.path` or --input is not one plain URL. Write it as s3://bucket/folder, with no `::` chain."
        )
    scheme = _OTHER_SPELLINGS.get(found[1].lower(), found[1].lower())
    if scheme == "file":
        return Path(os.path.abspath(os.path.expanduser(unquote(re.sub("^localhost/", "/", found[2])))))
    authority, _, path = found[2].partition("/")
    login, _, host = authority.rpartition("@")
    url = Url(scheme, login, host, path)
    if login or url.is_web:
        secrets.remember_url(text)
    _check_url(url)
    return url


def _check_url(url: Url) -> None:
    """Refuse a URL whose login could leak. The messages leave it out, as there is no telling where its secret is."""
    what = f"The {url.scheme}:// URL in `source.path` or --input"
    is_cut_short = ":" in url.login + url.host and "@" in url.path and not url.host.startswith("arn:")
    if url.scheme == "s3" and (url.login or is_cut_short):
        raise ConfigError(f"{what} holds a login. Remove it, and set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    if is_cut_short or re.search("[?#]", url.login + url.host):
        raise ConfigError(
            f"{what} does not show where its host starts and ends. "
            "Write a password as ${NAME}, from the environment, and put a / after the host."
        )
    if not url.is_web and _PARAMETER.search(url.path):
        raise ConfigError(f"{what} has parameters, which are not read. Remove them, and set them in the environment.")
