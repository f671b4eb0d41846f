"""A list is whole, or its record is no row: through the command."""

import json
import random
import re

import pytest

from tests.support import long_lists
from tests.support.batch_api import batch_provider
from tests.support.databases import on_databases
from tests.support.long_lists import READERS, LongList
from tests.support.long_orders import SCHEMA, order_text, read_order, stored_lines
from tests.support.needs import public_data
from tests.support.sheets import Sheet
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
WITH_NO_SUM = SCHEMA.partition("    @model_validator")[0]
LINES = [(f"SKU-{number}", number % 4 + 1) for number in range(1, 101)]


def an_order(project, provider, manner, schema=WITH_NO_SUM, lines=LINES, **layout):
    """`manner` takes the lines that a text has, and gives those that the model does."""
    project.schema(schema)
    project.records({"a": order_text(lines, random.Random(0), **layout)})
    provider.script = lambda seen: (answer := read_order(seen)) | {"lines": manner(answer.get("lines", []))}


def is_a_follow_up(seen):
    return "whose other lines have been read" in seen.user_texts[0]


def first_30(lines):
    return lines[:30]


def all_but_one_in_17(lines):
    return [line for number, line in enumerate(lines, 1) if number % 17]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("manner", "requests"), [(list, 1), (first_30, 4), (all_but_one_in_17, 2)])
def test_the_lines_that_a_model_left_out_are_asked_for(project, provider, manner, requests):
    an_order(project, provider, manner)
    assert (project.run()["requests"], stored_lines(project)) == (requests, LINES)
    assert not any("Item SKU-2 " in text for text in provider.sent()[1:])


def test_a_list_that_fails_its_sum_for_being_short_is_completed(project, provider):
    an_order(project, provider, first_30, SCHEMA)
    project.run()
    assert stored_lines(project) == LINES
    assert "for items that may be missing, in 1 passage" in project.cli("show", project.file, "a").stdout


def test_a_model_that_wants_only_some_lines_is_believed(project, provider):
    an_order(project, provider, lambda lines: [line for line in lines if line["qty"] == 4])
    assert (project.run()["requests"], stored_lines(project)) == (2, [line for line in LINES if line[1] == 4])


def test_the_validators_run_on_a_list_that_nothing_was_added_to(project, provider):
    shouting = WITH_NO_SUM + "    @field_validator('vendor')\n    def shout(cls, name):\n        return name.upper()\n"
    an_order(project, provider, lambda lines: [line for line in lines if line["qty"] == 4], shouting)
    project.run()
    assert project.column("vendor") == {"a": "ACME"}


def test_lines_that_cannot_be_asked_about_make_an_incomplete_reject_which_one_step_accepts(project, provider):
    an_order(project, provider, first_30)
    script, refusal = provider.script, error(400, "Not allowed", code="content_filter")
    provider.script = lambda seen: refusal if is_a_follow_up(seen) else script(seen)
    assert project.run()["rejected"] == 1
    reject = project.rejects()["a"]
    assert (reject["reason"], len(json.loads(reject["answer"])["lines"])) == ("incomplete", 30)
    sheet = Sheet(project)
    assert all(words in sheet["a"]["_problem"] for words in ("70 places", "Item SKU-31 x 4", "Not allowed"))
    sheet.accept("a").back()
    assert stored_lines(project) == LINES[:30]


def test_an_incomplete_list_goes_to_the_fallback(project, provider):
    an_order(project, provider, first_30)
    project.configure(fallback=[{"name": "strong", "base_url": provider.url}])
    weak = provider.script
    provider.script = lambda seen: (
        read_order(seen) if seen.body["model"] == "strong" else Says("No.") if is_a_follow_up(seen) else weak(seen)
    )
    project.run()
    assert (stored_lines(project), project.column("_model")) == (LINES, {"a": "strong"})


def test_after_a_stop_no_line_that_was_answered_is_sent_again(project, provider):
    an_order(project, provider, first_30)
    script = provider.script
    provider.script = lambda seen: script(seen) if len(provider.requests) <= 2 else error(402, "No credit")
    project.run(exit_code=1)
    provider.sent()
    provider.script = script
    project.run()
    assert (stored_lines(project), "".join(provider.sent()).count("Item")) == (LINES, 40)


@on_databases(["manner"], [(all_but_one_in_17, "sqlite"), (first_30, "postgres"), (all_but_one_in_17, "mysql")])
def test_a_list_is_completed_in_batches(db_project, provider, manner):
    an_order(db_project, provider, manner)
    db_project.configure(model={"mode": "tool"})
    for _ in range(2):
        assert db_project.run("--batch")["stop_reason"] == "batch_open"
        provider.finish()
    db_project.run("--batch")
    assert stored_lines(db_project) == LINES


