"""What a new user gets from the embedded model. The engine is scripted, and all around it is real."""

import json
from importlib.util import find_spec

import pytest

from extract.backends.embedded import transport
from extract.backends.embedded.engine import Completion
from extract.tasks import Usage
from tests.support.needs import need


class Engine:
    context = 8000

    def __init__(self):
        self.written = '{"no_match": true}'
        self.grammars = []

    def tokens_in(self, text):
        return len(text) // 4

    def complete(self, messages, grammar, cap):
        self.grammars.append(grammar)
        return Completion(text=self.written, usage=Usage(100, 10), is_whole=True)


@pytest.fixture
def engine(monkeypatch):
    need(find_spec("mistralrs"), "the `local` extra")
    scripted = Engine()
    monkeypatch.setattr(transport, "folder_of", lambda *_: None)
    monkeypatch.setattr(transport, "load_model", lambda folder: scripted)
    return scripted


@pytest.fixture
def first_schema(project, engine):
    """What `schema new` printed."""
    printed = project.cli("schema", "new", "receipts").stdout
    project.file = project.folder / "pipelines/receipts.toml"
    project.write("data/receipts.csv", "id,text\na,Aik Huat 25/12/2018 total 30.00\n")
    return printed


def add_an_example(project):
    example = {"text": "Sunfish 15/07/2017 total 8.70", "gold": {"subject": "a receipt", "date": "2017-07-15"}}
    project.write("pipelines/receipts-examples.jsonl", json.dumps(example))
    project.file.write_text(project.file.read_text().replace("# examples =", "examples ="))


def test_a_first_schema_without_examples_gets_advice_at_every_step(project, first_schema):
    assert "worked examples" in first_schema
    assert '{"text": "...", "gold": {"subject": ..., "person": ...' in project.run()["stderr"]
    assert "add `examples` to the pipeline file" in project.cli("show", project.file, "a").stdout


def test_with_examples_there_is_no_advice_and_a_date_is_one_of_the_texts(project, engine, first_schema):
    add_an_example(project)
    assert "worked examples" not in project.run()["stderr"]
    assert r'"date: " ("\"2018-12-25\"" | "null")' in engine.grammars[0]


def test_the_date_of_an_item_is_one_of_the_texts_too(project, engine):
    project.cli("init")
    project.file = project.folder / "pipelines/statements.toml"
    project.run("--id", "saltmarsh-march.txt", "--model", "local:scripted", exit_code=None)
    days = " | ".join(rf'"\"2026-03-{day}\""' for day in ("03", "04", "12", "18", "31"))
    assert rf'"\"day\": " ({days})' in engine.grammars[0]


def test_the_sample_stores_no_persons_name_as_a_company(project, engine):
    project.cli("init")
    project.file = project.folder / "pipelines/leads.toml"
    engine.written = 'name: "Mia Lindqvist"\nemail: null\ncompany: "Mia Lindqvist"\nrequest: "monitor arms"'
    assert project.run("--id", "L05")["rejected"] == 1
    assert "company: that is the person's name" in project.cli("show", project.file, "L05").stdout
