"""What a team's table has to hold after anything that the team does. It shares no code with the product.

A text is known by its letter. A field is known by a number, which a rename does not change, and an answer is a dict
by those numbers. Its keys therefore also say which schema it was made under.
"""

import os
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain, count, product
from typing import ClassVar

QTY = 0
LARGEST_QTY = 999
# These are never given twice, not even after a backup is restored.
_field_numbers, _tickets = count(1), count(1)


@dataclass
class Row:
    letter: str
    answer: dict
    corrections: dict
    # What it held for the same text in fields that had left the schema when it was redone. It may still hold that.
    leftovers: dict
    is_retried: bool = False

    @property
    def values(self):
        return self.answer | self.corrections


@dataclass
class Record:
    path: str
    letter: str
    state: str = "pending"  # Or accepted, rejected or dismissed.
    has_left: bool = False
    # How `on_missing` has treated it: None, "mark" or "delete".
    missing: str | None = None
    row: Row | None = None
    # The reason and the answer of its last reject.
    reason: str | None = None
    refused: dict | None = None
    # Stands for the record as a reviewer is shown it. A line with another ticket is out of date.
    ticket: int | None = None
    offered: frozenset = frozenset()
    corrections: dict = field(default_factory=dict)
    corrected_letter: str | None = None
    # The text for which a reviewer has asked for a new answer that has not come yet.
    retried_letter: str | None = None
    # The answers of its rows that a reviewer has dismissed and not taken back, by letter.
    dismissed_rows: dict = field(default_factory=dict)
    # The schema under which a fill has failed.
    unfilled: frozenset | None = None
    # What the team has put into a column of its own.
    note: str | None = None

    @property
    def has_row_in_table(self):
        return self.row is not None and self.missing != "delete"

    @property
    def is_reviewable(self):
        return self.state in ("accepted", "rejected", "dismissed") and self.missing != "delete"

    def store(self, answer, fields):
        """Make its row from this answer, under a schema with these fields."""
        old = self.row.leftovers | self.row.values if self.row and self.row.letter == self.letter else {}
        applied = {key: value for key, value in self.corrections.items() if key in fields or key in answer}
        self.row = Row(self.letter, answer, applied, old | self.corrections)
        self.state, self.unfilled = "accepted", None

    def reject(self, reason, answer):
        self.state, self.reason, self.refused, self.ticket = "rejected", reason, answer, next(_tickets)


@dataclass(frozen=True)
class Asked:
    """The flags of a run."""

    refresh: bool = False
    fill: bool = False
    retry_rejected: bool = False
    id: str | None = None

    @classmethod
    def by(cls, flags, id):
        return cls("--refresh" in flags, "--fill" in flags, "--retry-rejected" in flags, id)


