"""Which documents an inbox's records may have, with which ids and kinds. It shares no code with the product."""

from collections import Counter
from dataclasses import dataclass, field

from tests.life.inbox.team import (
    COVER,
    OTHER,
    Text,
    kind_of,
    pages_of,
)
from tests.life.model import Record, SourceModel


@dataclass
class Packet(Record):
    """A record. Its `letter` is its papers."""

    # By id, each document that it has ever had.
    documents: dict = field(default_factory=dict)
    # The text that those are from, and whether anything about them is still to be asked.
    divided_as: str | None = None
    waits: bool = True

    @property
    def present(self):
        return [document for document in self.documents.values() if document.is_there]


@dataclass(eq=False)
class Document:
    id: str
    record: Packet = field(repr=False)
    text: Text = None
    pages: range = range(0)
    kind: str | None = None
    is_there: bool = True
    is_a_persons: bool = False
    # The kinds that the model could choose from.
    offered: frozenset = frozenset()
    # Until a run has ended, it may still have to be read, or to be matched.
    may_be_unread: bool = True
    may_be_unmatched: bool = True
    # A person has accepted values that had no row, and they get one only when their matches are known.
    may_be_held: bool = False
    # It goes up with all that may end a line that is out with a reviewer.
    changes: int = 0
    # By kind and id, each of its rows and rejects.
    entries: dict = field(default_factory=dict, repr=False)

    def touch(self, *, is_unread=False):
        self.changes += 1
        self.may_be_unmatched, self.may_be_unread = True, self.may_be_unread or is_unread

    @property
    def own_entries(self):
        return [entry for entry in self.entries.values() if entry.kind == self.kind]

    @property
    def is_corrected(self):
        return any((entry.corrections or entry.matches) and not entry.is_dismissed for entry in self.own_entries)


def laid_out(letter):
    """Return the text and the pages of each of a record's documents."""
    papers, found, first = letter.split(), [], 1
    for paper in papers:
        cover = papers[0] if papers[0][0] == COVER != paper[0] else ""
        found.append((Text(paper, cover), range(first, first := first + len(pages_of(paper)))))
    return found


def as_a_cell(pages):
    return f"{pages[0]}-{pages[-1]}" if len(pages) > 1 else str(pages[0])


