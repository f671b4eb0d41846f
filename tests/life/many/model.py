"""What the table has to hold under `many`. It shares no code with the product.

An item goes through all that a record does in a pipeline without `many`. What is new is which item of a new list is
which of the old. Where the contract leaves that open, the model gives each way that it may go.
"""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import ClassVar

from tests.life.model import LARGEST_QTY, QTY, Model, Record

CODE, DAY = -1, -2
# The line of an item that a reviewer has added. No text has it.
ADDED = "Z1"


@dataclass
class Item(Record):
    """Its `letter` is its record's text. A new one has no id until its row or its reject shows that."""

    id: str | None = None
    # The last list that had it: the text, its line and those beside it, and the answer for it.
    listed_in: str | None = None
    line: str = ""
    neighbours: tuple = ()
    listed_as: dict = field(default_factory=dict)
    was_the_only_one: bool = False
    # Whether a later list has lacked it, and whether it went to a reviewer for that.
    is_absent: bool = False
    is_lost: bool = False
    # Whether a run has stopped between its list and its row.
    is_unsettled: bool = False
    # The answer of its last row, even if that was dismissed.
    last_stored: dict | None = None

    def store(self, answer, fields):
        super().store(answer, fields)
        self.last_stored = self.row.leftovers | answer

    @property
    def is_reviewable(self):
        return super().is_reviewable and not self.is_unsettled


@dataclass
class Source(Record):
    """A record. Its own state is that of its list, and it never has a row."""

    items: list = field(default_factory=list)
    # By id, each item that it has had and lost for good.
    gone: dict = field(default_factory=dict)
    # Each text and schema under which its list has failed, and a person has let that stand.
    given_up: tuple = ()
    earlier_texts: tuple = ()

    def take_items(self, items):
        self.items = [item for item in items if item.state != "gone"]
        self.gone = self.gone | {item.id: item for item in items if item.state == "gone"}

    @property
    def is_reviewable(self):
        return super().is_reviewable and self.state == "rejected"


