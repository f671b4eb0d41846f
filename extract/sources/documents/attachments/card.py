"""A vCard, which is plain text but for its pictures and keys."""

import re

from extract.sources.documents import plain
from extract.sources.reading import Document, ReadOptions

# Older cards do not indent the further lines of base64.
_BINARY = re.compile(
    rb"(?im)^(?:\w+\.)?(?:PHOTO|LOGO|SOUND|KEY|X-MS-CARDPICTURE|X-MS-OL-DESIGN)[;:].*\n(?:[ \t].*\n|[^:\n]*\n)*"
)


def read(content: bytes, options: ReadOptions) -> Document:
    return plain.read(_BINARY.sub(b"", content), options)
