"""Every name that scripts and programs were given is still there. These lists only ever grow."""

import inspect
import json

import click
import pytest

import extract
from extract.cli import main
from extract.errors import StopReason

OVERRIDES = "--input --model --base-url --database"
COMMANDS = {
    "": "--version --env-file",
    "init": "",
    "run": f"--json --limit --dry-run --refresh --retry-rejected --id --batch --ray --fill --allow-missing {OVERRIDES}",
    "status": "--json --database",
    "show": "--database",
    "export": "-o --output --table --gold --nested --since --json --database",
    "forget": "--database",
    "rejects export": "-o --output --id --doubtful --sample --database",
    "rejects import": "--dry-run --encoding --database",
    "schema new": "--describe --model --base-url",
    "schema check": "",
    "schema rename": "--database",
    "learn": "-o --output --gold --target --json",
    "try": f"-n --id --json {OVERRIDES}",
    "eval": "--gold --min-f1 --json --model --base-url",
    "report": "-o --output --database",
}
EVERY_PIPELINE_KEY = """
schema = "order.py"
table = "orders"
database = "rows.db"
instructions = "Be exact."
examples = "examples.jsonl"
evidence = true
many = true

[source]
{source}
id = ["shop", "number"]
text = "body"
keep = ["day"]
on_duplicate = "last"
encoding = "cp1252"
attachments = true
ocr = "eng"
on_bad_file = "skip"
on_missing = "mark"

[model]
name = "any"
base_url = "http://localhost:8000/v1"
api = "responses"
api_key_env = "OUR_KEY"
mode = "text"
price = {{ input = 1, output = 2, cached_input = 0.5 }}
max_output_tokens = 100
timeout = 5
requests_per_minute = 60
tokens_per_minute = 1000
headers = {{ x-team = "data" }}
extra_body = {{ temperature = 0 }}
split = "off"
records_per_request = 20

[[fallback]]
name = "other"

[run]
concurrency = 2
max_attempts = 4
max_cost = 1.5
max_reject_rate = 0.1
audit_days = 7
"""
SUMMARY_KEYS = """run_id stop_reason message read carried accepted rejected unchanged skipped pending stale requests
    mode input_tokens output_tokens cached_tokens reasoning_tokens cost_usd seconds estimate models reused unfilled
    ignored_files ignored_attachments missing tables"""
RUN_KEYS = """run_id model mode started_at ended_at stop_reason accepted rejected pending requests input_tokens
    output_tokens cost_usd"""
EVAL_KEYS = """precision recall f1 expected given right fields records rejects reject_rate worst model requests
    input_tokens output_tokens cost_usd seconds"""
EXIT_CODES = {
    0: "finished limit dry_run batch_open",
    1: "auth quota budget provider database",
    2: "bad_input",
    3: "reject_rate bad_files missing rebuild_rejects",
    75: "locked",
    130: "interrupted",
    143: "terminated",
}
PYTHON_NAMES = """ConfigError ExtractError InputError LockedError Pipeline SchemaError Summary Verbatim lookup run
    run_async apply apply_async"""


def missing(names, among):
    return sorted(set(names.split()).difference(among))


@pytest.mark.parametrize("words", COMMANDS)
def test_every_released_command_and_flag_still_exists(words):
    command = main
    for word in words.split():
        command = command.get_command(click.Context(command), word)
    assert missing(COMMANDS[words], [flag for parameter in command.params for flag in parameter.opts]) == []


@pytest.mark.parametrize("source", ['path = "input.csv"', 'url = "sqlite:///in.db"\nquery = "SELECT 1"'])
def test_every_released_pipeline_key_still_exists(project, source):
    pipeline = extract.Pipeline.load(project.write("every.toml", EVERY_PIPELINE_KEY.format(source=source)))
    assert (pipeline.source.keep, pipeline.model.price.cached_input, pipeline.run.audit_days) == (("day",), 0.5, 7)


def test_every_released_summary_key_still_exists(project):
    assert missing("records input_tokens output_tokens cost_usd", project.run("--dry-run")["estimate"]) == []
    assert missing(SUMMARY_KEYS, project.run()) == []
    assert missing(f"{SUMMARY_KEYS} exit_code as_dict", dir(extract.run(project.file))) == []


def test_every_released_key_of_status_and_eval_still_exists(project):
    project.run()
    assert missing("table rows stale pending dismissed rejects batches runs", project.status()) == []
    assert missing("failing failing_is_estimate accuracy models missing", project.status()) == []
    assert missing(RUN_KEYS, project.status()["runs"][0]) == []
    exported = json.loads(project.cli("export", project.file, "-o", "rows.csv", "--json").stdout)
    assert missing("table rows next_since other_tables", exported) == []
    gold = project.write("gold.jsonl", '{"text": "2 from Acme", "gold": {"vendor": "Acme", "qty": 2}}')
    assert missing(EVAL_KEYS, json.loads(project.cli("eval", project.file, "--gold", gold, "--json").stdout)) == []


@pytest.mark.parametrize("code", EXIT_CODES)
def test_every_released_stop_reason_keeps_its_exit_code(code):
    assert {StopReason(reason).exit_code for reason in EXIT_CODES[code].split()} == {code}


def test_every_released_python_name_and_argument_still_exists(project):
    assert missing(PYTHON_NAMES, [name for name in extract.__all__ if hasattr(extract, name)]) == []
    assert missing("path input model base_url database", inspect.signature(extract.Pipeline.load).parameters) == []
    assert missing("timeout retries concurrency", inspect.signature(extract.lookup).parameters) == []
    errors = (extract.ConfigError, extract.InputError, extract.LockedError, extract.SchemaError)
    assert all(issubclass(error, extract.ExtractError) for error in errors)
    flags = {"limit": 1, "dry_run": True, "refresh": True, "retry_rejected": True, "ids": ["a"], "batch": True}
    assert extract.run(pipeline=project.file, ray=None, **flags).estimate["records"] == 1
