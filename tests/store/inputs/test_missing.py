"""Records that leave the source."""

import gzip
from contextlib import closing

import pytest

from extract.sources.reading import formats
from tests.support.batch_api import BatchProvider
from tests.support.documents import backdated, mail, mailbox, word
from tests.support.project import ORDER, Project, orders
from tests.support.sheets import Sheet

WITH_ITEMS = """
class Item(BaseModel):
    name: str

class Order(BaseModel):
    vendor: str
    qty: int
    items: list[Item] = []
"""
FOUR = orders(4)


def without(*ids):
    return {id: text for id, text in FOUR.items() if id not in ids}


def started(project, on_missing, **keys):
    project.configure(source={"on_missing": on_missing}, **keys)
    project.records(FOUR)
    assert project.run()["missing"] == 0
    return project


def marked(project):
    return [id for id, is_missing in project.column("_missing").items() if is_missing]


def test_by_default_a_row_stays_and_the_table_has_no_new_column(project):
    started(project, None).records({})
    assert project.run()["missing"] == 0
    assert list(project.rows()) == list(FOUR)
    assert "_missing" not in project.rows()["r0001"]


def test_a_mark_is_set_and_taken_off_and_both_move_the_run_id(db_project):
    started(db_project, None).configure(source={"on_missing": "Mark"})
    first = db_project.column("_run_id")
    db_project.records(without("r0002"))
    gone = db_project.run()
    assert (gone["missing"], gone["requests"], db_project.status()["missing"]) == (1, 0, 1)
    assert db_project.column("_missing") == {id: id == "r0002" for id in FOUR}
    assert db_project.column("_run_id") == first | {"r0002": gone["run_id"]}
    assert db_project.run()["missing"] == 0
    db_project.run("--refresh", "--id", "r0002")
    assert marked(db_project) == ["r0002"]
    db_project.sql("DROP TABLE orders")
    db_project.run()
    assert marked(db_project) == ["r0002"]
    db_project.records(FOUR)
    back = db_project.run()
    assert (marked(db_project), back["requests"], back["unchanged"]) == ([], 0, 4)
    assert db_project.column("_run_id")["r0002"] == back["run_id"]


def test_a_deleted_record_comes_back_free_with_its_items_evidence_and_correction(db_project, provider):
    db_project.schema(WITH_ITEMS)
    provider.script = lambda seen: {"vendor": "Acme", "qty": int(seen.record[0]), "items": [{"name": "from"}]}
    started(db_project, "delete", evidence=True)
    Sheet(db_project, "rejects.csv", "--id", "r0002").accept("r0002", qty="20").back()

    def held():
        rows = [db_project.table(name) for name in ("orders", "orders__items", "orders_evidence")]
        return [[{key: row[key] for key in row.keys() - {"_run_id", "_updated_at"}} for row in table] for table in rows]

    before = held()
    db_project.records(without("r0002"))
    assert "Deleted 1 record that left the source." in db_project.cli("run", db_project.file).stdout
    assert held() == [[row for row in rows if row["_id"] != "r0002"] for rows in before]
    assert db_project.status()["rows"] == 3
    assert "Missing from the source since" in db_project.cli("show", db_project.file, "r0002").stdout
    db_project.sql("DROP TABLE orders")
    db_project.run()
    assert "r0002" not in db_project.rows()
    db_project.records(FOUR)
    assert db_project.run()["requests"] == 0
    assert held() == before
    assert (db_project.rows()["r0002"]["qty"], db_project.rows()["r0002"]["_corrected"]) == (20, True)


