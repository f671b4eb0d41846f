"""A night on which some files have changed compares only their ids, and ends as one that compares all would."""

import random
import re
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from extract.store.db import PAGE
from extract.store.inputs import StagedInput, Sync, unchanged_files
from tests.support.documents import mail, mailbox
from tests.support.project import Project

COUNTS = ("read", "accepted", "rejected", "unchanged", "skipped", "pending", "carried", "missing", "stale", "requests")


@pytest.fixture(autouse=True)
def new_files_are_settled(monkeypatch):
    monkeypatch.setattr("extract.sources.folders.local.is_settled", lambda time: True)


@pytest.fixture
def night(monkeypatch):
    """Runs a project, and adds the ids that were compared to its summary."""
    compared, pages = set(), StagedInput.pages

    def noting(staged):
        for page in pages(staged):
            compared.update(record.id for record in page)
            yield page

    def run(project, *flags):
        compared.clear()
        return project.run(*flags, exit_code=None) | {"compared": set(compared)}

    monkeypatch.setattr(StagedInput, "pages", noting)
    return run


def write(project, name, **quantities):
    lines = (f"{id},{f'{qty} from Acme' if qty else ''}\n" for id, qty in quantities.items())
    project.write(f"in/{name}.csv", "id,text\n" + "".join(lines))


def three_files(project, **source):
    project.configure(source={"path": "in", **source})
    write(project, 1, a=1, b=2)
    write(project, 2, c=3, d=4)
    write(project, 3, e=5, f=6)
    project.run()
    return project


def test_only_the_ids_of_a_changed_file_are_compared_and_all_are_counted(db_project, night):
    project = three_files(db_project)
    write(project, 2, c=30, g=7)
    summary = night(project)
    assert summary["compared"] == {"c", "g"}
    assert [summary[key] for key in ("read", "accepted", "unchanged", "carried")] == [6, 2, 4, 0]
    assert project.column("qty") == {"a": 1, "b": 2, "c": 30, "d": 4, "e": 5, "f": 6, "g": 7}


@pytest.mark.parametrize(("leaves", "qty"), [(2, 5), (3, 50)])
def test_an_id_in_a_changed_and_an_unchanged_file_is_a_duplicate_until_either_leaves(project, night, leaves, qty):
    three_files(project)
    write(project, 2, c=3, d=4, e=50)
    assert night(project)["compared"] == {"c", "d", "e"}
    assert project.rejects()["e"]["reason"] == "duplicate_id"
    (project.folder / f"in/{leaves}.csv").unlink()
    assert "a" not in night(project)["compared"]
    assert (project.rejects(), project.column("qty")["e"]) == ({}, qty)


def test_an_id_is_found_far_down_an_unchanged_file(project, night):
    project.configure(source={"path": "in"})
    write(project, 1, **{f"r{number}": 1 for number in range(2 * PAGE + 5)})
    project.run("--limit", "0")
    write(project, 2, **{f"r{PAGE + 7}": 2})
    summary = night(project, "--limit", "0")
    assert (summary["read"], summary["skipped"], list(project.rejects())) == (2 * PAGE + 6, 1, [f"r{PAGE + 7}"])


def test_in_a_mirror_a_record_leaves_only_with_the_last_file_that_has_it(db_project, night):
    project = three_files(db_project, on_missing="delete")
    write(project, 1, a=1, b=2, c=3)
    project.run()
    (project.folder / "in/2.csv").unlink()
    summary = night(project)
    assert (summary["compared"], summary["missing"], list(project.rows())) == ({"c"}, 1, [*"abcef"])
    write(project, 3, d=4, e=5, f=6)
    assert (night(project)["requests"], list(project.rows())) == (0, [*"abcdef"])


def test_an_unchanged_mailbox_that_cannot_be_read_holds_back_on_missing(project, night):
    project.write("in/old.mbox", "no mailbox")
    three_files(project, on_missing="delete")
    write(project, 2, c=3)
    assert "old.mbox could not be read" in night(project)["stderr"]
    assert "d" in project.rows()


def test_a_new_document_is_compared_alone(project, night):
    project.configure(source={"path": "in"})
    project.write("in/a.eml", bytes(mail(attached={"a.bin": b"?"})))
    project.run()
    project.write("in/b.txt", "3 from Acme")
    summary = night(project)
    assert (summary["compared"], summary["unchanged"], summary["ignored_attachments"]) == ({"b.txt"}, 1, 1)


def test_a_run_that_dies_in_its_sync_leaves_the_next_to_compare_all(project, night, monkeypatch):
    three_files(project)
    write(project, 2, c=30, g=7)
    with monkeypatch.context() as patch:
        patch.delattr(Sync, "drop_rejects_of_mended_files")
        with pytest.raises(AttributeError):
            project.run()
    write(project, 2, c=3, d=4)
    summary = night(project)
    assert (summary["compared"], summary["carried"]) == ({*"abcdef"}, 1)
    assert project.column("qty")["c"] == 3


