"""What each release stored still opens, whole. The files in released/ are never edited."""

import json
import os
import shutil
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import count
from uuid import UUID

import pytest
import sqlalchemy as sa

from extract import Pipeline
from extract.store.db import open_store
from tests.store.make_release import (
    ANSWER,
    CHANGES_KEYS,
    HALF_READ,
    IN_BATCHES,
    RELEASED,
    SHORT_ORDERS,
    at_a_fixed_address,
)
from tests.support import rules
from tests.support.batch_api import batch_provider
from tests.support.long_orders import Reader, stored_lines
from tests.support.provider import order_in
from tests.support.teaching import LEARNED
from tests.support.tickets import fields_of

PLAIN = {
    "vendor": "Café Müller",
    "qty": 2,
    "weight": 1.5,
    "paid": True,
    "due": date(2026, 3, 4),
    "placed_at": datetime(2026, 2, 28, 19, 30, tzinfo=UTC),
    "opens": time(9, 30),
    "key": UUID("12345678-1234-5678-1234-567812345678"),
    "tags": ["rush"],
    "ship_to__city": "Oslo",
    "_corrected": False,
    "_stale": False,
}
CORRECTED = PLAIN | {"qty": 7, "ship_to__city": "Bodø", "_corrected": True}


provider = pytest.fixture(batch_provider)
RELEASES = sorted(folder.name for folder in RELEASED.iterdir())


def stored_in(folder, releases=RELEASES, kinds=("mysql", "postgres", "sqlite")):
    """Run a test on each release that has this folder, in each of these kinds of database that the release had."""
    found = ((RELEASED / release / folder / kind, kind) for release in releases for kind in kinds)
    cases = [(own, kind) for own, kind in found if own.exists()]
    names = [f"{own.relative_to(RELEASED).parts[0]}-{kind}" for own, kind in cases]
    assert cases
    return pytest.mark.parametrize(("own", "new_database"), cases, ids=names, indirect=["new_database"])


def restore(project, folder):
    engine = sa.create_engine(project.database, poolclass=sa.NullPool)
    own = folder / engine.name.replace("postgresql", "postgres")
    script = (own / "database.sql").read_text(encoding="utf-8")
    with engine.begin() as connection:
        driver = connection.connection.driver_connection
        if own.name == "mysql":
            script = script if connection.dialect.is_mariadb else script.replace("nopad_bin", "0900_bin")
            for statement in script.split(";\n")[:-1]:
                driver.query(statement)
        else:
            (driver.executescript if own.name == "sqlite" else driver.execute)(script)
    for file in (*own.glob("rejects.*"), folder / "input.csv"):
        shutil.copy(file, project.folder)
    shutil.copy(folder / "order.py.txt", project.folder / "order.py")


@pytest.fixture
def released(own, db_project, provider):
    restore(db_project, own.parent)
    provider.script = lambda seen: ANSWER
    return db_project


@pytest.fixture
def in_a_batch(own, db_project, provider, monkeypatch):
    restore(db_project, own.parent)
    vars(provider).update(json.loads((own / "provider.json").read_text(encoding="utf-8")))
    provider._numbers = count(100)
    at_a_fixed_address(db_project, provider, monkeypatch)
    # What was learned of the endpoint would otherwise have lapsed a week after the files were made.
    monkeypatch.setattr("extract.runner.batch.call._TRUSTED_FOR", timedelta(days=36_500))
    return db_project


def values(project):
    return {id: {name: row[name] for name in PLAIN} for id, row in project.rows().items()}


@pytest.mark.quick_cases(1)
@stored_in("")
def test_a_run_finds_every_row_and_reject_and_pays_only_for_what_was_pending(released, provider):
    summary = released.run()
    assert provider.sent() == ["The order retried"]
    assert [summary[key] for key in ("accepted", "unchanged", "skipped", "stale")] == [1, 6, 1, 0]
    assert values(released) == {"plain": PLAIN, "retried": PLAIN, "corrected": CORRECTED}
    lines = [(row["sku"], row["price"]) for row in released.table("orders__lines")]
    assert lines == [("007", Decimal("12345678901234567.89"))] * 3
    reasons = {id: reject["reason"] for id, reject in released.rejects().items()}
    assert reasons == {"empty": "no_match", "in-csv": "invalid", "in-xlsx": "invalid"}
    assert len(released.status()["runs"]) == 2


