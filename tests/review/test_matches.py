"""Matches in a rejects file: what is shown, and what a typed, an emptied and an untouched cell do."""

import json

import pytest

from tests.support.matching import INVOICE, VENDORS, chooser, master, questions_in, with_vendors
from tests.support.sheets import Sheet

MATCH, NAME, CANDIDATES = "vendor_match", "vendor_match (name)", "vendor_match (candidates)"
PRODUCTS = {"P1": "Blue widget", "P2": "Red widget", "P3": "Bolt"}


def offered(project, *ids, name="fix.csv"):
    return Sheet(project, name, *(word for id in ids for word in ("--id", id)))


def test_a_match_is_shown_and_is_changed_by_id_by_name_or_by_emptying_it(db_project, provider):
    by_id = {"a": "Acme Gmbh.", "b": "Initech", "c": "Globex Corp", "d": "Acme GmbH", "e": "Acme GmbH"}
    with_vendors(db_project, provider, by_id).run()
    sheet = offered(db_project, *by_id)
    assert sheet.header[6:10] == ["vendor", MATCH, NAME, CANDIDATES]
    assert [sheet["c"][name] for name in (MATCH, NAME)] == ["'V2", "Globex Corporation | Paris"]
    assert [sheet["b"][name] for name in (MATCH, NAME)] == ["", "(no match)"]
    assert sheet["b"][CANDIDATES] == "V3 = Initech | Austin\nV4 = Initech | Hamburg"

    sheet.accept("a", vendor_match="globex corporation").accept("b", vendor_match="V4 = Initech | Hamburg")
    sheet.accept("c", vendor_match="").accept("d", vendor_match=" v3").accept("e", vendor="Globex Corporation")
    assert "vendor: matched with V4" in sheet.back("--dry-run")
    sheet.send()
    expected = {"a": "V2", "b": "V4", "c": None, "d": "V3", "e": "V2"}
    assert db_project.column(MATCH) == expected
    after = db_project.dump()
    assert "5 already imported" in sheet.send()
    assert "already accepted with other values" in sheet.accept("d", vendor_match="V4").back(exit_code=3)
    assert db_project.dump() == after
    db_project.run("--refresh")
    assert db_project.column(MATCH) == expected


