"""What a document's reader is given, and what it gives back. Each reader is `read(content, options) -> Document`."""

from dataclasses import dataclass, field

from extract.errors import InputError
from extract.sources.reading import limits


class Unreadable(InputError):
    """The document gives no text. The message has the cause and the fix, and calls the document "it"."""


def too_many_bytes() -> Unreadable:
    return Unreadable(f"It is over {limits.DOCUMENT_BYTES:,} bytes, the limit. Split it or make it smaller.")


@dataclass(frozen=True)
class Ocr:
    languages: str
    data_folder: str


@dataclass(frozen=True)
class ReadOptions:
    # For text that declares none.
    encoding: str = "utf-8"
    attachments: bool = False
    ocr: Ocr | None = None


@dataclass
class Attachment:
    name: str
    media_type: str
    # Empty unless attachments are read. A mail inside an Outlook file has no bytes of its own, and comes read.
    content: "bytes | Document"
    charset: str | None = None


@dataclass
class Document:
    body: str
    # Of a mail: From, To, Date, Subject and Message-ID, where it has them.
    headers: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    # What the text depends on beside the bytes, such as OCR. Changing one of these is not an upgrade of ours.
    read_with: list[str] = field(default_factory=list)
    # Each attachment that is not in the body, with the cause.
    unread: list[str] = field(default_factory=list)
    has_attached_text: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        shown = [f"{name}: {self.headers[name]}" for name in ("From", "Date", "Subject") if name in self.headers]
        return "\n".join([*shown, "", self.body]).strip() if shown else self.body