class ManyModel(Model):
    """Unless the texts are tables, an item's fields and the other items have a bearing on where it starts and ends."""

    required: ClassVar = {QTY: "qty", CODE: "code", DAY: "day"}
    new_record = Source

    def __init__(self, on_missing, effects, *, has_tables):
        super().__init__(on_missing, effects)
        self._has_tables = has_tables
        # The earlier lists, as (text, fields, answer by line). A line that was left out has None.
        self.lists = []

    @property
    def entries(self):
        return {item.id: item for record in self.records.values() for item in record.items if item.id} | self.records

    # The source.

    def read_source(self, files, sees_all):
        super().read_source(files, sees_all)
        for record in self.records.values():
            for item in record.items:
                item.path, item.missing = record.path, record.missing

    def _change_text(self, record, letter):
        if letter != record.letter:
            self.effects["text changed"] += 1
            record.earlier_texts += (record.letter,)
            for entry in (record, *record.items):
                entry.letter, entry.ticket = letter, None
            record.state = "pending"
            for item in record.items:
                item.state, item.is_unsettled = "dismissed" if item.state == "dismissed" else "unlisted", False

    def forget(self, id):
        # The answers to its earlier texts are erased too.
        self.owned = [(text, answer) for text, answer in self.owned if text not in self.records[id].earlier_texts]
        super().forget(id)

    # What is due.

    def is_stale(self, record):
        if isinstance(record, Item):
            return super().is_stale(record)
        if (record.letter, self.fields) in record.given_up:
            return False
        return any(item.state == "accepted" and not item.is_unsettled and self.is_stale(item) for item in record.items)

    def work_on(self, id, asked):
        """What this run has to do with a record's list: None, "extract" or "afresh"."""
        return super().work_on(id, replace(asked, fill=False))

    def work_on_item(self, record_id, item, asked):
        """What this run has to do with an item whose list is not redone: None, "settle", "afresh" or "fill"."""
        if item.missing == "delete" or asked.id not in (None, record_id, item.id):
            return None
        if item.is_unsettled:
            return "settle"
        # A refresh goes through the list, unless it names the item.
        return self._work_on(item, replace(asked, refresh=asked.refresh and asked.id == item.id))

    def has_work(self, id, asked):
        return self.work_on(id, asked) or any(self.work_on_item(id, item, asked) for item in self.records[id].items)

    def has_to_reuse(self, record, work):
        is_owned = any(letter == record.letter and answer.keys() == self.fields for letter, answer in self.owned)
        return work == "extract" and is_owned

    def earlier_lists(self, record, work):
        theirs = (
            listing for text, fields, listing in self.lists[::-1] if (text, fields) == (record.letter, self.fields)
        )
        return list(theirs) if work == "extract" else []

    def note_list(self, text, listing):
        self.lists.append((text, self.fields, listing))
        self.owned.append((text, dict.fromkeys(self.fields)))

    # A new list.

    def after_its_list(self, record, listing):
        """Return the record as a new list leaves it, if it has one. Its items are as they were."""
        record = replace(record, retried_letter=record.retried_letter if listing is None else None)
        if listing is not None and any(listing.values()):
            record.state, record.ticket = "accepted", None
        elif listing is not None:
            record.reject("no_match", dict.fromkeys(self.fields))
        return record

    def with_id(self, record, item, id):
        """Return a new item with its id. One that is back has what the team had noted in its row."""
        return replace(item, id=id, note=record.gone.get(id, item).note)

    def relistings(self, record, letter, listing):
        """Yield what may become of a record's items with this letter, given the new list's answer by line."""
        old = [item for item in record.items if item.line[0] == letter]
        lines = ["top", *record.letter.split(), "end"]
        new = [
            {"listed_in": record.letter, "line": line, "neighbours": (before, after), "listed_as": listing[line]}
            for before, line, after in zip(lines, lines[1:], lines[2:], strict=False)
            if line[0] == letter and listing[line]
        ]
        new = [listed | {"was_the_only_one": sum(map(bool, map(listing.get, lines))) == 1} for listed in new]
        for size in range(min(len(old), len(new)), -1, -1):
            for kept in combinations(old, size):
                if not self._may_keep(kept, old, new):
                    continue
                ways = [
                    self._found_again(item, listed, len(old) == len(new))
                    for item, listed in zip(kept, new, strict=False)
                ]
                ways += [[self._left_out(item)] for item in old if not any(item is other for other in kept)]
                added = [
                    Item(record.path, record.letter, "unlisted", is_unsettled=True, **listed) for listed in new[size:]
                ]
                for chosen in product(*ways):
                    yield [*chosen, *added]

    def _may_keep(self, kept, old, new):
        """Whether these of the old items with one letter may be the ones that go on, as the new ones."""
        unchanged = [item for item in old if new and item.line == new[0]["line"]]
        if not self._has_tables and len(old) + len(new) > 2:
            unchanged = [item for item in unchanged if item.listed_as == new[0]["listed_as"]]
        if sum(item in unchanged for item in kept) < min(len(unchanged), len(new)):
            return False
        if len(old) == len(new) == 1 and not (kept or old[0].is_absent):
            # An edit of one value, in its old place, is the same item.
            (item,), (listed,) = old, new
            is_in_its_place = any(map(str.__eq__, item.neighbours, listed["neighbours"]))
            return not (is_in_its_place and item.listed_as | {QTY: None} == listed["listed_as"] | {QTY: None})
        return True

    def _found_again(self, item, listed, are_as_many):
        """The ways in which an item may go on: with what a person has decided about it, or for them to look again."""
        is_same_line = item.line == listed["line"]
        # A value that is read otherwise may come from a heading that has changed.
        is_read_alike = all(listed["listed_as"].get(key) == value for key, value in item.listed_as.items())
        if not self._has_tables:
            is_read_alike &= all(getattr(item, name) == listed[name] for name in ("listed_as", "was_the_only_one"))
        is_sure = is_same_line and are_as_many and is_read_alike and (item.state == "dismissed" or not item.is_absent)
        is_same_text = item.listed_in == item.letter
        ways = []
        for holds in [True] if is_sure or (is_same_text and not item.is_absent) else [True, False][not is_same_line :]:
            ways.append(found := replace(deepcopy(item), **listed, is_absent=False, is_lost=False))
            if holds and item.corrected_letter == item.listed_in:
                found.corrected_letter = item.letter
            if holds and item.row and item.row.letter == item.listed_in:
                found.row.letter = item.letter
            found.is_unsettled = not (holds and item.state == "dismissed")
            if found.is_unsettled and item.state == "dismissed":
                found.state = "unlisted"
        return ways

    def _left_out(self, item):
        """Return an item as it ends if a whole list lacks it."""
        item = replace(item, is_absent=True, is_unsettled=False)
        if item.state == "dismissed":
            return replace(item, row=None)
        if not item.corrections:
            return replace(item, state="gone", row=None)
        if item.is_lost and item.state == "rejected":
            return item
        reason = "incomplete" if item.corrected_letter == item.letter else "text_changed"
        # No model will give it today's fields, so the reviewer's word stands for those too.
        item.reject(reason, {key: item.last_stored.get(key) for key in self.fields})
        return replace(item, is_lost=True)

    # One item.

    def is_asked_alone(self, item, work):
        """Whether an item's work may take a request of its own."""
        return work == "afresh" or (
            work == "settle" and item.listed_as[QTY] > LARGEST_QTY and not self._is_mended(item)
        )

    def _is_mended(self, item):
        return QTY in item.corrections and item.corrected_letter == item.letter

    def outcomes_for(self, item, work, tonights):
        """Yield the item as it may be once that work is done. `tonights` is what the model gives for it alone."""
        earlier = [answer for line, answer in self.answers[::-1] if line == item.line and answer]
        item = replace(item, is_unsettled=False)
        if work == "fill":
            fields = self.question(item, work)
            given = [answer for answer in (tonights, *earlier) if answer and fields <= answer.keys()]
            answers = [{key: answer[key] for key in fields} for answer in given] if fields else [{}]
            yield from (done for done, _ in self.outcomes_of(item, work, answers))
            if not tonights:
                # Where the model finds nothing, the new fields are empty.
                (done := deepcopy(item)).store(dict.fromkeys(self.fields) | item.row.answer, self.fields)
                yield done
            return
        answers = [tonights] * bool(tonights)
        if work == "settle" and self.is_asked_alone(item, work):
            answers += [answer for answer in earlier if answer.keys() == self.fields]
            # A reviewer gets the listed values if there are no others, or if they have to look at the item anyway.
            is_outdated = item.corrections and item.corrected_letter != item.letter
            answers += [item.listed_as] if is_outdated or not tonights else []
        elif work == "settle":
            answers = [item.listed_as]
        yield from (done for done, _ in self.outcomes_of(item, work, answers))
        for reason in ("no_match", "invalid") if work == "afresh" and (item.is_absent or not tonights) else ():
            (done := replace(item)).reject(reason, dict.fromkeys(self.fields))
            yield done

    # A review.

    def decide(self, id, ticket, action, edits):
        entry = self.entries.get(id)
        was = entry and replace(entry)
        if not super().decide(id, ticket, action, edits):
            return False
        entry.dismissed_rows = {}
        if isinstance(entry, Item):
            entry.is_unsettled = False
            if action == "dismiss" and entry.is_lost:
                # No new answer will replace its row.
                self.effects["lost item dismissed"] += was.state == "rejected"
                entry.row = None
        elif action != "retry":
            self._settle_the_list(entry, is_added=action == "accept")
        return True

    def _settle_the_list(self, record, *, is_added):
        """Take a person's word that a record has no more items, but for the one whose values they have typed."""
        self.effects["item added" if is_added else "list dismissed"] += 1
        items = [self._left_out(item) if item.state == "unlisted" else item for item in record.items]
        if is_added:
            typed = {name: getattr(record, name) for name in ("corrections", "corrected_letter", "missing")}
            items.append(Item(record.path, record.letter, **typed, line=ADDED, is_absent=True))
            items[-1].store(record.refused, self.fields)
        record.take_items(items)
        record.given_up += ((record.letter, frozenset(record.refused)),)
        record.row, record.corrections = None, {}
        has_items = any(item.state != "dismissed" or item.corrections for item in record.items)
        record.state = "accepted" if has_items else "dismissed"