@pytest.mark.quick_cases(1)
@stored_in("")
def test_a_correction_outlasts_a_refresh_and_a_rebuild(released):
    assert released.run("--refresh", "--id", "corrected")["requests"] == 1
    assert values(released)["corrected"] == CORRECTED
    released.sql("DROP TABLE orders")
    assert released.run("--limit", "0")["requests"] == 0
    assert values(released) == {"plain": PLAIN, "corrected": CORRECTED}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("has_run", [False, True], ids=["at once", "after a run"])
@stored_in("")
def test_the_rejects_files_still_import(released, has_run):
    if has_run:
        assert released.run("--limit", "0")["requests"] == 0
    for name in ("rejects.csv", "rejects.xlsx"):
        released.cli("rejects", "import", released.file, released.folder / name)
    assert released.column("qty") == {"plain": 2, "corrected": 7, "in-csv": 8, "in-xlsx": 9}


@pytest.mark.quick_cases(1)
@stored_in("open-batch")
def test_opening_a_database_with_an_open_batch_sends_nothing(in_a_batch, provider):
    summary = in_a_batch.run("--limit", "0")
    assert [summary[key] for key in ("stop_reason", "unchanged", "pending", "stale")] == ["batch_open", 2, 4, 0]
    assert provider.requests == provider.calls == []
    assert [batch["requests"] for batch in in_a_batch.status()["batches"]] == [3]


@pytest.mark.quick_cases(1)
@stored_in("open-batch")
def test_the_open_batch_is_collected_and_each_conversation_goes_on_where_it_was(in_a_batch, provider, monkeypatch):
    stepped_down, between = IN_BATCHES["stepped-down"], IN_BATCHES["between"]
    provider.script = lambda seen: order_in(seen) | ({"qty": "lots"} if seen.record == stepped_down else {})
    with monkeypatch.context() as patch:
        # The release's own re-asks did not alternate, so its batch is at an endpoint that allows that.
        patch.setattr(rules, "_role_fault", lambda seen: None)
        provider.finish()
    provider.sent()
    summary = in_a_batch.run("--batch")
    assert [summary[key] for key in ("accepted", "pending", "requests", "stale")] == [2, 2, 3, 0]
    assert summary["cost_usd"] == pytest.approx((summary["input_tokens"] + 10 * summary["output_tokens"]) / 2e6)
    assert (provider.ordinary, provider.submitted) == ([], [[stepped_down, between]])

    provider.script = lambda seen: order_in(seen) | ({"qty": "still many"} if seen.record == between else {})
    provider.finish()
    assert [(seen.mode, seen.choice) for seen in provider.requests] == [("json_schema", "auto"), ("tool", "required")]
    assert ["lots" in provider.requests[0].re_ask, "many" in provider.requests[1].re_ask] == [True, True]
    assert in_a_batch.run("--batch")["stop_reason"] == "finished"
    assert in_a_batch.column("qty") == {"ordinary": 1, "looked-up": 2, "stepped-down": 3, "new": 6}
    # `between` had used two of its three attempts.
    reasons = {id: reject["reason"] for id, reject in in_a_batch.rejects().items()}
    assert reasons == {"long": "too_long", "between": "invalid"}
    assert provider.files == {}


@pytest.mark.exhaustive
@stored_in("open-batch", ["1.0"])
def test_a_too_long_reject_is_split_only_when_it_is_retried(in_a_batch, provider):
    provider.script = Reader(1000, order_in)
    assert in_a_batch.run("--id", "long")["requests"] == 0
    assert in_a_batch.run("--id", "long", "--retry-rejected")["accepted"] == 1
    assert in_a_batch.column("qty")["long"] == 5


