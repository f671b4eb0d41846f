"""What `extract schema check` prints."""

from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from extract.backends.chat.prompt import system_prompt
from extract.backends.http.wire import Mode
from extract.cli import formatting
from extract.records import JsonObject
from extract.schema.asking import ANTHROPIC, LOOSE, OPENAI, Brief, answer_schema, in_dialect, obstacles, unenforced
from extract.schema.layout import BOOKKEEPING, Column, fitted_name
from extract.schema.validation import Schema
from extract.text import counted, dump_json

_WIDTH = 100
_DIALECTS = {"OpenAI and compatible": OPENAI, "Anthropic": ANTHROPIC}


def outline(brief: Brief, table: str, keep: Sequence[str]) -> str:
    schema = brief.schema
    fields = counted(len(schema.shape.fields), "field")
    sections = [
        f"`{schema.name}` in {formatting.place(str(schema.path))} is valid: {fields}.",
        *_tables(schema, table, keep),
        f"The model is told\n{indent(_wrapped(system_prompt(brief, Mode.TOOL)), '  ')}",
        _function(f"It answers by calling `{schema.name}` with", answer_schema(schema, LOOSE)),
        *(
            _function(
                f"It may look up `{each.name}` ({each.description or 'no docstring'}) with",
                in_dialect(each.parameters, LOOSE),
            )
            for each in schema.lookups.values()
        ),
        "\n".join(["Strict mode", *_strictness(schema)]),
    ]
    return "\n\n".join(sections)


def _tables(schema: Schema, table: str, keep: Sequence[str]) -> Iterator[str]:
    kept = [(fitted_name(name), "text", "from the source") for name in keep]
    yield _table(f"Table {table}", [*map(_row, schema.layout.columns), *kept], BOOKKEEPING)
    for child in schema.layout.children:
        yield _table(f"Child table {child.table(table)}", [*map(_row, child.columns)], ("_id", "_position"))


def _row(column: Column) -> tuple[str, str, str]:
    return column.name, column.kind, "" if column.nullable else "never null"


def _table(title: str, rows: Sequence[Sequence[str]], bookkeeping: Sequence[str]) -> str:
    return f"{title}\n{formatting.table(['column', 'type', ''], rows, widest=64)}\n  and {', '.join(bookkeeping)}"


def _wrapped(text: str) -> str:
    return "\n".join(fill(line, _WIDTH, break_long_words=False) for line in text.splitlines())


def _function(title: str, parameters: JsonObject) -> str:
    """One line for each parameter and definition."""
    required = parameters.get("required", ())
    lines = [
        f"  {key}{'' if key in required else ' (may be left out)'}: {dump_json(member)}"
        for key, member in parameters.get("properties", {}).items()
    ]
    lines += [f"  $defs/{name}: {dump_json(body)}" for name, body in parameters.get("$defs", {}).items()]
    return "\n".join([title, *(lines or ["  no arguments"])])


def _strictness(schema: Schema) -> Iterator[str]:
    for vendor, dialect in _DIALECTS.items():
        if reasons := obstacles(schema.document, dialect):
            yield f"  {vendor}: not possible, so the function is sent without it."
            yield from (f"    {reason}" for reason in reasons)
        elif rules := unenforced(schema.shape, dialect):
            yield f"  {vendor}: possible. These rules are only described to the model:"
            yield from (f"    `{name}`: {', '.join(keywords)}" for name, keywords in rules.items())
        else:
            yield f"  {vendor}: possible."
    yield "  Every answer is validated against the whole schema either way."
