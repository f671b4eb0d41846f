"""A scripted model that knows the sample inbox, from its gold labels."""

import json
import re

from tests.support.dividing import divider
from tests.support.matching import chooser
from tests.support.needs import ROOT

GOLD = "data/samples/inbox-gold.jsonl"
DOCUMENTS = [one for line in (ROOT / GOLD).read_text().splitlines() for one in json.loads(line)["gold"]]
VENDORS = dict(line.split(",", 1) for line in (ROOT / "data/samples/vendors.csv").read_text().splitlines())


def _titled_in(text):
    titled = re.findall(r"(?m)^(?:Invoice|Credit note) (\S+)$", text)
    return next((one for one in DOCUMENTS if one["values"]["number"] in titled), None)


def _kind_begun(page):
    return None if ", continued" in page else (_titled_in(page) or {"kind": "other"})["kind"]


def _values_in(seen):
    values = (_titled_in(seen.record) or {}).get("values", {"no_match": True})
    return {name: value for name, value in values.items() if name != "vendor_match"}


def _labelled_key(asked):
    id = next((one["values"]["vendor_match"] for one in DOCUMENTS if one["values"]["vendor"] == asked.value), None)
    return next((key for key, shown in asked.candidates.items() if shown.replace(" | ", ",") == VENDORS.get(id)), None)


clerk = chooser(divider(_values_in, _kind_begun), _labelled_key)