@pytest.mark.exhaustive
def test_a_deleted_record_is_not_paid_for_and_comes_back_stale(project, provider):
    project.configure(source={"on_missing": "delete"})
    project.records(FOUR)
    project.run("--limit", "3")
    project.records(without("r0001", "r0004"))
    project.schema(ORDER + "    country: str | None = None\n")
    summary = project.run("--refresh")
    assert [summary[key] for key in ("missing", "requests", "pending", "stale")] == [2, 2, 0, 0]
    assert [project.status()[key] for key in ("pending", "stale", "rows")] == [0, 0, 2]
    project.records(FOUR)
    assert project.run()["requests"] == 1
    assert project.column("_stale") == {id: id == "r0001" for id in FOUR}


@pytest.mark.exhaustive
def test_a_deleted_record_that_comes_back_with_another_text_is_extracted_again(project):
    started(project, "delete").records(without("r0001"))
    project.run()
    project.records(FOUR | {"r0001": "9 from Acme"})
    assert project.run()["requests"] == 1
    assert (project.rows()["r0001"]["qty"], project.rows()["r0001"]["_stale"]) == (9, False)


def test_a_deleted_record_that_todays_schema_refuses_comes_back_as_a_reject(project):
    started(project, "delete").records(without("r0004"))
    project.run()
    project.schema(ORDER.replace("qty: int", "qty: int = Field(le=3)"))
    project.records(FOUR)
    summary = project.run(exit_code=3)
    assert (summary["stop_reason"], summary["requests"], list(project.rejects())) == ("rebuild_rejects", 0, ["r0004"])
    project.schema(ORDER)
    project.run()
    assert project.column("qty")["r0004"] == 4


@pytest.mark.exhaustive
def test_a_correction_that_arrives_after_the_deletion_waits_for_the_record(project, provider):
    provider.script = lambda seen: {"vendor": "Acme", "qty": "many" if seen.record[0] == "2" else 1}
    sheet = Sheet(started(project, "delete"))
    project.records(without("r0002"))
    project.run()
    assert project.status()["rejects"] == {}
    assert "No open rejects" in project.cli("rejects", "export", project.file, "-o", "none.csv").stdout
    sheet.accept("r0002", qty="7").back()
    assert "r0002" not in project.rows()
    project.records(FOUR)
    assert project.run()["requests"] == 0
    assert project.column("qty")["r0002"] == 7


@pytest.mark.exhaustive
def test_a_batchs_answer_for_a_deleted_record_is_kept_for_its_return(tmp_path):
    with closing(BatchProvider()) as provider:
        project = Project(tmp_path, provider.url)
        project.configure(source={"on_missing": "delete"})
        project.records(FOUR)
        project.run("--batch")
        provider.finish()
        project.records(without("r0004"))
        project.run("--batch")
        assert list(project.rows()) == list(without("r0004"))
        project.records(FOUR)
        assert (project.run()["requests"], project.column("qty")["r0004"]) == (0, 4)


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_missing", ["mark", "delete"])
def test_when_over_half_vanish_none_is_touched_until_that_is_allowed(project, on_missing):
    before = started(project, on_missing).rows()
    # New records must not water the loss down, tonight or tomorrow.
    project.records({"r0004": FOUR["r0004"]} | {f"new{number}": f"{number}0 from Acme" for number in range(9)})
    assert "--allow-missing" in project.run("--dry-run")["message"]
    for accepted in (9, 0):
        summary = project.run(exit_code=3)
        assert (summary["stop_reason"], summary["missing"], summary["accepted"]) == ("missing", 3, accepted)
        assert "no longer has 3 of 4 records, such as r0001" in summary["message"]
        assert {id: project.rows()[id] for id in FOUR} == before
    assert project.run("--allow-missing")["missing"] == 3
    assert project.status()["missing"] == 3
    assert project.run()["stop_reason"] == "finished"


def test_exactly_half_of_the_records_may_leave_and_earlier_losses_do_not_count_again(project):
    started(project, "delete")
    for gone in (["r0001", "r0002"], ["r0001", "r0002", "r0003"]):
        project.records(without(*gone))
        project.run()
        assert list(project.rows()) == list(without(*gone))


