"""Reviewing under `many`: an item's line in the sheet, decisions on a list, and the labels that they give."""

import json

import pytest

from tests.support.sheets import Sheet
from tests.support.statements import Teller, amount_of, amounts, items_in, statement, transactions


def cells(line):
    return items_in(line)[0]


def adding(sheet, id, *lines):
    """Fill in a list's line, with a copy of it for each further item."""
    sheet.rows.remove(empty := sheet[id])
    sheet.rows += [empty | cells(line) | {"_action": "accept"} for line in lines]
    return sheet


def accepting_all(sheet):
    for row in sheet.rows:
        row["_action"] = "accept"
    return sheet


def labels(project):
    output = project.cli("export", project.file, "-o", project.folder / "gold.jsonl", "--gold").stdout
    written = (json.loads(line, parse_float=str) for line in (project.folder / "gold.jsonl").read_text().splitlines())
    return {label["id"]: label["gold"] for label in written}, output


@pytest.fixture
def incomplete(project, provider):
    """A statement of 60 lines, of which the model gives 30 and then fails."""
    teller = Teller(project, provider, lines := transactions(60))
    teller.most = 30
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) == 60 else {"items": "none"}
    project.run()
    provider.script, teller.most = teller, None
    return lines


@pytest.mark.parametrize(("count", "at"), [(20, 11), (4, 3)])
def test_an_items_line_in_the_sheet_shows_its_own_lines_first_and_no_other_item(project, provider, count, at):
    lines = transactions(count)
    lines[at] += "\n    for the Nobody Ltd account"
    Teller(project, provider, lines).misreads[cells(lines[at])["amount"]] = {"payee": "Yew Florist"}
    project.run()
    text = Sheet(project)[f"jan#{at + 1}"]["_text"].removeprefix("'")
    assert text.startswith(lines[at])
    assert (items_in(text), "Payee" in text) == (items_in(lines[at]), True)


def test_an_incomplete_list_shows_the_lines_that_gave_no_item_and_can_be_accepted_as_it_is(project, incomplete):
    sheet = Sheet(project)
    assert items_in(sheet["jan"]["_text"]) == items_in("\n".join(incomplete[30:]))
    assert "accept this line with no values" in sheet["jan"]["_problem"]
    assert "1 accepted" in sheet.accept("jan").back()
    assert "1 already imported" in sheet.send()
    assert (len(project.rows()), project.rejects(), project.run()["requests"]) == (30, {}, 0)


def test_copies_of_a_lists_line_add_rows_together_and_once_and_the_model_later_finds_them(project, incomplete):
    sheet = adding(Sheet(project), "jan", *incomplete[40:42])
    sheet.rows[1]["amount"] = "much"
    assert "are added together" in sheet.back(exit_code=3)
    sheet.rows[1] |= cells(incomplete[41])
    assert "Would add 2 rows: jan#31, jan#32." in sheet.back("--dry-run")
    assert "Added 2 rows: jan#31, jan#32." in sheet.send()
    assert "2 already imported" in sheet.send()
    sheet.rows[1]["payee"] = "Another"
    assert "already accepted with other values" in sheet.back(exit_code=3)
    assert (len(project.rows()), project.rejects(), project.run()["requests"]) == (32, {}, 0)
    project.run("--refresh", "--id", "jan")
    corrected = {id: amounts(project)[id] for id, row in project.rows().items() if row["_corrected"]}
    assert corrected == {"jan#31": amount_of(incomplete[40]), "jan#32": amount_of(incomplete[41])}
    assert (len(project.rows()), project.rejects()) == (60, {})


def test_values_that_a_lists_reject_holds_never_become_its_row_by_being_validated_again(project, incomplete):
    answer = json.dumps(cells(incomplete[40]))
    project.sql("UPDATE extract_rejects SET reason = 'invalid', checked_under = '', answer = :answer", answer=answer)
    project.run()
    assert ("jan" in project.rows(), list(project.rejects())) == (False, ["jan"])


def test_retrying_a_list_asks_for_it_again(project, incomplete):
    sheet = Sheet(project)
    sheet["jan"]["_action"] = "retry"
    sheet.back()
    assert (project.run()["requests"], len(project.rows())) == (1, 60)


