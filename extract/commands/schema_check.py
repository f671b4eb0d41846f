"""`extract schema check`: a schema's tables and prompt, and the stored rows that fail it."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import fill, indent

from extract import console
from extract.backends.chat import system_prompt
from extract.backends.http import Mode
from extract.config.pipeline import Pipeline
from extract.console import say
from extract.errors import ConfigError, ExtractError
from extract.kinds import briefs_of
from extract.records import JsonObject, Rejected, dotted
from extract.schema.asking import ANTHROPIC, LOOSE, OPENAI, Brief, answer_schema, in_subset, obstacles, unenforced
from extract.schema.layout import BOOKKEEPING, Child, TableLayout, fitted_name, origin_columns
from extract.schema.loaders import load_schema
from extract.schema.validation import Schema
from extract.store.db import NeverRun, State, chunks, open_store
from extract.store.schemas import describe_failure, rechecked_rows, take_baseline
from extract.tasks import WHOLE
from extract.text import counted, dump_json

log = logging.getLogger("extract")
_WIDTH = 100
_SUBSETS = {"OpenAI and compatible": OPENAI, "Anthropic": ANTHROPIC}
# After a new required field every row fails, which a few of them show well enough.
_STALE_ROWS_LISTED = 20
_IDS_IN_A_COMMAND = 500


def check(file: str, kind: str | None, database: str | None) -> None:
    if Path(file).suffix.lower() == ".toml":
        pipeline = Pipeline.load(file, database=database)
        _check_pipeline(pipeline.one_table(kind) if kind else pipeline, file)
        return
    if database or kind:
        flag = "--database" if database else "--kind"
        raise ConfigError(f"{flag} goes with a pipeline file. Give that file, or leave the flag out.")
    loaded = load_schema(file)
    loaded.layout.check_names(())
    say(_outline(Brief(loaded), None))


def _check_pipeline(pipeline: Pipeline, file: str) -> None:
    briefs = briefs_of(pipeline)
    if pipeline.kinds:
        say("\n\n".join(["Each record is first divided into documents.", *_question(briefs[pipeline.table])]))
    for own in pipeline.tables:
        say(f"\n[kinds.{own.table}]\n" * bool(pipeline.kinds) + _outline(briefs[own.table], own))
        try:
            say(_failing_rows(own, briefs[own.table], file))
        except NeverRun:
            pass
        except ExtractError as error:
            # The schema itself is fine, and is often checked where the database is out of reach.
            log.warning("The stored rows were not checked. %s", error)


def _question(brief: Brief) -> list[str]:
    asked = brief.asking(WHOLE)
    prompt = (fill(line, _WIDTH, break_long_words=False) for line in system_prompt(asked, Mode.TOOL).splitlines())
    return [
        "The model is told\n" + indent("\n".join(prompt), "  "),
        _function(f"It answers by calling `{brief.schema.name}` with", answer_schema(asked.schema, LOOSE)),
    ]


def _outline(brief: Brief, pipeline: Pipeline | None) -> str:
    schema = brief.schema
    fields = counted(len(schema.shape.fields), "field")
    sections = [
        f"`{schema.name}` in {console.place(str(schema.path))} is valid: {fields}.",
        *_tables(schema, pipeline),
        *_question(brief),
    ]
    for lookup in schema.lookups.values():
        title = f"It may look up `{lookup.name}` ({lookup.description or 'no docstring'}) with"
        sections.append(_function(title, in_subset(lookup.parameters, LOOSE)))
    sections.append("\n".join(["Strict mode", *_strictness(brief.asking(WHOLE).schema)]))
    return "\n\n".join(sections)


def _tables(schema: Schema, pipeline: Pipeline | None) -> Iterator[str]:
    table, keep = (pipeline.table, pipeline.source.keep) if pipeline else ("<table>", ())
    kept = [(fitted_name(name), "text", "from the source") for name in keep]
    origin = origin_columns(many=pipeline.many, is_a_kind=pipeline.is_a_kind) if pipeline else ()
    own = [*BOOKKEEPING, *origin]
    yield _table(f"Table {table}", [*_columns(schema.layout, None), *kept], own)
    for child in schema.layout.children:
        yield _table(f"Child table {child.table(table)}", [*_columns(schema.layout, child)], ("_id", "_position"))


def _columns(layout: TableLayout, child: Child | None) -> Iterator[tuple[str, str, str]]:
    for column in (child or layout).columns:
        yield column.name, column.kind, "" if column.nullable else "never null"
    for path, name in layout.match_columns(child).items():
        yield name, "text", f"the id of the match for {dotted(path)}"


def _table(title: str, rows: Sequence[Sequence[str]], bookkeeping: Sequence[str]) -> str:
    return f"{title}\n{console.table(['column', 'type', ''], rows, widest=64)}\n  and {', '.join(bookkeeping)}"


def _function(title: str, parameters: JsonObject) -> str:
    """Return the title, and one line for each parameter and definition."""
    required = parameters.get("required", ())
    lines = [
        f"  {key}{'' if key in required else ' (may be left out)'}: {dump_json(member)}"
        for key, member in parameters.get("properties", {}).items()
    ]
    lines += [f"  $defs/{name}: {dump_json(body)}" for name, body in parameters.get("$defs", {}).items()]
    return "\n".join([title, *(lines or ["  no arguments"])])


def _strictness(schema: Schema) -> Iterator[str]:
    for vendor, subset in _SUBSETS.items():
        if reasons := obstacles(schema.document, subset):
            yield f"  {vendor}: not possible, so the function is sent without it."
            yield from (f"    {reason}" for reason in reasons)
        elif rules := unenforced(schema.shape, subset):
            yield f"  {vendor}: possible. These rules are only described to the model:"
            yield from (f"    `{name}`: {', '.join(keywords)}" for name, keywords in rules.items())
        else:
            yield f"  {vendor}: possible."
    yield "  Every answer is validated against the whole schema either way."


def _failing_rows(pipeline: Pipeline, brief: Brief, file: str) -> str:
    checked = failed = stale = 0
    lines, ids, kind = [], [], ("--kind", pipeline.table) * pipeline.is_a_kind
    with open_store(pipeline, "read") as store:
        take_baseline(store, brief)
        for entry, row, verdict in (found for page in rechecked_rows(store, brief.schema) for found in page):
            checked += 1
            if not isinstance(verdict, Rejected):
                continue
            is_stale = entry.fingerprint != brief.fingerprint or entry.row_hash != entry.text_hash
            failed, stale = failed + 1, stale + is_stale
            if not is_stale or stale <= _STALE_ROWS_LISTED:
                lines.append(f"  {describe_failure(row.id, verdict)}")
                # A pending record cannot be reviewed, and the next run replaces its row.
                ids += [row.id] * (entry.state not in (State.PENDING, State.UNLISTED))
    if stale > _STALE_ROWS_LISTED:
        refresh = console.command("run", file, "--refresh")
        lines.append(f"  And {counted(stale - _STALE_ROWS_LISTED, 'more stale row')}. To redo stale rows: {refresh}")
    for number, some in enumerate(chunks(ids, _IDS_IN_A_COMMAND), 1):
        named = (word for id in some for word in ("--id", id))
        export = console.command("rejects", "export", file, *kind, "-o", f"failing-{number}.csv", *named)
        lines.append(f"To review them: {export}")
    return "\n".join([f"\nStored rows that fail validation today: {failed:,} of {checked:,}", *lines])
