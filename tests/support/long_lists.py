"""The four documents of LongListBench, with a scripted reader for each that knows only the text that it is sent."""

import json
import re
from zlib import crc32

from extract.grounding.locate import TextIndex
from tests.support.needs import public_data
from tests.support.wire import Says

_NUMBER = r"\(?-?\$?[\d,]+(?:\.\d+)?\)?"


def _number(written):
    return float(re.sub(r"[($,)]", "", written)) * (-1 if "(" in written else 1)


def _drivers(text, _):
    patterns = {
        "name": r"[A-Z][a-z]+ [A-Z]\. [A-Z][a-z]+",
        "state_licensed": r"\b[A-Z]{2}\b",
        "driver_license_number": r"\b[A-Z]\d{7}\b",
        "date_of_birth": r"\d\d/\d\d/\d{4}",
    }
    for line in text.splitlines():
        if all((found := {name: re.search(pattern, line) for name, pattern in patterns.items()}).values()):
            yield {name: match[0] for name, match in found.items()}


def _mileage(text, _):
    vehicle = None
    for line in text.splitlines():
        if heading := re.match(r"\s*Unit (\w+)\t+[A-Z]", line):
            vehicle = heading[1]
        elif row := re.fullmatch(rf"\s*\d+\s([A-Z][A-Za-z ]+?)\s+({_NUMBER})\s+({_NUMBER})\s+({_NUMBER})\s*", line):
            miles = dict(zip(("identified_miles", "unidentified_miles", "total_miles"), row.groups()[1:], strict=True))
            yield {"vehicle": vehicle, "state": row[1]} | {name: _number(value) for name, value in miles.items()}


def _returns(text, truth):
    schedule, figures = None, list(truth[0])[3:]
    for line in text.splitlines():
        if heading := re.match(r"\s*(Quarterly Return \d+)", line):
            schedule = heading[1]
        if row := re.search(rf"\b([A-Z]{{2}}|Non-IFTA)\s+([YN])((?:\s+{_NUMBER}){{5,9}})\s*$", line):
            named, numbers = (schedule, row[1], row[2]), list(map(_number, row[3].split()))
        elif line.strip().startswith("Return Totals"):
            named, numbers = (f"Return Totals ({schedule})", "", ""), list(map(_number, line.split()[2:]))
            numbers.insert(figures.index("tax_rate"), None)
        else:
            continue
        yield dict.fromkeys(truth[0]) | dict(zip(truth[0], [*named, *numbers], strict=False))


def _claims(text, truth):
    """Claims have many layouts, so this gives the true values, as far as the text after a claim has them."""
    by_number = {claim["claim_number"]: claim for claim in truth}
    found = list(re.finditer(r"^.*?(\d{8}-\d{5})", text, re.MULTILINE))
    for match, end in zip(found, [*(later.start() for later in found[1:]), len(text)], strict=False):
        claim, own = by_number[match[1]], TextIndex(text[match.start() : end].partition("[…]")[0])
        policies = re.findall(r"SC\d{8}", text[: match.start()])
        shown = {name: value for name, value in claim.items() if not value or any(own.find(value))}
        yield (
            dict.fromkeys(claim)
            | shown
            | {name: claim[name] for name in _OF_THE_POLICY if claim["policy_number"] in policies[-1:]}
        )


_OF_THE_POLICY = ("policy_number", "effective_date")
_NAMING = ("name", "vehicle", "state", "schedule", "jurisdiction", "claim_number")
READERS = {
    "driver_schedule_sparse_001": _drivers,
    "ifta_mileage_by_vehicle_001": _mileage,
    "ifta_return_schedule_001": _returns,
    "loss_run_external_001": _claims,
}


def all_of_them(items):
    return {"items": items}


def stops_after_60(items):
    return {"items": items[:60]}


def skips_one_in_17(items):
    return {"items": [item for number, item in enumerate(items, 1) if number % 17]}


def cut_off_at_4096_tokens(items):
    said = json.dumps({"items": items})
    cut_off = Says(calls=[("Report", said[: 4 * 4096])], finish="length", output_tokens=4096)
    return cut_off if len(said) > 4 * 4096 else {"items": items}


def one_in_ten(item):
    """Stands for a schema that asks for only some of the lines."""
    return crc32(str([item[name] for name in _NAMING if name in item]).encode()) % 10 == 0


class LongList:
    """Makes a project read one of the documents. `manner` turns the items that a text has into the model's reply."""

    def __init__(self, project, provider, name, manner=all_of_them, wanted=lambda item: True):
        folder = public_data("long-lists")
        everything = json.loads((folder / f"{name}.json").read_text(), parse_float=lambda n: round(float(n), 4))
        self.truth = list(filter(wanted, everything))
        self.pdf = (folder / f"{name}.pdf").read_bytes()
        self._project, self._provider = project, provider
        kinds = {name: "str" if isinstance(value, str) else "float" for name, value in everything[0].items()}
        fields = "".join(f"    {name}: {kind} | None\n" for name, kind in kinds.items())
        project.schema(f"class Item(BaseModel):\n{fields}\nclass Report(BaseModel):\n    items: list[Item]\n")
        project.write(f"inbox/{name}.pdf", self.pdf)
        project.configure(source={"path": "inbox"}, model={"mode": "tool"})
        provider.script = lambda seen: manner(list(filter(wanted, READERS[name](seen.record, everything))))

    def run(self, *flags):
        """Returns the stored items, the requests, and how many times the text was sent."""
        self._project.run(*flags)
        sent, (record,) = self._provider.sent(), self._project.sql("SELECT text FROM extract_records")
        rows = self._project.table("orders__items")
        items = [{name: value for name, value in row.items() if not name.startswith("_")} for row in rows]
        return items, len(sent), sum(map(len, sent)) / len(record["text"])
