"""Gold labels as `eval` needs them: each with the input that a run would send, and the rows that it should store."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

from extract.commands.chosen_records import all_records, ids_of_documents, named_records, record_of
from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, InputError
from extract.grounding import folded
from extract.records import Accepted, FieldPath, Input, JsonObject, Record, Rejected
from extract.schema.asking import Brief, as_rows
from extract.schema.validation import Labelled, gold_lines, label_in
from extract.text import counted, excerpt

log = logging.getLogger("extract")


class LabelledRow(NamedTuple):
    accepted: Accepted
    # The id of each match that is labelled, by its value's path.
    matches: Mapping[FieldPath, str | None]

    def value_at(self, path: FieldPath) -> Any:
        with suppress(LookupError, TypeError):
            return reduce(getitem, path, self.accepted.values)  # type: ignore[arg-type]
        return None


class Label(NamedTuple):
    input: Input
    rows: Sequence[LabelledRow] = ()

    @property
    def has_matches(self) -> bool:
        return any(row.matches for row in self.rows)


def read_labels(path: Path, pipeline: Pipeline, brief: Brief) -> list[Label]:
    """Read the labels of one table."""
    lines = list(gold_lines(path))
    named = take_missing_texts(lines, pipeline)
    labels = [label_in(line, origin, brief.schema, many=brief.many, matched=pipeline.match) for origin, line in lines]
    inputs = [named.get(label.origin) or Input(label.id, label.text) for label in labels]
    require_a_text(inputs, path)
    rows = expected_rows(labels, brief)
    if any(model.takes_images for model in pipeline.models):
        add_pages(pipeline, [input for input in inputs if input.text.strip() and not input.page_bounds])
    return list(map(Label, inputs, rows))


def take_missing_texts(lines: Sequence[tuple[str, JsonObject]], pipeline: Pipeline) -> dict[str, Input]:
    """Give each line that has only an id its text from the source. Return those inputs, by their line's origin."""
    lacking = {origin: line for origin, line in lines if "id" in line and "gold" in line and line.get("text") is None}
    try:
        inputs = _named_inputs(pipeline, [line["id"] for line in lacking.values()]) if lacking else {}
    except ConfigError as error:
        raise InputError(f"A gold label with no `text` takes it from the source, by its `id`. {error}") from None
    for line in lacking.values():
        line["text"] = inputs[line["id"]].text
    return {origin: inputs[line["id"]] for origin, line in lacking.items()}


def _named_inputs(pipeline: Pipeline, ids: Sequence[str]) -> dict[str, Input]:
    """Return the input of each record, or with `--kind` of each stored document too."""
    if pipeline.is_a_kind:
        from extract.commands.chosen_documents import as_divided, records_by_id

        records = records_by_id(pipeline.root, ids)
        inputs = {id: input for id, (_, input) in as_divided(pipeline.root, records).items()}
    else:
        records, inputs = {record.id: record for record in named_records(pipeline, ids)}, {}
    for id, record in records.items():
        if record.unreadable:
            raise ConfigError(f"It cannot read {record.unreadable}")
        if id == record.id:
            inputs[id] = Input.of(record)
        elif id not in inputs:
            raise ConfigError(f"{excerpt(id, 80)} is no stored document of today's source. Run the pipeline first.")
    return inputs


def require_a_text(inputs: Sequence[Input], path: Path) -> None:
    if not any(input.text.strip() for input in inputs):
        raise InputError(f"{path} has no labelled text. Add a line for each record to score.")


def add_pages(pipeline: Pipeline, inputs: Sequence[Input]) -> None:
    """Give each labelled text the pages of the source's document that has its id and its text, as a run would."""
    root = pipeline.root
    record_ids = {input.id: record_of(input.id) if pipeline.is_a_kind else input.id for input in inputs}
    documents, records = ids_of_documents(root, set(record_ids.values())), list[Record]()
    try:
        for record in all_records(root, documents.__contains__) if documents else ():
            if record.id in documents:
                records.append(record)
    except InputError as error:
        log.warning("%s", error)
    found = {(record.id, record.text): Input.of(record) for record in records}
    if pipeline.is_a_kind:
        from extract.commands.chosen_documents import as_divided

        by_id = {record.id: record for record in records}
        stored = as_divided(root, {id: by_id[own] for id, own in record_ids.items() if own in by_id})
        found |= {(input.id, input.text): input for _, input in stored.values()}
    for input in inputs:
        if same := found.get((input.id, input.text)):
            input.page_bounds, input.files = same.page_bounds, same.files
    if lacking := [one.id for one in inputs if record_ids[one.id] in documents and (one.id, one.text) not in found]:
        log.warning(
            "No picture goes with %s, first %s, since the source has no document with that id and text.",
            counted(len(lacking), "gold text"),
            excerpt(lacking[0], 80),
        )


def _warn_of_examples(labels: Sequence[Labelled], examples: Sequence[Labelled]) -> None:
    shown = {folded(example.text) for example in examples}
    if leaked := [label for label in labels if folded(label.text) in shown]:
        log.warning(
            "The score is too high: the worked examples give away the answer to %s, first %s. Keep the two apart.",
            counted(len(leaked), "gold text"),
            leaked[0].origin,
        )


def expected_rows(labels: Sequence[Labelled], brief: Brief) -> list[list[LabelledRow]]:
    """Return each label's rows as they would be stored, after the validators. One that fails them stays as typed."""
    _warn_of_examples(labels, brief.examples)
    misfits: dict[str, Rejected] = {}

    def as_stored(gold: JsonObject, origin: str) -> Accepted:
        if isinstance(verdict := brief.schema.validate(gold, None), Accepted):
            return Accepted(gold, verdict.values)
        misfits.setdefault(origin, verdict)
        return Accepted(gold, gold)

    def rows_of(label: Labelled) -> Iterator[LabelledRow]:
        matches = defaultdict[object, dict[FieldPath, str | None]](dict)
        for path, id in label.matches:
            matches[path[0] if brief.many else 0][path[1:] if brief.many else path] = id
        for position, row in enumerate(as_rows(label) if brief.many else [label]):
            if row.gold is not None:
                yield LabelledRow(as_stored(row.gold, row.origin), matches[position])

    expected = [list(rows_of(label)) for label in labels]
    if misfits:
        origin, verdict = next(iter(misfits.items()))
        log.warning(
            "No valid answer can match %s, first %s: %s. Correct the labels, or the score is too low.",
            counted(len(misfits), "gold label"),
            origin,
            verdict.message,
        )
    return expected