@pytest.mark.exhaustive
def test_input_id_and_a_dry_run_remove_nothing_and_do_not_hide_the_loss_from_the_next_run(project):
    started(project, "delete").records(without("r0001"))
    backdated(project.folder / "input.csv")
    assert "Would delete 1 record" in project.cli("run", project.file, "--dry-run").stdout
    for flags in (["--id", "r0002"], ["--input", "input.csv"], ["--input", "input.csv", "--allow-missing"]):
        assert (project.run(*flags)["missing"], len(project.rows())) == (0, 4)
    assert (project.run()["missing"], len(project.rows())) == (1, 3)


@pytest.mark.exhaustive
def test_a_skipped_bad_file_removes_nothing(project):
    project.configure(source={"path": "in", "on_missing": "delete", "on_bad_file": "skip"})
    project.write("in/a.csv", "id,text\na,1 from Acme\nb,2 from Acme\n")
    bad = project.write("in/b.csv", "id,text\nc,3 from Acme\n")
    project.run()
    project.write("in/b.csv", "no,such\n1,2\n")
    for _ in range(2):
        summary = project.run(exit_code=3)
        assert (summary["stop_reason"], list(project.rows())) == ("bad_files", ["a", "b", "c"])
        assert "b.csv could not be read" in summary["stderr"]
    bad.unlink()
    assert (project.run()["missing"], list(project.rows())) == (1, ["a", "b"])


@pytest.mark.exhaustive
def test_files_that_cannot_be_read_tonight_have_not_left(project, provider, monkeypatch):
    provider.replies({"vendor": "Acme", "qty": 1})
    project.configure(source={"path": "in", "on_missing": "delete"})
    project.write("in/a.csv", "id,text\n" + "".join(f"{id},{text}\n" for id, text in FOUR.items()))
    project.write("in/b.docx", word("5 from Acme"))
    box = project.write("in/c.mbox", content := mailbox(mail("6 from Acme")))
    project.run()
    box.unlink()
    box.symlink_to("nowhere")
    assert "c.mbox could not be read" in project.run()["stderr"]
    box.unlink()
    box.write_bytes(content)
    project.run()
    monkeypatch.setattr(formats, "has_documents_extra", lambda: False)
    for _ in range(2):
        assert project.run()["missing"] == 0
    assert len(project.rows()) == 6


@pytest.mark.exhaustive
def test_changing_on_missing_applies_to_the_records_that_left_earlier(db_project):
    started(db_project, "keep").records(without("r0001"))
    backdated(db_project.folder / "input.csv")
    db_project.run()
    for on_missing, rows, marks in [("delete", 3, 0), ("mark", 4, 1), ("delete", 3, 0), ("mark", 4, 1), ("keep", 4, 0)]:
        db_project.configure(source={"on_missing": on_missing})
        assert db_project.run()["requests"] == 0
        found = db_project.rows().values()
        assert (len(found), sum(row.get("_missing", 0) for row in found)) == (rows, marks)


@pytest.mark.exhaustive
def test_a_deleted_record_follows_a_rename_and_can_be_forgotten(project):
    started(project, "delete").records(without("r0001", "r0002"))
    project.run()
    project.schema(ORDER.replace("qty", "amount"))
    project.cli("schema", "rename", project.file, "qty", "amount")
    project.cli("forget", project.file, "r0002")
    project.records(FOUR)
    summary = project.run()
    assert (summary["requests"], summary["stale"]) == (0, 0)
    assert project.column("amount") == {"r0001": 1, "r0003": 3, "r0004": 4}
    assert "r0002" not in project.dump()


@pytest.mark.exhaustive
def test_an_old_export_that_is_put_back_does_not_pass_the_guard(project):
    started(project, "delete").records(newer := {f"new{number}": f"{number}0 from Acme" for number in range(4)})
    project.run("--allow-missing")
    project.records(FOUR)
    for _ in range(2):
        assert (project.run(exit_code=3)["missing"], list(project.rows())) == (4, list(newer))
    project.run("--allow-missing")
    assert list(project.rows()) == list(FOUR)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("flags", [("--input", "input.csv"), ("--id", "r0001")])
