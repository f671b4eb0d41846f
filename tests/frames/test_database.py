"""`apply` with `database=`, alone and on a pipeline's table."""

import runpy
import sys
from functools import partial
from types import ModuleType

import pandas as pd
import polars as pl
import pytest
from pydantic import BaseModel

import extract
from tests.support.frames import Order, reasons, texts
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.sheets import Sheet


def frame(by_id):
    return pl.DataFrame({"id": list(by_id), "text": list(by_id.values())})


@pytest.fixture
def on_its_table(apply, db_project, monkeypatch):
    """Applies the project's own class, imported as a program would."""
    module = ModuleType("order")
    module.__file__ = str(db_project.folder / "order.py")
    monkeypatch.setitem(sys.modules, "order", module)
    vars(module).update(runpy.run_path(module.__file__, run_name="order"))
    return lambda by_id, **more: apply(frame(by_id), module.Order, database=db_project.database, table="orders", **more)


def test_apply_and_run_reuse_each_others_stored_rows(on_its_table, db_project, provider):
    on_its_table(orders(2))
    db_project.records(orders(3))
    summary = db_project.run()
    assert (summary["accepted"], summary["unchanged"], summary["stale"]) == (1, 2, 0)
    provider.sent()
    result = on_its_table({"r0003": "3 from Acme", "new": "1 from Acme", "r0002": "9 from Bolt"})
    assert (result.rows["qty"].to_list(), provider.sent()) == ([3, 1, 9], ["9 from Bolt"])


def test_a_frame_removes_nothing_and_pays_only_for_its_own_records(on_its_table, db_project, provider):
    db_project.configure(source={"on_missing": "delete"})
    db_project.records(orders(6))
    db_project.run("--limit", "2")
    provider.sent()
    some = {"r0005": "5 from Acme", "r0006": "6 from Acme"}
    assert on_its_table(some, limit=1).summary.stop_reason == "limit"
    summary = on_its_table(some).summary
    assert (summary.stop_reason, summary.accepted, summary.unchanged, summary.pending) == ("finished", 1, 1, 0)
    assert provider.sent() == list(some.values())
    assert list(db_project.rows()) == ["r0001", "r0002", "r0005", "r0006"]
    assert db_project.run()["accepted"] == 2


@pytest.mark.exhaustive
def test_a_result_shows_what_was_corrected_dismissed_or_forgotten(on_its_table, db_project):
    records = {"mended": "hello", "junk": "spam", "open": "hi", "erased": "4 from Acme"}
    db_project.records(records)
    db_project.run()
    sheet = Sheet(db_project).accept("mended", vendor="Hand", qty="5")
    sheet["junk"]["_action"] = "dismiss"
    sheet.back()
    db_project.cli("forget", db_project.file, "erased")
    result = on_its_table(records)
    assert result.rows.select("id", "vendor", "qty").rows() == [("mended", "Hand", 5)]
    assert (reasons(result), result.summary.requests) == (["dismissed", "no_match", "forgotten"], 0)


@pytest.mark.exhaustive
def test_a_changed_class_is_paid_for_only_when_asked(apply, provider, caplog):
    class Wider(BaseModel):
        vendor: str
        qty: int
        unit: str

    stored = {"database": "rows.db", "table": "orders"}
    apply(texts(2), Order, **stored)
    provider.script = lambda seen: {"unit": "box"}
    result = apply(texts(2), Wider, **stored)
    assert (reasons(result), result.summary.requests) == (["stale", "stale"], 0)
    assert "unit" in result.rejects["_problem"][0]
    assert "pass fill=True" in caplog.text
    assert apply(texts(1), Wider, fill=True, **stored).objects == [Wider(vendor="Acme", qty=1, unit="box")]
    provider.script = lambda seen: order_in(seen) | {"unit": "bag"}
    assert apply(texts(2), Wider, refresh=True, **stored).rows["unit"].to_list() == ["box", "bag"]


@pytest.mark.exhaustive
def test_another_models_rows_are_named_and_can_be_redone(apply, provider, caplog):
    data = frame({"a": "1 from Acme", "b": "2 from Acme", "twin": "1 from Acme"})
    apply(data.head(2), Order, database="rows.db")
    provider.script = lambda seen: order_in(seen) | {"vendor": "Better"}
    better = partial(apply, data, Order, database="rows.db", model="better")
    assert better(refresh=True).summary.requests == 0
    assert "3 rows from scripted, not from better" in caplog.text
    assert better(refresh=True, ids=[]).summary.requests == 0
    assert better(refresh=True, ids=data["id"][1:2]).rows["vendor"].to_list() == ["Acme", "Better", "Acme"]
    assert "2 rows from scripted" in caplog.text
    with pytest.raises(extract.ConfigError, match="`ids` has 7, and no row"):
        better(refresh=True, ids=7)
    caplog.clear()
    better(fallback=[{"name": "scripted", "base_url": provider.url}])
    assert better(table="other").rows["vendor"].to_list() == ["Better"] * 3
    assert caplog.text == ""