def test_a_fill_reaches_every_item_though_the_model_stops_early(project, provider):
    an_order(
        project, provider, list, "class Line(BaseModel):\n    sku: str\nclass Order(BaseModel):\n    lines: list[Line]"
    )
    project.run()
    project.schema(
        "class Line(BaseModel):\n    sku: str\n    qty: int | None\nclass Order(BaseModel):\n    lines: list[Line]"
    )

    def script(seen):
        quantities = {line["sku"]: line["qty"] for line in read_order(seen)["lines"]}
        known = seen.known[0]["lines"][:30]
        return {"lines": [{"_item": line["_item"], "qty": quantities.get(line["sku"])} for line in known]}

    provider.script = script
    project.run("--fill")
    assert stored_lines(project) == LINES


STATEMENT = """
class Entry(BaseModel):
    number: str
    account: str | None
    paid_out: Decimal | None
    paid_in: Decimal | None

class Statement(BaseModel):
    entries: list[Entry]
"""


def test_each_part_is_shown_the_headings_that_it_stands_under(project, provider):
    text, expected = "", []
    for account, columns in (("Savings", ("Paid out", "Paid in")), ("Current", ("Paid in", "Paid out"))):
        text += f"Account {account}\nEntry  Details {columns[0]:>10}{columns[1]:>10}\n"
        for number in range(len(expected) + 1, len(expected) + 61):
            text += f"{number:05d}  Shop {number % 60:02d} {f'{number}.00':>{10 + 10 * (number % 2)}}\n"
            expected.append((f"{number:05d}", account, columns[number % 2] == "Paid in"))

    def script(seen):
        account, ends, entries = None, {}, []
        for line in seen.record.splitlines():
            if line.startswith("Account"):
                account = line.split()[1]
            elif line.startswith("Entry"):
                ends = {found.end(): found[0].lower().replace(" ", "_") for found in re.finditer(r"Paid \w+", line)}
            elif line[:5].isdigit():
                amounts = {"paid_out": None, "paid_in": None, ends.get(len(line), "paid_out"): line.split()[-1]}
                entries.append({"number": line[:5], "account": account, **amounts})
        return {"entries": entries}

    project.schema(STATEMENT)
    project.records({"a": text})
    project.configure(model={"split": 600})
    provider.script = script
    project.run()
    stored = project.table("orders__entries")
    assert [(row["number"], row["account"], row["paid_in"] is not None) for row in stored] == expected
    assert max(map(len, provider.sent())) <= 600


def test_two_parties_that_every_part_names_are_two_rows(project, provider):
    clause = "Alder Ltd shall deliver the goods, and Birch plc shall pay for them.\n" + "So it is agreed by all.\n" * 30
    project.schema("class Party(BaseModel):\n    name: str\nclass Contract(BaseModel):\n    parties: list[Party]")
    project.records({"a": clause * 5})
    project.configure(model={"split": 900})
    provider.script = lambda seen: {
        "parties": [{"name": name} for name in ("Alder Ltd", "Birch plc") if name in seen.record]
    }
    project.run()
    assert [row["name"] for row in project.table("orders__parties")] == ["Alder Ltd", "Birch plc"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("size", "between"), [(433, " "), (1000, ", ")])
def test_runs_of_equal_items_with_no_line_ends_keep_their_number(project, provider, size, between):
    lines = [(f"SKU-{number // 60}", 2) for number in range(420)]
    an_order(project, provider, list, lines=lines, between=between)
    project.configure(model={"split": size})
    project.run()
    assert stored_lines(project) == lines


def test_an_item_that_a_cut_divides_keeps_its_fields(project, provider):
    filler = "It is packed in crates of seasoned oak.\n" * 4
    project.schema(
        "class Line(BaseModel):\n    sku: str\n    qty: int | None\nclass Order(BaseModel):\n    lines: list[Line]"
    )
    project.records({"a": "".join(f"Item {sku}\n{filler}Count {qty}\n" for sku, qty in LINES[:12])})
    project.configure(model={"split": 500})
    pattern = r"Item (\S+)\n(?:It is.*\n?)*(?:Count (\d))?"
    provider.script = lambda seen: {
        "lines": [{"sku": sku, "qty": qty or None} for sku, qty in re.findall(pattern, seen.record)]
    }
    project.run()
    assert stored_lines(project) == LINES[:12]


