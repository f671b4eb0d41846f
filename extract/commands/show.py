"""`extract show`: all that is stored about one record, or about one of its documents or items."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from textwrap import indent
from typing import Any

from extract.config.pipeline import OTHER, Pipeline
from extract.console import command, dollars, say, shown, table
from extract.errors import ConfigError
from extract.files import written_whole
from extract.page_images import images_named
from extract.pages import Page, page_number_at, pages_of, with_page_numbers
from extract.records import Part, dotted, load_unread
from extract.sources.reading import is_plain_text, limits
from extract.store.db import How, State, Store, load_problems, open_store, readers_of
from extract.store.inputs import Original, kept_file, original_of
from extract.store.queries import RecordHistory, store_with
from extract.store.rows import Evidence, Filed, own_id, path_of, require_known, review_key, span_of
from extract.tasks import Scope
from extract.text import counted, excerpt, parse_json, printable

_QUOTE_WIDTH = 80
_STATES_OF_ITEMS = {
    State.UNLISTED: "from an earlier text, until the new text's list is answered",
    State.GONE: "gone, since the record no longer has it",
}
_HOW_MATCHED = {
    How.EQUAL: "its name is equal, so no model was asked",
    How.MODEL: "chosen by the model",
    How.PERSON: "chosen by a person",
    How.CONFIRMED: "confirmed by a person",
    How.NONE: "the model chose no candidate",
    How.WAITING: "the model is yet to answer",
    How.FAILED: "no model gave a usable answer",
}


def show(pipeline_file: str, id: str, original: str | None, kind: str | None, database: str | None) -> None:
    pipeline = Pipeline.load(pipeline_file, database=database, kind=kind)
    if original and os.path.lexists(original):
        raise ConfigError(f"{original} exists, and was not written. Give --original another name.")
    with open_store(pipeline, "read") as opened:
        store = store_with(opened, pipeline, id) if pipeline.kinds else opened
        if original:
            _write_original(*store.holder_of(require_known(store, [id])[id].record_id), Path(original))
            return
        described = _describe(RecordHistory(store, id), pipeline_file)
    say(described)


def _write_original(store: Store, record_id: str, target: Path) -> None:
    original = original_of(store, record_id)
    if not (original and (content := kept_file(store, record_id, original.file_hash))):
        raise ConfigError(f"The original of {printable(record_id)} is {_not_kept(original)} Take it from the source.")
    with written_whole(target, readers_of(store)) as draft:
        draft.write_bytes(content)
    say(f"Wrote {target}, a {original.ending} file of {counted(len(content), 'byte')}.")


def _about_the_original(store: Store, entry: Any, pipeline_file: str) -> str | None:
    original = original_of(store, entry.record_id)
    if original and original.size:
        how = command("show", pipeline_file, entry.record_id, "--original", f"original{original.ending}")
        return f"Kept, {counted(original.size, 'byte')}. To get it: {how}"
    is_a_document = ":" in (entry.raw_text or "") and not is_plain_text(entry.file_name or entry.record_id)
    return f"It is {_not_kept(original)}" if original or is_a_document else None


def _not_kept(original: Original | None) -> str:
    if original:
        return f"not kept, since it is empty or over {limits.ORIGINAL_BYTES:,} bytes."
    return "not kept. A run keeps that of a document or a mail while its record is pending or under review."


def _describe(history: RecordHistory, pipeline_file: str) -> str:
    store, entry, record = history.store, history.entry, history.record
    pages = pages_of(entry.text, entry.page_bounds)
    # Neither is set where the record's id names its file.
    file = record.file_address or record.file_name
    attempts = (
        _attempt(number, attempt, history.parts, entry.text, pages)
        for number, attempt in enumerate(history.attempts, 1)
    )
    of_its_list = (
        _attempt(number, attempt, [], entry.text, pages, has_others=True)
        for number, attempt in enumerate(history.list_attempts, 1)
    )
    sections = {
        "File": file and file + " (no longer there)" * bool(record.file_has_left),
        "Original": _about_the_original(store.root, record, pipeline_file),
        **_documents(history, pipeline_file),
        **_text(history),
        "Not read": "\n".join(unread.message for unread in load_unread(entry.unread)),
        "Parts": _parts(history),
        "Items": history.items and table(["id", "state", "in the text"], list(map(_listed, history.items)), 100),
        **_rows(history),
        "Matches": "\n".join(_matches(history)) if history.ties else "",
        "Last answer": history.rejects[-1].answer if entry.item and history.rejects and not entry.row_hash else "",
        "Earlier values": "\n".join(_earlier_values(replaced, entry) for replaced in history.replaced),
        "Corrections": "\n".join(_correction(correction, entry.text_hash) for correction in history.corrections),
        "Review": "\n".join(map(_reject, history.rejects)),
        "Attempts for its record's list": "\n".join(of_its_list),
        "Attempts": "\n".join(attempts),
        "Prompt of the last reply": history.prompt,
    }
    parts = [f"{title}\n{indent(body, '  ')}" for title, body in sections.items() if body]
    return "\n\n".join([_heading(history), *parts])


def _heading(history: RecordHistory) -> str:
    store, entry = history.store, history.entry
    whole = "document" if store.is_a_kind else "record"
    name = f"{whole.title()} {entry.record_id} of"
    if entry.item:
        name = f"Item {entry.row_id} of the {whole} {entry.record_id} in"
    state = _state(store, entry.state) + ", in a submitted batch" * history.tasks.is_sent
    state += ", and waits for a match" * any(tie.how is How.WAITING for tie in history.ties)
    if history.items:
        states = Counter(item.state for item in history.items).most_common()
        state = f"its list is {state}. Items: {', '.join(f'{number:,} {state}' for state, number in states)}"
    if left := history.missing:
        state += f". Missing from the source since {shown(left.since)}" + ", so it has no row" * left.is_deleted
    failure = f"\nLast failure: {history.tasks.last_failure}" if history.tasks.last_failure else ""
    return f"{name} `{store.name}`: {state}{failure}"


def _state(store: Store, state: State) -> str:
    if state == State.ACCEPTED and not store.has_a_table:
        return "kept, with no row" if store.is_a_kind else "divided"
    return _STATES_OF_ITEMS.get(state, state)


def _documents(history: RecordHistory, pipeline_file: str) -> dict[str, str]:
    """Return how a record was divided, or where a document comes from."""
    store, entry = history.store, history.entry
    # While a changed record waits, its documents are still those of its earlier text.
    earlier = " of an earlier text" * any(filed.text_hash != history.record.text_hash for filed in history.documents)
    if not store.is_a_kind:
        rows = [
            [filed.id, filed.kind, filed.pages, "kept" if filed.kind == OTHER else state, _chooser(filed)]
            for filed, state in history.documents.items()
        ]
        return {f"Documents{earlier}": table(["id", "kind", "pages", "state", "chosen by"], rows, 200) if rows else ""}
    lines = [f"Record  {entry.cut_from}", f"Pages   {entry.page_range}{earlier}"]
    filed = next((filed for filed in history.documents if filed.id == entry.record_id), None)
    lines.append(f"Kind    {filed.kind}, chosen by {_chooser(filed)}" if filed else "Its record no longer has it.")
    if filed and filed.kind == OTHER:
        lines.append("To give it a kind, set its `_kind`, and `_action` to accept, between these two commands:")
        lines.append("  " + command("rejects", "export", pipeline_file, "-o", "review.csv", "--id", filed.id))
        lines.append("  " + command("rejects", "import", pipeline_file, "review.csv"))
    return {"Origin": "\n".join(lines)}


def _chooser(filed: Filed) -> str:
    return "a person" if filed.is_a_persons else "the model"


def _text(history: RecordHistory) -> dict[str, str]:
    entry, pages = history.entry, pages_of(history.entry.text, history.entry.page_bounds)
    if not entry.item:
        return {"Text": with_page_numbers(entry.text, pages)}
    if not history.span:
        whole = own_id(history.store, entry.record_id) if history.store.is_a_kind else entry.record_id
        return {"Its lines": f"Not known in the record's text. To see all of that, show {whole}."}
    start, end = history.span
    page = f", on page {number}" if (number := page_number_at(pages, start)) else ""
    return {f"Its lines (characters {start + 1:,} to {end:,}{page})": entry.text[start:end]}


def _listed(item: Any) -> list[str]:
    span = span_of(item)
    return [item.row_id, item.state, item.text[slice(*span)] if span else ""]


def _earlier_values(replaced: Any, entry: Any) -> str:
    values = parse_json(replaced.earlier_values)
    width = max(map(len, values), default=0)
    lines = (f"  {path:<{width}}  {shown(value)}" for path, value in values.items())
    cause = "they were replaced or removed" if entry.item else "a changed text replaced them"
    return "\n".join([f"Until {cause} at {shown(replaced.at)}:", *lines])


def _parts(history: RecordHistory) -> str:
    text = history.entry.text
    return "\n".join(
        f'Part {number}: {_characters(part)}, from "{excerpt(text[part.new_from : part.end], 50)}"'
        for number, part in enumerate(history.parts, 1)
    )


def _characters(part: Part) -> str:
    return f"characters {part.start + 1:,} to {part.end:,}"


def _about(scope: Scope, parts: list[Part]) -> str:
    about = [f"to fill {dotted(*scope.fill)}"] if scope.fill else []
    if scope.pages:
        about.append("for pages {} to {}".format(*scope.pages))
    elif part := scope.part:
        about.append(f"for part {parts.index(part) + 1}" if part in parts else f"for {_characters(part)}")
    if scope.stretches:
        purpose = "to learn whether an item repeats" if scope.is_about_repeats else "for items that may be missing"
        about.append(f"{purpose}, in {counted(len(scope.stretches), 'passage')}")
    if scope.choices:
        about.append(f"to choose {dotted(*scope.choices)}")
    if scope.shared:
        about.append(f"its share of a request for {scope.shared} records")
    return "".join(f", {clause}" for clause in about)


def _rows(history: RecordHistory) -> dict[str, str]:
    # A row from before a correction's text does not hold that correction.
    of_values = (made for made in history.corrections if not made.matched)
    applied = [made for made in of_values if made.current and made.text_hash == history.entry.row_hash]
    sections = {}
    for name, rows in history.rows.items():
        if rows and "_position" in rows[0]:
            header = list(rows[0])[1:]
            title = f"Rows in `{name}`{_set_by_a_person(name.removeprefix(f'{history.entry.table_name}__'), applied)}"
            sections[title] = table(header, [line for row in rows for line in _item(history, name, row, header)])
        elif rows:
            width = max(map(len, rows[0]))
            sections["Row"] = "\n".join(
                f"{key:<{width}}  {shown(value)}{_set_by_a_person(key, applied)}"
                + _sources(history.evidence.get((name, None, key), []), isinstance(value, dict | list), width)
                for key, value in rows[0].items()
            )
    return sections


def _matches(history: RecordHistory) -> Iterator[str]:
    from extract.matching import KEYS, candidates_of

    candidates = candidates_of(history.store, history.ties)
    for tie in history.ties:
        entry = f"-> {tie.entry_id} ({tie.entry})" if tie.entry_id else "has no match"
        how = "no entry is like it" if tie.how is How.NONE and not tie.question else _HOW_MATCHED[tie.how]
        yield f'{dotted(tie.path)} "{excerpt(tie.value, _QUOTE_WIDTH)}" {entry}: {how}'
        # A question is told once, however many of the row's values it is about.
        if tie.question and (offered := candidates.pop(tie.question, None)):
            yield from [f"  Context: {tie.context}"] * bool(tie.context)
            keyed = [[key, candidate.id, candidate.shown] for key, candidate in zip(KEYS, offered, strict=False)]
            yield table(["key", "id", "candidate"], keyed, 100)
            for number, attempt in enumerate(history.match_attempts[tie.question], 1):
                yield indent(_attempt(number, attempt, [], "", ()), "  ")


def _item(history: RecordHistory, name: str, row: dict[str, Any], header: list[str]) -> list[list[Any]]:
    """Return a child row's lines of a table: its values, and below each one its quotes."""
    found = [history.evidence.get((name, row["_position"], key), []) for key in header]
    quotes = [[_quoted(quote) if quote else "" for quote in line] for line in zip_longest(*found)]
    return [[row[key] for key in header], *quotes]


