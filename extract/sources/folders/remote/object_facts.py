"""What a listing says of one object, whatever its driver calls each fact."""

from datetime import datetime
from typing import Any, NamedTuple, Self

from extract.sources.folders.folder import is_settled
from extract.text import digest

_TAG_NAMES = ("ETag", "etag")
_TIME_NAMES = ("LastModified", "last_modified", "mtime", "created")
_ENCODINGS = ("gzip", "deflate", "br", "zstd")


class ObjectFacts(NamedTuple):
    size: int
    tag: str | None
    modified: float | None
    # Whether it has a `Content-Encoding` that its driver undoes. `size` is then not that of what the driver gives.
    is_encoded: bool = False

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        tag, time = (next(filter(None, map(entry.get, names)), None) for names in (_TAG_NAMES, _TIME_NAMES))
        seconds = time.timestamp() if isinstance(time, datetime) else time if isinstance(time, int | float) else None
        encoding = entry.get("contentEncoding") or (entry.get("content_settings") or {}).get("content_encoding") or ""
        return cls(entry["size"] or 0, tag and str(tag).strip('"'), seconds, encoding.lower() in _ENCODINGS)

    @property
    def version(self) -> str | None:
        """With an ETag the time is left out, so that an upload of the same bytes is not fetched."""
        if self.tag:
            return f"{self.size} {digest(self.tag)}"
        is_telling = self.modified is not None and is_settled(round(self.modified * 1000) * 10**6)
        return f"{self.size} {self.modified}" if is_telling else None

    def is_same_as(self, other: Self) -> bool:
        """A listing can give the time more exactly than a question about the object does."""
        if self.tag and other.tag:
            return (self.size, self.tag) == (other.size, other.tag)
        return (self.size, self.modified) == (other.size, other.modified)