class SourceModel:
    """Which record each file is. A subclass says in `_change_text` what follows from the text that a run finds."""

    new_record = Record

    def __init__(self, on_missing, effects):
        self.on_missing, self.effects = on_missing, effects
        self.records = {}
        # By id, the letter of each forgotten record, and the path of its file while it has one.
        self.forgotten = {}
        # The files that are no record, since they are or were a forgotten one.
        self.passed_over = set()

    def read_source(self, files, sees_all):
        """`files` has each path's letter."""
        self.passed_over = {path for path in self.passed_over if files.get(path) in self._unwanted_letters()}
        found = self._records_of(files)
        self.passed_over = files.keys() - found.values()
        for id, record in self.records.items():
            if path := found.get(id):
                self.effects["record moved"] += path != record.path
                self.effects["record returned"] += record.has_left
                self.effects["deleted row returned"] += record.missing == "delete" and record.row is not None
                record.path, record.missing = path, None
                self._change_text(record, files[path])
            elif sees_all:
                self.effects[f"row left under {self.on_missing}"] += not record.has_left and record.row is not None
                record.missing = None if self.on_missing == "keep" else self.on_missing
            record.has_left = not path

    def _unwanted_letters(self):
        return [letter for letter, _ in self.forgotten.values()]

    def _records_of(self, files):
        """Each file's path, by the id of its record. The bytes count first, and then the name."""
        is_a_mirror = self.on_missing != "keep"
        # Of records that are alike, one that was there last night counts first, and then the newest.
        likeliest = sorted(self.records.items(), key=lambda item: not item[1].has_left)[::-1]
        # The record that a file at each path is an edit of.
        owners = {record.path: id for id, record in likeliest[::-1] if is_a_mirror or not record.has_left}
        found = {id: path for path, id in owners.items() if files.get(path) == self.records[id].letter}
        paths = sorted(files.keys() - self.passed_over)
        for part, path, (id, record) in product((str, os.path.basename, lambda path: ""), paths, likeliest):
            is_free = id not in found and path not in found.values() and not (record.has_left and path in owners)
            if is_free and (record.letter, part(record.path)) == (files[path], part(path)):
                found[id] = path
        others = {path: files[path] for path in sorted(files) if path not in found.values()}
        for id, (letter, path) in self.forgotten.items():
            if others.get(path) != letter:
                moved = min(
                    (other for other in others.keys() - self.passed_over if others[other] == letter), default=None
                )
                self.forgotten[id] = letter, moved or (path if path in files or is_a_mirror else None)
                self.passed_over.add(moved)
        barred = {*chain(*self.forgotten.values())}
        for path, letter in others.items():
            if letter not in barred and path in owners and owners[path] not in found:
                found[owners[path]] = path
            elif barred.isdisjoint([letter, path]):
                ids = (path if number == 1 else f"{path} ({number})" for number in count(1))
                id = next(id for id in ids if id not in self.records and id not in self.forgotten)
                self.effects["record came" if id == path else "file name used again"] += 1
                found[id], self.records[id] = path, self.new_record(path, letter)
        return found

    def forget(self, id):
        self.effects["record forgotten"] += 1
        record = self.records.pop(id)
        self.forgotten[id] = record.letter, None if record.has_left and self.on_missing == "keep" else record.path
        self.passed_over |= set() if record.has_left else {record.path}


