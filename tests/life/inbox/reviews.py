"""The steps in which a reviewer is sent an inbox's lines, and decides about values, kinds and matches."""

import json
import re
from typing import NamedTuple

from hypothesis import strategies as st

from tests.life.inbox.documents import Document, as_a_cell
from tests.life.inbox.model import Entry
from tests.life.inbox.team import (
    CREDIT_NOTES,
    INVOICES,
    OTHER,
    PRODUCTS,
    VENDORS,
    Text,
)
from tests.life.model import LARGEST_QTY
from tests.life.steps import KILLS, AnyLife, one_of, step

KINDS = st.sampled_from([INVOICES, CREDIT_NOTES])
# A reviewer accepts a line as it is or with one change, or retries or dismisses it.
DECISIONS = st.sampled_from(
    [
        "qty",
        "qty",
        "vendor",
        "accept",
        "retry",
        "dismiss",
        INVOICES,
        CREDIT_NOTES,
        OTHER,
        "match",
        "item's match",
        "no match",
    ]
)
PLACES = st.integers(0, 5)
_OF_ITEMS = "items__product_match"


class Line(NamedTuple):
    """A line of a rejects file that is out with a reviewer, and its document as it was then."""

    cells: dict
    document: Document
    entry: Entry | None
    text: Text
    changes: int


