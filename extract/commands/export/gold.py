"""`export --gold`: writing what people have checked as gold labels."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, cast

from extract.config.pipeline import Pipeline
from extract.console import command, say
from extract.errors import ConfigError
from extract.files import written_whole
from extract.records import JsonObject, Rejected
from extract.schema.asking import ITEMS, Brief
from extract.store.db import How, Store, chunks, open_store, readers_of
from extract.store.review import LeftOut, checked_labels, reviewed_among
from extract.store.rows import Tie, forgotten_among, run_for_since, ties_of
from extract.store.schemas import Versions
from extract.text import counted, dump_json, excerpt, storable


def export_gold(pipeline: Pipeline, output: str, pipeline_file: str, since: str | None) -> None:
    if (target := Path(output)).suffix.lower() != ".jsonl":
        raise ConfigError(f"Gold labels are JSON Lines. End the name {target.name} with .jsonl.")
    brief, labels, left_out = Brief.load(pipeline), 0, Counter[LeftOut]()
    # The ids of the labels that fail `Verbatim`. A person's value need not be in the text, but an example's must.
    not_verbatim: list[str] = []
    with (
        open_store(pipeline, "read") as store,
        written_whole(target, readers_of(store)) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        Versions(store, brief).warn_of_gone_fields()
        _check_no_label_is_lost(target, store)
        checked_after = run_for_since(store, since).started_at if since else None
        for label in checked_labels(store, brief, left_out, checked_after):
            gold = _with_matches(label.gold, ties_of(store, [label.id])[label.id]) if store.match else label.gold
            file.write(dump_json({"id": label.id, "text": label.text, "gold": gold}) + "\n")
            labels += 1
            rows = [] if label.gold is None else label.gold[ITEMS] if brief.many else [label.gold]
            if any(isinstance(brief.schema.validate(row, label.text), Rejected) for row in rows):
                not_verbatim.append(label.id)
    say(f"Wrote {counted(labels, 'gold label')} of `{pipeline.table}` to {output}.")
    for why, number in left_out.items():
        say(f"Left out {counted(number, 'record')} {why.value}. Review again with `extract rejects export --id`.")
    if not_verbatim:
        ids = excerpt(", ".join(not_verbatim), 200)
        say(
            f"In {counted(len(not_verbatim), 'label')}, a `Verbatim` value is not in the text: {ids}. "
            "Take those out before you use the file as `examples`."
        )
    if not (labels or left_out or since):
        words = (
            "rejects",
            "export",
            pipeline_file,
            *("--kind", pipeline.table) * pipeline.is_a_kind,
            "-o",
            "sample.csv",
            "--sample",
            "50",
        )
        say(f"Nobody has checked a row yet. Start with: {command(*words)}")


def _with_matches(gold: JsonObject | None, ties: Iterable[Tie]) -> JsonObject | None:
    """Return a label with each match that a person has chosen or confirmed, beside the value that it is for."""
    gold = deepcopy(gold)
    for tie in ties:
        *steps, name = tie.path
        # A refresh may have given the row other values than the label has.
        with suppress(LookupError, TypeError):
            holder = reduce(getitem, steps, cast(Any, gold))
            if tie.how in (How.PERSON, How.CONFIRMED) and str(holder[name]).split() == tie.value.split():
                holder[f"{name}_match"] = tie.entry_id
    return gold


def _check_no_label_is_lost(target: Path, store: Store) -> None:
    """Refuse to overwrite labels that someone wrote. An earlier export may be replaced."""
    for ids in chunks(_ids_of_labels(target) if target.is_file() else ()):
        ours = reviewed_among(store, ids) | forgotten_among(store, ids)
        if others := [id for id in ids if id not in ours]:
            raise ConfigError(
                f"{target} was not overwritten: its label {excerpt(others[0], 80)} is from no review of "
                f"`{store.table}`. Give -o another name."
            )


def _ids_of_labels(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            with suppress(ValueError, RecursionError):
                if isinstance(label := json.loads(line), dict) and "gold" in label:
                    yield storable(str(label.get("id", f"on line {number}")))