def _sources(evidence: list[Evidence], is_json: bool, width: int) -> str:
    if is_json:
        return "".join(f"\n{'':<{width}}  {excerpt(quote.field, _QUOTE_WIDTH)}  {_quoted(quote)}" for quote in evidence)
    return "".join(f"  {_quoted(quote)}" for quote in evidence)


def _quoted(evidence: Evidence) -> str:
    numbers = {"attachment": evidence.attachment, "page": evidence.page}
    place = ", ".join(f"{name} {number}" for name, number in numbers.items() if number)
    return f'<- {place and f"{place}: "}"{excerpt(evidence.quote, _QUOTE_WIDTH)}"'


def _set_by_a_person(column: str, corrections: list[Any]) -> str:
    times = [made.made_at for made in corrections if f"{column}__".startswith(f"{_column_of(made)}__")]
    return f"  (set by a person, {shown(max(times))})" if times else ""


def _column_of(correction: Any) -> str:
    return "__".join(map(str, path_of(correction)))


def _correction(correction: Any, text_hash: str) -> str:
    if correction.matched:
        value, entry_id = parse_json(correction.matched)["value"], parse_json(correction.value)
        chosen = f'matched {dotted(path_of(correction))} "{excerpt(value, _QUOTE_WIDTH)}" with {entry_id or "no entry"}'
        return f"{shown(correction.made_at)}  a person {chosen}" + " (no longer applies)" * (not correction.current)
    note = "" if correction.text_hash == text_hash else " (for an earlier text; a person has to confirm it)"
    note = note if correction.current else " (no longer applies)"
    return f"{shown(correction.made_at)}  a person set {_column_of(correction)} = {correction.value}{note}"


