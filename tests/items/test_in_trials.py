"""`try`, `eval`, `--dry-run` and `schema check` under `many`."""

import json

import pytest

from tests.support.frames import NO_CREDIT
from tests.support.statements import WITH_A_KIND, Teller, amount_of, items_in, statement, transactions

LINES = transactions(6)
WRONG = {"payee": "Nobody Ltd"}


@pytest.fixture
def teller(project, provider):
    return Teller(project, provider, LINES)


def label(lines, gold=...):
    return {"text": statement(lines), "gold": items_in("\n".join(lines)) if gold is ... else gold}


def evaluate(project, labels, *flags, exit_code=0):
    file = project.write("gold.jsonl", "\n".join(map(json.dumps, labels)))
    return project.cli("eval", project.file, "--gold", file, *flags, exit_code=exit_code)


def scores(project, *labels):
    return json.loads(evaluate(project, labels, "--json").stdout)


def counts(score):
    return score["expected"], score["given"], score["right"]


def test_try_shows_each_item_under_the_number_that_a_run_gives_it(project, teller):
    teller.shuffles, teller.misreads[amount_of(LINES[1])] = True, WRONG
    shown = project.cli("try", project.file).stdout
    assert "jan: 6 items, 3 requests" in shown
    assert ["#2", "2026-01-01", "Nobody", "Ltd", amount_of(LINES[1]), "rejected"] in map(str.split, shown.splitlines())
    assert "#2 Problem: payee: " in shown
    assert "Tried 1 record: 0 accepted, 1 rejected.\nThey hold 6 items: 5 accepted, 1 rejected." in shown
    tried = json.loads(project.cli("try", project.file, "--json").stdout)
    (record,) = tried["records"]
    assert (record["state"], record["values"], tried["models"]["scripted"]["accepted"]) == ("rejected", None, 5)
    assert (tried["accepted"], tried["rejected"], tried["pending"]) == (0, 1, 0)
    project.run()
    rows = {item["id"]: item["values"]["amount"] for item in record["items"] if item["state"] == "accepted"}
    assert rows == {id: f"{amount:.2f}" for id, amount in project.column("amount").items()}


def test_a_stop_at_one_item_leaves_its_record_pending_and_gives_no_score(project, provider, teller):
    teller.misreads[amount_of(LINES[5])] = WRONG
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else NO_CREDIT
    assert "0 accepted, 0 rejected, 1 pending." in project.cli("try", project.file, exit_code=1).stdout
    assert "No score, since 1 of 1 record got no answer" in evaluate(project, [label(LINES)], exit_code=1).output


def test_items_are_scored_by_their_own_fields_whatever_their_order(project, teller):
    teller.shuffles = True
    twice = [*LINES, LINES[0]]
    found = scores(project, label(twice), label(LINES[:2], {"items": items_in("\n".join(LINES[:2]))}))
    assert (counts(found), counts(found["items"]), found["worst"]) == ((27, 27, 27), (9, 9, 9), [])
    assert list(found["fields"]) == ["day", "payee", "amount"]


def test_a_wrong_an_extra_and_a_rejected_item_each_count_as_their_values(project, teller):
    teller.shuffles = True
    teller.misreads = {amount_of(LINES[0]): {"day": "2026-01-02"}, amount_of(LINES[1]): WRONG}
    labels = [label(LINES), label(LINES[2:], items_in("\n".join(LINES[3:])))]
    found = scores(project, *labels)
    assert (counts(found), counts(found["items"])) == ((27, 27, 23), (9, 9, 7))
    assert (found["rejects"], found["reject_rate"]) == ({"invalid": 1}, 0.1)
    wrong = [[(value["item"], value["field"]) for value in miss["values"]] for miss in found["worst"]]
    assert wrong == [
        [(1, "day"), (2, "day"), (2, "payee"), (2, "amount")],
        [(None, "day"), (None, "payee"), (None, "amount")],
    ]
    assert "They hold 9 items: 9 given, 7 wholly right." in evaluate(project, labels).stdout


def test_a_missed_item_lowers_only_the_recall_and_an_incomplete_list_keeps_its_items(project, provider, teller):
    teller.most = 30
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) == 60 else {"items": "none"}
    found = scores(project, label(transactions(60)))
    assert (found["precision"], found["recall"], found["rejects"]) == (1, 0.5, {"incomplete": 1})
    assert "and 70 more values" in evaluate(project, [label(transactions(60))]).stdout


@pytest.mark.parametrize("gold", [None, [], {"items": []}])
def test_a_label_with_no_item_makes_every_given_one_wrong(project, teller, gold):
    found = scores(project, label([], gold), label(LINES[:2], gold))
    assert (counts(found), found["reject_rate"]) == ((0, 6, 0), 0)


def test_a_label_that_is_one_object_is_refused_with_the_fix(project, teller):
    refused = evaluate(project, [label(LINES[:1], items_in(LINES[0])[0])], exit_code=2).output
    assert "line 1: with `many`, `gold` is a list with an object for each item" in refused


def test_each_of_600_items_that_are_all_a_little_wrong_finds_its_partner(project, teller):
    project.schema(WITH_A_KIND)
    teller.shuffles, lines = True, transactions(600)
    found = scores(
        project, label(lines, [item | {"kind": "out", "day": "2020-01-01"} for item in label(lines)["gold"]])
    )
    assert (counts(found), found["items"]["right"]) == ((2400, 2400, 1800), 0)


def test_a_dry_run_expects_more_output_from_a_longer_list(project, teller):
    def estimate(lines, *flags):
        project.records({"jan": statement(lines)})
        return project.run("--dry-run", *flags)["estimate"]

    lines = transactions(200)
    written = len(json.dumps(items_in("\n".join(lines)))) / 4
    assert 0.5 < estimate(lines)["output_tokens"] / written < 2
    assert 8 < estimate(lines)["output_tokens"] / estimate(lines[:20])["output_tokens"] < 11
    teller.misreads = dict.fromkeys(map(amount_of, lines[:2]), WRONG)
    project.records({"jan": statement(lines)})
    project.run()
    retry = estimate(lines, "--retry-rejected")
    assert (retry["records"], retry["requests"]) == (1, 2)
    assert retry["output_tokens"] < written / 20


def test_schema_check_shows_the_prompt_and_the_function_that_a_run_sends(project, provider, teller):
    shown = project.cli("schema", "check", project.file).stdout
    project.run()
    (seen,) = provider.requests
    assert " ".join(seen.body["messages"][0]["content"].split()) in " ".join(shown.split())
    assert '  items: {"type": "array", "items": {' in shown
    assert "_record" in shown
