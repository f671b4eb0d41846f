"""`extract export --gold`."""

import json

import pytest

from tests.support.databases import in_both_formats
from tests.support.sheets import Sheet
from tests.support.tickets import correct, order_with, texts, with_rows


def export(project, name="gold.jsonl", *flags, exit_code=0):
    return project.cli("export", project.file, "-o", name, "--gold", *flags, exit_code=exit_code).output


def lines(project):
    return list(map(json.loads, (project.folder / "gold.jsonl").read_bytes().splitlines()))


@pytest.mark.quick_cases(1)
@in_both_formats("review")
def test_what_people_checked_serves_eval_and_examples(db_project, provider, name):
    with_rows(db_project, provider).records(texts(3) | {"spam": "Grüße\nand\u2028more"})
    db_project.run()
    sheet = Sheet(db_project, name, "--id", "spam", "--id", "r0001", "--id", "r0002")
    sheet["spam"]["_action"] = "dismiss"
    sheet.accept("r0001").accept("r0002", qty="20").back()
    assert "Wrote 3 gold labels" in export(db_project)
    assert lines(db_project) == [
        {"id": "r0002", "text": texts(3)["r0002"], "gold": {"vendor": "Acme2", "qty": 20}},
        {"id": "r0001", "text": texts(3)["r0001"], "gold": {"vendor": "Acme1", "qty": 1}},
        {"id": "spam", "text": "Grüße\nand\u2028more", "gold": None},
    ]
    assert json.loads(db_project.cli("eval", db_project.file, "--gold", "gold.jsonl", "--json").stdout)["f1"] == 0.75
    db_project.configure(examples="gold.jsonl")
    assert db_project.run("--refresh", "--id", "r0003")["accepted"] == 1
    assert "this pipeline's examples" in export(db_project, exit_code=2)


def test_values_keep_their_digits_and_go_by_field_name(project, provider):
    project.schema(order_with("total: Decimal = Field(alias='Total')", "due: date", "tags: list[str]"))
    provider.replies({"no_match": True})
    project.run()
    Sheet(project).accept("a", total="12345678901234567.89", due="25 December 2026").back()
    export(project)
    written = '{"total": 12345678901234567.89, "due": "2026-12-25", "tags": []}'
    assert written in (project.folder / "gold.jsonl").read_text()


@pytest.mark.exhaustive
def test_a_gold_export_says_what_it_left_out_and_what_is_no_worked_example(project, provider):
    assert "Start with `extract run`" in export(project, exit_code=2)
    with_rows(project, provider)
    assert "Nobody has checked a row yet" in export(project)
    correct(project, {"r0001": {"vendor": "Birch"}, "r0003": {}})
    project.schema(order_with("vendor: Annotated[str, Verbatim]", "qty: int = Field(le=2)"))
    told = export(project)
    assert "Left out 1 record with values that today's schema refuses" in told
    assert "In 1 label, a `Verbatim` value is not in the text: r0001" in told
    project.schema(order_with("vendor: str", "qty: int", "city: str | None"))
    assert "Left out 2 records checked before a field was added" in export(project)
    assert lines(project) == []


@pytest.mark.exhaustive
def test_a_gold_export_replaces_its_own_file_and_never_other_labels(project, provider):
    correct(with_rows(project, provider), {"r0001": {}, "r0002": {}})
    export(project)
    project.cli("forget", project.file, "r0002")
    assert "Wrote 1 gold label" in export(project)
    with (project.folder / "gold.jsonl").open("a") as file:
        file.write('{"id": "r0003", "text": "Hello", "gold": null}\n')
    assert "its label r0003 is from no review" in export(project, exit_code=2)
    assert len(lines(project)) == 2


def test_mistakes_in_the_flags_are_named(project):
    assert "End the name gold.csv with .jsonl" in export(project, "gold.csv", exit_code=2)
    assert "exclude each other" in export(project, "gold.jsonl", "--table", "orders", exit_code=2)
