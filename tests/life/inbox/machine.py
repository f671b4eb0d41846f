"""The life of a pipeline with `[kinds]` and matches. Papers are edited besides files, and so are the master tables."""

import json
from itertools import count, cycle

from hypothesis import strategies as st
from hypothesis.stateful import initialize

from tests.life.inbox.bill import Bill
from tests.life.inbox.model import InboxModel
from tests.life.inbox.reviews import DECISIONS, PLACES, Reviews
from tests.life.inbox.team import (
    AS_A_WRONG_KIND,
    AS_OTHER,
    COVER,
    CREDIT_NOTES,
    GAP,
    INVALID,
    INVOICES,
    MASTERS,
    NEW_FIELDS,
    PRODUCTS,
    SMALL_CONTEXT,
    VENDORS,
    InboxEndpoint,
)
from tests.life.many.machine import EDITS, edited
from tests.life.model import Asked
from tests.life.steps import FLAGS, LETTERS, SETTINGS, TROUBLES, one_of, step
from tests.life.team import Warehouse

# What the rules are there to bring about. Each is counted only when it has really happened.
EFFECTS = [
    *("record came", "record moved", "record returned", "text changed", "record forgotten"),
    *("document came", "document went", "document returned", "document edited", "document moved"),
    *("corrected document lost", "misfiled", "divided in windows", "other got a new kind", "kind put back"),
    *("invalid", "no_match", "text_changed", "unmatched", "matched", "no match", "match asked"),
    *("run limited", "run stopped by kill", "run stopped by the budget", "run killed at a statement"),
    *("corrected", "retried", "row dismissed", "reject dismissed", "kind changed", "kind outlived a new division"),
    "kind disputed",
    *("match set", "match of a person's held", "earlier line taken", "outdated line refused"),
    *("rejects command killed", "field added", "table dropped", "master changed", "master refused"),
    *("warehouse changed a row", "warehouse lost a row"),
]
TEXTS = ["A1 B1 E1 G1", "C1 F1 D1", "B1 A2 B1", "A1", "G1 E1", "D1 G1 F1 A1 C3"]
# So that some lives go on from a run that has only taken a change in.
LIMITS = st.sampled_from([None, 0, None, 1])


