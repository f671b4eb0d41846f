"""The life of a pipeline with `many = true`. Lines are edited besides files, and each run is followed item by item."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice, product
from typing import NamedTuple

from hypothesis import strategies as st

from tests.life.machine import SHORT, Life, key_of
from tests.life.many.model import ADDED, Item, ManyModel, Source
from tests.life.many.team import CUT_OFF, INVALID, OVERLOOKED, SLIP, ManyEndpoint, Sale, letter_in, values_of
from tests.life.steps import one_of, step

# What the rules are there to bring about for items. Each is counted only when it has really happened.
EFFECTS = [
    *("item came", "item went", "item returned", "line edited", "equal lines", "list reused", "no_match"),
    *("settle", "afresh", "fill", "fill failed", "mended alone", "invalid", "text_changed"),
    *(
        "correction outlived a new list",
        "dismissal outlived a new list",
        "corrected item lost",
        "lost item found",
        "lost item dismissed",
        "list dismissed",
        "item added",
    ),
    *("run limited", "run stopped by kill", "run killed at a statement", "item left by a stopped run"),
    *("accepted record corrected", "rejected record corrected", "retried", "row dismissed", "reject dismissed"),
    *("earlier line taken", "outdated line refused", "field added", "field renamed"),
    *(
        "record returned",
        "record forgotten",
        "warehouse changed a row",
        "warehouse lost a row",
    ),
]
LETTERS = [*SHORT, "F", "G"]
TEXTS = ["A1 B1 C1 D1", "B1 A1 E1 F1 C2", "C1 B1 B1 D1 G1", "A2 D1 E1 A2", "E1", "A1 B1 C1 D1 E1 F1 G1", ""]
EDIT = st.tuples(
    st.sampled_from(["add", "remove", "edit", "repeat", "move"]), st.integers(0, 6), st.sampled_from(LETTERS)
)
EDITS = st.lists(EDIT, min_size=1, max_size=3)


def edited(text, edit, at, letter):
    """Return the text with the line `at` that place edited in this way. `letter` says what is added, and where to.

    Equal lines are edited together, so that a letter stands for one line.
    """
    lines = text.split()
    if edit == "add" or not lines:
        line = next((line for line in lines if line[0] == letter), f"{letter}1")
    else:
        line = lines[at % len(lines)]
    if edit == "edit":
        return text.replace(line, f"{line[0]}{int(line[1]) % 3 + 1}")
    if lines and edit in ("remove", "move"):
        del lines[at % len(lines)]
    if edit != "remove" and lines.count(line) < 3:
        lines.insert(LETTERS.index(letter) % (len(lines) + 1), line)
    return " ".join(lines)


class Step(NamedTuple):
    """What a run has done with one item, after any new list: None, "settle", "afresh" or "fill"."""

    item: Item
    work: str | None
    done: Item


@dataclass
class Explanation:
    """One way in which a run may have dealt with a record."""

    record: Source
    # The new list's answer by line, if there is one.
    listing: dict | None
    steps: list[Step]


class ManyLife(Life):
    new_endpoint = ManyEndpoint
    letters = st.sampled_from([*TEXTS[:-1], *TEXTS])
    troubles = st.dictionaries(
        st.sampled_from(SHORT), st.sampled_from([INVALID, SLIP, INVALID, CUT_OFF, OVERLOOKED]), max_size=3
    )

    def __init__(self, team, provider, effects):
        super().__init__(team, provider, effects)
        self.steps.append(f"life = new_life_with_many({team.layout!r})")
        self.new_model = partial(ManyModel, has_tables=team.layout == "table")
        self.unused_letters = cycle(f"{one}1 {other}1" for one, other in product("MNOP", "QRST"))

    def files_to_edit(self):
        """Each file, and again for each of its items that a person has corrected or dismissed."""
        decided = (item.path for item in self.model.entries.values() if item.corrections or item.state == "dismissed")
        return [*self.files, *(path for path in decided if path in self.files for _ in range(3))]

    @step(files_to_edit, path=one_of(files_to_edit), edits=EDITS)
    def edit_lines(self, path, edits):
        self._edit(path, edits)

    @step(files_to_edit, path=one_of(files_to_edit), edits=EDITS, troubles=troubles)
    def edit_reviewed_file(self, path, edits, troubles=None):
        """Edit some lines, and run."""
        self._edit(path, edits)
        self._run("", troubles)

    def _edit(self, path, edits):
        text = self.files[path]
        for edit in edits:
            text = edited(text, *edit)
        self._put(path, text)

    def rejected_lists(self):
        return [id for id, record in self.model.records.items() if record.is_reviewable]

    @step(rejected_lists, id=one_of(rejected_lists))
    def add_item(self, id):
        assert self._take_back(self._send_out(id), "accept", ["code", "day", "qty"])
        record = self.model.records[id]
        (record.items[-1].id,) = self.team.stored_rows().keys() - self.model.entries.keys() - record.gone.keys()

    def _value_to_type(self, name):
        return values_of(ADDED)[name] if name in ("code", "day") else super()._value_to_type(name)

    def _take_back(self, line, action, edit, kill_at=None):
        # Nothing says which item a model should give in place of one that a person has made up.
        is_made_up = letter_in(line.cells["code"]) == ADDED[0]
        return super()._take_back(line, "dismiss" if is_made_up and action == "retry" else action, edit, kill_at)

    def _run(self, flags, *arguments, **options):
        self._flags, self._missing = flags, [record.missing for record in self.model.records.values()]
        super()._run(flags, *arguments, **options)

    def _follow_the_run(self, asked, endpoint, limit, *, was_killed):
        records, run = self.model.records, SeenRun(self, asked, endpoint, is_limited=limit is not None)
        # Marking a row as missing writes it, just as settling it does.
        is_unclear = any(before != now.missing for before, now in zip(self._missing, records.values(), strict=False))
        if run.may_leave_work and (is_unclear or any(len(run.explanations(id, 2)) > 1 for id in records)):
            # Nothing shows how far it got, so it is run to its end first.
            endpoint.go_on()
            self.team.cli("run", self.team.file, "--allow-missing", *self._flags.split())
            run = SeenRun(self, asked, endpoint, is_limited=False)
        found = {id: run.explanation(id) for id in records}
        if run.is_limited:
            self._check_the_limit(run, found, limit)
        # A kill loses the answer that was under way, and can part two twins that would have shared a new one.
        assert len(needless := run.needless_sales(found)) <= 2 * was_killed, f"{needless} of {endpoint.sold}"
        for id, explanation in found.items():
            self._count_effects(records[id], explanation, run)
            self._take_over(id, explanation, run)

    def _check_the_limit(self, run, found, limit):
        """A limit counts records, so it does not stop between a list and its items."""
        worked_on = [id for id, way in found.items() if way.listing is not None or any(step.work for step in way.steps)]
        due = [id for id in found if self.model.has_work(id, run.asked)]
        assert min(limit, len(due), 1) <= len(worked_on) <= limit, (
            f"with a limit of {limit}, {worked_on} of {due} were done"
        )
        self.effects["run limited"] += len(worked_on) < len(due)

    def _take_over(self, id, explanation, run):
        model, record = self.model, explanation.record
        record.take_items([step.done for step in explanation.steps])
        model.records[id] = record
        if explanation.listing is not None:
            model.note_list(record.letter, explanation.listing)
        model.answers += [(item.line, run.alone(item, work)) for item, work, _ in explanation.steps if work]

    def _count_effects(self, before, explanation, run):
        effects, old = self.effects, {item.id: item for item in before.items}
        if is_listed := explanation.listing is not None:
            effects["list reused"] += not run.has_bought(before.letter)
            effects["no_match"] += explanation.record.state == "rejected"
            effects["equal lines"] += len(explanation.listing) < len(before.letter.split())
        for item, work, done in explanation.steps:
            was = old.get(item.id)
            if work:
                effects[done.reason if done.state == "rejected" else "fill failed" if done.unfilled else work] += 1
                effects["mended alone"] += work == "settle" and self.model.is_asked_alone(item, work) and bool(done.row)
            effects["item left by a stopped run"] += done.is_unsettled
            if is_listed and not (was and item.id):
                effects["item returned" if item.id in before.gone else "item came"] += 1
            elif is_listed and item.is_absent:
                effects["item went" if done.state == "gone" else "corrected item lost"] += done.state != "dismissed"
            elif is_listed:
                effects["line edited"] += was.line != item.line
                effects["lost item found"] += was.is_absent
                effects["correction outlived a new list"] += done.state == "accepted" and bool(done.corrections)
                effects["dismissal outlived a new list"] += done.state == "dismissed"


class SeenRun:
    """What one run has left behind, and the ways of getting there that the contract allows."""

    def __init__(self, life, asked, endpoint, *, is_limited):
        self._life, self._model, self._endpoint = life, life.model, endpoint
        self.asked, self.is_limited = asked, is_limited
        self.may_leave_work = is_limited or endpoint.has_stopped
        self._rows = life.team.stored_rows()
        self._rejects = life.rejects = life.team.export_rejects()
        # What the ways that were tried get wrong, for the message of a failure.
        self._misfits = []

    def explanation(self, id):
        self._misfits.clear()
        found = self.explanations(id, 1)
        assert found, f"nothing explains {id}, after {self._endpoint.sold}: {self._misfits[:6]}"
        return found[0]

    def explanations(self, id, most):
        return list(islice(self._explanations(id, most), most))

    def _explanations(self, id, most):
        model, record = self._model, self._model.records[id]
        work = model.work_on(id, self.asked)
        listings = [None] * (not work or self.may_leave_work)
        if work and self.has_bought(record.letter):
            listings.append({line: self._reading(line) for line in record.letter.split()})
        listings += [listing for listing in model.earlier_lists(record, work) if listing not in listings]
        letters = sorted({line[0] for line in (*record.letter.split(), *(item.line for item in record.items))})
        for listing in listings:
            after = model.after_its_list(record, listing)
            if self._fits(id, after):
                ways = [list(islice(self._ways_of_items(id, letter, listing), most)) for letter in letters]
                yield from (Explanation(after, listing, [*chain(*steps)]) for steps in product(*ways))

    def _ways_of_items(self, id, letter, listing):
        """Yield what may have become of a record's items with one letter."""
        model, record = self._model, self._model.records[id]
        is_relisted = bool(listing) and any(listing.values())
        may_be_left = self._endpoint.has_stopped or (self.is_limited and not is_relisted)
        as_they_were = [item for item in record.items if item.line[0] == letter]
        for items in model.relistings(record, letter, listing) if is_relisted else [as_they_were]:
            new_ids, steps = self._new_ids(id, letter), []
            for item in items:
                work = model.work_on_item(id, item, self.asked) if item.is_unsettled or not is_relisted else None
                named = model.with_id(record, item, new_ids.pop(0)) if work and new_ids and not item.id else item
                work = None if may_be_left and not self._has_written(named) else work
                outcomes = model.outcomes_for(named, work, self.alone(named, work)) if work else [named]
                steps += islice((Step(named, work, done) for done in outcomes if self._fits(done.id, done)), 1)
            if new_ids:
                self._misfits.append({"ids of no item": new_ids})
            elif len(steps) == len(items):
                yield steps

    def _new_ids(self, id, letter):
        """Return the ids that new items with this letter may have. A number goes back only to the item that had it."""
        record = self._model.records[id]
        taken = {item.id for item in record.items} | {
            item.id for item in record.gone.values() if item.line[0] != letter
        }
        return [
            row_id
            for row_id, cells in (self._rejects | self._rows).items()
            if row_id.rpartition("#")[0] == id and row_id not in taken and letter_in(cells["code"]) == letter
        ]

    def _fits(self, id, entry):
        if misfit := self._life.differences(entry, self._rows.get(id), self._rejects.get(id)):
            self._misfits.append((id, misfit))
        return not misfit

    def _has_written(self, item):
        """Whether the run has written an item's row or its reject."""
        row, line = self._rows.get(item.id), self._rejects.get(item.id)
        has_a_new_row = row and row["_run_id"] != self._life.run_ids.get(item.id)
        return bool(has_a_new_row or (line and key_of(line) not in self._life.keys[item.ticket]))

    def alone(self, item, work):
        """Return what tonight's model gives for an item that it is asked about by itself."""
        if work == "fill" and self._endpoint.troubles.get(item.line[0]) == INVALID:
            return dict.fromkeys(self._model.fields)
        return self._reading(item.line, is_told=work == "settle")

    def _reading(self, line, *, is_told=False):
        names = self._model.names
        answer = self._endpoint.reading(line, names.values(), is_told=is_told)
        return answer and {number: answer[names[number]] for number in self._model.fields}

    # The bill.

    def has_bought(self, text):
        return Sale(text, is_a_fill=False) in self._endpoint.sold

    def needless_sales(self, explanations):
        """Return the requests that served no purpose. A text is sent once, and after that only a line at a time."""
        allowed, needless = self._allowed_sales(explanations), []
        unlisted = {
            line
            for way in explanations.values()
            for line in way.record.letter.split()
            if line not in (step.done.line for step in way.steps if not step.done.is_absent and step.done.id)
        }
        times_shown = Counter(line for sale in self._endpoint.sold for line in sale.lines.split())
        for sale in sorted(self._endpoint.sold, key=lambda sale: len(sale.lines)):
            lines = sale.lines.split()
            # Two other items may be shown as headings, any line that is no item's, and all of a short paragraph.
            is_short = sum(line not in unlisted for line in lines) <= 3 or self._life.team.layout == "prose"
            purposes = [sale, *(Sale(line, sale.is_a_fill) for line in sorted(lines, key=times_shown.get) if is_short)]
            if purpose := next((purpose for purpose in purposes if allowed[purpose] > 0), None):
                allowed[purpose] -= 1
            else:
                needless.append(sale)
        return needless

    def _allowed_sales(self, explanations):
        model, troubles, allowed, lists = self._model, self._endpoint.troubles, Counter(), set()
        for id, explanation in explanations.items():
            record = model.records[id]
            if explanation.listing is not None and not model.has_to_reuse(record, model.work_on(id, self.asked)):
                lists.add(record.letter)
            for item, work, _ in explanation.steps:
                is_a_fill = work == "fill"
                if model.question(item, work) if is_a_fill else model.is_asked_alone(item, work):
                    # An item that has no line is looked for wherever it may be.
                    shown = (record.letter, *record.letter.split()) if item.is_absent else [item.line]
                    allowed.update(Sale(lines, is_a_fill) for lines in shown)
            allowed[Sale(record.letter, is_a_fill=True)] += any(step.work == "fill" for step in explanation.steps)
        for text in lists:
            allowed[Sale(text, is_a_fill=False)] += 1
            # What a new list has left out is read again.
            for line in (line for line in text.split() if troubles.get(line[0]) in (CUT_OFF, OVERLOOKED)):
                allowed[Sale(line, is_a_fill=False)] += 2
        return allowed
