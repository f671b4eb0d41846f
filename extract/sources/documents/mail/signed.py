"""What is inside a mail or a file that is signed as a whole, with S/MIME. The signature is not checked."""

from base64 import b64decode

from asn1crypto import cms, pem

from extract.sources.documents.mail.mime import ENCRYPTED
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable


def read(content: bytes, options: ReadOptions) -> Document:
    """Read a signed file, such as invoice.pdf.p7m. What it holds is named after it."""
    inner = signed_content(content)
    return Document(attachments=[Attachment("", "", inner)] if inner else [])


def signed_content(content: bytes) -> bytes:
    """Return what was signed. That is nothing if there is only a signature or a certificate."""
    try:
        wrapper = cms.ContentInfo.load(_unarmoured(content))
        kind = wrapper["content_type"].native
        if kind == "signed_data":
            inner = wrapper["content"]["encap_content_info"]["content"].native
            return inner if isinstance(inner, bytes) else b""
    except (ValueError, TypeError, KeyError):
        raise Unreadable("It is signed as a whole, and is cut off or damaged. Save or fetch it again.") from None
    raise Unreadable(ENCRYPTED)


def _unarmoured(content: bytes) -> bytes:
    """Signing programs also save it as base64, with or without the lines of PEM around that."""
    if content.startswith(b"-----BEGIN"):
        return bytes(pem.unarmor(content)[2])
    return b64decode(content) if content.startswith(b"MI") else content
