"""A team's life as a state machine. Each step is done to the product and to the model, and the two are compared."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from hypothesis import strategies as st
from hypothesis.stateful import initialize

from tests.life.model import Asked, Model
from tests.life.steps import KILLS, LETTERS, SETTINGS, TROUBLES, AnyLife, one_of, step
from tests.life.team import LIST_FIELDS, LONG, TEXT_FIELDS, Endpoint, Warehouse, answer_to, as_items

# What the rules are there to bring about. Each is counted only when it has really happened.
EFFECTS = [
    *("record came", "text changed", "text went back", "record moved", "file name used again", "record returned"),
    *("row left under keep", "row left under mark", "row left under delete", "deleted row returned"),
    *("extract", "afresh", "fill", "answer reused", "long text read in parts"),
    *("invalid", "truncated", "text_changed", "fill failed", "correction outlived a new answer"),
    *("run limited", "run stopped by kill", "run stopped by no credit", "run killed at a statement"),
    *("field added", "field removed", "field put back", "field renamed", "field renamed to a dead name"),
    *("accepted record corrected", "rejected record corrected", "dismissed record corrected"),
    *("retried", "row dismissed", "reject dismissed"),
    *("earlier line taken", "outdated line refused", "invalid line refused", "line from before a rename"),
    *("rejects command killed", "schema command killed", "forget command killed"),
    *("record forgotten", "own column filled", "backup restored", "warehouse changed a row", "warehouse lost a row"),
]
SHORT = ["A", "B", "C", "D", "E"]
ACTIONS = st.sampled_from(["accept", "retry", "dismiss", "accept", "accept"])


@dataclass
class Line:
    """A line of a rejects file that is out with a reviewer."""

    id: str
    ticket: int
    cells: dict
    # The field that each column stood for, and the renames before that.
    columns: dict
    renames: list


class Life(AnyLife):
    """The life of a pipeline in which each record is one row."""

    new_model, new_endpoint = Model, Endpoint
    letters = st.sampled_from([*SHORT, *SHORT, LONG])
    troubles = st.dictionaries(st.sampled_from(SHORT), st.sampled_from(["invalid", "cut off"]), max_size=3)

    def __init__(self, team, provider, effects):
        super().__init__(team, provider, effects)
        # By id, the run that had last written each row when the last step ended.
        self.run_ids = {}
        # The fields for which the tables were last laid out.
        self.laid_out = None
        self.lines = []
        self.keys = defaultdict(set)
        self.parts_owned = set()
        self.warehouse = Warehouse(team, effects)
        self.backup = None

    @step(
        register=initialize,
        on_missing=SETTINGS,
        fields=st.sampled_from([["city", "items"], ["city", "town", "items"], ["city"]]),
        letters=st.lists(LETTERS, min_size=3, max_size=3),
        troubles=TROUBLES,
    )
    def begin(self, on_missing, fields, letters, troubles):
        self.effects["lives"] += 1
        self.model = self.new_model(on_missing, Counter())
        for name in fields:
            self.model.add_field(name)
        self.model.effects = self.effects
        self._write_pipeline()
        for path, letter in zip(self.paths, letters, strict=False):
            self._put(path, letter)
        self._run("", troubles)
        self.team.sql("ALTER TABLE orders ADD COLUMN note VARCHAR(50)")
        ids = self.reviewable()
        for id in ids[:1]:
            self._take_back(self._send_out(id), "accept", ["qty", "city"])
        for id in ids[1:3]:
            self._send_out(id)
        self._load()

    def reviewed_files(self):
        records = self.model.entries.values()
        return {record.path for record in records if record.corrections or record.state != "accepted"} & {*self.files}

    @step(reviewed_files, path=one_of(reviewed_files), letter=LETTERS)
    def edit_reviewed_file(self, path, letter):
        self._put(path, letter)

    # The schema.

    @step(name=st.sampled_from([*TEXT_FIELDS, *LIST_FIELDS]))
    def add_or_remove_field(self, name):
        is_there = self.model.number_of(name) in self.model.fields
        (self.model.remove_field if is_there else self.model.add_field)(name)
        self._write_pipeline()

    def possible_renames(self):
        model = self.model
        free = [name for name in (*TEXT_FIELDS, *LIST_FIELDS) if model.number_of(name) not in model.fields]
        stored = [model.names[number] for number in (model.fields & self.laid_out) - model.required.keys()]
        pairs = [(old, new) for old in stored for new in free if (old in LIST_FIELDS) == (new in LIST_FIELDS)]
        # Otherwise some lives would be little but renames.
        is_too_soon = sum("rename" in played for played in self.steps[-12:]) >= 3
        return [(old, new) for old, new in pairs if not (model.is_in_use(new) or is_too_soon)]

    @step(possible_renames, names=one_of(possible_renames), kill_at=KILLS)
    def rename_field(self, names, kill_at=None):
        self.model.rename_field(*names)
        self._write_pipeline()
        self._give("schema", "rename", self.team.file, *names, kill_at=kill_at)
        self.laid_out = self.model.fields

    def _write_pipeline(self):
        self.team.write_schema(self.model.names[number] for number in sorted(self.model.fields))
        self.team.configure(source={"on_missing": self.model.on_missing})

    # Runs.

    def ids_to_name(self):
        return self.model.entries

    def _run(self, flags, troubles=None, *, limit=None, id=None, stop=(None, None), kill_at=None):
        model = self.model
        endpoint, result, was_killed = self._give_a_run(flags, troubles, limit, id, stop, kill_at)
        assert not result or result.exit_code == int(endpoint.has_stopped), result.output
        self.laid_out = model.fields
        model.drop_outdated_answers()
        model.read_source(self.files, sees_all=id is None)
        self._follow_the_run(Asked.by(flags, id), endpoint, limit, was_killed=was_killed)
        self._check_rejects()

    def _follow_the_run(self, asked, endpoint, limit, *, was_killed):
        """Do to the model what a run has done, if that is what it may do."""
        model = self.model
        due = {id: work for id in model.records if (work := model.work_on(id, asked))}
        done = self._find_outcomes(due, endpoint, may_be_left=limit is not None or endpoint.has_stopped)
        if limit is not None:
            assert len(done) == min(limit, len(due)), f"with a limit of {limit}, {list(done)} of {due} were done"
            self.effects["run limited"] += len(done) < len(due)
        self._check_the_bill(endpoint, due, done, was_killed=was_killed)
        for id, (record, answer) in done.items():
            model.note_outcome(id, record, due[id], answer)

    def _find_outcomes(self, due, endpoint, *, may_be_left):
        """Which records a run gets to before it stops is its own affair. What it stores for them is not."""
        model, rows = self.model, self.team.stored_rows()
        self.rejects = self.team.export_rejects()
        bought = [(letter, self._by_number(answer)) for letter, answer in endpoint.sold]
        if endpoint.parts_sold:
            bought.append((LONG, self._by_number(answer_to(LONG, map(model.names.get, model.fields), self.night))))
        done = {}
        for id, work in due.items():
            seen = rows.get(id), self.rejects.get(id)
            # A retry of the long text gives the same values again, so only the row's run shows that it was done.
            is_rewritten = id in rows and self.run_ids.get(id) != rows[id]["_run_id"]
            is_redone = model.records[id].retried_letter == LONG and endpoint.parts_sold and is_rewritten
            if may_be_left and not is_redone and not self.differences(model.records[id], *seen):
                continue
            outcomes = list(model.outcomes(model.records[id], work, bought))
            assert outcomes, f"{id} was not sent, and it was due: {work}"
            fitting = [outcome for outcome in outcomes if not self.differences(outcome[0], *seen)]
            assert fitting, f"{id}, after its {work}: {self.differences(outcomes[0][0], *seen)}"
            done[id] = fitting[0]
        return done

    def _check_the_bill(self, endpoint, due, done, *, was_killed):
        model = self.model
        allowed = model.may_buy((model.records[id], due[id]) for id in done)
        sold = Counter((letter, frozenset(self._by_number(answer))) for letter, answer in endpoint.sold)
        # A kill loses the answer that was under way, and can part two twins that would have shared a new one.
        assert (sold - allowed).total() <= 2 * was_killed, (
            f"bought needlessly, or lost: {sold - allowed} of {endpoint.sold}"
        )
        self.effects["answer reused"] += sum(not model.question(model.records[id], due[id]) for id in done)

        long_jobs = [(model.records[id], work) for id, work in due.items() if model.records[id].letter == LONG]
        assert model.may_buy(long_jobs) or not endpoint.long_requests, "the long text was bought again"
        # The parts that a stopped run has paid for serve the record's next run.
        owner = [(id, record.letter, model.fields) for id, record in model.records.items() if record.letter == LONG]
        parts = {(str(owner), *part) for part in endpoint.parts_sold}
        is_alone = len(owner) == 1 and [work for _, work in long_jobs] == ["extract"]
        assert not (is_alone and parts & self.parts_owned), "a part of the long text was bought again"
        self.effects["long text read in parts"] += len(endpoint.parts_sold) > 1
        self.parts_owned = parts if is_alone and owner[0][0] not in done else set()

    def _by_number(self, answer):
        return {self.model.number_of(name): value for name, value in answer.items()}

    # Reviews.

    def reviewable(self):
        return [id for id, record in self.model.entries.items() if record.is_reviewable]

    def lines_to_return(self):
        """The places of all the lines that were sent out. Those that are still good come up more often."""
        tickets = [record.ticket for record in self.model.entries.values()]
        return [place for place, line in enumerate(self.lines) for _ in range(4 if line.ticket in tickets else 1)]

    def rejected_or_dismissed(self):
        return [id for id in self.reviewable() if self.model.entries[id].state != "accepted"]

    @step(rejected_or_dismissed, id=one_of(rejected_or_dismissed), action=ACTIONS, edit=st.sampled_from([["qty"], []]))
    def review_reject(self, id, action, edit=()):
        self._take_back(self._send_out(id), action, edit)

    @step(reviewable, id=one_of(reviewable))
    def send_out(self, id):
        self._send_out(id)

    @step(
        lambda life: life.lines,
        line=one_of(lines_to_return),
        action=ACTIONS,
        edit=st.sets(st.sampled_from(["qty", *TEXT_FIELDS, *LIST_FIELDS])).map(sorted),
        kill_at=KILLS,
    )
    def take_back(self, line, action, edit=(), kill_at=None):
        self.effects["earlier line taken"] += bool(self._take_back(self.lines[line], action, edit, kill_at))

    @step(
        reviewable,
        id=one_of(reviewable),
        action=ACTIONS,
        edit=st.sets(st.sampled_from(["qty", "city", "town", "items"]), min_size=1).map(sorted),
        kill_at=KILLS,
    )
    def review(self, id, action, edit=(), kill_at=None):
        self._take_back(self._send_out(id), action, edit, kill_at)

    def _send_out(self, id):
        model = self.model
        cells = self.team.export_rejects(*([] if id in model.open_rejects() else ["--id", id]))[id]
        self.lines.append(Line(id, model.offer(id), cells, self._columns(), list(model.renames)))
        self._check_line(model.entries[id], cells)
        return self.lines[-1]

    def _take_back(self, line, action, edit, kill_at=None):
        """Returns whether the line was taken."""
        model, record = self.model, self.model.entries.get(line.id)
        if record and record.ticket != line.ticket and key_of(line.cells) in self.keys[record.ticket]:
            # After a restore, the same record and text got this key again, so the line is as good as a new one.
            return False
        names = [name for name in edit if action == "accept" and line.columns.get(name) in model.fields]
        values = {name: self._value_to_type(name) for name in names}
        typed = {name: json.dumps(as_items(value)) if name in LIST_FIELDS else value for name, value in values.items()}
        file = self.team.returned_file(line.cells | typed | {"_action": action})
        result = self._give("rejects", "import", self.team.file, file, kill_at=kill_at, exit_code=None)
        if result.exit_code == 2 and model.renames and line.columns != self._columns():
            # Where names have passed from one field to another, the file may not tell which of them it means.
            assert "was renamed" in result.output, result.output
            return False
        self.laid_out = model.fields
        self.effects["line from before a rename"] += line.renames != model.renames
        is_taken = model.decide(line.id, line.ticket, action, {line.columns[name]: values[name] for name in names})
        assert result.exit_code in ((0,) if is_taken else (0, 3)), result.output
        self.rejects = self.team.export_rejects()
        self._check_rejects()
        return is_taken

    def _columns(self):
        return {self.model.names[number]: number for number in self.model.fields}

    def _value_to_type(self, name):
        number = 500 + len(self.steps)
        return number if name == "qty" else [f"typed {number}"] if name in LIST_FIELDS else f"typed {name} {number}"

    # All else that a team does.

    @step()
    def fill_own_column(self):
        self.team.sql("UPDATE orders SET note = :note", note=(note := f"seen {len(self.steps)}"))
        for record in self.model.entries.values():
            self.effects["own column filled"] += record.has_row_in_table
            record.note = note if record.has_row_in_table else record.note

    @step()
    def back_up(self):
        self.backup = self.team.back_up(), self.model.copy(), self.laid_out

    @step(lambda life: life.backup)
    def restore(self):
        """The pipeline and its schema go back too, the files do not, and the warehouse starts with a full load."""
        database, model, self.laid_out = self.backup
        self.effects["backup restored"] += model.records != self.model.records
        self.team.restore(database)
        self.model = model.copy()
        self._write_pipeline()
        self.lines = [line for line in self.lines if line.renames == model.renames[: len(line.renames)]]
        self.warehouse, self.parts_owned = Warehouse(self.team, self.effects), set()

    def _load(self):
        names = [*map(self.model.names.get, self.model.fields), "_corrected", "_missing"]
        rows = self.warehouse.load()
        loaded = {id: {name: _plain(row.get(name)) or None for name in names} for id, row in rows.items()}
        stored = {id: {name: row.get(name) or None for name in names} for id, row in self.team.stored_rows().items()}
        differing = {id: (loaded.get(id), stored.get(id)) for id in loaded | stored if loaded.get(id) != stored.get(id)}
        assert not differing, f"the warehouse and the table differ: {differing}"

    # Comparing.

    def check_table(self):
        rows = self.team.stored_rows()
        self.run_ids = {id: row["_run_id"] for id, row in rows.items()}
        assert not (strays := rows.keys() - self.model.entries.keys()), f"rows of no record: {strays}"
        for id, record in self.model.entries.items():
            assert not (differences := self._row_differences(record, rows.get(id))), f"{id}: {differences}"

    def _check_rejects(self):
        expected = self.model.open_rejects()
        reasons = {id: record.reason for id, record in expected.items()}
        found = {id: line["_reason"] for id, line in self.rejects.items()}
        assert found == reasons, f"the open rejects are {found}, not {reasons}"
        for id, record in expected.items():
            self._check_line(record, self.rejects[id])

    def _check_line(self, record, cells):
        self.keys[record.ticket].add(key_of(cells))
        assert not (differences := self._line_differences(record, cells)), f"the line of {cells['_id']}: {differences}"

    def differences(self, record, row, line):
        reason = record.reason if record.state == "rejected" and record.missing != "delete" else None
        if reason != (line and line["_reason"]):
            return {"_reason": f"{line and line['_reason']}, not {reason}"}
        return self._row_differences(record, row) | (self._line_differences(record, line) if line else {})

    def _row_differences(self, record, row):
        if not (row and record.has_row_in_table):
            return {"row": "is there" if row else "is gone"} if row or record.has_row_in_table else {}
        cells = self.model.allowed_cells(record, self.laid_out)
        return {
            name: f"{row.get(name)!r}, not in {allowed}"
            for name, allowed in cells.items()
            if row.get(name) not in allowed
        }

    def _line_differences(self, record, cells):
        model = self.model
        values = model.answer_under_review(record) | record.corrections
        leftovers = record.row.leftovers if record.row and record.row.letter == record.letter else {}
        differences = {}
        for number in model.fields:
            name, allowed = model.names[number], [values[number]] if number in values else [None, leftovers.get(number)]
            cell = cells[name].removeprefix("'")
            if str((_plain(json.loads(cell or "[]")) if name in LIST_FIELDS else cell) or None) not in map(
                str, allowed
            ):
                differences[name] = f"{cell!r}, not in {allowed}"
        return differences


def key_of(cells):
    return tuple(cells["_review"].split("-")[:3])


def _plain(value):
    return [item["name"] for item in value] if isinstance(value, list) else value
