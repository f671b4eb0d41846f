"""Lists in the layouts that documents have, each with a model that leaves something out."""

import json
import random
import re
from itertools import count, product

import pytest

from extract.backends.chat.reading import room_after_a_cut_off
from extract.planning import placing
from extract.planning.excerpts import headings_above
from extract.planning.part_size import load_of, load_that_fits
from extract.records import Reason
from tests.support.planned import Planned, schema_of

LINE = "class Line(BaseModel):\n    sku: str\n    qty: int\n    price: int\n"
ORDER = schema_of(LINE + "class Order(BaseModel):\n    items: list[Line]")
NAMES = schema_of("class Order(BaseModel):\n    items: list[str]")
PEOPLE = [
    " ".join(name) for name in product(["Ann", "Bob", "Cy van", "Di", "Eve"], ["Oak", "Elm", "Fir", "Ash", "Yew"])
]
LINES = [{"sku": f"P-{number}", "qty": number * 37 % 300 + 1, "price": number * 91 % 900} for number in range(1, 41)]
ROWS = [f"{line['sku']}  {line['qty']}  {line['price']}\n" for line in LINES]


def lines_in(text):
    return [
        {"sku": sku, "qty": int(qty), "price": int(price)}
        for sku, qty, price in re.findall(r"(P-\d+)  (\d+)  (\d+)", text)
    ]


def at_first(manner):
    """The model has that weakness only in its first answer."""
    turns = count()
    return lambda items: items if next(turns) else manner(items)


def settled(schema, written, items, manner, before="", **limits):
    """The model gives the items whose text, in `written`, it is shown whole. Returns the list and the requests."""
    by_text = dict(zip(map(str.strip, written), items, strict=True))
    pattern = re.compile(
        rf"(?<![\w-])(?:{'|'.join(map(re.escape, sorted(by_text, key=len, reverse=True)))})(?!\w)|(?<=>)<tr>.*?</tr>"
    )
    model = Planned(
        schema, lambda shown: {"items": manner([by_text[found] for found in pattern.findall(shown)])}, **limits
    )
    return model.settle(before + "".join(written)).answer["items"], len(model.sent)


def of_lines(template):
    return ORDER, [template.format(**line) for line in LINES], LINES


def of_people(template):
    return NAMES, list(map(template.format, PEOPLE)), PEOPLE