class Model(SourceModel):
    """A copy of it is a backup. `effects` counts what has really happened, and a restore leaves that alone."""

    # The fields that every schema has, and that no row can do without.
    required: ClassVar = {QTY: "qty"}

    def __init__(self, on_missing, effects):
        super().__init__(on_missing, effects)
        self.names = dict(self.required)
        self.fields = frozenset(self.required)
        self.renames = []
        # The earlier answers, as (letter, answer). The product may reuse any, and has to reuse those in `owned`.
        self.answers, self.owned = [], []

    def copy(self):
        return deepcopy(self, {id(self.effects): self.effects})

    @property
    def entries(self):
        """By id, all that can have a row or a reject."""
        return self.records

    # The schema.

    def number_of(self, name):
        return next((number for number, its_name in self.names.items() if its_name == name), None)

    def add_field(self, name):
        self.effects["field put back" if self.number_of(name) else "field added"] += 1
        number = self.number_of(name) or next(_field_numbers)
        self.names[number] = name
        self.fields |= {number}
        self.drop_outdated_answers()

    def remove_field(self, name):
        self.effects["field removed"] += 1
        self.fields -= {self.number_of(name)}
        self.drop_outdated_answers()

    def is_in_use(self, name):
        """Whether a row or a reject has a value for this field, which renaming another field to it would lose."""
        held = [record.row.answer for record in self.entries.values() if record.row]
        held += [record.refused for record in self.entries.values() if record.state in ("rejected", "dismissed")]
        held += [answer for record in self.entries.values() for answer in record.dismissed_rows.values()]
        return any(self.number_of(name) in answer for answer in held)

    def rename_field(self, old, new):
        self.effects["field renamed to a dead name" if self.number_of(new) else "field renamed"] += 1
        both = {self.number_of(old), self.number_of(new)}
        for record in self.entries.values():
            if record.state == "accepted" and both & record.offered == {self.number_of(new)}:
                # The line that is out would pass off the removed field's value as the renamed one's.
                record.ticket = None
        self.names.pop(self.number_of(new), None)
        self.names[self.number_of(old)] = new
        self.renames.append((old, new))

    def drop_outdated_answers(self):
        in_use = [self.fields, *(record.row.answer.keys() for record in self.entries.values() if record.row)]
        self.owned = [(letter, answer) for letter, answer in self.owned if answer.keys() in in_use]

    # The source.

    def _change_text(self, record, letter):
        if letter != record.letter:
            is_back = record.row and record.row.letter == letter and not record.row.is_retried
            self.effects["text went back" if is_back else "text changed"] += 1
            record.letter, record.state, record.ticket = letter, "accepted" if is_back else "pending", None
            if letter in record.dismissed_rows:
                record.state, record.row, record.refused = "dismissed", None, record.dismissed_rows[letter]

    def forget(self, id):
        self._disown(self.records[id])
        super().forget(id)

    def _disown(self, record):
        letters = {record.letter, record.row and record.row.letter}
        self.owned = [(letter, answer) for letter, answer in self.owned if letter not in letters]

    # A run.

    def is_stale(self, record):
        return record.row.letter != record.letter or record.row.answer.keys() != self.fields

    def work_on(self, id, asked):
        """What this run has to do with a record: None, "extract", "afresh" or "fill"."""
        return self._work_on(self.records[id], asked) if asked.id in (None, id) else None

    def _work_on(self, record, asked):
        if record.missing == "delete":
            return None
        if record.state == "pending":
            is_retried = record.retried_letter == record.letter
            return "afresh" if is_retried or (asked.refresh and asked.id) else "extract"
        if record.state == "rejected":
            return "afresh" if asked.retry_rejected and record.reason != "text_changed" else None
        if record.state == "accepted" and asked.refresh and (asked.id or self.is_stale(record)):
            return "afresh"
        if record.state == "accepted" and asked.fill and self.is_stale(record):
            return "fill" if record.unfilled != self.fields or asked.retry_rejected or asked.id else None
        return None

    def question(self, record, work):
        """The fields that may be paid for. There are none where an earlier answer has to serve."""
        if work == "fill":
            return self.fields.difference(record.row.answer, record.corrections)
        owned = [answer for letter, answer in self.owned if letter == record.letter and answer.keys() == self.fields]
        serves = owned and not (record.corrections and owned[-1][QTY] > LARGEST_QTY)
        return frozenset() if serves and work == "extract" and not record.retried_letter else self.fields

    def outcomes(self, record, work, bought):
        """The record as it may be once that work is done, each with the answer used. `bought` is tonight's answers."""
        fields = self.question(record, work) if work == "fill" else self.fields
        earlier = [] if work == "afresh" else self.answers[::-1]
        offered = [answer for letter, answer in bought + earlier if letter == record.letter and fields <= answer.keys()]
        answers = [{key: answer[key] for key in fields} for answer in offered] if fields else [{}]
        return self.outcomes_of(record, work, answers)

    def outcomes_of(self, record, work, answers):
        for answer in answers:
            (self._fill if work == "fill" else self._settle)(done := deepcopy(record), answer)
            yield done, answer
            if done.state == "rejected" and done.reason == "text_changed" and self.fields.isdisjoint(done.corrections):
                # Nobody has to confirm the correction of a field that has left the schema.
                self._settle(done := replace(record, corrections={}), answer)
                yield done, answer

    def _fill(self, record, answer):
        if answer and not any(answer.values()):
            record.unfilled = self.fields
        else:
            record.store({key: record.row.answer.get(key) for key in self.fields} | answer, self.fields)

    def _settle(self, record, answer):
        record.ticket = record.retried_letter = None
        if record.corrections and record.corrected_letter != record.letter:
            reason = "text_changed"
        elif answer[QTY] is None:
            reason = "truncated"
        elif (answer | record.corrections)[QTY] > LARGEST_QTY:
            reason = "invalid"
        else:
            record.store(answer, self.fields)
            return
        record.reject(reason, answer)

    def note_outcome(self, id, done, work, answer):
        self.records[id] = done
        self.effects[done.reason if done.state == "rejected" else "fill failed" if done.unfilled else work] += 1
        self.effects["correction outlived a new answer"] += done.state == "accepted" and bool(done.corrections)
        if work == "fill" and not done.unfilled:
            self.answers += [(done.letter, done.row.answer)]
        elif work != "fill" and answer[QTY] is not None:
            self.answers += [(done.letter, answer)]
            self.owned += [] if done.corrections else [(done.letter, answer)]

    def may_buy(self, jobs):
        """How often each text may be sent for these (record, work), by its letter and the fields asked for.

        Twins share one request, unless a person has corrected one of them or they are different rows to be filled.
        """
        questions = {
            (record.letter, fields, id(record) if record.corrections else work == "fill" and str(record.row.answer))
            for record, work in jobs
            if (fields := self.question(record, work))
        }
        return Counter((letter, fields) for letter, fields, _ in questions)

    # A review.

    def open_rejects(self):
        rejected = {id: record for id, record in self.entries.items() if record.state == "rejected"}
        return {id: record for id, record in rejected.items() if record.missing != "delete"}

    def offer(self, id):
        """Returns the ticket of the record's line in a rejects file."""
        record = self.entries[id]
        if record.ticket is None:
            record.ticket, record.offered = next(_tickets), frozenset(self.answer_under_review(record))
        return record.ticket

    def answer_under_review(self, record):
        return record.row.answer if record.state == "accepted" else record.refused

    def decide(self, id, ticket, action, edits):
        """Returns whether the line is taken."""
        record = self.entries.get(id)
        if record is None or record.ticket != ticket:
            self.effects["outdated line refused"] += 1
            return False
        answer = self.answer_under_review(record)
        if action == "accept":
            values = answer | record.corrections | edits
            if not all(map(values.get, self.required)) or values[QTY] > LARGEST_QTY:
                self.effects["invalid line refused"] += 1
                return False
            self.effects[f"{record.state} record {'corrected' if edits else 'confirmed'}"] += 1
            # Corrections for an earlier text last only where the reviewer has seen them again.
            holds = self.names if record.corrected_letter == record.letter else self.fields
            record.corrections = {key: value for key, value in record.corrections.items() if key in holds} | edits
            record.corrected_letter = record.letter
            record.store(answer, self.fields)
        elif action == "retry":
            self.effects["retried"] += 1
            record.state, record.retried_letter, record.corrections = "pending", record.letter, {}
            record.row = record.row and replace(record.row, is_retried=True)
            self._disown(record)
        else:
            self.effects["row dismissed" if record.state == "accepted" else "reject dismissed"] += 1
            if record.state == "accepted":
                record.row, record.dismissed_rows[record.letter] = None, answer
            record.state, record.refused = "dismissed", answer
        if action != "dismiss":
            record.dismissed_rows.pop(record.letter, None)
        record.ticket = None
        return True

    # The table.

    def allowed_cells(self, record, fields):
        """The values that each column of its row may have, while the table is laid out for these fields."""
        row, cells = record.row, {}
        for number, name in self.names.items():
            is_certain = number in fields and number in row.values
            cells[name] = (
                [row.values[number]] if is_certain else [row.values.get(number), row.leftovers.get(number), None]
            )
        corrected = [True] if row.corrections.keys() & fields else [False, bool(row.corrections or record.corrections)]
        return cells | {
            "_stale": [row.letter != record.letter or row.answer.keys() != fields],
            "_corrected": corrected,
            "_missing": [record.missing == "mark"],
            "note": [record.note],
        }
