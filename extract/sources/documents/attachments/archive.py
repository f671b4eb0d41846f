"""An attached zip file, whose members are attachments in their turn."""

import lzma
import zipfile
import zlib
from contextlib import suppress
from io import BytesIO

from extract.sources.documents.attachments.kinds import CONTAINERS, is_litter, reader_of
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable, limits, too_many_bytes

_IS_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_HEAD_BYTES = 100


def read(content: bytes, options: ReadOptions) -> Document:
    try:
        archive = zipfile.ZipFile(BytesIO(content))
    except (*_DAMAGE, NotImplementedError):
        raise Unreadable("It is cut off, or is no zip file. Ask for it again.") from None
    named = ((Attachment(_name(member), "", b""), member) for member in archive.infolist() if member.file_size)
    files = [(file, member) for file, member in named if not is_litter(file)]
    wanted = [(file, member) for file, member in files if options.wants(file.name) or reader_of(file) in CONTAINERS]
    # The library unpacks no more than the size that a member declares, so a bomb is known before any of it is.
    most = min(limits.UNPACKED_DOCUMENT_BYTES, max(limits.FREELY_UNPACKED_BYTES, limits.PACKING_RATIO * len(content)))
    if sum(member.file_size for _, member in wanted) > most:
        raise Unreadable(f"It unpacks to over {most:,} bytes, the limit for its size. Save the files that matter.")
    if len(wanted) > limits.ATTACHMENTS:
        raise Unreadable(f"It holds over {limits.ATTACHMENTS} files, the limit. Save them as files of their own.")
    for file, member in wanted:
        file.content = _unpacked(archive, member, file)
    left_out = [file for file, _ in files if file.content == b""]
    return Document(attachments=[file for file, _ in wanted] + left_out[: limits.ATTACHMENTS])


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _HAS_UTF8_NAME:
        # Macs write UTF-8 and do not say so.
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: Attachment) -> bytes | Unreadable:
    if member.flag_bits & _IS_ENCRYPTED:
        return Unreadable("It is encrypted. Unpack it with its password, and save it as a file.")
    try:
        with archive.open(member) as opened:
            if member.file_size <= limits.DOCUMENT_BYTES:
                return opened.read(member.file_size)
            # Its start is enough to tell that it is a film, say, and no document.
            head = opened.read(_HEAD_BYTES)
            return too_many_bytes() if reader_of(Attachment(file.name, "", head)) else head
    except NotImplementedError:
        return Unreadable("It is packed by a method that is not read. Unpack it, and save it as a file.")
    except _DAMAGE:
        return Unreadable("It is damaged. Ask for the zip file again.")
