"""Footnotes, endnotes and comments. Each has a mark in the text, and follows the body after the same mark."""

from collections import deque
from typing import NamedTuple

from extract.records import Matters
from extract.sources.documents.inserts import Inserts
from extract.sources.documents.numerals import numeral
from extract.sources.documents.word.numbering import kind_of
from extract.sources.documents.word.package import (
    Element,
    Part,
    attributes,
    child,
    children,
    says_yes,
    value,
    whole,
    within,
)

_USUAL_KINDS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Note(NamedTuple):
    # What its text follows.
    heading: str
    content: Element
    part: Part


class Notes:
    def __init__(self, main: Part, inserts: Inserts) -> None:
        self._settings, self._inserts = main.of_kind("settings").root, inserts
        self._parts = {kind: main.of_kind(f"{kind}s") for kind in (*_USUAL_KINDS, "comment")}
        self._contents = {
            (kind, attributes(note).get("id")): note
            for kind, part in self._parts.items()
            for note in children(part.root, kind)
        }
        threads = map(attributes, children(main.of_kind("commentsExtended").root))
        self._resolved = {about.get("paraId") for about in threads if says_yes(about.get("done"))}
        self._sections = deque(sections_of(main.root))
        self._marks: dict[tuple[str, str | None], str] = {}
        self._counts = dict.fromkeys(self._parts, 0)
        self._waiting: dict[str, deque[Note]] = {kind: deque() for kind in self._parts}

    def mark(self, kind: str, reference: Element) -> str:
        """Return the mark for a reference to a note of this kind, and have that note follow."""
        about = attributes(reference)
        if (key := (kind, about.get("id"))) in self._marks:
            return self._marks[key]
        # A mark of the writer's own is ordinary text, in both places.
        mark = self._marks[key] = "" if says_yes(about.get("customMarkFollows")) else f"[{self._next_number(kind)}]"
        if (content := self._contents.get(key)) is not None:
            heading = f"{mark} {self._author(content)}" if kind == "comment" else mark
            self._waiting[kind].append(Note(heading, content, self._parts[kind]))
        elif kind != "comment":
            self._inserts.not_read(f"The text of a {kind} is missing. Save the file again in Word.", Matters.ALWAYS)
        return mark

    def end_section(self) -> None:
        if len(self._sections) > 1:
            self._sections.popleft()
            for kind in _USUAL_KINDS:
                if value(self._setting(kind, "numRestart")) == "eachSect":
                    self._counts[kind] = 0

    def next_note(self) -> Note | None:
        return next((notes.popleft() for notes in self._waiting.values() if notes), None)

    def _next_number(self, kind: str) -> str:
        self._counts[kind] += 1
        if kind == "comment":
            return f"comment {self._counts[kind]}"
        number = whole(value(self._setting(kind, "numStart")), 1) + self._counts[kind] - 1
        return numeral(number, kind_of(self._setting(kind, "numFmt"), _USUAL_KINDS[kind]))

    def _setting(self, kind: str, name: str) -> Element | None:
        own = child(self._sections[0], f"{kind}Pr", name) if self._sections else None
        return child(self._settings, f"{kind}Pr", name) if own is None else own

    def _author(self, comment: Element) -> str:
        ids = {attributes(paragraph).get("paraId") for paragraph in within(comment, "p")} - {None}
        author = f"{attributes(comment).get('author', '')}{' (resolved)' if ids & self._resolved else ''}".strip()
        return author and f"{author}:"


def sections_of(document: Element) -> list[Element]:
    """Return the properties of each section, without the earlier ones that a tracked change keeps."""
    return [one for one in within(document, "sectPr") if next(one.iterancestors("{*}sectPrChange"), None) is None]