def test_a_merged_answer_that_breaks_a_rule_of_the_whole_is_asked_again(project, provider):
    an_order(project, provider, list, SCHEMA)
    project.configure(model={"split": 700})

    def script(seen):
        answer = read_order(seen)
        for line in answer["lines"]:
            line["qty"] += line["sku"] == "SKU-50" and "do not add up" not in (seen.re_ask or "")
        return answer

    provider.script = script
    project.run()
    assert stored_lines(project) == LINES


@pytest.mark.exhaustive
def test_the_size_of_a_part_is_paid_for_once_and_known_on_later_nights(project, provider):
    def script(seen):
        said = json.dumps(answer := read_order(seen))
        cut_off = Says(calls=[("Order", said[:3000])], finish="length", output_tokens=4096)
        return cut_off if len(said) > 3000 else answer

    project.schema(WITH_NO_SUM)
    provider.script, texts = script, {}
    for id, most in (("a", 2.2), ("b", 1.3)):
        lines = [(f"{id.upper()}-{number}", 1) for number in range(800)]
        texts[id] = order_text(lines, None)
        project.records(texts)
        project.run()
        assert stored_lines(project, id) == lines
        assert sum(map(len, provider.sent())) < most * len(texts[id])


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    "model",
    [
        {"manner": long_lists.stops_after_60},
        {"manner": long_lists.skips_one_in_17},
        {"manner": long_lists.cut_off_at_4096_tokens},
        {"wanted": long_lists.one_in_ten},
    ],
    ids=["stops", "skips", "cut off", "wants some"],
)
def test_the_public_long_lists_come_out_exact(project, provider, name, model):
    document = LongList(project, provider, name, **model)
    items, _, multiple = document.run()
    assert items == document.truth
    assert multiple < (2.2 if "mileage" in name else 2.4)


@pytest.mark.exhaustive
def test_short_lists_of_the_public_bookings_cost_no_more_requests(project, provider):
    folder = public_data("snips-restaurant")
    bookings = [
        json.loads(line) for name in ("dev", "more") for line in (folder / f"{name}.jsonl").read_text().splitlines()
    ]
    slots = {
        booking["text"].strip(): [{"kind": kind, "value": value} for kind, value in booking["gold"].items() if value]
        for booking in bookings
    }
    project.schema(
        "class Slot(BaseModel):\n    kind: str\n    value: str\nclass Booking(BaseModel):\n    slots: list[Slot]"
    )
    project.records(dict(enumerate(slots)))
    provider.script = lambda seen: {"slots": slots.get(seen.record, [])}
    summary = project.run()
    assert (summary["rejected"], summary["requests"] < 1.02 * len(slots)) == (0, True)


def line_items_of(invoice):
    """By line: those that end in an amount, from the first table's column names to its total."""
    names = re.search(
        r"(?im)^.*(description|beschreibung|artikel|désignation|\bitem\b|product|detail|montant eur).*$", invoice
    )
    table = re.split(r"(?im)^\s*(?:(?:sub|grand )?tota|exclusief|prijzen).*", invoice[names.end() :])[0]
    items = {}
    for line in table.splitlines():
        if "nr." not in line and (found := re.search(r"([A-Za-z]\S*(?: \S+)*).*\t\D{0,3}(\d[\d.,]*)\D{0,6}$", line)):
            amount = re.sub(r"[.,](?=\d{3})", "", found[2]).replace(",", ".")
            items[line.strip()] = {"description": found[1], "amount": amount}
    return items


@pytest.mark.exhaustive
def test_each_public_invoice_costs_one_more_request_at_most(project, provider):
    line = "class Line(BaseModel):\n    description: str\n    amount: Decimal\n"
    project.schema(line + "class Invoice(BaseModel):\n    lines: list[Line]")
    project.configure(source={"path": "inbox"}, model={"images": "off"})
    items = {}

    def script(seen):
        items.update({} if is_a_follow_up(seen) else line_items_of(seen.record))
        return {"lines": [items[line] for line in map(str.strip, seen.record.splitlines()) if line in items]}

    provider.script = script
    for path in sorted(public_data("invoices").glob("*.pdf")):
        items.clear()
        project.write(f"inbox/{path.name}", path.read_bytes())
        summary = project.run()
        stored = {row["description"] for row in project.table("orders__lines") if row["_id"] == path.name}
        assert (summary["requests"] <= 2, stored) == (True, {item["description"] for item in items.values()})
        assert stored
