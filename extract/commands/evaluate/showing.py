"""What a trial has made of a record, a document or an item, as lines and as JSON, and what that has cost."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from extract import console
from extract.config.secrets import strike
from extract.pages import with_page_numbers
from extract.records import Accepted, FieldPath, Input, JsonObject, Problem, Rejected
from extract.runner.trial import Trial, Tried
from extract.text import counted, excerpt

if TYPE_CHECKING:
    from extract.matching import Entry, Tie

# A few pages, since what was read from a document is the first thing to check.
_LONGEST_TEXT = 10_000
_LONGEST_VALUE = 600


def spent(trial: Trial) -> JsonObject:
    totals = trial.account.spending
    return {"model": trial.first_model, **totals.total.as_dict(), "models": totals.as_dict()}


def spending(trial: Trial, records: int) -> str:
    total, by_model = trial.account.spending.total, trial.account.spending.as_dict()
    note = f" ({console.dollars(total.cost / records * 1000)} for 1,000 records)" if total.cost else ""
    to = "" if len(by_model) > 1 else f" to {trial.first_model}"
    line = (
        f"{counted(total.requests, 'request')}{to}, {total.usage.input:,} tokens in and "
        f"{total.usage.output:,} out, cost {console.cost(total.cost, by_model)}{note}."
    )
    return f"{line}\n{console.by_model(by_model, 'accepted')}" if len(by_model) > 1 else line


def as_dict(outcome: Tried, *, many: bool) -> JsonObject:
    """Return what --json says of one record or document."""
    told = {"id": outcome.job.id, "text": outcome.row.input.text} | _verdict_as_dict(outcome)
    if not many:
        return told
    return told | {
        "values": None,
        "items": [{"id": item.job.id} | _verdict_as_dict(item) for item in outcome.follow_ups],
    }


def _verdict_as_dict(outcome: Tried) -> JsonObject:
    reject = outcome.result if isinstance(outcome.result, Rejected) else None
    return {
        "state": outcome.state,
        "values": _values_of(outcome),
        "reason": reject and reject.reason,
        "problems": [strike(str(problem)) for problem in reject.problems] if reject else [],
        "model": outcome.model,
    } | ({"matches": [_tie_as_dict(*one) for one in outcome.ties]} if outcome.ties else {})


def _tie_as_dict(tie: "Tie", candidates: Sequence["Entry"]) -> JsonObject:
    told = {"path": tie.path, "value": tie.value, "id": tie.entry_id, "entry": tie.entry, "how": tie.how}
    return told | {"candidates": [{"id": entry.id, "entry": entry.shown} for entry in candidates]}


def _values_of(outcome: Tried) -> JsonObject | None:
    """Return a row's values, or a reject's last answer. Each match stands beside its value, as in a gold label."""
    result = outcome.result
    values = result.values if isinstance(result, Accepted) else result.answer if isinstance(result, Rejected) else None
    return _with_matches(values, (), {tie.path: tie.entry_id for tie, _ in outcome.ties}) if outcome.ties else values


def _with_matches(value: Any, path: FieldPath, ids: Mapping[FieldPath, str | None]) -> Any:
    if isinstance(value, list):
        return [_with_matches(item, (*path, at), ids) for at, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    found = {}
    for name, inner in value.items():
        found[name] = _with_matches(inner, own := (*path, name), ids)
        if own in ids:
            found[f"{name}_match"] = ids[own]
        elif isinstance(inner, list) and any((*own, at) in ids for at in range(len(inner))):
            found[f"{name}_match"] = [ids.get((*own, at)) for at in range(len(inner))]
    return found


def tally(states: Sequence[str]) -> str:
    shown = ["accepted", "rejected", *["pending"] * ("pending" in states)]
    return ", ".join(f"{states.count(state):,} {state}" for state in shown)


def described(outcome: Tried, *, names_the_model: bool, first: Sequence[str] = ()) -> str:
    """Return a record's or a document's heading, its text and its values. `first` are facts to begin with."""
    result, items = outcome.result, outcome.follow_ups
    facts = [
        *first,
        *([f"rejected as {result.reason}"] if isinstance(result, Rejected) else [outcome.state] * (not items)),
        *([counted(len(items), "item")] if items else []),
        *effort([outcome, *items], names_the_model=names_the_model),
    ]
    lines = [f"{excerpt(outcome.job.id, 80)}: {', '.join(facts)}", *quoted(outcome.row.input)]
    lines += [_item_table(items)] if items else _values(_values_of(outcome) or {})
    lines += [f"  {remark}" for remark in remarks(outcome)]
    lines += [f"  #{item.row.item} {remark}" for item in items for remark in remarks(item)]
    return "\n".join(lines)


def effort(outcomes: Sequence[Tried], *, names_the_model: bool) -> list[str]:
    """Return what it took to answer the first of these, and the others, which are its items."""
    attempts = [attempt for tried in outcomes for attempt in tried.attempts]
    costs = [attempt.cost for attempt in attempts if attempt.cost]
    images = {span for attempt in attempts if attempt.kind == "reply" for span in attempt.scope.images}
    models = dict.fromkeys(str(tried.model) for tried in outcomes if tried.model)
    return [
        *([f"answered by {' and '.join(models)}"] * names_the_model),
        *([f"read in {counted(len(parts), 'part')}"] if (parts := outcomes[0].parts) else []),
        *([f"saw {counted(len(images), 'image')}"] if images else []),
        counted(sum(attempt.kind in ("reply", "failure") for attempt in attempts), "request"),
        counted(sum(attempt.usage.input + attempt.usage.output for attempt in attempts), "token"),
        *([console.dollars(sum(costs))] if costs else []),
    ]


def remarks(outcome: Tried) -> list[str]:
    """Return a reject's problems, or else the errors of earlier answers, which show what the schema leaves unclear.

    What became of each value to match comes first.
    """
    matches = [str(Problem(_about_a_tie(tie, candidates), tie.path)) for tie, candidates in outcome.ties]
    if isinstance(outcome.result, Rejected):
        return matches + [f"Problem: {strike(str(problem))}" for problem in outcome.result.problems]
    replies = (attempt for attempt in outcome.attempts if attempt.kind == "reply")
    return matches + [f"Asked again: {strike(reply.error)}" for reply in replies if reply.error]


def _about_a_tie(tie: "Tie", candidates: Sequence["Entry"]) -> str:
    if tie.entry_id is not None:
        return f"matched with {tie.entry_id} ({tie.entry}) by {'its name' if tie.how == 'equal' else 'the model'}"
    among = excerpt("; ".join(f"{entry.id} ({entry.shown})" for entry in candidates), _LONGEST_VALUE)
    return f"{'no match' if tie.how == 'none' else 'no answer'} among {among}" if among else "no entry is like it"


def _item_table(items: Sequence[Tried]) -> str:
    values = [_values_of(item) or {} for item in items]
    names = list(dict.fromkeys(name for given in values for name in given))
    rows = [
        [f"#{item.row.item}", *map(given.get, names), "" if item.state == "accepted" else item.state]
        for item, given in zip(items, values, strict=True)
    ]
    return console.table(["", *names, ""], rows, widest=_LONGEST_VALUE)


def quoted(input: Input) -> list[str]:
    shown = with_page_numbers(input.text[:_LONGEST_TEXT], input.pages)
    if (cut := len(input.text) - _LONGEST_TEXT) > 0:
        shown += f"… and {counted(cut, 'more character')}"
    lines = [f"  | {line}".rstrip() for line in shown.strip("\n").splitlines()]
    return lines + [f"  Not read: {unread.message}" for unread in input.unread]


def _values(values: dict[str, Any]) -> list[str]:
    """Return a line for each field, and for each model in a list."""
    width = max(map(len, values), default=0)
    lines = []
    for name, value in values.items():
        has_models = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        for index, item in enumerate(value if has_models else [value]):
            lines.append(f"  {'' if index else name:<{width}}  {excerpt(console.shown(item), _LONGEST_VALUE)}")
    return lines
