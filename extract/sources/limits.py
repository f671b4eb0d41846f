"""What one record may hold. Each limit is far above real input, and keeps a broken file from filling memory."""

from extract.errors import InputError

RECORD_CHARACTERS = 10_000_000
FIELDS = 20_000
NESTING = 100
# PostgreSQL cannot index a much longer key.
ID_BYTES = 1_000
EMAIL_BYTES = 100_000_000
# A sheet is held whole, empty cells included.
SHEET_CELLS = 50_000_000
# As many as Excel has, so only a damaged sheet has more.
EMPTY_SHEET_ROWS = 1_048_576
WORKBOOK_BYTES = 1_000_000_000


def too_large(where: str) -> InputError:
    return InputError(
        f"{where} is longer than {RECORD_CHARACTERS:,} characters, the limit for one record. Split it or remove it."
    )


def too_wide(where: str) -> InputError:
    return InputError(f"{where} has more than {FIELDS:,} fields, the limit for one record. Keep only those you need.")


def too_deep(where: str) -> InputError:
    return InputError(f"{where} is nested more than {NESTING} levels deep, which is the limit. Flatten it.")