def test_evidence_is_kept_up_unless_it_is_turned_off(on_its_table, db_project):
    def quotes():
        lines = db_project.sql("SELECT _id, quote FROM orders_evidence WHERE field = 'vendor'")
        return sorted((line["_id"], line["quote"]) for line in lines)

    on_its_table({"a": "1 from Acme", "b": "2 from Acme"}, evidence=True)
    on_its_table({"b": "2 from Bolt", "c": "3 from Core"})
    assert quotes() == [("a", "Acme"), ("b", "Bolt"), ("c", "Core")]
    on_its_table({"a": "1 from Acme"}, evidence=False)
    assert quotes() == []


@pytest.mark.exhaustive
def test_kept_columns_are_followed_and_never_blanked(apply, db_project, caplog):
    def shops():
        return {id: row["shop"] for id, row in db_project.rows().items()}

    stored = partial(apply, schema=Order, database=db_project.database, table="orders")
    stored([{"id": "a", "text": "1 from Acme", "shop": "x"}], keep="shop")
    stored([{"id": "b", "text": "2 from Acme", "Shop": "y"}])
    stored(frame({"a": "7 from Acme"}))
    stored(frame({"b": "8 from Acme"}), keep=[])
    assert (shops(), caplog.text) == ({"a": "x", "b": "y"}, "")
    # A rebuild shows that the ledger has them too.
    db_project.sql("DROP TABLE orders")
    stored(frame({"c": "3 from Acme"}))
    assert shops() == {"a": "x", "b": "y", "c": None}
    assert "keeps the column `shop`, which `data` lacks" in caplog.text


def test_a_call_without_keep_finds_ids_that_were_hashed_with_the_kept_columns(apply, caplog):
    data = [{"text": "1 from Acme", "shop": "x"}]
    apply(data, Order, database="rows.db", keep="shop")
    assert apply(data, Order, database="rows.db").summary.unchanged == 1
    assert caplog.text.count("Naming an id column with `id=` is safer") == 2


def test_a_frame_that_lacks_a_column_of_the_hashed_ids_is_refused(apply, provider):
    apply([{"text": "1 from Acme", "shop": "x"}], Order, database="rows.db", keep="shop")
    with pytest.raises(extract.InputError, match="the column `shop`, which `data` lacks"):
        apply(["1 from Acme"], Order, database="rows.db")
    assert apply(["2 from Acme"], Order, database="rows.db", keep=[]).summary.accepted == 1
    assert provider.sent() == ["1 from Acme", "2 from Acme"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("others", [{}, {"shop": "x"}])
def test_a_call_finds_its_hashed_ids_after_another_has_kept_a_column(apply, others):
    data = [{"text": "1 from Acme"} | others]
    apply(data, Order, database="rows.db")
    apply([{"text": "2 from Acme", "shop": "y"}], Order, database="rows.db", keep="shop")
    assert apply(data, Order, database="rows.db").summary.unchanged == 1


@pytest.mark.exhaustive
@pytest.mark.parametrize("ids", [[1, 2], [1.0, 2.0], [1.5, 2.5]])
def test_ids_may_be_taken_from_a_pandas_column(apply, ids):
    data = pd.DataFrame({"id": ids, "text": texts(2)})
    apply(data, Order, database="rows.db")
    for first in (data["id"].iloc[0], data["id"].head(1), data["id"].to_numpy()[:1]):
        assert apply(data, Order, database="rows.db", refresh=True, ids=first).summary.requests == 1


def test_a_warning_names_keywords_for_apply_and_pipeline_keys_for_a_later_run(apply, project, caplog):
    class Renamed(BaseModel):
        seller: str
        qty: int

    for schema in (Order, Renamed):
        apply(frame({"a": "1 from Acme"}), schema, database="rows.db", table="orders")
    assert "rename PIPELINE vendor seller\nThat command needs a pipeline file" in caplog.text
    project.write("input.csv", "text\n1 from Acme\n")
    extract.run(project.file)
    assert "`source.id`" in caplog.text


def test_a_dry_run_makes_no_database_and_shows_no_row_of_an_older_text(apply, tmp_path):
    assert reasons(apply(frame({"a": "1 from Acme"}), Order, database="rows.db", dry_run=True)) == ["pending"]
    assert list(tmp_path.iterdir()) == []
    apply(frame({"a": "1 from Acme", "b": "2 from Acme"}), Order, database="rows.db")
    result = apply(frame({"a": "7 from Acme", "b": "2 from Acme"}), Order, database="rows.db", dry_run=True)
    assert (result.rows["qty"].to_list(), reasons(result)) == ([2], ["pending"])


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_a_paid_row_is_returned_though_the_database_fails(on_its_table, db_project):
    db_project.run()
    db_project.sql("CREATE TRIGGER broken BEFORE INSERT ON orders BEGIN INSERT INTO nowhere VALUES (1); END")
    result = on_its_table({"b": "5 from Acme"})
    assert (result.summary.stop_reason, result.rows["qty"].to_list()) == ("database", [5])