@stored_in("", ["1.0"])
def test_older_runs_count_under_their_one_model(released):
    (totals,) = released.status()["models"].values()
    assert (totals["rows"], totals["requests"]) == (2, 8)


@pytest.fixture
def with_documents(own, db_project):
    restore(db_project, own.parent)
    shutil.copytree(own / "in", db_project.folder / "in")
    for file in (db_project.folder / "in").rglob("*"):
        os.utime(file, (datetime(2026, 1, 1).timestamp(),) * 2)
    db_project.configure(source={"path": "in"})
    return db_project


@pytest.mark.exhaustive
@pytest.mark.parametrize("reached", [[], ["in/day1", "in/day2", "in/*.*"]], ids=["whole", "with --input"])
@stored_in("documents")
def test_todays_readers_change_no_row_or_id_and_send_nothing(with_documents, provider, reached):
    project, before = with_documents, with_documents.rows()
    for flags in (*(("--input", path) for path in reached), ()):
        project.run(*flags)
    # From here on the files' content tells, whatever their times say.
    for file in (project.folder / "in").rglob("*"):
        os.utime(file, (datetime(2030, 1, 1).timestamp(),) * 2)
    summary = project.run()
    assert not provider.requests
    assert [summary[key] for key in ("read", "unchanged", "skipped", "stale")] == [11, 10, 1, 0]
    assert project.rows() == before
    assert (project.column("qty")["corrected.eml"], project.rejects()) == (7, {})


@pytest.mark.exhaustive
@stored_in("documents", ["1.0"])
def test_a_mail_that_is_newer_than_its_run_or_refreshed_is_read_by_todays_reader(with_documents, provider):
    project = with_documents
    os.utime(project.folder / "in/html.eml", (datetime(2030, 1, 1).timestamp(),) * 2)
    project.run()
    project.run("--refresh", "--id", "short.eml", "--id", "44")
    first, *others = provider.sent()
    body, _, attached = first.partition("\n\n--- Attachment: a.txt ---\n")
    assert (body.endswith("2 from Acme\nMill Lane\n| Bolt |  | 40 |"), attached) == (True, "Net 30")
    assert sorted(others) == ["50%", body]


@pytest.mark.exhaustive
@stored_in("documents", ["1.0"])
def test_a_document_keeps_an_id_that_is_longer_than_todays(with_documents, provider):
    project = with_documents
    for table, column in (("extract_records", "record_id"), ("orders", "_id")):
        project.sql(f"UPDATE {table} SET {column} = 'in/html.eml' WHERE {column} = 'html.eml'")
    assert "Kept the stored text of" in project.run()["stderr"]
    assert not provider.requests
    assert "html.eml" not in project.rows()


@pytest.mark.exhaustive
@stored_in("documents", ["1.0"])
def test_a_new_file_does_not_take_over_a_short_id(with_documents, provider):
    project = with_documents
    project.run()
    project.write("in/invoice.txt", "9 from Acme")
    stored = project.column("qty")["invoice.txt"]
    assert project.run()["accepted"] == 1
    assert [project.column("qty")[id] for id in ("invoice.txt", "invoice.txt (2)")] == [stored, 9]


def edit_schema(project, old, new):
    file = project.folder / "order.py"
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.exhaustive
@stored_in("")
def test_a_rename_makes_no_row_stale_and_an_old_rejects_file_still_imports(released, provider):
    before = released.rows()
    edit_schema(released, "qty:", "count:")
    edit_schema(released, "city:", "town:")
    assert "schema rename" in released.run("--dry-run")["stderr"]
    for old, new in (("qty", "count"), ("ship_to.city", "ship_to.town")):
        released.cli("schema", "rename", released.file, old, new)
    renamed = {"qty": "count", "ship_to__city": "ship_to__town"}
    assert released.rows() == {
        id: {renamed.get(key, key): value for key, value in row.items()} for id, row in before.items()
    }
    released.cli("rejects", "import", released.file, released.folder / "rejects.csv")
    assert len(released.rows()) > len(before)
    assert not any(released.column("_stale").values())
    assert provider.sent() == []