class Reviews(AnyLife):
    def __init__(self, team, provider, effects):
        super().__init__(team, provider, effects)
        # The lines that were sent out, the keys of those that were taken, and by id the lines of the open rejects.
        self.lines, self.decided_keys, self.rejects = [], set(), {}

    def reviewable(self):
        """The records that have something to show. Those with rejects come up more often."""
        records = {id: record for id, record in self.model.records.items() if record.missing != "delete"}
        return [id for id, record in records.items() if not record.waits]

    @step(reviewable, id=one_of(reviewable), at=PLACES, decision=DECISIONS, kill_at=KILLS)
    def review(self, id, decision, at=0, kill_at=None):
        if line := self._send_out(at, "--id", id):
            self._take_back(line, decision, kill_at)

    @step(lambda life: life.rejects, at=PLACES, decision=DECISIONS)
    def review_reject(self, at, decision):
        if line := self._send_out(at):
            self._take_back(line, decision)

    @step(at=PLACES, kind=KINDS)
    def review_other(self, at, kind):
        if line := self._send_out(at, "--kind", OTHER):
            self._take_back(line, kind)

    @step(reviewable, id=one_of(reviewable), at=PLACES)
    def send_out(self, id, at=0):
        self._send_out(at, "--id", id)

    @step(lambda life: life.lines, line=one_of(lambda life: range(len(life.lines))), decision=DECISIONS, kill_at=KILLS)
    def take_back(self, line, decision, kill_at=None):
        self.effects["earlier line taken"] += self._take_back(self.lines[line], decision, kill_at)

    def _send_out(self, at, *flags):
        """Export a file, and return the line at this place."""
        model = self.model
        lines = list(self.team.export_rejects(*flags, may_be_refused=True).values())
        if "--kind" in flags:
            self._check_other(lines)
        if not lines:
            return None
        cells = lines[at % len(lines)]
        entry = None if cells["_kind"] == OTHER else model.entry_for(cells["_kind"], cells["_id"], cells)
        document = entry.document if entry else model.documents[cells["_id"]]
        self.lines.append(Line(cells, document, entry, document.text, document.changes))
        return self.lines[-1]

    def _let_kinds_stand(self):
        """Accept each reject of a whole record. Return the documents whose kinds those ask a person to look at."""
        self.rejects = self.team.export_rejects()
        lines = [self.rejects.pop(id) for id, cells in [*self.rejects.items()] if not cells["_kind"]]
        for cells in lines:
            assert cells["_reason"] == "text_changed", cells
            self.team.cli("rejects", "import", self.team.file, self.team.returned_file(cells | {"_action": "accept"}))
        return {id for cells in lines for id in re.findall("A person gave (.+) the kind", cells["_problem"])}

    def _check_other(self, lines):
        listed = {cells["_id"]: cells["_pages"] for cells in lines}
        documents = {id: one for id, one in self.model.documents.items() if one.is_there and one.kind == OTHER}
        assert listed.keys() <= documents.keys(), f"{listed} are not all of no kind"
        for id, document in documents.items():
            if not (document.record.waits or document.record.missing == "delete"):
                assert listed.get(id) == as_a_cell(document.pages), f"{document} is not among {listed}"

    def _take_back(self, line, decision, kill_at=None):
        """Returns whether the line was taken."""
        model, (cells, document, entry, *_) = self.model, line
        new_kind = decision if decision in {*model.kinds, OTHER} - {cells["_kind"]} else None
        if not new_kind and not (entry and cells["code"]):
            # There are no values to decide about.
            if not entry:
                return False
            decision = "retry" if decision == "retry" else "dismiss"
        action = decision if decision in ("retry", "dismiss") else "accept"
        edits, matches, typed = self._typing(cells, decision)
        typed = typed | {"_action": action, "_kind": new_kind or cells["_kind"]}
        file = self.team.returned_file(cells | typed)
        result = self._give("rejects", "import", self.team.file, file, kill_at=kill_at, exit_code=None)
        assert result.exit_code in (0, 3), result.output
        self.rejects = self.team.export_rejects()
        key = tuple(cells["_review"].split("-")[:3])
        if result.exit_code or key in self.decided_keys:
            is_outdated = line.changes != document.changes or document.record not in model.records.values()
            self.effects["outdated line refused"] += is_outdated
            assert is_outdated or self._may_be_refused(line, new_kind, cells | typed), result.output
            return False
        assert (document.text, document.kind) == (line.text, cells["_kind"]), f"an outdated line was taken: {line}"
        self.decided_keys.add(key)
        if new_kind:
            model.change_kind(document, new_kind)
        else:
            self.effects["match set"] += bool(matches)
            # To accept a line is to confirm the matches that it shows.
            shown = _matches_shown(cells)["vendor" in edits :]
            model.decide(
                entry, cells, action, edits, {(master, value): id for master, value, id in shown if id} | matches
            )
            if action == "retry":
                self.bill.disown(entry)
        return True

    def _typing(self, cells, decision):
        """Return the values and the matches that a decision sets, and the cells that are typed for that."""
        if decision in ("qty", "vendor"):
            edits = {"qty": 500 + len(self.steps)} if decision == "qty" else {"vendor": f"Bolt {len(self.steps)}"}
            return edits, {}, edits
        if decision not in ("match", "no match", "item's match"):
            return {}, {}, {}
        matches = _matches_shown(cells)
        master, value, shown = matches[-1 if decision == "item's match" else 0]
        others = sorted(self.model.masters[master].keys() - {shown})
        id = None if decision == "no match" or not others else others[len(self.steps) % len(others)]
        if id == (shown or None):
            return {}, {}, {}
        if master == VENDORS:
            return {}, {(master, value): id}, {"vendor_match": id or ""}
        lines = [*cells[_OF_ITEMS].splitlines()[:-1], f"{len(matches) - 1}: {id or ''}"]
        return {}, {(master, value): id}, {_OF_ITEMS: "\n".join(lines)}

    def _may_be_refused(self, line, new_kind, cells):
        """`cells` are the line's as it comes back."""
        if new_kind:
            return not line.document.is_there or line.document.record.waits
        has_a_match = cells["vendor_match"] in self.model.masters[VENDORS] and cells["vendor"] == line.cells["vendor"]
        is_unmatched = self.model.is_required(line.entry.kind) and not has_a_match
        return cells["_action"] == "accept" and (int(cells["qty"]) > LARGEST_QTY or is_unmatched)


def _matches_shown(cells):
    """Return the master's name, the value and the id of each match in a line."""
    products = [item["product"] for item in json.loads(cells.get("items") or "[]")]
    ids = dict(line.split(":") for line in cells.get(_OF_ITEMS, "").splitlines())
    of_items = [(PRODUCTS, name, ids.get(str(number), "").strip()) for number, name in enumerate(products, 1)]
    return [(VENDORS, cells["vendor"], cells["vendor_match"]), *of_items]
