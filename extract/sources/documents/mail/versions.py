"""Which of the versions of a mail's body is read."""

import re

from extract.sources.documents import html
from extract.sources.documents.mail.body import stacked
from extract.sources.reading import Document

# A word, or a sign that says something. The others are how plain text or our own shows a list, a table or a link.
_WORD = re.compile(r"\w+|-(?=\d)|[^\w\s*•|¦<>\[\]()=#:.,/'\"\u2018-\u201d-]")
_ADDRESS = re.compile(r"(?:https?://|mailto:|tel:|cid:)[^\s>\]]+", re.I)
_MARKUP = re.compile(r"<(style|head)\b.*?(?:</\1>|\Z)|<[^<>]*>|&#?\w+;", re.I | re.S)
_POINTS_ELSEWHERE = re.compile(r"html|browser|https?://", re.I)
_DESCRIPTION = re.compile(r"\[[^][]*\]")


def preferred(plain: Document, rich: Document, source: str) -> Document:
    """Choose the HTML, as a mail program does, or the plain part if that says the same: it costs fewer tokens.

    `source` is the HTML that `rich` was made from.
    """
    text = rich.body.text
    if rich.unread or rich.files:
        return rich
    if not text.strip():
        return plain
    said, shown = _words(plain.body.text), _words(html.without_links(text))
    lacking, added = shown - said, _words(_ADDRESS.sub(" ", plain.body.text)) - shown
    # Plain text has no way to show an empty cell or a price that is struck out, nor to hide anything.
    if not said or _has_digits(lacking) or "|  |" in text or "~~" in text or added & _words(_MARKUP.sub(" ", source)):
        return rich
    # HTML that is mostly pictures from the web says less than its plain part.
    if "<img" in source.lower() and len(added) > len(shown) and not _POINTS_ELSEWHERE.search(plain.body.text):
        return stacked([rich, plain]) if _words(_DESCRIPTION.sub(" ", text)) & lacking else plain
    # One word or sign, such as "not" or a tick, can turn the sense round.
    return rich if lacking or added else plain


def says_no_more(text: str, other: str) -> bool:
    """Compare only words, since a plain version may have "?" for each sign that its charset lacks."""
    return all(not word[0].isalnum() for word in _words(text) - _words(other))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _has_digits(words: set[str]) -> bool:
    return any(map(str.isdigit, "".join(words)))
