"""A scripted model that knows the sample inbox, from its gold labels."""

import json
import re

from tests.support.dividing import divider
from tests.support.needs import ROOT

GOLD = "data/samples/inbox-gold.jsonl"
DOCUMENTS = [one for line in (ROOT / GOLD).read_text().splitlines() for one in json.loads(line)["gold"]]
VENDORS = dict(line.split(",", 1) for line in (ROOT / "data/samples/vendors.csv").read_text().splitlines())


def _titled_in(text):
    titled = re.findall(r"(?m)^(?:Invoice|Credit note) (\S+)$", text)
    return next((one for one in DOCUMENTS if one["values"]["number"] in titled), None)


def _kind_begun(page):
    return None if ", continued" in page else (_titled_in(page) or {"kind": "other"})["kind"]


def _values_or_a_match(seen):
    question, *candidates = re.split(r'<candidate key="(\w+)">', seen.record)
    if candidates:
        id = next(one["values"]["vendor_match"] for one in DOCUMENTS if one["values"]["vendor"] in question)
        shown = zip(candidates[::2], candidates[1::2], strict=True)
        return {
            "key": next((key for key, text in shown if id and all(c in text for c in VENDORS[id].split(","))), None)
        }
    values = (_titled_in(seen.record) or {}).get("values", {"no_match": True})
    return {name: value for name, value in values.items() if name != "vendor_match"}


clerk = divider(_values_or_a_match, _kind_begun)
