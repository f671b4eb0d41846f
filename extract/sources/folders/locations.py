"""What `source.path` or --input stands for: a local path, or a URL."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from extract.config import secrets
from extract.errors import ConfigError

_URL = re.compile(r"\s*([A-Za-z][\w+.-]*)://(.*)", re.DOTALL)
_PARAMETER = re.compile(r"\?[\w-]+=")
_WEB = ("http", "https")
_OTHER_SPELLINGS = {"s3a": "s3", "gcs": "gs", "local": "file"}


@dataclass(frozen=True)
class Url:
    scheme: str
    login: str = field(repr=False)
    host: str
    # As it was written, with no first slash. Only a web address has escapes and a query.
    path: str = field(repr=False)

    @property
    def is_web(self) -> bool:
        return self.scheme in _WEB

    @property
    def root(self) -> str:
        """With no password. A web server may take its key as the user's name."""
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
    _check(url)
    return url


def _check(url: Url) -> None:
    """These messages leave the URL out, since there is no telling where its secret is."""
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
