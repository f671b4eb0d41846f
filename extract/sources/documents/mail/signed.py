"""What is inside a mail or a file that is signed as a whole, with S/MIME. The signature is not checked."""

from asn1crypto import cms, pem

from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable


def read(content: bytes, options: ReadOptions) -> Document:
    """Read a signed file, such as invoice.pdf.p7m. What it holds is named after it."""
    inner = signed_content(content)
    return Document(attachments=[Attachment("", "", inner)] if inner else [])


def signed_content(content: bytes) -> bytes:
    """Return what was signed. That is nothing if there is only a signature or a certificate."""
    try:
        wrapper = cms.ContentInfo.load(pem.unarmor(content)[2] if content.startswith(b"-----BEGIN") else content)
        kind = wrapper["content_type"].native
        if kind == "signed_data":
            inner = wrapper["content"]["encap_content_info"]["content"].native
            return inner if isinstance(inner, bytes) else b""
    except (ValueError, TypeError, KeyError):
        raise Unreadable("It is signed as a whole, and is cut off or damaged. Save or fetch it again.") from None
    raise Unreadable("It is encrypted. Open it in a mail program, and save it without the encryption.")
