"""Gold labels under `[kinds]`: each record's documents, with their kinds, their pages and perhaps their values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from extract.commands.evaluate.labels import Label, add_pages, expected_rows, require_a_text, take_missing_texts
from extract.config.pipeline import OTHER, Pipeline
from extract.errors import InputError
from extract.pages import Content, dump_pages
from extract.planning.dividing import Division, cut_out, page_count, pages_named
from extract.records import Input, JsonObject
from extract.schema.asking import Brief
from extract.schema.validation import Labelled, gold_lines, label_in
from extract.text import ATTACHMENT_START, counted, dump_json, excerpt, storable

_FORM = (
    'With [kinds], each line is {"id": "scan.pdf", "gold": [{"kind": "KIND", "pages": "1-2", "values": {field: '
    "value}}]}. To score labels that are each one document's values, give --kind."
)
# The keys under which a document may have its pages, and its values.
_ENDS, _RANGES, _HOLDERS = ["first_page", "last_page"], ["_pages", "pages", "page"], ["values", "gold", "fields"]
_RUN = re.compile(r"\s*(\d{1,9})\s*(?:(?:-|\u2013|to)\s*(\d{1,9})\s*)?")


@dataclass
class InboxLabel:
    """A record with its documents in order, but for those of no kind. One whose values are not given has None."""

    input: Input
    documents: dict[Division, Label | None]


def read_inbox_labels(path: Path, pipeline: Pipeline, briefs: Mapping[str, Brief]) -> list[InboxLabel]:
    """Read the labels of whole records. `briefs` are by kind."""
    lines = list(gold_lines(path, _FORM))
    listed = {origin: _documents_in(line, origin) for origin, line in lines}
    named = take_missing_texts(lines, pipeline)
    typed = {origin: _typed_input(line, origin) for origin, line in lines if origin not in named}
    inputs = named | typed
    require_a_text(list(inputs.values()), path)
    add_pages(pipeline, list(typed.values()))
    labels, with_values = [], {kind: list[tuple[InboxLabel, Division, Input, Labelled]]() for kind in briefs}
    for origin, documents in listed.items():
        input = inputs[origin]
        if not input.text.strip():
            raise InputError(f"{origin} has a blank `text`. Give its text, or only its `id`.")
        input = input if input.page_bounds else _with_pages(input)
        labels.append(label := InboxLabel(input, {}))
        for where, division, document in _divided(documents, origin, input, briefs):
            label.documents[division] = None
            if (values := _values_in(document, where)) is not ...:
                own = replace(cut_out(input, *division[1:]).input, id=f"{input.id}, {pages_named(division.numbers)}")
                kind, line = pipeline.kind(division.kind), {"id": own.id, "text": own.text, "gold": values}
                labelled = label_in(line, where, briefs[kind.table].schema, many=kind.many, matched=kind.match)
                with_values[kind.table].append((label, division, own, labelled))
    for name, found in with_values.items():
        rows = expected_rows([labelled for *_, labelled in found], briefs[name])
        for (label, division, own, _), own_rows in zip(found, rows, strict=True):
            label.documents[division] = Label(own, own_rows)
    return labels


def _documents_in(line: JsonObject, origin: str) -> list[JsonObject]:
    """Return a line's documents, each with the keys that are ours in lower case."""
    if "documents" in line:
        line.setdefault("gold", line["documents"])
    gold = line.get("gold", ...)
    if isinstance(gold, dict):
        gold = gold["documents"] if gold.keys() == {"documents"} else [gold]
    if not (gold is None or (isinstance(gold, list) and all(isinstance(document, dict) for document in gold))):
        raise InputError(f"{origin} has no list of documents as its `gold`. {_FORM}")
    ours = ("kind", *_ENDS, *_RANGES, *_HOLDERS)
    return [{key.lower() if key.lower() in ours else key: value for key, value in one.items()} for one in gold or ()]


def _typed_input(line: JsonObject, origin: str) -> Input:
    if not isinstance(line.get("text"), str):
        raise InputError(f"{origin} lacks a `text`, or the `id` of a record of the source. {_FORM}")
    return Input(line["id"], storable(line["text"]))


def _with_pages(input: Input) -> Input:
    """Give a text the pages of a document, in which each attachment's line begins another."""
    pieces = re.split(f"(?m)(^{re.escape(ATTACHMENT_START)}.* ---\n)", input.text)
    content = Content.joined(piece if at % 2 else Content.plain(piece) for at, piece in enumerate(pieces))
    return replace(input, page_bounds=dump_pages(content.pages))


def _divided(
    documents: list[JsonObject], origin: str, input: Input, briefs: Mapping[str, Brief]
) -> list[tuple[str, Division, JsonObject]]:
    """Take the kind and the pages out of each document. Return those that have a kind, with where they stand."""
    kinds, pages, found = {kind.casefold(): kind for kind in (*briefs, OTHER)}, page_count(input), []
    for number, document in enumerate(documents, 1):
        where = f"{origin}, document {number}"
        if "kind" not in document:
            raise InputError(f"{where} has no `kind`. {_FORM}")
        if not (kind := kinds.get(str(typed := document.pop("kind") or OTHER).strip().casefold())):
            known = ", ".join(kinds.values())
            raise InputError(f"{where}: {excerpt(dump_json(typed), 60)} is no kind. The kinds are: {known}.")
        division = Division(kind, *_take_pages(document, where, pages if len(documents) == 1 else None))
        if division.last_page > pages:
            raise InputError(
                f"{where} has page {division.last_page}, but its record has only {counted(pages, 'page')}. "
                "A mail's body is page 1. In a `text`, put a form feed (\\f) between pages."
            )
        found.append((where, division, document))
    found.sort(key=lambda one: one[1].first_page)
    for (_, before, _), (where, division, _) in pairwise(found):
        if division.first_page <= before.last_page:
            raise InputError(f"{where} shares page {division.first_page} with another. Give each page to one.")
    return [one for one in found if one[1].kind != OTHER]


def _take_pages(document: JsonObject, where: str, whole: int | None) -> tuple[int, int]:
    """Return a document's first and last page. One that is alone and names none has all `whole` pages."""
    keys = [key for key in _ENDS if key in document] or [key for key in _RANGES if key in document][:1]
    if not keys and whole:
        return 1, whole
    given = [document.pop(key) for key in keys]
    listed = given[0] if len(given) == 1 and isinstance(given[0], list) else given
    # Two numbers are its ends, as in [3, 5]. In a text, "3, 5" are two pages.
    typed = ("-" if len(listed) == 2 else ",").join(map(str, listed))
    runs = [
        (int(run[1]), int(run[2] or run[1])) if (run := _RUN.fullmatch(one)) else (0, 0) for one in typed.split(",")
    ]
    if not all(0 < first <= last for first, last in runs) or any(
        one[1] + 1 != after[0] for one, after in pairwise(runs)
    ):
        raise InputError(f'{where} needs its pages, from 1 and with no gap, such as "pages": "3-4". {_FORM}')
    return runs[0][0], runs[-1][1]


def _values_in(document: JsonObject, where: str) -> Any:
    """Return what is left of a document, which is its values or one key that holds them, or else `...`."""
    holders = [key for key in _HOLDERS if isinstance(document.get(key, ...), dict | list | None)]
    if not holders:
        return document or ...
    values = document.pop(holders[0])
    if document and not isinstance(values, dict):
        raise InputError(f"{where}: `{next(iter(document))}` belongs in its `{holders[0]}`. {_FORM}")
    return values | document if document else values
