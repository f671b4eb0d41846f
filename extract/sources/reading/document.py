"""What a document's reader is given, and what it gives back. Each reader is `read(content, options) -> Document`."""

import os
import sys
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import glob

from extract.errors import ConfigError, InputError
from extract.pages import Content
from extract.records import Unread
from extract.sources.reading import limits

_OCR_FOLDERS = (
    "/usr/share/tesseract-ocr/*/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    f"{sys.prefix}/share/tessdata",
)
_SHOWN_HEADERS = ("From", "Date", "To", "Cc", "Reply-To", "Subject")


class Unreadable(InputError):
    """The document gives no text. The message has the cause and the fix, and calls the document "it"."""


class OtherFormat(Unreadable):
    """An attachment is not damaged, but is of a kind that is not read."""


def too_many_bytes() -> Unreadable:
    return Unreadable(f"It is over {limits.DOCUMENT_BYTES:,} bytes, the limit. Split it or make it smaller.")


@dataclass(frozen=True)
class Ocr:
    """RapidOCR, or with `languages` Tesseract."""

    languages: str = ""
    data_folder: str = ""


@dataclass(frozen=True)
class ReadOptions:
    # It applies to text that declares none.
    encoding: str = "utf-8"
    # All of them, none, or those whose names fit one of these globs.
    attachments: bool | tuple[str, ...] = True
    ocr: Ocr | None = None

    def wants(self, name: str) -> bool:
        """Whether an attachment of this name is read. A file in a zip may fit a glob with or without its folders."""
        if isinstance(self.attachments, bool):
            return self.attachments
        names = (name.casefold(), name.casefold().rpartition("/")[2])
        return any(fnmatchcase(one, glob.casefold()) for glob in self.attachments for one in names)


@dataclass
class Attachment:
    name: str
    media_type: str
    # A mail inside an Outlook file has no bytes, and comes as a Document. An error says why there is no content.
    content: "bytes | Document | Unreadable"
    charset: str | None = None


@dataclass
class Document:
    body: Content = field(default_factory=Content)
    # A mail's From, To, Cc, Reply-To, Date, Subject and Message-ID, where it has them.
    headers: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    # By `file_hash`, the PDFs and pictures that its pages are drawn from.
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def whole(self) -> Content:
        """The body, below the headers that a mail shows."""
        shown = [f"{name}: {self.headers[name]}\n" for name in _SHOWN_HEADERS if name in self.headers]
        return Content.joined([*shown, "\n", self.body]).trimmed() if shown else self.body


def find_ocr(languages: str) -> Ocr:
    """Find Tesseract's data for `languages`, such as "eng+deu". The program itself is part of liteparse."""
    given = os.environ.get("TESSDATA_PREFIX")
    usual = (folder for pattern in _OCR_FOLDERS for folder in sorted(glob(pattern), reverse=True))
    missing = names = languages.split("+")
    for folder in [given] if given else usual:
        lacking = [name for name in names if not os.path.isfile(os.path.join(folder, f"{name}.traineddata"))]
        if not lacking:
            return Ocr(languages, folder)
        missing = min(missing, lacking, key=len)
    packages = " ".join(f"tesseract-ocr-{name.replace('_', '-')}" for name in missing)
    raise ConfigError(
        f"`source.ocr` needs Tesseract's data for {', '.join(missing)}, which is not "
        f"{f'in TESSDATA_PREFIX, {given}' if given else 'installed'}. "
        f"On Debian or Ubuntu, install it with: sudo apt-get install {packages}\n"
        "Elsewhere, set TESSDATA_PREFIX to the folder of the .traineddata files. Names have three letters, as in deu."
    )
