"""A match that a person has chosen. These tests give it to the writer, as a review does."""

from dataclasses import replace

import pytest

from extract import Pipeline
from extract.matching import Masters
from extract.records import Settlement
from extract.schema.asking import Brief
from extract.store.db import OF_A_REVIEW, open_store
from extract.store.rows import Writer, entries_by_id, rows_in, tables_for
from extract.store.schemas import check_row, prepare_tables
from tests.support.matching import VENDORS, as_written, chooser, invoices, master, questions_in, with_vendors

VENDOR = ("vendor",)
PRODUCTS = {"lines.product": {"path": "products.csv", "id": "sku", "text": "name"}}


def choose(project, id, matches):
    pipeline = Pipeline.load(project.file)
    brief = Brief.load(pipeline)
    with open_store(pipeline, "write") as store:
        writer = Writer(store, tables_for(store, brief.schema.layout, ()), f"1{OF_A_REVIEW}", brief.fingerprint)
        prepare_tables(writer, brief.schema)
        entry = entries_by_id(store, [id])[id]
        (row,) = rows_in(store, [entry])
        writer.write([Settlement(replace(row, new_matches=matches), check_row(brief.schema, entry, row), entry.model)])


def matches(project):
    return {id: (row["vendor_match"], row["_corrected"]) for id, row in project.rows().items()}


@pytest.mark.exhaustive
def test_it_corrects_its_own_row_and_is_the_first_candidate_for_a_like_value(db_project, provider):
    alike = {id: {"vendor": "Globex Corp", "number": id} for id in "ab"}
    with_vendors(db_project, provider, alike).run()
    choose(db_project, "a", {VENDOR: "V3"})
    master(db_project, VENDORS | {"V9": "Zyx,Rome"})
    provider.sent()
    assert db_project.run("--refresh", "--id", "a", "--id", "b")["requests"] == 2
    assert matches(db_project) == {"a": ("V3", True), "b": ("V2", False)}
    invoices(db_project, alike | {"c": "GLOBEX corp."})
    db_project.run()
    (asked,) = questions_in(provider.requests)
    assert asked.candidates == {"a": "Initech | Austin", "b": "Globex Corporation | Paris"}


@pytest.mark.exhaustive
def test_it_follows_its_entry_when_the_master_table_is_numbered_anew(project, provider):
    with_vendors(project, provider, {"a": "Initech"}).run()
    choose(project, "a", {VENDOR: "V4"})
    master(project, VENDORS | {"V2": VENDORS["V4"], "V4": VENDORS["V2"]})
    assert project.run()["requests"] == 0
    assert matches(project) == {"a": ("V2", True)}


@pytest.mark.exhaustive
def test_it_gives_way_while_its_entry_is_gone(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH"}).run()
    choose(project, "a", {VENDOR: "V2"})
    master(project, {"V1": VENDORS["V1"]})
    project.run()
    assert matches(project) == {"a": ("V1", False)}
    master(project, VENDORS | {"V2": "Another Firm,Oslo"})
    project.run()
    assert matches(project) == {"a": ("V1", False)}
    master(project, VENDORS)
    project.run()
    assert matches(project) == {"a": ("V2", True)}
    master(project, VENDORS | {"V2": "Another Name,Paris"})
    project.run()
    assert matches(project) == {"a": ("V2", True)}


@pytest.mark.exhaustive
def test_no_match_is_a_choice_too_and_is_not_counted(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH"}).run()
    choose(project, "a", {VENDOR: "V2"})
    choose(project, "a", {VENDOR: None})
    project.sql("DROP TABLE orders")
    assert (project.run()["unmatched"], matches(project)) == (0, {"a": (None, True)})


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ('{"vendor": "INITECH", "number": "2"}\nAustin', ("V3", True)),
        ('{"vendor": "Initech"}\nHamburg', ("V4", False)),
        ('{"vendor": "Acme GmbH"}\nAustin', ("V1", False)),
    ],
    ids=["the same name and city", "another city", "another name"],
)
@pytest.mark.exhaustive
def test_it_outlasts_a_new_text_that_says_the_same_of_its_value(project, provider, text, after):
    with_vendors(project, provider, {}).records({"a": '{"vendor": "Initech"}\nAustin'})
    provider.script = chooser(as_written, lambda asked: None)
    project.run()
    choose(project, "a", {VENDOR: "V3"})
    provider.script = chooser(as_written)
    project.records({"a": text})
    project.run()
    assert matches(project) == {"a": after}


@pytest.mark.exhaustive
def test_it_follows_its_item_through_a_list(project, provider):
    def listed(*lines):
        invoices(project, {"a": {"vendor": None, "lines": [{"product": name, "size": size} for name, size in lines]}})
        project.run()
        return [line["product_match"] for line in project.table("orders__lines")]

    with_vendors(project, provider, {}).configure(match=PRODUCTS)
    master(project, {"P1": "Screw", "P2": "Nut", "P9": "Bolt"}, "products.csv", "sku,name")
    listed(("Screw", "M4"), ("Screw", "M5"), ("Nut", "M4"))
    choose(project, "a", {("lines", 1, "product"): "P9", ("lines", 2, "product"): None})
    assert listed(("Nut", "M6"), ("Screw", "M5"), ("Screw", "M4")) == [None, "P9", "P1"]
    assert listed(("Screw", "M4"), ("Nut", "M6"), ("Nut", "M4")) == ["P1", "P2", None]


@pytest.mark.exhaustive
def test_an_item_with_one_goes_to_a_reviewer_if_its_list_loses_it(project, provider):
    with_vendors(project, provider, {}).configure(many=True)
    provider.script = chooser(lambda seen: {"items": [{"vendor": line} for line in seen.record.splitlines()]})
    project.records({"a": "Acme GmbH\nGlobex Corporation"})
    project.run()
    choose(project, "a#2", {VENDOR: "V3"})
    project.records({"a": "Acme GmbH"})
    project.run()
    assert "A person corrected this item" in project.rejects()["a#2"]["problems"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("initech", r"give the id of one: V3 \(Initech \| Austin\), V4"),
        ("Acme", "neither an id nor a name.*nearest: V1"),
    ],
)
def test_a_person_names_an_entry_by_its_id_or_by_a_name_that_only_it_has(project, provider, typed, said):
    masters = Masters(Pipeline.load(with_vendors(project, provider, {}).file).match)
    assert [masters.entry_for(VENDOR, typed).id for typed in (" V3", "acme, gmbh")] == ["V3", "V1"]
    with pytest.raises(ValueError, match=said):
        masters.entry_for(VENDOR, typed)
