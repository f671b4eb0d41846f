"""The fsspec driver for a URL, set up for a nightly job."""

import os
import shlex
import sys
from typing import Any
from urllib.parse import unquote

import fsspec

from extract.config import secrets
from extract.errors import ConfigError, missing_extra
from extract.sources.folders.locations import Url
from extract.sources.reading import ending_of

REQUESTS_AT_ONCE = 16
_WAIT_SECONDS = 10
# Where the package is not named as the driver's module is.
_PACKAGES = {"sftp": "paramiko", "ssh": "paramiko", "smb": "smbprotocol", "hf": "huggingface-hub"}
_CONTENT_ENCODINGS = {".gz": "gzip", ".zst": "zstd"}


def driver_class(url: Url) -> Any:
    try:
        return fsspec.get_filesystem_class(url.scheme)
    except ValueError:
        raise ConfigError(
            f"No driver reads files from {url.scheme}:// URLs. Correct `source.path` or --input; "
            "for a database, give `source.url` and `source.query`."
        ) from None
    except ImportError as error:
        if url.scheme == "s3":
            raise missing_extra("Reading s3:// URLs", "s3") from None
        module = getattr(error.__cause__, "name", None) or url.scheme
        line = shlex.join([sys.executable, "-m", "pip", "install", _PACKAGES.get(url.scheme, module.partition(".")[0])])
        raise ConfigError(f"Reading {url.scheme}:// URLs needs a driver. Install it with: {line}") from None


def open_driver(kind: Any, url: Url) -> Any:
    """A new one, which remembers no listing: a second run in one process must see today's files and keys."""
    options = kind._get_kwargs_from_urls(url.root_with_login)
    # fsspec passes these on with their escapes.
    options |= {key: unquote(options[key]) for key in ("username", "password") if key in options}
    if url.scheme == "s3":
        options |= _s3_options()
    elif url.is_web:
        options |= _web_options(url)
    driver = kind(skip_instance_cache=True, **options)
    driver.dircache.use_listings_cache = False
    if url.scheme == "s3":
        # These multiply with botocore's own, and a silent server would take many minutes to give up on.
        driver.retries = 2
        driver.s3.meta.events.register("after-call.s3.ListObjectsV2", _check_is_a_listing)
    return driver


def _check_is_a_listing(parsed: dict[str, Any], **_: Any) -> None:
    """botocore takes any page that comes with status 200, such as a proxy's, for a listing of nothing."""
    if parsed.keys() <= {"ResponseMetadata"}:
        raise OSError("the server's answer is not a bucket's listing")


def _s3_options() -> dict[str, Any]:
    for name in ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        secrets.remember(os.environ.get(name, "").strip())
    configured = fsspec.config.conf.get("s3", {})
    secrets.remember_members(configured)
    ours = {
        "retries": {"mode": "standard", "total_max_attempts": 3},
        "read_timeout": _WAIT_SECONDS,
        "max_pool_connections": REQUESTS_AT_ONCE,
    }
    return {"config_kwargs": ours | configured.get("config_kwargs", {})}


def _web_options(url: Url) -> dict[str, Any]:
    from aiohttp import ClientTimeout

    # aiohttp would end any download after five minutes, and spell a signed URL's escapes in its own way.
    timeout = ClientTimeout(sock_connect=_WAIT_SECONDS, sock_read=3 * _WAIT_SECONDS)
    client: dict[str, Any] = {"timeout": timeout, "trust_env": True}
    if encoding := _CONTENT_ENCODINGS.get(ending_of(url.web_name)):
        # A server may give the file's own compression as its Content-Encoding, which aiohttp would then undo.
        client |= {"auto_decompress": False, "headers": {"Accept-Encoding": encoding}}
    return {"client_kwargs": client, "encoded": "%" in url.path}
