"""A scripted model that chooses among a value's candidates."""

import json
import re
from difflib import SequenceMatcher
from typing import NamedTuple

from tests.support.provider import order_in

VENDORS = {
    "V1": "Acme GmbH,Berlin",
    "V2": "Globex Corporation,Paris",
    "V3": "Initech,Austin",
    "V4": "Initech,Hamburg",
}
INVOICE = """
class Line(BaseModel):
    product: str | None = None
    size: str | None = None
    qty: int = 1

class Invoice(BaseModel):
    vendor: str | None
    number: str | None = None
    lines: list[Line] = []
"""


class Asked(NamedTuple):
    value: str
    context: str
    # Each candidate's texts by its key, with " | " between them.
    candidates: dict


def question_in(seen):
    """What a request asks about a match, or None if it asks something else."""
    if not (candidates := dict(re.findall(r'<candidate key="(\w)">(.*?)</candidate>', seen.record))):
        return None
    value, context = re.search(r"<value>(.*?)</value>\n<context>\n(.*?)\n</context>", seen.record, re.DOTALL).groups()
    return Asked(value, context, candidates)


def questions_in(requests):
    return list(filter(None, map(question_in, requests)))


def most_alike(asked):
    """The key of the candidate whose name is most like the value. Among namesakes, the context decides."""

    def score(shown):
        name, *others = shown.split(" | ")
        likeness = SequenceMatcher(None, asked.value.lower(), name.lower()).ratio()
        return likeness, sum(text in asked.context for text in others)

    scores = {key: score(shown) for key, shown in asked.candidates.items()}
    best = max(scores.values())
    keys = [key for key in scores if scores[key] == best]
    return keys[0] if best[0] >= 0.7 and len(keys) == 1 else None


def chooser(script=order_in, choose=most_alike):
    """Return a script that gives the key `choose(asked)` for a match, and leaves other questions to `script`."""
    return lambda seen: {"key": choose(asked)} if (asked := question_in(seen)) else script(seen)


def as_written(seen):
    """A script for a record whose first line is its answer as JSON."""
    return json.loads(seen.record.partition("\n")[0]) if seen.record.startswith('{"') else {}


def master(project, entries, name="vendors.csv", header="id,name,city"):
    project.write(name, "".join(f"{line}\n" for line in [header, *(f"{id},{texts}" for id, texts in entries.items())]))


def invoices(project, by_id):
    """Make the project's records. Each is given as its vendor, or as its whole answer."""
    project.records({id: json.dumps(one if isinstance(one, dict) else {"vendor": one}) for id, one in by_id.items()})


def with_vendors(project, provider, by_id, **keys):
    """Give a project invoices whose vendors are matched with `VENDORS`. `keys` are added to [match.vendor]."""
    project.schema(INVOICE)
    project.configure(match={"vendor": {"path": "vendors.csv", "id": "id", "text": ["name", "city"], **keys}})
    master(project, VENDORS)
    invoices(project, by_id)
    provider.script = chooser(as_written)
    return project