@pytest.mark.exhaustive
@pytest.mark.parametrize(("vendor", "stays_stale"), [("str", False), ('str = Field(description="Who")', True)])
@stored_in("", ["1.0"])
def test_after_a_change_made_before_the_upgrade_only_what_rows_lack_is_filled(released, provider, vendor, stays_stale):
    before = values(released)
    edit_schema(released, "    vendor: str", f"    colour: str\n    vendor: {vendor}")
    assert "--fill" in released.cli("run", released.file, "--limit", "0").stdout
    provider.script = lambda seen: ANSWER | {"colour": "red"}
    released.run("--fill")
    assert {tuple(fields_of(seen)) for seen in provider.requests if seen.known} == {("colour",)}
    assert {id: values(released)[id] for id in before} == {
        id: row | {"_stale": stays_stale} for id, row in before.items()
    }
    assert set(released.column("colour").values()) == {"red"}
    assert released.run("--fill")["requests"] == 0


@pytest.mark.exhaustive
@stored_in("", ["1.0"])
def test_a_stored_answer_serves_the_same_text_unless_it_was_corrected(released, provider):
    released.run()
    rows = released.sql("SELECT _id, _corrected, text FROM orders JOIN extract_records ON record_id = _id")
    released.records({f"{row['_id']} again": row["text"] for row in rows})
    provider.sent()
    released.run()
    assert sorted(provider.sent()) == sorted(row["text"] for row in rows if row["_corrected"]) != []


@pytest.mark.exhaustive
@stored_in("changes")
def test_a_deleted_record_a_half_read_text_and_a_sample_go_on_where_they_were(own, db_project, provider):
    project, provider.script = db_project, Reader()
    restore(project, own.parent)
    project.configure(**CHANGES_KEYS)
    project.cli("rejects", "import", project.file, "rejects.csv")
    assert [project.status()["accuracy"][key] for key in ("checked", "right")] == [2, 1]
    project.records(SHORT_ORDERS | {"long": HALF_READ})
    assert project.run()["stale"] == 0
    assert ["Total" in text for text in provider.sent()] == [True]
    assert project.column("remark") == {"gone": "by hand", "long": None, "one": None, "two": "wrong"}
    assert stored_lines(project, "long") == [(f"SKU-{number}", 1) for number in range(30)]
    assert {row["_id"] for row in project.table("orders_evidence")} == project.rows().keys()


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("*/learned")), ids=lambda folder: folder.parent.name)
def test_a_learned_model_gives_the_rows_that_it_gave(folder, project):
    for name in ("own.model", "input.csv", "order.py.txt"):
        shutil.copy(folder / name, project.folder / name.removesuffix(".txt"))
    project.configure(model={"name": LEARNED, "base_url": None})
    project.run()
    project.cli("export", project.file, "-o", "rows.jsonl")

    def learned_rows(folder):
        rows = map(json.loads, (folder / "rows.jsonl").read_text(encoding="utf-8").splitlines())
        return [row | {"_run_id": None, "_updated_at": None} for row in rows if row["_model"] == LEARNED]

    then, now = learned_rows(folder), learned_rows(project.folder)
    assert len(then) > 5
    assert [row for row in then if row not in now] == []


@pytest.mark.exhaustive
@stored_in("changes")
def test_since_gives_every_row_only_for_a_run_from_before_a_rename_by_release_2_0(own, db_project):
    restore(db_project, own.parent)
    db_project.configure(**CHANGES_KEYS)
    runs = db_project.sql("SELECT run_id FROM extract_runs ORDER BY started_at")

    def gives_every_row(run):
        told = db_project.cli("export", db_project.file, "-o", "rows.csv", "--since", run["run_id"]).stderr
        return "this is every row" in told

    # An export upgrades only a private copy, and opening for writing upgrades the database.
    assert (gives_every_row(runs[0]), gives_every_row(runs[-1])) == (True, False)
    with open_store(Pipeline.load(db_project.file), "write"):
        pass
    assert (gives_every_row(runs[0]), gives_every_row(runs[-1])) == (True, False)
