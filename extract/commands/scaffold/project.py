"""`extract schema new`: a schema file and its pipeline file, in the current folder."""

import json
import os
import re
from pathlib import Path

from extract import console
from extract.commands.scaffold import draft, python
from extract.commands.scaffold.draft import Draft, TopField
from extract.config.pipeline import STARTER_MODEL, ModelSettings, RunSettings
from extract.config.secrets import holds_a_credential
from extract.console import say
from extract.errors import ConfigError, RunStopped, StopReason
from extract.records import Accepted
from extract.schema.asking import Brief
from extract.schema.loaders import load_schema
from extract.stop_signal import StopSignal, stopping_on_signals
from extract.tasks import Deferred, Job
from extract.text import storable

HOSTED_MODEL = "gpt-6-luna"
_DRAFT_TOKENS = 16_000
_INSTRUCTIONS = (
    "Here you design a schema, so names, types and descriptions are yours to write. Include each field that the "
    "record asks for, under its own name if it has one. If it names only a kind of document, choose the few fields "
    "that matter most."
)
_STARTER_FIELDS = [
    TopField(name="subject", type="text", optional=False, description="What the text is about, in a few words"),
    TopField(name="person", type="text", verbatim=True, description="The full name of the main person in it"),
    TopField(name="date", type="date", description="The main date that it gives"),
    TopField(name="amount", type="decimal", description="The main sum of money that it gives"),
    TopField(name="tone", type="choice", choices=["positive", "neutral", "negative"], description=""),
]
_PIPELINE = """\
# Paths are relative to this file.
schema = "../schemas/{name}.py"
table = "{table}"
database = "../extract.db"  # or "postgresql://user:${{PASSWORD}}@host/name"
# instructions = "Anything that the model should know beyond the schema's descriptions."
# Worked examples, which a `local:` model needs. Each line is {{"text": "...", "gold": {{"field": value}}}}.
# examples = "{name}-examples.jsonl"

[source]
# A table (.csv, .jsonl, .parquet, .xlsx), a folder of documents (.txt, .eml, .pdf, .docx), a glob, or an s3:// URL.
path = "../data/{name}.csv"
# id = "id"                 # the column that identifies a record
# text = "text"             # the column, or a list of columns, to extract from
# keep = ["received_at"]    # columns to copy into the row

[model]
name = {model}
{base_url}
"""


def new(name: str, describe: str | None, model: str | None, base_url: str | None) -> None:
    # Where no model is named, it is a hosted one if that can be reached, or else the one that needs no set-up.
    reachable = base_url or os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")
    settings = ModelSettings(name=model or (HOSTED_MODEL if reachable else STARTER_MODEL), base_url=base_url or None)
    scaffold = _Scaffold(name, settings)
    if describe is None:
        scaffold.write(Draft(description="The main facts of a text.", fields=_STARTER_FIELDS))
    elif not describe.strip():
        raise ConfigError('--describe is empty. Say what to extract, such as "vendor, date and total of a receipt".')
    elif settings.is_local and not model:
        raise ConfigError("--describe needs a capable model. Give --model and --base-url, or set OPENAI_API_KEY.")
    else:
        with stopping_on_signals() as stop_signal:
            scaffold.write(_drafted(describe, settings, stop_signal))
    schema_file, pipeline_file = str(scaffold.schema_file), str(scaffold.pipeline_file)
    say(f"  created  {schema_file}\n  created  {pipeline_file}, for the model {settings.name}\n\nNext:")
    needs_examples = (
        f"Write four or more worked examples, and set `examples` in {pipeline_file}.\n"
        "     This model is small, and often finds nothing without them."
    )
    steps = [
        f"{'Read the drafted' if describe else 'Write your'} fields in {schema_file}.",
        f"Point `path` in {pipeline_file} at your records.",
        *[needs_examples] * settings.is_local,
        console.command("schema", "check", schema_file),
        console.command("try", pipeline_file),
        console.command("run", pipeline_file),
    ]
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")


class _Scaffold:
    """The two files of a new schema. Making one checks that they can be written."""

    def __init__(self, name: str, model: ModelSettings) -> None:
        self.name, self.model = name, model
        self.table = name.lower().replace("-", "_")
        self.schema_file, self.pipeline_file = Path("schemas", f"{name}.py"), Path("pipelines", f"{name}.toml")
        if not re.fullmatch(r"[^\W\d_][\w-]*", self.name) or len(self.name.encode()) > 63:
            raise ConfigError(
                f"`{self.name}` cannot name a schema. Give a short word with no folder or extension, such as invoices."
            )
        if self.table.startswith(("extract_", "sqlite_")):
            raise ConfigError(f"`{self.name}` starts with a prefix that is reserved for tables. Choose another name.")
        if self.model.base_url and holds_a_credential(self.model.base_url):
            raise ConfigError("--base-url holds a secret, which no file should. Write it as '${NAME}', and export it.")
        for file in (self.schema_file, self.pipeline_file):
            if os.path.lexists(file):
                raise ConfigError(f"{file} exists, and nothing was written. Choose another name, or remove it.")

    def write(self, fields: Draft) -> None:
        """Write both files, or neither."""
        code = python.render(self.name, fields)
        load_schema(str(self.schema_file), code.encode()).layout.check_names(())
        written: list[Path] = []
        try:
            for file, content in ((self.schema_file, code), (self.pipeline_file, self._pipeline())):
                file.parent.mkdir(exist_ok=True)
                with file.open("x", encoding="utf-8") as opened:
                    written.append(file)
                    opened.write(content)
        except OSError as error:
            for created in written:
                created.unlink()
            raise ConfigError(f"Cannot write {file}: {error.strerror}. Run this in your project's folder.") from None

    def _pipeline(self) -> str:
        url = self.model.base_url
        base_url = f"base_url = {_toml(url)}" if url else '# base_url = "http://localhost:11434/v1"  # any endpoint'
        return _PIPELINE.format(name=self.name, table=self.table, model=_toml(self.model.name), base_url=base_url)


def _drafted(description: str, model: ModelSettings, stop_signal: StopSignal) -> Draft:
    """Ask the model for the fields. Its answer is data, validated like any other."""
    from extract.runner.model_chain import ModelChain
    from extract.runner.trial import extract_all

    brief = Brief(load_schema(f"{draft.__file__}:Draft"), _INSTRUCTIONS)
    roomy = model if model.is_local else model.model_copy(update={"max_output_tokens": _DRAFT_TOKENS})
    models = ModelChain(brief, [roomy], RunSettings(), stop_signal)
    (outcome,) = extract_all(models, [Job.of("description", storable(description))])
    if isinstance(result := outcome.result, Accepted):
        return Draft.model_validate(result.values)
    if stop_signal.stop:
        raise RunStopped(stop_signal.stop.stop_reason, f"Nothing was written. {stop_signal.stop}")
    cause = result.failure if isinstance(result, Deferred) else "; ".join(map(str, result.problems[:5]))
    raise RunStopped(
        StopReason.PROVIDER,
        f"{model.name} drafted no schema, and nothing was written: {(cause or 'no reply').rstrip('.')}. "
        "Name the fields in --describe, or try another --model.",
    )


def _toml(text: str) -> str:
    return json.dumps(storable(text), ensure_ascii=False)
