"""What one record or file may hold. Each limit is far above real input, and keeps a broken file from ending a run."""

from extract.errors import InputError
from extract.sources.reading import formats

RECORD_CHARACTERS = 10_000_000
FIELDS = 20_000
NESTING = 100
# PostgreSQL cannot index a much longer key.
ID_BYTES = 1_000

DOCUMENT_BYTES = 100_000_000
# A larger original is kept only if pages are drawn from it.
ORIGINAL_BYTES = 25_000_000
UNPACKED_DOCUMENT_BYTES = 500_000_000
# OCR takes about 500 of these.
DOCUMENT_MEGABYTES = 1_500
DOCUMENT_SECONDS = 30
TIME_VARIABLE = "EXTRACT_READ_TIMEOUT"
PAGES = 2_000
IMAGE_PIXELS = 100_000_000
ATTACHMENTS = 100
# An invoice that is attached to a mail is at depth 1, and at 2 once that mail is forwarded as an attachment.
ATTACHMENT_DEPTH = 3

# A sheet is held whole, empty cells included.
SHEET_CELLS = 50_000_000
# Excel has this many rows, so only a damaged sheet has more.
EMPTY_SHEET_ROWS = 1_048_576
WORKBOOK_BYTES = 1_000_000_000
WORKBOOK_MEGABYTES = 4_000
WORKBOOK_SECONDS = 600

# How many times its size a .gz or .zst table may unpack to.
PACKING_RATIO = 500
# Up to here any ratio is fine, since one long record may pack that well.
FREELY_UNPACKED_BYTES = 50_000_000


def most_bytes_of(name: str) -> int | None:
    """Return the largest size that a file of this kind may have, or None if it has no limit."""
    kind = formats.kind_of(name)
    return DOCUMENT_BYTES if kind in formats.DOCUMENTS else WORKBOOK_BYTES if kind == ".xlsx" else None


def too_large(where: str) -> InputError:
    return InputError(
        f"{where} is longer than {RECORD_CHARACTERS:,} characters, the limit for one record. Split it or remove it."
    )


def too_large_a_workbook(name: str) -> InputError:
    return InputError(f"{name} unpacks to over {WORKBOOK_BYTES:,} bytes, the limit. Save it as CSV.")


def too_wide(where: str) -> InputError:
    return InputError(f"{where} has more than {FIELDS:,} fields, the limit for one record. Keep only those you need.")


def too_deep(where: str) -> InputError:
    return InputError(f"{where} is nested more than {NESTING} levels deep, which is the limit. Flatten it.")