class InboxLife(Reviews):
    new_endpoint = InboxEndpoint
    paths = ("a.txt", "b.txt", "c.eml", "done/a.txt", "done/c.eml")
    letters = st.sampled_from(TEXTS)
    troubles = st.builds(
        lambda of_papers, of_all: of_papers | of_all,
        st.dictionaries(st.sampled_from("ABEFG"), st.sampled_from([INVALID, AS_OTHER, AS_A_WRONG_KIND]), max_size=2),
        st.sampled_from([{}, {"all": GAP}, {"all": SMALL_CONTEXT}]),
    )

    def __init__(self, team, provider, effects):
        super().__init__(team, provider, effects)
        self.steps.append("life = new_life_of_an_inbox()")
        self.unused_letters = cycle(f"{letter}1" for letter in "MNOPQRSTUVWXYZ")
        self.warehouses, self.new_ids = {}, count(10)

    @step(
        register=initialize,
        on_missing=SETTINGS,
        kinds=st.sampled_from([[INVOICES, CREDIT_NOTES], [INVOICES, CREDIT_NOTES], [INVOICES]]),
        many=st.booleans(),
        required=st.booleans(),
        letters=st.lists(LETTERS, min_size=3, max_size=3),
        troubles=TROUBLES,
        decisions=st.lists(DECISIONS, min_size=3, max_size=3),
    )
    def begin(self, on_missing, kinds, many, required, letters, troubles, decisions=()):
        self.effects["lives"] += 1
        self.model = InboxModel(on_missing, self.effects, kinds, many=many, required=required)
        self.bill = Bill(self.model)
        self._write_pipeline()
        for name, entries in self.model.masters.items():
            self.team.write_master(name, entries.items())
        for path, letter in zip(self.paths, letters, strict=False):
            self._put(path, letter)
        self._run("", troubles)
        self.check_table()
        for at, (id, decision) in enumerate(zip(self.reviewable(), decisions, strict=False)):
            self._take_back(self._send_out(at, "--id", id), decision)
            self.check_table()
        self._load()

    # The source.

    def files_to_edit(self):
        """Each file, and again for each of its documents that a person has decided about."""
        decided = (line.document.record.path for line in self.lines)
        return [*self.files, *(path for path in decided if path in self.files)]

    @step(files_to_edit, path=one_of(files_to_edit), edits=EDITS)
    def edit_papers(self, path, edits):
        self._edit(path, edits)

    @step(files_to_edit, path=one_of(files_to_edit), edits=EDITS, troubles=TROUBLES)
    def edit_papers_and_run(self, path, edits, troubles=None):
        self._edit(path, edits)
        self._run("", troubles)

    def _edit(self, path, edits):
        letter = self.files[path]
        for edit in edits:
            letter = edited(letter, *edit)
        self._put(path, letter)

    def _put(self, path, letter, keep_time=False):
        super()._put(path, _as_a_file(path, letter), keep_time)

    def _unused_letter(self, path):
        return _as_a_file(path, super()._unused_letter(path))

    def _is_unclear(self, path, letter):
        # A mail cannot be given the name of a text file either.
        return super()._is_unclear(path, letter) or letter != _as_a_file(path, letter)

    # The pipeline.

    @step(limit=LIMITS, troubles=TROUBLES)
    def add_or_remove_credit_notes(self, limit=None, troubles=None):
        self.effects["kind put back"] += bool(self.model.entries(CREDIT_NOTES)) and CREDIT_NOTES not in self.model.kinds
        self.model.kinds ^= {CREDIT_NOTES}
        self.model.touch_all()
        self.bill.change_kinds()
        self._write_pipeline()
        self._run("", troubles, limit=limit)

    def kinds_to_change(self):
        return [kind for kind in self.model.kinds if len(self.model.fields[kind]) < len(NEW_FIELDS)]

    @step(kinds_to_change, kind=one_of(kinds_to_change))
    def add_field(self, kind):
        self.effects["field added"] += 1
        fields = self.model.fields[kind]
        fields.append(NEW_FIELDS[len(fields)])
        self.model.touch_all()
        self._write_pipeline()

    @step(kind=one_of(lambda life: life.model.kinds), limit=LIMITS)
    def drop_table(self, kind, limit=None):
        self.effects["table dropped"] += 1
        self.team.drop(kind)
        self.model.touch_all()
        self._run("", limit=limit)

    def _write_pipeline(self):
        self.team.write_pipeline(self.model)

    # The master tables.

    @step(
        name=st.sampled_from([VENDORS, VENDORS, PRODUCTS]),
        change=st.sampled_from(["lose", "gain", "rename", "respell", "repeat", "reorder", "restore"]),
        at=PLACES,
    )
    def change_master(self, name, change, at=0):
        entries = self.model.masters[name]
        id, new_id = sorted(entries)[at % len(entries)], f"n{next(self.new_ids)}"
        (its_name, city), others = entries[id], {own: texts for own, texts in entries.items() if own != id}
        self.model.masters[name] = {
            "lose": others or entries,
            "gain": entries | {new_id: ("Dunmore Mills" if name == VENDORS else "Glue", f"Town{new_id}")},
            "rename": entries | {id: (f"Zenith {new_id}", city)},
            "respell": entries | {id: (f"{its_name.split()[0]} Group", city)},
            "repeat": entries | {new_id: (its_name, f"Aalen{new_id}")},
            "reorder": dict(reversed(entries.items())),
            "restore": MASTERS[name],
        }[change]
        self.team.write_master(name, self.model.masters[name].items())
        if self.model.masters[name] != entries:
            self.effects["master changed"] += 1
            self.model.has_read_the_masters = False
            self.model.touch_all()

    @step(name=st.sampled_from([VENDORS, PRODUCTS]), fault=st.sampled_from(["missing", "empty", "repeated ids"]))
    def spoil_master_for_a_night(self, name, fault):
        team, entries = self.team, list(self.model.masters[name].items())
        team.write_master(name, entries * 2 * (fault == "repeated ids"))
        if fault == "missing":
            (team.folder / f"{name}.csv").unlink()
        before = list(map(team.rows_of, self.model.kinds))
        assert "master table" in team.cli("run", team.file, exit_code=2).output
        assert not self.provider.sent()
        assert list(map(team.rows_of, self.model.kinds)) == before
        self.effects["master refused"] += 1
        team.write_master(name, entries)

    # Runs.

    def ids_to_name(self):
        documents = self.model.documents.values()
        return [*self.model.records, *(one.id for one in documents if one.is_there and one.kind in self.model.kinds)]

    @step(flags=FLAGS, kill_at=st.sampled_from(range(1, 600, 7)))
    def run_and_be_killed(self, flags, kill_at):
        """The next run only takes the source in, in case the kill came before that."""
        self._run(flags, kill_at=kill_at, limit=0)

    @step(flags=FLAGS, dollars=st.integers(1, 4))
    def run_on_a_budget(self, flags, dollars):
        self.team.configure(run={"max_cost": dollars})
        self._run(flags)
        self.team.configure(run={"max_cost": None})

    def _run(self, flags, troubles=None, *, limit=None, id=None, stop=(None, None), kill_at=None):
        model, asked = self.model, Asked.by(flags, id)
        endpoint, result, was_killed = self._give_a_run(flags, troubles, limit, id, stop, kill_at)
        assert not result or result.stdout, result.output
        summary = json.loads(result.stdout) if result else {"stop_reason": "killed"}
        assert endpoint.has_stopped or summary["stop_reason"] in ("finished", "limit", "budget", "killed"), summary
        model.read_source(self.files, sees_all=id is None)
        model.named |= {(*named, model.kinds) for named in endpoint.named}
        open_pages = {id: model.open_pages(record, asked, id) for id, record in model.records.items()}
        disputed = self._let_kinds_stand()
        for id in model.records:
            model.take_division(id, self.team.show(id), open_pages[id], disputed)
        self.bill.check(endpoint, asked, open_pages, was_killed=was_killed)
        has_ended = summary["stop_reason"] == "finished" or (summary["stop_reason"] == "limit" and limit is None)
        for id, record in model.records.items():
            if not record.waits and open_pages[id]:
                self.bill.note_division(record.letter, open_pages[id])
            if has_ended and asked.id in (None, id) and record.missing != "delete":
                model.finish(id)
        self.effects["run limited"] += limit is not None and not has_ended
        self.effects["run stopped by the budget"] += summary["stop_reason"] == "budget"
        assert limit != 0 or kill_at or not endpoint.requests
        model.has_read_the_masters |= bool(result)
        self.check_table()
        if result:
            self._check_the_counts(summary, disputed)
        if has_ended and not asked.id:
            self._check_what_is_left(asked)

    def _check_the_counts(self, summary, disputed):
        model = self.model
        ends = [summary[key] for key in ("accepted", "rejected", "unchanged", "skipped", "pending")]
        assert summary["read"] + summary["carried"] == sum(ends), summary
        assert min(ends) >= 0, summary
        assert summary["tables"].keys() == model.kinds, summary
        assert summary["rejected"] <= len({id.partition("#")[0] for id in (*self.rejects, *disputed)}), summary
        if summary["stop_reason"] == "finished":
            tables = ((self.team.rows_of(kind), model.entries(kind)) for kind in model.kinds)
            stale = [entries[id] for rows, entries in tables for id, row in rows.items() if row["_stale"]]
            # The row of a document that its record has lost may count as rejected alone.
            assert sum(entry.document.is_there for entry in stale) <= summary["stale"] <= len(stale), summary
            assert summary["pending"] == 0, summary

    def _check_what_is_left(self, asked):
        """A run that redoes or fills stale rows leaves none, unless a person has to look at them."""
        for kind in self.model.kinds if asked.refresh or asked.fill else ():
            rows = self.team.rows_of(kind)
            for id, entry in self.model.entries(kind).items():
                is_apart = entry.is_rejected or entry.dismissed_rejects or entry.is_kept or not entry.document.is_there
                assert is_apart or not (id in rows and rows[id]["_stale"]), f"{entry} is still stale"

    # All else that a team does.

    def _forget(self, id, kill_at):
        super()._forget(id, kill_at)
        self.bill.forget()
        self.rejects = self.team.export_rejects()
        for kind in self.warehouses:
            assert id not in (row["_record"] for row in self.team.rows_of(kind).values())

    def _load(self):
        for kind in self.model.kinds:
            warehouse = self.warehouses.setdefault(kind, Warehouse(self.team, self.effects, "--kind", kind))
            loaded = {id: _as_stored(row) for id, row in warehouse.load().items()}
            names = ("_record", "_pages", "code", "day", "qty", "vendor", "vendor_match", "items", "product_match")
            names += ("_corrected", "_missing", *NEW_FIELDS)
            loaded, stored = (
                {id: {name: row.get(name) or None for name in names} for id, row in rows.items()}
                for rows in (loaded, self.team.rows_of(kind))
            )
            assert loaded == stored, f"the warehouse and {kind} differ: {loaded} and {stored}"

    def check_table(self):
        assert {line["_kind"] for line in self.rejects.values()} <= self.model.kinds, self.rejects
        for kind in self.model.kinds:
            rejects = {id: line for id, line in self.rejects.items() if line["_kind"] == kind}
            self.model.check_table(kind, self.team.rows_of(kind), rejects)


def _as_a_file(path, letter):
    """A mail has one cover note, at its top, and a text file has none. Neither is empty."""
    covers, papers = ([paper for paper in letter.split() if (paper[0] == COVER) == is_one] for is_one in (True, False))
    return " ".join([*covers, f"{COVER}1"][:1] + papers if path.endswith(".eml") else papers or ["G1"])


def _as_stored(row):
    items = row.get("items") or []
    return row | {
        "items": [item["product"] for item in items],
        "product_match": [item.get("product_match") for item in items],
    }
