"""Plain text and Markdown."""

import codecs
from dataclasses import replace

import webencodings

from extract.pages import Content
from extract.sources.reading import Document, ReadOptions, Unreadable
from extract.text import with_one_line_end

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_WIDER_CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
_WITH_WINDOWS_SIGNS = "extract-windows-signs"
# The rows of the Japanese table that only Windows fills, counted from 0.
_WINDOWS_ROWS = (12, 88, 89, 90, 91)


def read(content: bytes, options: ReadOptions) -> Document:
    text = with_one_line_end(decoded(content, None, options.encoding))
    # Editors add and drop the last line end, which should not be paid for.
    return Document(Content.plain(text.rstrip()))


def in_charset(options: ReadOptions, label: str | None) -> ReadOptions:
    """Return the options for a file that came with this label."""
    return replace(options, encoding=codec_of(label or "") or options.encoding)


def charset_by_mark(content: bytes) -> str | None:
    """Return the charset that a byte order mark declares."""
    return next((charset for mark, charset in _BYTE_ORDER_MARKS.items() if content.startswith(mark)), None)


def codec_of(label: str) -> str | None:
    """Return the codec that browsers and mail programs take a label for: `gb2312` is used for all of GB 18030."""
    if (web := webencodings.lookup(label)) and web.name not in ("replacement", "x-user-defined"):
        return _WIDER_CODECS.get(web.name) or str(web.codec_info.name)
    try:
        "".encode(label)
    except (LookupError, ValueError):
        return None
    return codecs.lookup(label).name


def decoded(content: bytes, label: str | None, default: str) -> str:
    """Decode by the charset that the content declares as its `label`, or by `default` if we know no such charset."""
    declared = codec_of(label) if label else None
    try:
        return content.decode(declared or default, _WITH_WINDOWS_SIGNS).removeprefix("\ufeff")
    except UnicodeError:
        if declared:
            raise Unreadable(f"It says that it is {label} text, and is not. Save it again as UTF-8.") from None
        raise Unreadable(
            f"It is not {default} text. Save it as UTF-8, or set `source.encoding` to the encoding that it has: "
            "often cp1252, or utf-16."
        ) from None


def _windows_sign(failure: UnicodeError) -> tuple[str, int]:
    """Decode a sign such as ① or ㈱. Browsers have these in every Japanese charset, and Python only in Windows' own."""
    if not (isinstance(failure, UnicodeDecodeError) and failure.encoding.startswith(("iso2022_jp", "euc_jp"))):
        raise failure
    codes = [(byte & 0x7F) - 0x21 for byte in failure.object[failure.start : failure.start + 2]]
    if len(codes) < 2 or codes[0] not in _WINDOWS_ROWS or codes[1] not in range(94):
        raise failure
    # These charsets have 94 signs in a row, and Shift JIS has two rows for each first byte.
    first, second = divmod(codes[0] * 94 + codes[1], 188)
    pair = bytes((first + (0x81 if first < 0x1F else 0xC1), second + (0x40 if second < 0x3F else 0x41)))
    return pair.decode("cp932"), failure.start + 2


codecs.register_error(_WITH_WINDOWS_SIGNS, _windows_sign)
