"""Bank statements for `many = true`, and a scripted model that reads the lines which it is shown."""

import json
import random
import re
from datetime import date, timedelta

LINE = """
class Line(BaseModel):
    "One transaction of a bank statement."
    day: date
    payee: Annotated[str, Verbatim]
    amount: Decimal
"""
WITH_A_KIND = LINE + '    kind: Literal["in", "out"] | None = None\n'
_TRANSACTION = re.compile(r"^(\d{4}-\d\d-\d\d)  (\S.*?)  +(-?\d+\.\d\d)$", re.MULTILINE)
_SHOPS = ("Alder Bakery", "Birch Garage", "Cedar Books", "Elm Pharmacy", "Fir Market", "Hazel Cafe", "Larch Travel")


def transactions(count, seed=1):
    """Lines with three to a day, in which payees come again and no amount does."""
    draw = random.Random(seed)
    cents = draw.sample(range(101, 99_999), count)
    days = (date(2026, 1, 1) + timedelta(number // 3) for number in range(count))
    return [f"{day}  {draw.choice(_SHOPS):<20}  {-amount / 100:.2f}" for day, amount in zip(days, cents, strict=True)]


def statement(lines):
    return "\n".join(["Oak Bank, current account", "", "Date        Payee                 Amount", *lines])


def items_in(text):
    return [{"day": day, "payee": payee, "amount": amount} for day, payee, amount in _TRANSACTION.findall(text)]


class Teller:
    """Gives each line that it is shown. `misreads` has the wrong values that it gives, by a line's amount."""

    def __init__(self, project, provider, lines=None, schema=LINE):
        self.misreads, self.skips, self.shuffles, self.most = {}, set(), False, None
        provider.script = self
        project.configure(many=True)
        project.schema(schema)
        if lines is not None:
            project.records({"jan": statement(lines)})

    def __call__(self, seen):
        asks_for_a_kind = '"kind"' in json.dumps(seen.body)
        if known := re.search(r"<known>(.*)</known>", json.dumps(seen.body)):
            listed = json.loads(json.loads(f'"{known[1].rpartition("<known>")[2]}"'))["items"]
            return {"items": [{"_item": item["_item"]} | self._kind(item) for item in listed]}
        items = [item for item in items_in(seen.record) if item["amount"] not in self.skips][: self.most]
        items = [
            item | (self._kind(item) if asks_for_a_kind else {}) | self.misreads.get(item["amount"], {})
            for item in items
        ]
        if self.shuffles:
            random.Random(len(items)).shuffle(items)
        return {"items": items}

    def _kind(self, item):
        wrong = self.misreads.get(f"{float(item['amount']):.2f}", {})
        return {"kind": wrong.get("kind", "out" if float(item["amount"]) < 0 else "in")}


def amount_of(line):
    return line.split()[-1]


def amounts(project):
    """The stored amounts as the statement writes them, by row id."""
    return {id: f"{amount:.2f}" for id, amount in project.column("amount").items()}
