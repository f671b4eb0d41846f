"""The manual's examples work, in a fresh `extract init` project whose models are scripted.

A block whose first line names a file is saved as that file. Any other `toml` block is part of a
pipeline file. Each `extract` line of an `sh` block is run. A `text` block is only read.
The warehouse examples of export.md have a test of their own.
"""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from decimal import Decimal
from operator import attrgetter
from unittest.mock import patch

import duckdb
import pytest
from click.testing import CliRunner

from extract import Pipeline, Summary
from extract.cli import main
from extract.config.pipeline import _known_keys
from extract.errors import StopReason
from extract.records import Reason
from tests.docs.cli_reference import PAGE, reference
from tests.support.batch_api import BatchProvider
from tests.support.deliveries import SAMPLE_RECORDS
from tests.support.inbox_sample import clerk
from tests.support.needs import ROOT, need

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
LEADS = {label["text"]: label["gold"] for label in map(json.loads, (ROOT / "data/samples/leads-gold.jsonl").open("rb"))}
ANSWERS = {text: {"account": None, **lead} for text, lead in LEADS.items() if lead}
ANSWERS |= {sample["text"]: sample["gold"] for sample in SAMPLE_RECORDS}
STATEMENTS = map(json.loads, (ROOT / "data/samples/statements-gold.jsonl").read_bytes().splitlines())
ANSWERS |= {label["text"]: {"items": label["gold"]} for label in STATEMENTS}
name_of = attrgetter("name")


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    found = re.findall(r"(?ms)^( *)```(\w+)\n(.*?)^\1```$", text_of(page))
    return [(language, re.sub(f"(?m)^{indent}", "", code)) for indent, language, code in found]


@pytest.fixture
def provider(monkeypatch):
    """In place of the default endpoint. It knows the samples' answers, and finds nothing in any other text."""
    scripted = BatchProvider()
    scripted.script = lambda seen: ANSWERS.get(seen.record.strip()) or clerk(seen)
    monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
    yield scripted
    scripted.close()


WITH_EXAMPLES = [
    # `extract learn` downloads its encoder.
    pytest.param(page, id=page.name, marks=[pytest.mark.model] * ("extract learn" in str(blocks(page))))
    for page in PAGES
    if re.search("```(sh|toml|python)", text_of(page))
]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
@patch.dict(os.environ)
def test_the_examples_of_each_page_work(page, project):
    project.cli("init")
    leads = project.folder / "pipelines/leads.toml"
    leads.write_text(re.sub('"local:.*"', '"scripted"', leads.read_text()))
    for language, code in blocks(page):
        if name := re.match(r"# (\S+\.(?:py|toml|env))\n", code):
            file = project.write(name[1], code)
            if file.parent == project.folder and file.suffix == ".py":
                runpy.run_path(str(file))
        elif language == "toml":
            least = {"schema": "any.py", "table": "any", "source": {"path": "any.csv"}, "model": {"name": "any"}}
            Pipeline.model_validate(least | tomllib.loads(code))
        elif language == "sh":
            for line in re.findall(r"(?m)^(?:\.venv/bin/)?extract (.*)", code):
                result = CliRunner().invoke(main, shlex.split(line, comments=True), catch_exceptions=False)
                assert result.exit_code == 0, f"{line}\n{result.output}"
        elif language == "json":
            project.cli("schema", "check", project.write("pasted.json", code))
        elif page.name != "export.md":
            assert language in ("text", "ini"), f"nothing checks this {language} block"


@pytest.mark.program
def test_duckdb_reads_what_the_nightly_exports_leave(project, provider):
    def night(**invoices):
        for vendor, amounts in invoices.items():
            project.write(f"data/samples/invoices/{vendor}.txt", " ".join([vendor, *amounts]))
        project.cli("run", "pipelines/invoices.toml")
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        subprocess.run(["bash", "-c", first["bash"]], env=os.environ | {"PATH": path}, check=True)

    def invoice_in(seen):
        vendor, *amounts = seen.record.split()
        items = [{"description": amount, "quantity": "1", "amount": amount} for amount in amounts]
        fixed = {"number": vendor, "issued": "2026-03-01", "due": None, "currency": "EUR", "tax": None}
        return fixed | {
            "vendor": {"name": vendor, "email": None},
            "items": items,
            "total": str(sum(map(Decimal, amounts))),
        }

    need(shutil.which("jq"), "jq")
    first = dict(reversed(blocks(ROOT / "docs/export.md")))
    provider.script = invoice_in
    project.cli("init")
    shutil.rmtree("data/samples/invoices")
    night(Acme=["1", "2"], Bolt=["5"])
    night(Acme=["0.25"], Core=["7", "1.5"])
    assert duckdb.connect().execute("SELECT count(*) FROM 'loads/*.parquet'").fetchall() == [(4,)]
    totals = duckdb.connect().execute(first["sql"]).fetchall()
    assert totals == [("Acme", Decimal("0.25")), ("Bolt", 5), ("Core", Decimal("8.5"))]
    project.cli("forget", "pipelines/invoices.toml", "Bolt.txt")
    night()
    assert [vendor for vendor, _ in duckdb.connect().execute(first["sql"]).fetchall()] == ["Acme", "Core"]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_in_the_docs_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`(?!\])", "", text_of(page))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_cli_reference_is_current():
    assert text_of(PAGE) == reference(), "rewrite it: python -m tests.docs.cli_reference"


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("nightly.md", [*StopReason, *Summary.__dataclass_fields__]),
        ("rejects.md", set(Reason) - {Reason.PASSED_ON, Reason.IMAGES_REFUSED}),
        ("pipeline-file.md", [key.rpartition(".")[2] for key in _known_keys()]),
    ],
)
def test_every_name_in_the_contract_is_documented(page, names):
    text = text_of(ROOT / "docs" / page)
    assert [name for name in names if not re.search(rf"`\[?{name}\]?`", text)] == []
