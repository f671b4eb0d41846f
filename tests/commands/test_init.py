import json

from tests.support.inbox_sample import GOLD, clerk
from tests.support.needs import ROOT


def test_init_makes_samples_that_load(project):
    assert "Next: extract run new/pipelines/leads.toml" in project.cli("init", "new").stdout
    for name, records in {"leads": 12, "invoices": 8, "support": 6, "deliveries": 600, "statements": 4}.items():
        flags = ("--dry-run", "--model", "any", "--base-url", project.settings["model"]["base_url"])
        assert f"Would send {records} records" in project.cli("run", f"new/pipelines/{name}.toml", *flags).stdout


def test_init_overwrites_nothing(project):
    mine = project.write("schemas/lead.py", "# mine")
    assert "kept     schemas/lead.py" in project.cli("init").stdout
    assert mine.read_text() == "# mine"


def test_try_shows_what_was_read_from_the_sample_pdf_and_attachment(project, provider):
    project.cli("init")
    provider.script = lambda seen: {"no_match": True}
    shown = project.cli(
        "try", "pipelines/invoices.toml", "-n", "8", "--model", "any", "--base-url", provider.url
    ).stdout
    for text in ("Number: FL-3092", "--- Attachment: MC-7714.pdf ---", "House blend, 5 lb bag"):
        assert text in shown


def test_the_sample_statements_give_a_row_for_each_labelled_line(project, provider):
    project.cli("init")
    project.file, gold = project.folder / "pipelines/statements.toml", "data/samples/statements-gold.jsonl"
    labels = {label["text"]: label["gold"] for label in map(json.loads, (ROOT / gold).read_text().splitlines())}
    provider.script = lambda seen: {"items": labels[seen.record.strip()]}
    flags = ("--model", "any", "--base-url", provider.url)
    summary = project.run(*flags)
    assert (summary["requests"], summary["tables"]) == (4, {"statements": {"accepted": 18, "rejected": 1}})
    assert json.loads(project.cli("eval", project.file, "--gold", gold, "--json", *flags).stdout)["f1"] == 1


def test_the_sample_inbox_gives_the_rows_and_matches_of_its_labels(project, provider):
    project.cli("init")
    project.file, project.database = project.folder / "pipelines/inbox.toml", f"sqlite:///{project.folder}/inbox.db"
    provider.script = clerk
    flags = ("--model", "any", "--base-url", provider.url)
    summary = project.run(*flags)
    assert (summary["requests"], summary["other"], summary["tables"]["credit_notes"]["accepted"]) == (16, 3, 1)
    assert [
        tuple(row.values()) for row in project.sql("SELECT _id, _pages, vendor_match FROM invoices ORDER BY 1")
    ] == [
        ("alder.eml#2", "2", "V01"),
        ("alder.eml#3", "3", "V01"),
        ("nimbus.eml#1", "1", "V09"),
        ("stack.pdf#1", "1", "V05"),
        ("stack.pdf#2", "2-3", "V06"),
        ("stack.pdf#3", "4", None),
    ]
    assert json.loads(project.cli("eval", project.file, "--gold", GOLD, "--json", *flags).stdout)["f1"] == 1