LAYOUTS = {
    "HTML on one line": of_lines("<tr><td>{sku}</td><td>{qty}</td><td>{price}</td></tr>"),
    "HTML with a line for each cell": of_lines("<tr>\n<td>{sku}</td>\n<td>{qty}</td>\n<td>{price}</td>\n</tr>\n"),
    "JSON on one line": of_lines('{{"sku":"{sku}","qty":{qty},"price":{price}}},'),
    "CSV of numbers": (
        schema_of("class Order(BaseModel):\n    items: list[tuple[int, int, int]]"),
        [f"{number},{line['qty']},{line['price']}\n" for number, line in enumerate(LINES, 1)],
        [[number, line["qty"], line["price"]] for number, line in enumerate(LINES, 1)],
    ),
    "numbers with spaces": (
        schema_of("class Order(BaseModel):\n    items: list[int]"),
        [f"{number} " for number in range(1000, 2800, 31)],
        list(range(1000, 2800, 31)),
    ),
    "a name on each line": of_people("{}\n"),
    "names in one paragraph": of_people("{}, "),
    "names from a wide table": of_people("{} | clerk | works on weekdays from the main depot\n"),
}
MANNERS = {
    "all": list,
    "one": lambda items: items[:1],
    "not the first": lambda items: items[1:],
    "not the last": lambda items: items[:-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("gives", MANNERS)
def test_a_list_is_completed_in_any_layout_and_a_whole_one_costs_one_request(layout, gives):
    schema, written, items = LAYOUTS[layout]
    found, requests = settled(schema, written, items, at_first(MANNERS[gives]))
    assert found == items
    assert requests == 1 or gives != "all"


@pytest.mark.parametrize(
    ("skipped", "given", "year"),
    [(("03", "Pine Ltd"), ("03", "Pine"), " 2024"), (("03", "Metro Ltd"), ("04", "Metro Ltd"), "")],
    ids=["a longer name", "a date with no year"],
)
def test_a_skipped_row_is_not_taken_for_the_like_row_after_it(skipped, given, year):
    entry = "class Entry(BaseModel):\n    day: date\n    payee: str\n    amount: Decimal\n"
    rows = [("01", "Oak Ltd"), ("02", "Oak Ltd"), skipped, given, ("05", "Oak Ltd"), ("06", "Oak Ltd")]
    items = [{"day": f"2024-05-{day}", "payee": payee, "amount": "4.99"} for day, payee in rows]
    written = [f"{day} May{year}  {payee:<12} 4.99\n" for day, payee in rows]
    schema = schema_of(entry + "class Order(BaseModel):\n    items: list[Entry]")
    assert settled(schema, written, items, at_first(lambda items: items[:2] + items[3:]))[0] == items


def test_a_row_with_a_number_in_its_name_is_not_shown_as_a_heading():
    rows = [f"01/{day:02}/24  Oak Cafe{' 24' * (day % 5 == 0)}  {day}.50\n" for day in range(1, 29)]
    text = "Date  Details  Amount\n" + "".join(rows)
    shown = headings_above(text, (text.index(rows[-2]), len(text)), 500)
    assert [text[start:end] for start, end in shown] == ["Date  Details  Amount"]


@pytest.mark.parametrize("gives", ["one", "not the first"])
def test_names_after_a_colon_are_completed_though_the_first_is_longer(gives):
    people = ["Jo van Oak", *PEOPLE]
    written = [f"{name}, " for name in people]
    assert settled(NAMES, written, people, at_first(MANNERS[gives]), before="Present: ")[0] == people


def test_a_few_tags_that_are_words_of_the_text_cost_one_request():
    model = Planned(NAMES, lambda shown: {"items": ["GST", "CASH"]})
    answer = model.settle("OAK STORES\nTAX INVOICE\nCASH\nCHANGE\n2.00\nGST\nTHANKS\nAGAIN\n").answer
    assert (answer["items"], len(model.sent)) == (["GST", "CASH"], 1)


@pytest.mark.parametrize("header", ["Alder Works    Stock list    2024-01-01", "Alder Works    Stock list    Private"])
def test_a_pages_header_does_not_take_the_place_of_the_column_names(header):
    pages = ("".join(ROWS[first : first + 10]) for first in range(0, 40, 10))
    model = Planned(ORDER, lambda shown: {"items": lines_in(shown)}, split=300)
    assert model.settle("Code  Qty  Price\n" + f"\nPage 1 of 4\n\f{header}\n".join(pages)).answer["items"] == LINES
    assert all("Code  Qty  Price" in shown for shown in model.sent if lines_in(shown))


@pytest.mark.parametrize(("most", "split"), [(40, 250), (15, "auto")])
def test_sections_keep_their_own_lines_and_subtotals(most, split):
    section = "class Section(BaseModel):\n    title: str\n    lines: list[Line]\n    subtotal: Decimal | None\n"
    starts = {"Kitchen": 0, "Garden": 10, "Loft": 20, "Hall": 30}
    text = "".join(
        f"Section: {title}\n{''.join(ROWS[at : at + 10])}Subtotal 9{at}.50\n\n" for title, at in starts.items()
    )

    def read(shown):
        sections, wanted = [], lines_in(shown)[:most]
        for block in shown.split("Section: "):
            title, subtotal = re.match("|".join(starts), block), re.search(r"Subtotal (\S+)", block)
            lines = [line for line in lines_in(block) if line in wanted]
            if lines or (subtotal and not lines_in(block)):
                sections.append({"title": title and title[0], "lines": lines, "subtotal": subtotal and subtotal[1]})
        return {"items": sections}

    model = Planned(schema_of(LINE + section + "class Order(BaseModel):\n    items: list[Section]"), read, split=split)
    expected = [{"title": title, "lines": LINES[at : at + 10], "subtotal": f"9{at}.50"} for title, at in starts.items()]
    assert model.settle(text).answer["items"] == expected


@pytest.mark.parametrize("split", ["auto", 200])
def test_a_list_in_a_member_of_a_union_is_joined_and_completed(split):
    members = "class Goods(BaseModel):\n    lines: list[Line]\nclass Note(BaseModel):\n    text: str\n"
    schema = schema_of(LINE + members + "class Order(BaseModel):\n    body: Goods | Note")
    model = Planned(schema, lambda shown: {"body": {"lines": lines_in(shown)[:25]}}, split=split)
    assert model.settle("".join(ROWS)).answer == {"body": {"lines": LINES}}


def test_items_that_a_part_was_not_shown_are_not_added_again():
    assert Planned(ORDER, lambda shown: {"items": LINES}, split=200).settle("".join(ROWS)).answer["items"] == LINES


def test_a_model_that_answers_the_rest_with_its_first_items_leaves_the_list_incomplete():
    verdict = Planned(ORDER, lambda shown: {"items": LINES[:20]}).settle("".join(ROWS))
    assert (verdict.reason, verdict.answer["items"]) == (Reason.INCOMPLETE, LINES[:20])


def test_an_item_is_not_compared_with_every_place_of_a_common_code(monkeypatch):
    comparisons, count_apart = count(), placing._count_apart
    monkeypatch.setattr(placing, "_count_apart", lambda places: next(comparisons) * 0 + count_apart(places))
    chance = random.Random(0)
    text = "".join(f"P-{chance.randint(1, 5)}  {number}  7\n" for number in range(10, 610))
    assert Planned(ORDER, lambda shown: {"items": lines_in(shown)}).settle(text).answer["items"] == lines_in(text)
    assert next(comparisons) < 10 * 600


def test_a_number_that_the_cut_divides_does_not_make_the_answer_seem_to_have_come_far():
    said = json.dumps({"items": LINES[:10]}).removesuffix("0}]}")
    assert said.endswith('"price": 1')
    assert room_after_a_cut_off("".join(ROWS) + "Page 1", said, 100) < len("".join(ROWS[:10]))


def test_a_denser_table_further_on_does_not_raise_the_load_of_a_part():
    rows = "".join(f"{name} of the northern depot has licence {number}\n" for number, name in enumerate(PEOPLE * 4))
    denser = "".join(f"{number} for the northern depot and its yard, at {number}\n" for number in range(100))
    assert load_that_fits(rows + denser, 1000) < 1.1 * load_of(rows[:1000])


@pytest.mark.parametrize("split", ["auto", 400])
def test_a_dict_is_completed_like_a_list(split):
    prices = {f"SKU-{number}": f"{number}.50" for number in range(100, 200)}
    text = "Price list\n" + "".join(f"{sku}   {price}\n" for sku, price in prices.items())
    schema = schema_of("class Prices(BaseModel):\n    prices: dict[str, str]")
    model = Planned(schema, lambda shown: {"prices": dict(re.findall(r"(SKU-\d+) +(\S+)", shown)[:20])}, split=split)
    assert model.settle(text).answer["prices"] == prices


def test_after_an_early_stop_rows_of_another_shape_are_asked_about_too():
    endings = ["", "/a/1?b=2", ":80/x_y", "/#top", "/v1.2/c-3.html", "/~me"]
    links = [
        f"https://{'abcdefg'[number % 7] * (number // 7 + 1)}.example{endings[number // 3 % 6]}" for number in range(36)
    ]
    schema = schema_of("class Links(BaseModel):\n    links: list[str]")
    model = Planned(schema, lambda shown: {"links": re.findall(r"https\S+", shown)[:3]})
    assert model.settle("\n".join(links)).answer["links"] == links
