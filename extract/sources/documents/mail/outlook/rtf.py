"""An Outlook body's RTF as HTML: the page that Outlook wrapped in it, or else one that is made from its formatting.

The libraries that unwrap such a page have no permissive licence, and the others show hidden text and lose the tables.
"""

import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape
from itertools import chain, repeat

from extract.sources.documents.html import document_of
from extract.sources.documents.mail.outlook.item import codec_of_page
from extract.sources.documents.symbols import as_drawn
from extract.sources.reading import Document, ReadOptions, Unreadable

# Where an attachment stands in a formatted body, its HTML has a picture with this and the attachment's number from 0.
PLACED = "cid:placed-attachment-"

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n\0]+)", re.S)
_LINK = re.compile(r'\s*HYPERLINK\s+"([^"]*)"')
_CHARACTERS = {
    **{"par": "\n", "line": "\n", "sect": "\n", "page": "\n", "\n": "\n", "\r": "\n", "tab": "\t", "bullet": "•"},
    **{"emdash": "\u2014", "endash": "\u2013", "lquote": "\u2018", "rquote": "\u2019", "ldblquote": "“"},
    **{"rdblquote": "”", "emspace": " ", "enspace": " ", "~": "\xa0", "_": "-", "nestcell": " ", "nestrow": "\n"},
}
# Groups that hold no text of the body. Any other that starts with \* holds none either, unless it is in `_KEPT`.
_PASSED_OVER = re.compile(
    "stylesheet|info|(header|footer)[lrf]?|nonshppict|nonesttables|shprslt|sn|sv|pntxt[ab]|objdata|xe|tc"
)
_KEPT = ("htmltag", "shppict", "shpinst")
# Groups whose text is collected, and is not shown.
_COLLECTED = ("fonttbl", "colortbl", "fldinst", "pict")
_CHARSETS = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CHARSETS |= {2: 28591, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
# A style's tag, by the word that turns it on. With the number 0, that word turns it off.
_TAGS = {"strike": "s", "striked": "s", "super": "sup", "up": "sup", "sub": "sub", "dn": "sub"}
_TAGS |= {"v": "hidden", "deleted": "hidden"}


@dataclass
class _Group:
    """What holds within a pair of braces. An inner group starts as a copy."""

    # One of `_COLLECTED`, "htmltag", "nothing", or empty for the body's text.
    holds: str = ""
    font: int = 0
    # How many characters stand in for each Unicode one, for older programs.
    stand_ins: int = 1
    tags: frozenset[str] = frozenset()
    # The numbers of its text's colour, and of the shades behind that text and its paragraph. 0 is none.
    colour: int = 0
    shade: int = 0
    paragraph_shade: int = 0
    # In a wrapped page, this marks what is only there for programs that show the RTF.
    is_only_rtf: bool = False
    link: str = ""
    collected: list[str] = field(default_factory=list)


def read(content: bytes, options: ReadOptions) -> Document:
    return document_of(html_of(content), options)


def html_of(rtf: bytes) -> str:
    return _Converter(rtf).html()


class _Converter:
    def __init__(self, rtf: bytes) -> None:
        self._rtf, self._wraps_a_page = rtf, b"\\fromhtml1" in rtf[:200]
        self._groups = [_Group()]
        self._code_page, self._default_font, self._charsets = 1252, 0, dict[int, int]()
        self._font_names: dict[int, str] = {}
        self._colours, self._cell_shades = [dict[str, int]()], [0]
        # Bytes wait here until they are all there, since a character may have two.
        self._bytes, self._to_skip, self._is_optional = bytearray(), 0, False
        self._done, self._paragraph, self._cell, self._row = list[str](), list[str](), list[str](), list[str]()
        self._is_in_a_table, self._placed = False, 0

    def html(self) -> str:
        place = 0
        while found := _TOKEN.search(self._rtf, place):
            place = found.end()
            word, number, code, symbol, brace, text = found.groups()
            if code or text or symbol in (b"\\", b"{", b"}"):
                content = bytes.fromhex(code.decode()) if code else text or symbol
                self._bytes += content[self._to_skip :]
                self._to_skip = max(self._to_skip - len(content), 0)
                continue
            self._decode()
            if word == b"bin":
                place += (size := max(int(number or 0), 0))
                self._groups[-1].collected.append(self._rtf[place - size : place].hex())
            elif brace == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif not brace:
                self._control((word or symbol).decode("latin-1"), int(number) if number else None)
            elif self._close_group():
                return self._finished()
        raise Unreadable("Its body is cut off. Save it again from Outlook.")

    def _finished(self) -> str:
        html = "".join([*self._done, *self._row, *self._cell, self._line() if self._paragraph else ""])
        # A character past U+FFFF comes as two halves.
        html = html.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if self._wraps_a_page:
            return html
        # Each row was written as a table, and each run of text with its own tags.
        return re.sub(r"</table><table>|</(s|sup|sub)><\1>", "", html)

    def _close_group(self) -> bool:
        """End a group, and return whether it was the outermost."""
        if len(self._groups) <= 2:
            return True
        group, outer = self._groups.pop(), self._groups[-1]
        self._to_skip = 0
        if group.holds == "fldinst" != outer.holds and (link := _LINK.match("".join(group.collected))):
            outer.link = link[1]
        elif group.holds == "pict" != outer.holds:
            with suppress(ValueError):
                picture = b64encode(bytes.fromhex("".join(group.collected))).decode()
                self._markup(f'<img src="data:image/png;base64,{picture}">')
        elif group.link != outer.link:
            self._markup(escape(f" <{group.link}>"))
        return False

    def _control(self, word: str, number: int | None) -> None:
        group, is_optional = self._groups[-1], self._is_optional
        self._is_optional, self._to_skip = word == "*", 0
        if group.holds == "nothing":
            return
        if word in (*_COLLECTED, "htmltag"):
            group.holds, group.collected = word, []
        elif _PASSED_OVER.fullmatch(word) or (is_optional and word not in _KEPT):
            group.holds = "nothing"
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word == "u":
            self._write(chr((number or 0) % 0x10000))
            self._to_skip = group.stand_ins
        else:
            self._set_font(group, word, number or 0)
            self._set_style(group, word, is_on=number != 0)
            self._set_colour(group, word, number or 0)
            self._lay_out(word)

    def _set_font(self, group: _Group, word: str, number: int) -> None:
        if word == "ansicpg":
            self._code_page = number
        elif word == "deff":
            self._default_font = group.font = number
        elif word in ("f", "plain"):
            group.font = number if word == "f" else self._default_font
        elif word == "fcharset":
            self._charsets[group.font] = number
        elif word == "uc":
            group.stand_ins = number

    def _set_style(self, group: _Group, word: str, *, is_on: bool) -> None:
        if word == "htmlrtf":
            group.is_only_rtf = is_on
        elif word in _TAGS:
            group.tags = group.tags | {_TAGS[word]} if is_on else group.tags - {_TAGS[word]}
        elif word in ("plain", "nosupersub"):
            group.tags = frozenset() if word == "plain" else group.tags - {"sup", "sub"}

    def _set_colour(self, group: _Group, word: str, number: int) -> None:
        if group.holds == "colortbl":
            self._colours[-1][word] = number
        elif word == "plain":
            group.colour = group.shade = 0
        elif word == "cf":
            group.colour = number
        elif word in ("highlight", "chcbpat", "cb"):
            group.shade = number
        elif word in ("pard", "cbpat"):
            group.paragraph_shade = number
        elif word in ("trowd", "cellx"):
            self._cell_shades = [*self._cell_shades, 0] if word == "cellx" else [0]
        elif word == "clcbpat":
            self._cell_shades[-1] = number

    def _style(self, name: str, number: int) -> str:
        """Return a colour as a style, from which the HTML's reader tells whether a text can be seen."""
        parts = self._colours[number] if 0 < number < len(self._colours) else {}
        return f"{name}:rgb({parts['red']},{parts.get('green', 0)},{parts.get('blue', 0)});" if "red" in parts else ""

    def _lay_out(self, word: str) -> None:
        if self._wraps_a_page or self._groups[-1].holds:
            return
        if word in ("pard", "intbl"):
            self._is_in_a_table = word == "intbl"
        elif word == "cell":
            self._row.append("".join([*self._cell, *self._paragraph]))
            self._cell, self._paragraph = [], []
        elif word == "row":
            shades = (self._style("background", shade) for shade in chain(self._cell_shades, repeat(0)))
            cells = (f'<td style="{shade}">{cell}</td>' for cell, shade in zip(self._row, shades, strict=False))
            self._done.append(f"<table><tr>{''.join(cells)}</tr></table>")
            self._row = []
        elif word == "objattph":
            self._markup(f'<img src="{PLACED}{self._placed}">')
            self._placed += 1

    def _decode(self) -> None:
        if not self._bytes:
            return
        content, group = bytes(self._bytes), self._groups[-1]
        self._bytes.clear()
        if group.holds == "nothing":
            return
        charset = None if group.holds else self._charsets.get(group.font)
        codec = codec_of_page(_CHARSETS.get(charset or 0, self._code_page)) or "cp1252"
        self._write(content.decode(codec, "replace"))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.holds == "fonttbl":
            self._font_names[group.font] = self._font_names.get(group.font, "") + text.rstrip(";")
        elif group.holds == "colortbl":
            self._colours += ({} for _ in range(text.count(";")))
        elif group.holds in _COLLECTED:
            group.collected.append(text)
        elif self._wraps_a_page:
            if group.holds or not group.is_only_rtf:
                self._done.append(text)
        elif "hidden" in group.tags:
            return
        elif text == "\n":
            (self._cell if self._is_in_a_table else self._done).append(self._line())
            self._paragraph = []
        else:
            html = escape(as_drawn(text, self._font_names.get(group.font, "")))
            if colour := self._style("color", group.colour):
                shade = self._style("background", group.shade or group.paragraph_shade)
                html = f'<span style="{colour}{shade}">{html}</span>'
            for tag in sorted(group.tags):
                html = f"<{tag}>{html}</{tag}>"
            self._paragraph.append(html)

    def _line(self) -> str:
        return f'<div style="white-space:pre">{"".join(self._paragraph) or "<br>"}</div>'

    def _markup(self, html: str) -> None:
        if not (self._wraps_a_page or self._groups[-1].holds or "hidden" in self._groups[-1].tags):
            self._paragraph.append(html)