@pytest.mark.exhaustive
def test_gold_labels_have_the_matches_that_a_person_settled(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH", "b": "Initech", "c": "Globex Corp"}).run()
    offered(project, *"abc").accept("a").accept("b").accept("c", vendor_match="").back()
    project.cli("export", project.file, "--gold", "-o", project.file.with_name("gold.jsonl"))
    labels = map(json.loads, project.file.with_name("gold.jsonl").read_text().splitlines())
    assert {label["id"]: label["gold"].get(MATCH, "unsaid") for label in labels} == {
        "a": "V1",
        "b": "unsaid",
        "c": None,
    }


@pytest.mark.exhaustive
def test_an_untouched_match_is_confirmed_and_a_changed_value_is_matched_anew(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH", "b": "Acme GmbH", "c": "Acme GmbH"}).run()
    assert (
        "To match the values of 1 row"
        in offered(project, "a", "b").accept("a").accept("b", vendor="Globex Corp").back()
    )
    master(project, VENDORS | {"V5": "Acme GmbH,Bonn"})
    project.run()
    assert project.column(MATCH) == {"a": "V1", "b": "V2", "c": None}
    assert project.column("_corrected") == {"a": False, "b": True, "c": False}


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("cells", "told"),
    [
        ({MATCH: "Globex"}, "neither an id nor a name in the master table; the nearest: V2"),
        ({MATCH: "Initech"}, "several entries have that name; give the id of one: V3"),
        ({MATCH: "V2", "vendor": ""}, "vendor: has no value to match"),
        ({MATCH: "V2", "_action": ""}, "Edited (vendor_match), but _action is empty"),
        ({MATCH: "V2", "_action": "retry"}, "Edited (vendor_match), but retry"),
        ({NAME: "Globex Corporation"}, "is only for reading"),
        ({MATCH: "7"}, "may be what the spreadsheet made of the id 007"),
        ({MATCH: "100000"}, "may be what the spreadsheet made of the id 1E5"),
        ({MATCH: "1,00E+05"}, "was rounded by the spreadsheet"),
    ],
)
def test_a_match_that_is_not_sure_is_refused(project, provider, cells, told):
    with_vendors(project, provider, {"a": "Bond"})
    master(project, VENDORS | {"007": "Bond,", "7": "Seven,", "1E5": "Exp,", "100000": "Lakh,"})
    project.run()
    sheet = offered(project, "a")
    sheet["a"].update({"_action": "accept"} | cells)
    assert told in sheet.back(exit_code=3)
    assert project.column(MATCH) == {"a": "007"}
    sheet.accept("a", **{"vendor": "Bond", MATCH: "'7", NAME: ""}).back()
    assert project.column(MATCH) == {"a": "7"}


@pytest.mark.exhaustive
def test_a_required_match_is_given_in_the_file_also_of_an_entry_that_was_just_added(project, provider):
    with_vendors(project, provider, {"a": "Initech", "b": "Hooli Inc"}, required=True).run()
    sheet = Sheet(project, "rejects.xlsx")
    assert (sheet["a"]["_reason"], "V4 = Initech" in sheet["a"][CANDIDATES]) == ("unmatched", True)
    assert "one is required" in sheet.accept("a").back(exit_code=3)
    master(project, VENDORS | {"V5": "Hooli,Bonn"})
    sheet.accept("a", vendor_match="V4").accept("b", vendor_match="V5").back()
    asked = len(provider.requests)
    project.run()
    assert (project.column(MATCH), project.rejects(), len(provider.requests)) == ({"a": "V4", "b": "V5"}, {}, asked)


@pytest.mark.exhaustive
def test_an_invalid_reject_is_given_its_values_and_its_match_at_once(project, provider):
    with_vendors(project, provider, {"a": {"vendor": "Initech", "lines": "none"}}).run()
    Sheet(project).accept("a", lines="", vendor_match="V3").back()
    assert (project.column(MATCH), questions_in(provider.requests)) == ({"a": "V3"}, [])


@pytest.mark.exhaustive
def test_each_item_of_a_list_has_a_line_and_no_match_lands_on_another_item(project, provider):
    items = [{"product": name, "qty": 1} for name in ("Bolt", "widget", "Red widget")]
    with_vendors(project, provider, {"a": "Some parts"})
    project.configure(match={"lines.product": {"path": "products.csv", "id": "id", "text": "name"}})
    master(project, PRODUCTS, "products.csv", "id,name")
    provider.script = chooser(lambda seen: {"vendor": None, "lines": items}, lambda asked: None)
    project.run()
    sheet, column = offered(project, "a"), "lines__product_match"
    assert sheet["a"][column] == "'1: P3\n2:\n3: P2"
    assert "2: widget = (no match)" in sheet["a"][f"{column} (name)"]
    assert "2: P1 = Blue widget" in sheet["a"][f"{column} (candidates)"]

    assert "needs its item's number" in sheet.accept("a", **{column: "P1"}).back(exit_code=3)
    sheet.accept("a", **{column: "1: P3\n2: blue widget\n3:"})
    for moved in (items[1:], items[::-1]):
        assert "items were removed or moved" in sheet.accept("a", lines=json.dumps(moved)).back(exit_code=3)
    sheet.accept("a", lines=json.dumps([*items, items[0]])).back()
    assert [row["product_match"] for row in project.table("orders__lines")] == ["P3", "P1", None, "P3"]
    assert "1 already imported" in sheet.send()


@pytest.mark.exhaustive
def test_a_row_with_no_match_is_doubtful_until_it_is_checked_and_again_once_it_loses_one(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH", "b": "Hooli"}).run()
    sheet = Sheet(project, "doubts.csv", "--doubtful", "5")
    assert [row["_problem"] for row in sheet.rows] == ['vendor: "Hooli" has no match in the master table']
    offered(project, "a", "b").accept("a").accept("b").back()
    assert Sheet(project, "doubts.csv", "--doubtful", "5").rows == []
    master(project, {"V2": VENDORS["V2"]})
    project.run()
    assert [row["_id"] for row in Sheet(project, "doubts.csv", "--doubtful", "5").rows] == ["a"]


@pytest.mark.exhaustive
def test_a_changed_match_counts_as_wrong_in_a_sample(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH", "b": "Acme GmbH"}).run()
    Sheet(project, "sample.csv", "--sample", "2").accept("a").accept("b", vendor_match="V2").back()
    assert [project.status()["accuracy"][key] for key in ("right", "checked")] == [1, 2]


@pytest.mark.exhaustive
def test_a_file_without_the_columns_leaves_the_match_to_the_runs(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH"}).run()
    sheet = offered(project, "a").accept("a", number="5")
    sheet.header = [name for name in sheet.header if MATCH not in name]
    sheet.back()
    assert project.column(MATCH) == {"a": "V1"}
    master(project, VENDORS | {"V5": "Acme GmbH,Bonn"})
    project.run()
    assert project.column(MATCH) == {"a": None}


@pytest.mark.exhaustive
def test_a_cell_that_was_empty_does_not_undo_a_match_that_a_run_has_found_since(project, provider):
    with_vendors(project, provider, {"a": "Hooli"}).run()
    sheet = offered(project, "a").accept("a")
    master(project, VENDORS | {"V5": "Hooli,Bonn"})
    project.run()
    assert "has changed since" in sheet.back(exit_code=3)
    assert project.column(MATCH) == {"a": "V5"}


@pytest.mark.exhaustive
def test_a_file_from_before_the_field_was_renamed_gives_its_match(project, provider):
    with_vendors(project, provider, {"a": "Acme GmbH"}).run()
    sheet = offered(project, "a").accept("a", vendor_match="V2")
    project.schema(INVOICE.replace("vendor", "seller"))
    project.configure(match={"vendor": None, "seller": project.settings["match"]["vendor"]})
    project.cli("schema", "rename", project.file, "vendor", "seller")
    sheet.back()
    assert project.column("seller_match") == {"a": "V2"}