def test_the_records_of_a_first_run_that_compared_nothing_count_for_the_guard(project, flags):
    project.configure(source={"on_missing": "mark"})
    project.records(FOUR)
    project.run(*flags)
    project.records(without("r0002"))
    assert project.run()["missing"] == 1


@pytest.mark.exhaustive
def test_a_unique_index_lets_a_record_change_its_id_and_back_and_rejects_a_real_clash(db_project):
    started(db_project, "delete").sql("CREATE UNIQUE INDEX one_of_each ON orders (qty)")
    moved = without("r0001") | {"x": FOUR["r0001"]}
    for records in (moved, FOUR):
        db_project.records(records)
        db_project.run()
        assert list(db_project.rows()) == list(records)
    db_project.records(FOUR | moved | {"y": "9 from Acme"})
    assert db_project.run(exit_code=3)["accepted"] == 1
    assert {id: reject["reason"] for id, reject in db_project.rejects().items()} == {"x": "database_error"}
    db_project.run()


@pytest.mark.parametrize("new_database", ["postgres", "mysql"], indirect=True)
def test_a_row_that_another_table_refers_to_stays_and_the_run_goes_on(db_project):
    started(db_project, "delete").sql("CREATE TABLE notes AS SELECT _id FROM orders WHERE _id = 'r0001'")
    db_project.sql("ALTER TABLE notes ADD FOREIGN KEY (_id) REFERENCES orders (_id)")
    db_project.records(without("r0001", "r0002") | {"y": "9 from Acme"})
    assert "1 record that left the source. The first is r0001" in db_project.run(exit_code=3)["message"]
    assert list(db_project.rows()) == ["r0001", "r0003", "r0004", "y"]
    db_project.sql("DROP TABLE notes")
    assert (db_project.run()["missing"], len(db_project.rows())) == (1, 3)


def test_a_record_that_comes_back_with_a_new_text_is_not_held_to_its_old_answer(project):
    started(project, "delete").records(without("r0004"))
    project.run()
    project.schema(ORDER.replace("qty: int", "qty: int = Field(le=3)"))
    project.records(FOUR | {"r0004": "1 from Birch"})
    assert (project.run()["accepted"], project.column("vendor")["r0004"]) == (1, "Birch")


@pytest.mark.exhaustive
def test_a_marked_record_that_is_back_keeps_its_row_when_the_setting_becomes_delete(project):
    started(project, "mark").records(without("r0001", "r0002"))
    project.run()
    project.sql("ALTER TABLE orders ADD COLUMN mine TEXT")
    project.sql("UPDATE orders SET mine = 'typed'")
    project.records(without("r0002"))
    project.configure(source={"on_missing": "delete"})
    project.run()
    assert project.sql("SELECT mine FROM orders") == [{"mine": "typed"}] * 3


@pytest.mark.exhaustive
def test_a_record_comes_back_while_a_file_with_most_of_the_others_is_not_read(project):
    project.configure(source={"path": "in", "on_missing": "delete"})
    large = project.write("in/large.csv", "id,text\n" + "".join(f"{id},{text}\n" for id, text in FOUR.items()))
    for lines in ("a,1 from Acme\nb,2 from Acme\n", "a,1 from Acme\n"):
        project.write("in/small.csv", f"id,text\n{lines}")
        project.run()
    assert "b" not in project.rows()
    project.write("in/large.csv.gz", gzip.compress(large.read_bytes()))
    large.unlink()
    project.write("in/small.csv", "id,text\na,1 from Acme\nb,22 from Acme\n")
    project.run()
    assert project.column("qty") == {"a": 1, "b": 22, "r0001": 1, "r0002": 2, "r0003": 3, "r0004": 4}
