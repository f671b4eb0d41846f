"""`try` and `eval` under `[match]`."""

import json

import pytest

from tests.support.frames import NO_CREDIT
from tests.support.matching import as_written, chooser, master, question_in, with_vendors

VENDORS = {
    "equal": "ACME GmbH",
    "near": "Globex Corp.",
    "again": "Globex Corp.",
    "unlisted": "Acme Paints and Lacquers",
}


def tried(project, exit_code=0):
    trial = json.loads(project.cli("try", project.file, "--json", exit_code=exit_code).stdout)
    return trial | {"records": {record["id"]: record for record in trial["records"]}}


def scores(project, *labels):
    lines = (json.dumps({"text": json.dumps(answer), "gold": gold}) for answer, gold in labels)
    file = project.write("gold.jsonl", "\n".join(lines))
    fields = json.loads(project.cli("eval", project.file, "--gold", file, "--json").stdout)["fields"]
    return {name: (one["expected"], one["given"], one["right"]) for name, one in fields.items() if "_match" in name}


@pytest.mark.parametrize("required", [False, True])
def test_try_gives_the_matches_that_a_run_makes_for_the_same_requests(project, provider, required):
    trial = tried(with_vendors(project, provider, VENDORS, required=required))
    summary = project.run()
    rows = {id: one["values"]["vendor_match"] for id, one in trial["records"].items() if one["state"] == "accepted"}
    assert rows == project.column("vendor_match")
    assert (rows["equal"], rows["near"], trial["accepted"]) == ("V1", "V2", summary["accepted"])
    assert trial["records"]["unlisted"]["reason"] == ("unmatched" if required else None)
    assert sum(map(bool, map(question_in, provider.requests))) == 2 * 2


def test_try_prints_the_matched_entry_or_else_the_candidates(project, provider):
    shown = with_vendors(project, provider, VENDORS).cli("try", project.file).stdout
    assert "vendor: matched with V1 (Acme GmbH | Berlin) by its name" in shown
    assert "vendor: matched with V2 (Globex Corporation | Paris) by the model" in shown
    assert "vendor: no match among V1 (Acme GmbH | Berlin)" in shown


@pytest.mark.exhaustive
def test_a_row_whose_match_got_no_answer_is_pending(project, provider):
    with_vendors(project, provider, VENDORS, required=True)
    provider.script = lambda seen: NO_CREDIT if question_in(seen) else as_written(seen)
    assert [tried(project, exit_code=1)[state] for state in ("accepted", "rejected", "pending")] == [1, 0, 3]


def test_a_bad_master_table_stops_a_trial_before_any_request(project, provider):
    master(with_vendors(project, provider, VENDORS), {})
    assert "It is empty" in project.cli("try", project.file, exit_code=None).output
    assert not provider.requests


def test_a_match_is_scored_only_where_it_is_labelled_and_by_its_exact_id(project, provider):
    with_vendors(project, provider, {})
    acme = {"vendor": "Acme GmbH"}
    labels = [(acme, acme | match) for match in ({}, *({"vendor_match": id} for id in ("V1", "v1", None)))]
    assert scores(project, *labels) == {"vendor_match": (2, 3, 1)}


def test_eval_pays_for_no_match_if_no_label_has_one(project, provider):
    globex = {"vendor": "Globex Corp."}
    assert (scores(with_vendors(project, provider, {}), (globex, globex)), len(provider.requests)) == ({}, 1)


def test_a_list_items_match_is_scored_against_that_of_the_same_value(project, provider):
    with_vendors(project, provider, {})
    project.configure(match={"vendor": None, "lines.product": {"path": "products.csv", "id": "id", "text": "name"}})
    master(project, {"1": "Bolt", "2": "Nut", "3": "Washer"}, "products.csv", "id,name")
    given = {"vendor": None, "lines": [{"product": "Nut"}, {"product": "Bolt"}]}
    gold = [{"product": name, "product_match": id} for name, id in (("Washer", 3), ("Bolt", 1), ("Nut", 2))]
    assert scores(project, (given, {"lines": gold})) == {"lines.product_match": (3, 2, 2)}


@pytest.mark.exhaustive
def test_each_items_match_is_scored_under_many(project, provider):
    with_vendors(project, provider, {}).configure(many=True)
    provider.script = chooser(as_written)
    given = {"items": [{"vendor": "Acme GmbH"}, {"vendor": "Globex Corp."}]}
    gold = [{"vendor": "Globex Corp.", "vendor_match": "V2"}, {"vendor": "Acme GmbH", "vendor_match": "V3"}]
    assert scores(project, (given, gold)) == {"vendor_match": (2, 2, 1)}


@pytest.mark.exhaustive
def test_a_worked_example_may_have_a_match_which_no_model_is_shown(project, provider):
    project.write("examples.jsonl", json.dumps({"text": "From Acme", "gold": {"vendor": "Acme", "vendor_match": "V1"}}))
    with_vendors(project, provider, {"a": "Acme GmbH"}).configure(examples="examples.jsonl")
    project.run()
    assert "From Acme" in str(provider.requests[0].body)
    assert "V1" not in str(provider.requests[0].body)