class DocumentsModel(SourceModel):
    new_record = Packet

    def __init__(self, on_missing, effects, kinds):
        super().__init__(on_missing, effects)
        self.kinds = frozenset(kinds)
        # Each paper with a kind that a model has given it, and the kinds that it could choose from.
        self.named = set()

    @property
    def documents(self):
        return {id: document for record in self.records.values() for id, document in record.documents.items()}

    def touch_all(self):
        for document in self.documents.values():
            document.touch()

    def _change_text(self, record, letter):
        if letter != record.letter:
            self.effects["text changed"] += 1
            record.letter, record.waits = letter, True
            for document in record.documents.values():
                document.touch()

    # Dividing.

    def open_pages(self, record, asked, id):
        """Return the pages of a record that a run may ask the kinds of."""
        if record.missing == "delete" or asked.id not in (None, id):
            return frozenset()
        if record.divided_as != record.letter:
            return frozenset(number for _, pages in laid_out(record.letter) for number in pages)
        is_named = asked.refresh and asked.id == id
        documents = (one for one in record.present if not one.is_a_persons and (is_named or self._may_get_a_kind(one)))
        return frozenset(number for document in documents for number in document.pages)

    def _may_get_a_kind(self, document):
        return document.kind not in self.kinds and not self.kinds <= document.offered

    def take_division(self, id, shown, open_pages, disputed):
        """Take over the documents that a record has after a run, if they are what it may have.

        `disputed` are the documents whose kinds the run has asked a person to look at again.
        """
        record, layout = self.records[id], laid_out(self.records[id].letter)
        record.waits = not shown.is_divided
        if not shown.documents:
            assert record.divided_as != record.letter, f"{id} has lost its documents"
            return
        pages = [listed.pages for listed in shown.documents]
        assert pages == [as_a_cell(own) for _, own in layout], f"{id} is {record.letter}, and has the pages {pages}"
        now = {listed.id: text for listed, (text, _) in zip(shown.documents, layout, strict=True)}
        self._check_ids(record, now, {listed.id: listed.kind for listed in shown.documents})
        for document in record.present:
            if document.id not in now:
                self.effects["corrected document lost" if document.is_corrected else "document went"] += 1
                document.is_there = False
        for listed, (text, pages) in zip(shown.documents, layout, strict=True):
            self.effects["document came"] += listed.id not in record.documents
            document = record.documents.setdefault(listed.id, Document(listed.id, record))
            was_asked = pages[0] in open_pages and (shown.is_divided or record.divided_as != record.letter)
            self._check_kind(document, listed, text, was_asked=was_asked)
            self._check_dispute(document, text, is_disputed=listed.id in disputed)
            self._take_document(document, listed.kind, text, pages)
        record.divided_as = record.letter

    def _check_ids(self, record, now, kinds):
        before = {document.id: document.text for document in record.present}
        for id, text in now.items():
            if (was := record.documents.get(id)) is None:
                rows = {row_id for document in record.documents.values() for _, row_id in document.entries}
                assert id not in rows, f"{id} was another document's row"
            elif was.text.paper[0] != text.paper[0]:
                # Nobody can tell an edit from a document that has taken the place of another of its kind.
                is_replaced = was.is_there and was.kind == kinds[id]
                assert is_replaced, f"{id} was {was.text}, and is now {text}"
        for text, times in (Counter(before.values()) & Counter(now.values())).items():
            kept = [id for id in now if before.get(id) == now[id] == text]
            assert len(kept) == times, f"{text} is unchanged, and has another id: {before} became {now}"
        for id, text in before.items():
            old, new = ([own for own in side if side[own].paper[0] == text.paper[0]] for side in (before, now))
            is_back = any(own in record.documents and record.documents[own].text == now[own] for own in new)
            if len(old) == len(new) == 1 and old != new and not is_back:
                was = record.documents[id]
                has_another_kind = was.kind != kinds[new[0]] and not was.is_a_persons
                assert has_another_kind, f"{id} was edited, and is now {new[0]}"

    def _check_kind(self, document, listed, text, *, was_asked):
        assert listed.is_a_persons == document.is_a_persons, f"{listed} was {document}"
        is_unchanged = document.text == text and document.kind in self.kinds
        if document.is_a_persons or not was_asked or (is_unchanged and document.is_corrected):
            assert listed.kind == document.kind, f"{listed} was {document}"
            self.effects["kind outlived a new division"] += was_asked and document.is_a_persons
            return
        if any(
            entry.kind == listed.kind and (entry.corrections or entry.matches) for entry in document.entries.values()
        ):
            return
        is_named = (text.paper, listed.kind, self.kinds) in self.named
        assert is_named or (is_unchanged and listed.kind == document.kind), f"no model has said {listed} of {text}"
        self.effects["misfiled"] += kind_of(text.paper) in self.kinds and listed.kind != kind_of(text.paper)
        self.effects["other got a new kind"] += self._may_get_a_kind(document) and document.kind == OTHER != listed.kind
        document.offered = self.kinds

    def _check_dispute(self, document, text, *, is_disputed):
        """A person's kind passes to another text only if the model agrees, or if a person is told."""
        self.effects["kind disputed"] += is_disputed
        if document.is_a_persons and document.text != text and document.kind in {*self.kinds, OTHER}:
            assert is_disputed or (text.paper, document.kind, self.kinds) in self.named, f"{text} took over {document}"
        else:
            assert not is_disputed, f"nothing has changed for {document}"

    def _take_document(self, document, kind, text, pages):
        if document.text:
            self.effects["document returned"] += not document.is_there
            self.effects["document edited"] += document.text != text
            self.effects["document moved"] += document.pages != pages
        if (document.kind, document.text, document.is_there) != (kind, text, True):
            document.touch(is_unread=True)
            for entry in document.entries.values():
                entry.is_kept = False
        document.kind, document.text, document.pages, document.is_there = kind, text, pages, True

    def finish(self, id):
        """Note that a run has done all that there was to do for a record."""
        record = self.records[id]
        assert not record.waits, f"{id} is not divided"
        for document in record.documents.values():
            if document.kind in self.kinds:
                document.may_be_unread = document.may_be_unmatched = document.may_be_held = False
                for entry in document.own_entries:
                    entry.is_retried = False

    def change_kind(self, document, kind):
        self.effects["kind changed"] += 1
        document.kind, document.is_a_persons = kind, True
        document.touch(is_unread=True)
