"""The kinds of file that can be read, by their endings. A reader is imported when it is first needed."""

import os
import re
from importlib.util import find_spec

# Each reader takes a `SourceFile` and gives its records.
TABLES = {
    ".csv": "extract.sources.tables.delimited:records",
    ".tsv": "extract.sources.tables.delimited:records",
    ".jsonl": "extract.sources.tables.json_files:records_of_lines",
    ".ndjson": "extract.sources.tables.json_files:records_of_lines",
    ".json": "extract.sources.tables.json_files:records",
    ".parquet": "extract.sources.tables.parquet:records",
    ".xlsx": "extract.sources.tables.excel.records:records",
}
# Each reader takes the bytes and `ReadOptions`, and gives a `Document`.
PLAIN_TEXT = "extract.sources.documents.plain:read"
HTML = "extract.sources.documents.html:read"
DOCUMENTS = {
    **dict.fromkeys((".txt", ".md"), PLAIN_TEXT),
    ".eml": "extract.sources.documents.mail.reader:read",
    ".msg": "extract.sources.documents.mail.outlook.msg:read",
    ".pdf": "extract.sources.documents.pdf.reader:read",
    ".docx": "extract.sources.documents.word:read",
    **dict.fromkeys((".html", ".htm"), HTML),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "extract.sources.documents.pictures:read"),
}
MAILBOX = ".mbox"
# Release 1.0 left these out, so an upgrade alone must not start to pay for them.
NEED_DOCUMENTS_EXTRA = frozenset((*DOCUMENTS, MAILBOX)) - {".txt", ".md", ".eml"}
COMPRESSED = (".gz", ".zst")
# Each way to pack a file, by its ending: its name, and how such a file starts. Only `COMPRESSED` are read.
PACKINGS = {
    ".gz": ("gzip", rb"\x1f\x8b\x08"),
    ".zst": ("Zstandard", rb"\x28\xb5\x2f\xfd"),
    ".bz2": ("bzip2", rb"BZh\d1AY&SY"),
    ".xz": ("xz", rb"\xfd7zXZ\0"),
    ".zip": ("zip", rb"PK\x03\x04"),
    ".7z": ("7-Zip", rb"7z\xbc\xaf"),
}
ENDINGS = (*TABLES, *DOCUMENTS, MAILBOX, *COMPRESSED)
HEAD_BYTES = 1_000
# How winmail.dat starts.
TNEF_START = b"\x78\x9f\x3e\x22"
_MODULES_OF_THE_EXTRA = (
    *("PIL", "pypdf", "pypdfium2", "liteparse", "onnxruntime", "rapidocr"),
    *("metafile_render", "unicode_rbnf", "asn1crypto", "compressed_rtf", "icalendar", "olefile"),
)
_REPORT_TITLE = " · extract report</title>".encode()


def ending_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def kind_of(name: str) -> str:
    """Return a name's ending, or that of the file inside a compressed one."""
    stem, ending = os.path.splitext(name.lower())
    return ending_of(stem) if ending in COMPRESSED else ending


def is_plain_text(name: str) -> bool:
    return DOCUMENTS.get(ending_of(name)) == PLAIN_TEXT


def packing_of(head: bytes) -> str | None:
    """Return the ending that a packed file with these first bytes ought to have."""
    return next((ending for ending, (_, start) in PACKINGS.items() if re.match(start, head)), None)


def is_own_report(content: bytes) -> bool:
    """Recognise the page that `extract report` may write into the source folder, which is no document to pay for."""
    return _REPORT_TITLE in content[:HEAD_BYTES]


def has_documents_extra() -> bool:
    return all(map(find_spec, _MODULES_OF_THE_EXTRA))


class ReadableNames:
    """Tells, with `in`, whether a file of some name is read when the source is `path`."""

    def __init__(self, path: str, *, has_documents: bool) -> None:
        left_out = () if has_documents else NEED_DOCUMENTS_EXTRA
        self.endings = [ending for ending in (*TABLES, *DOCUMENTS, MAILBOX) if ending not in left_out]
        # Release 1.0 left compressed files out too, so they have to be asked for.
        self._compressed = next((ending for ending in COMPRESSED if path.lower().endswith(ending)), None)

    def __contains__(self, name: object) -> bool:
        ending = ending_of(str(name))
        return ending in self.endings or (ending == self._compressed and kind_of(str(name)) in TABLES)