@pytest.mark.parametrize("searches", [0, 20])
def test_a_pending_record_is_carried_only_if_no_unchanged_file_has_it(project, night, monkeypatch, searches):
    monkeypatch.setattr(unchanged_files, "_MOST_SEARCHES", searches)
    project.configure(source={"path": "in"})
    write(project, 1, a=1, b=2)
    for quantities in ({"c": 3}, {"d": 4}, {"e": 5}):
        write(project, 2, **quantities)
        summary = night(project, "--limit", "0")
    assert (summary["compared"], summary["pending"], summary["carried"]) == ({"e"}, 5, 2)


def test_such_a_night_passes_over_all_rows_only_to_count_them_and_to_find_the_stale_ones(project):
    project.configure(evidence=True)
    three_files(project)
    write(project, 2, c=30, g=7)
    queries = []

    def note(connection, cursor, statement, parameters, context, is_many):
        queries.extend([(statement, parameters)] if statement.startswith("SELECT") else [])

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        project.run()
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    passes = []
    with closing(sqlite3.connect(project.folder / "extract.db")) as db:
        for statement, parameters in queries:
            plan = "\n".join(step[-1] for step in db.execute(f"EXPLAIN QUERY PLAN {statement}", parameters))
            if re.search(r"SCAN extract_r(ows|ecords)|SEARCH extract_r(ows|ecords) .*\(table_name=\?\)", plan):
                passes.append(statement)
    # The largest `seq` is an index's last entry. The rows and the stale rows are counted before and after the work.
    kinds = sorted(statement.split()[1] for statement in passes if "max(" not in statement)
    assert kinds == ["DISTINCT", *["count(*)"] * 4]


def change_at_random(chance, projects):
    """Make one change to the source of each of these projects, or forget one of their records."""
    kind = chance.choice(["table"] * 5 + ["note", "note", "mailbox", "remove", "move", "forget"])
    name, qty = chance.randrange(4), chance.randint(1, 2)
    quantities = {id: chance.choice([1, 1, 1, 2, None]) for id in chance.sample([*"abcdefgh", "0.txt"], 3)}
    mails = [
        mail(attached={f"{number}.bin": b"?" for number in range(chance.randrange(3))}, headers={"Message-ID": id})
        for id in chance.sample(["<1@a>", "<2@a>", "<3@a>"], 2)
    ]
    content = mailbox(*mails)
    names = sorted(path.name for path in (projects[0].folder / "in").iterdir())
    victim, id = chance.choice(names), chance.choice([*"gh", "1.txt"])
    for project in projects:
        inbox = project.folder / "in"
        if kind == "table":
            write(project, name, **quantities)
        elif kind == "note":
            project.write(f"in/{name}.txt", f"{qty} from Birch")
        elif kind == "mailbox":
            project.write(f"in/{name % 2}.mbox", content)
        elif kind == "remove" and len(names) > 2:
            (inbox / victim).unlink()
        elif kind == "move":
            (inbox / victim).rename(inbox / f"{name}{(inbox / victim).suffix}")
        elif kind == "forget":
            project.cli("forget", project.file, id, exit_code=None)


def state_of(project, summary):
    rejects = {id: reject["problems"] for id, reject in project.rejects().items()}
    counts = [summary[key] for key in (*COUNTS, "ignored_attachments", "stop_reason", "message")]
    return counts, project.column("qty"), rejects, project.sql("SELECT record_id FROM extract_missing ORDER BY 1")


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_missing", ["keep", "delete"])
@pytest.mark.parametrize("on_duplicate", ["reject", "last"])
def test_random_nights_end_as_they_do_when_every_id_is_compared(tmp_path, provider, night, on_missing, on_duplicate):
    chance, projects, spared = random.Random(on_missing + on_duplicate), [], 0
    for name in ("usual", "thorough"):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name, provider.url)
        projects.append(three_files(project, on_missing=on_missing, on_duplicate=on_duplicate))
    usual, thorough = projects
    for _ in range(20):
        for _ in range(chance.randint(1, 2)):
            change_at_random(chance, projects)
        thorough.sql("UPDATE extract_pipelines SET synced = NULL")
        flags = chance.choice([(), ("--allow-missing",), ("--allow-missing", "--limit", "0")])
        ours, theirs = night(usual, *flags), night(thorough, *flags)
        assert state_of(usual, ours) == state_of(thorough, theirs)
        spared += ours["compared"] < theirs["compared"]
    assert spared >= 10