def _reject(reject: Any) -> str:
    closed = f" at {shown(reject.closed_at)}" if reject.closed_at else ""
    head = f"{review_key(reject)}  {reject.reason}, opened {shown(reject.opened_at)}; {reject.status}{closed}"
    return "\n".join([head, *(f"  {problem}" for problem in load_problems(reject.problems))])


def _attempt(
    number: int, attempt: Any, parts: list[Part], text: str, pages: Sequence[Page], *, has_others: bool = False
) -> str:
    """Describe one attempt. If it `has_others`, its answer is mostly about other items and is left out."""
    if attempt.kind == "verdict":
        return f"{number}. The record went on from {attempt.model} to the next model\n   Problem: {attempt.error}"
    if attempt.kind == "unfilled":
        return f"{number}. The row was not filled, and stayed as it was\n   Problem: {attempt.error}"
    if attempt.kind == "reuse":
        return f"{number}. {shown(attempt.at)}: reused what {attempt.model} made of the same text, with no request"
    if attempt.kind == "reading":
        head = f"{number}. {shown(attempt.at)}: {attempt.model} read it, with a confidence of {attempt.asked}"
        return "\n   ".join([head, f"Answer: {attempt.answer}", *[f"Not taken: {attempt.error}"] * bool(attempt.error)])
    if attempt.kind == "lookup":
        return f"{number}. Look-up {attempt.asked}, {attempt.seconds:.2f} s\n   Result: {attempt.answer}"
    head = f"{number}. {shown(attempt.at)}: {attempt.model} in {attempt.mode} mode, {attempt.seconds:.2f} s"
    head += _about(scope := Scope.from_key(attempt.scope), parts)
    if scope.images:
        head += f", with {images_named(scope.images, text, pages)}"
    if attempt.kind == "reply":
        head += f", {attempt.input_tokens:,} tokens in and {attempt.output_tokens:,} out"
        head += f", cost {dollars(attempt.cost_usd)}"
    details = {"Asked": attempt.asked, "Answer": "" if has_others else attempt.answer, "Problem": attempt.error}
    return "\n".join([head, *(indent(f"{label}: {text}", "   ") for label, text in details.items() if text)])