def test_dismissing_a_changed_texts_no_match_takes_out_the_earlier_rows_but_for_a_corrected_one(project, provider):
    Teller(project, provider, transactions(3))
    project.run()
    Sheet(project, "rows.csv", "--id", "jan#2").accept("jan#2", payee="Corrected").back()
    project.records({"jan": "No transactions."})
    project.run()
    export = ("rejects", "export", project.file, "-o", project.folder / "one.csv", "--id", "jan#1")
    assert "from an earlier text of jan" in project.cli(*export, exit_code=2).output
    sheet = Sheet(project)
    assert "no values to accept" in sheet.accept("jan").back(exit_code=3)
    sheet["jan"]["_action"] = "dismiss"
    assert "Removed 2 rows that only an earlier text had" in sheet.back()
    assert "no longer an item of jan" in project.cli(*export, exit_code=2).output
    assert (list(project.rows()), labels(project)[0]) == (["jan#2"], {})

    (lost := Sheet(project, "lost.csv"))["jan#2"]["_action"] = "dismiss"
    assert "1 dismissed row left the table" in lost.back()
    assert (project.rows(), project.rejects(), project.run()["requests"]) == ({}, {}, 0)


def test_a_records_id_offers_its_rows_and_a_line_to_add_one_and_only_a_whole_check_is_a_label(db_project, provider):
    project, lines, id = db_project, transactions(4), "a#1"
    Teller(project, provider).skips = {amount_of(lines[3])}
    project.records({id: statement(lines), "empty": "No transactions."})
    project.run()
    (rejects := Sheet(project))["empty"]["_action"] = "dismiss"
    rejects.rows = [rejects["empty"]]
    rejects.back()

    sheet = Sheet(project, "rows.csv", "--id", id)
    assert [row["_id"] for row in sheet.rows] == ["a#1#1", "a#1#2", "a#1#3", "a#1#0"]
    adding(accepting_all(sheet), "a#1#0", lines[3]).back()
    assert "4 already imported" in sheet.send()
    assert list(amounts(project).values()) == list(map(amount_of, lines))
    found, output = labels(project)
    assert (found, "Left out 1 record checked only in part" in output) == ({"empty": None}, True)

    Sheet(project, "rows.csv", "--id", id).accept("a#1#0").back()
    assert labels(project)[0] == {id: {"items": items_in("\n".join(lines))}, "empty": None}
    provider.script = lambda seen: {"items": items_in(seen.record)[1:]}
    project.run("--refresh", "--id", id)
    assert labels(project)[0] == {"empty": None}


def test_a_several_reject_from_before_many_adds_its_values_as_an_item_and_gives_no_label(project, provider):
    teller = Teller(project, provider, lines := transactions(2))
    project.configure(many=None)
    provider.script = lambda seen: {"items": teller(seen)["items"]}
    project.run()
    project.configure(many=True)
    project.run()
    sheet = Sheet(project)
    assert sheet["jan"]["_reason"] == "several"
    sheet.accept("jan").back()
    assert "1 already imported" in sheet.send()
    assert (amounts(project), labels(project)[0]) == ({"jan#1": amount_of(lines[0])}, {})


def test_a_value_from_another_items_line_is_doubted_and_a_sample_draws_items(project, provider):
    lines = transactions(30)
    other = next(cells(line)["payee"] for line in lines if cells(line)["payee"] not in lines[7])
    Teller(project, provider, lines).misreads[amount_of(lines[7])] = {"payee": other}
    project.run()
    doubted = Sheet(project, "doubtful.csv", "--doubtful", "1")
    assert "is not on its own lines" in doubted["jan#8"]["_problem"]
    sample = Sheet(project, "sample.csv", "--sample", "99")
    assert [len(items_in(row["_text"].removeprefix("'"))) for row in sample.rows] == [1] * 30
    accepting_all(sample).back()
    assert (project.status()["accuracy"]["right"], labels(project)[0]) == (30, {})


def test_learn_refuses_many(project):
    project.configure(many=True)
    assert "one row for each text" in project.cli("learn", project.file, "-o", project.folder / "m", exit_code=2).output
