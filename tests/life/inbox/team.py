"""The files, the master table and the endpoint of a team whose pipeline has `[kinds]`, with matches in each kind.

A file is written as its papers, such as "A1 E2 A1". The letter names the document, and the digit its edit.
A mail has its cover note first, and each other paper is attached to it.
"""

import re
from typing import NamedTuple

from extract.text import PAGE_BREAK
from tests.life.team import Team
from tests.support.dividing import divider, pages_shown
from tests.support.forked import forked_command
from tests.support.mail import PLAIN, parts
from tests.support.project import IMPORTS
from tests.support.wire import Http, Says

INVOICES, CREDIT_NOTES, OTHER = "invoices", "credit_notes", "other"
COVER = "K"
# A schema gains these, one at a time.
NEW_FIELDS = ("desk", "wing")
VENDORS, PRODUCTS = "vendor", "product"
# By id, the name and the city of each entry. Some values equal a name, some only begin like one, and some have none.
MASTERS = {
    VENDORS: {"v1": ("Acme Ltd", "Oslo"), "v2": ("Bolt Brothers", "Graz"), "v3": ("Corvid Coffee", "Lyon")},
    PRODUCTS: {"p1": ("Paper A4", "Kiel"), "p2": ("Toner black", "Bern"), "p3": ("Staples small", "Riga")},
}
_VENDORS = {"A": "ACME LTD.", "B": "Bolt Bros", "C": "Bolt Bros", "D": "Dunmore", "E": "Acme Limited"}
# Each kind has its own match questions, and the endpoint cannot tell whose one is, so no two kinds share a spelling.
_USUAL_VENDORS = {INVOICES: ("Corvid Coffee", "Corvid"), CREDIT_NOTES: ("CORVID COFFEE", "Corvid Co")}
_PRODUCTS = {"A": ["paper a4", "Toner"], "B": ["Toner", "Staples small"], "D": ["Glue"]}
# What a model can do wrong with a paper, and with a record.
INVALID, AS_OTHER, AS_A_WRONG_KIND = "invalid", "as other", "as a wrong kind"
GAP, SMALL_CONTEXT = "gap", "small context"
_MOST_PAGES, _TOKENS = 3, 450


def kind_of(paper):
    return {"E": CREDIT_NOTES, "F": CREDIT_NOTES, "G": OTHER, COVER: OTHER}.get(paper[0], INVOICES)


def items_of(paper):
    """The right values for each row that a paper has under `many`. Without it, there is only the first."""
    letter, edit = paper
    usual, last = _USUAL_VENDORS.get(kind_of(paper), ("", ""))
    values = {"day": f"2026-03-0{edit}", "vendor": last if edit == "3" else _VENDORS.get(letter, usual)}
    if kind_of(paper) == INVOICES:
        values["items"] = _PRODUCTS.get(letter, [])[:: -1 if edit == "2" else 1]
    numbers = range(1, 3 if letter == "F" else 2)
    return [{"code": f"NO-{letter}70{number}", "qty": 100 * number + ord(letter)} | values for number in numbers]


def paper_of(values):
    return values["code"][3] + values["day"][-1]


def pages_of(paper):
    letter, items = paper[0], items_of(paper)
    mark = f"(paper {paper})"
    if kind_of(paper) == OTHER:
        return [f"Greetings {mark}, with kind regards from team-{letter} in house-{letter}"]
    lines = [
        f"{kind_of(paper).title()} {mark}, issued by {items[0]['vendor']}",
        f"Our reference is file-{letter}, in box-{letter} on shelf-{letter} of room-{letter}.",
        *(f"{item['day']}  {item['code']}  {item['qty']} units" for item in items),
        *(f"Goods: {' and '.join(products)}" for products in [items[0].get("items")] if products),
    ]
    return ["\n".join(lines), *[f"Continued {mark}: the usual terms apply."] * (letter in "BF")]


def choice_among(value, entries):
    """The key that the model picks among names and cities: of those with the value's first word, the first by city."""
    alike = [key for key, (name, _) in entries.items() if name.lower().split()[:1] == value.lower().split()[:1]]
    return min(alike, key=lambda key: entries[key][::-1], default=None)


class Text(NamedTuple):
    """What a document is made of. The cover note is empty unless it is attached to a mail."""

    paper: str
    cover: str = ""


class Dividing(NamedTuple):
    # The paper on each page that was shown, by the page's number.
    papers: dict


class Reading(NamedTuple):
    kind: str
    text: Text
    # The new fields that were asked for.
    fields: frozenset
    is_a_fill: bool
    is_of_one_item: bool


class Matching(NamedTuple):
    value_in_context: str
    candidates: frozenset


class InboxEndpoint:
    """The scripted model of one night. `troubles` are by a paper's letter, and under "all" for every record.

    After `stop_after` requests, `stop` is called in place of an answer.
    """

    def __init__(self, night, troubles, stop_after=None, stop=None):
        self.troubles, self._stop_after, self._stop = troubles, stop_after, stop
        self._divide = divider(
            kind_begun=self._kind_begun, most_pages=_MOST_PAGES * (troubles.get("all") == SMALL_CONTEXT)
        )
        # Each question that got its last answer, which one that is to be asked again has not.
        self.sold = []
        # The kinds that it gave to each paper.
        self.named = set()
        self.requests, self.has_stopped = 0, False

    def __call__(self, seen):
        if self.requests == self._stop_after:
            self.has_stopped = True
            return self._stop()
        self.requests += 1
        ask = self._division if pages_shown(seen) else self._choice if "<candidate" in seen.record else self._values
        if isinstance(answer := ask(seen), Http):
            return answer
        # With a count near a usual context's size, the run would first test whether the prompt was cut.
        return Says(calls=[(seen.tools[0]["name"], answer)], prompt_tokens=_TOKENS)

    def _kind_begun(self, page):
        if "Continued" in page:
            return None
        (paper,) = _papers_in(page)
        wrong = {AS_OTHER: OTHER, AS_A_WRONG_KIND: CREDIT_NOTES if kind_of(paper) == INVOICES else INVOICES}
        return wrong.get(self.troubles.get(paper[0]), kind_of(paper))

    def _division(self, seen):
        papers = {number: _papers_in(page)[0] for number, page in pages_shown(seen).items()}
        if isinstance(answer := self._divide(seen), Http):
            return answer
        if self.troubles.get("all") == GAP and len(answer["documents"]) > 1 and not seen.re_ask:
            return {"documents": answer["documents"][1:]}
        self.sold.append(Dividing(papers))
        self.named |= {(papers[document["first_page"]], document["kind"]) for document in answer["documents"]}
        return answer

    def _choice(self, seen):
        offered = dict(re.findall(r'<candidate key="(\w+)">(.*?)</candidate>', seen.record))
        (value,) = re.findall("<value>(.*)</value>", seen.record)
        self.sold.append(Matching(seen.record.partition("<candidate")[0], frozenset(offered.values())))
        return {"key": choice_among(value, {key: shown.split(" | ") for key, shown in offered.items()})}

    def _values(self, seen):
        *covers, paper = dict.fromkeys(_papers_in(seen.record))
        kind, properties = INVOICES if "An invoice" in seen.system else CREDIT_NOTES, seen.schema["properties"]
        is_a_list = kind == CREDIT_NOTES and "items" in properties
        if is_a_list:
            properties = properties["items"].get("anyOf", [properties["items"]])[0]["items"]["properties"]
        is_right, is_a_fill = kind == kind_of(paper), "code" not in properties
        is_of_one_item = is_a_list and bool("only the item" in seen.user_texts[0] or seen.re_ask)
        is_invalid = is_right and self.troubles.get(paper[0]) == INVALID and not is_a_fill
        if (is_a_list and not is_of_one_item) or seen.re_ask or not is_invalid:
            fields = frozenset(properties.keys() & NEW_FIELDS)
            self.sold.append(Reading(kind, Text(paper, *covers), fields, is_a_fill, is_of_one_item))
        given = []
        for item in items_of(paper) * is_right:
            item |= {
                "qty": item["qty"] + 5000 * is_invalid,
                "items": [{"product": name} for name in item.get("items", ())],
            }
            item |= _known(seen).get(item["code"], {})
            if item["code"] in seen.record and (not (is_a_list and is_a_fill) or "_item" in item):
                given.append({name: item.get(name, "north") for name in properties if name != "no_match"})
        return {"items": given} if is_a_list else given[0] if given else {"no_match": True}


def _papers_in(text):
    return re.findall(r"\(paper (\w\d)\)", text)


def _known(seen):
    """The key of each item that a fill asks about, by the item's code."""
    items = (item for known in seen.known for item in known.get("items", ()) if "_item" in item)
    return {item["code"]: {"_item": item["_item"]} for item in items}


class InboxTeam(Team):
    """With `many`, credit notes have it. With `required`, an invoice has to have a match for its vendor."""

    def __init__(self, folder, base_url, database):
        super().__init__(folder, base_url, database)
        # A request costs about a dollar.
        self.configure(schema=None, model={"price": {"input": 2000, "output": 0}}, run={"max_attempts": 2})

    def _exit_code_of_a_process(self, words, kill_at_statement):
        # The search for candidates uses polars, whose threads a fork of this process would wait for in vain.
        process = forked_command(words, kill_at_statement)
        self._child = process.pid
        process.join()
        return process.exitcode

    def text_of(self, letter):
        papers = {paper: PAGE_BREAK.join(pages_of(paper)) for paper in letter.split()}
        first, *others = letter.split()
        if first[0] != COVER:
            return PAGE_BREAK.join(papers[paper] for paper in letter.split())
        attached = (
            f"Content-Disposition: attachment; filename={paper[0]}.txt\n{PLAIN}{papers[paper]}" for paper in others
        )
        return "From: desk@example.com\nSubject: Post\n" + parts("mixed", PLAIN + papers[first], *attached)

    def write_pipeline(self, model):
        kinds = dict.fromkeys((INVOICES, CREDIT_NOTES))
        for kind in model.kinds:
            fields = ["code: str", "day: str", "qty: int = Field(le=999)", "vendor: str"]
            fields += ["items: list[Item] = []"] * (kind == INVOICES)
            fields += [f"{name}: str | None = None" for name in model.fields[kind]]
            about = "An invoice." if kind == INVOICES else "A credit note."
            body = "\n    ".join(["class Paper(BaseModel):", f'"""{about}"""', *fields])
            self.write(f"{kind}.py", f"{IMPORTS}\nclass Item(BaseModel):\n    product: str\n\n\n{body}\n")
            match = {"vendor": _match_with(VENDORS) | {"required": model.is_required(kind)}}
            match |= {"items.product": _match_with(PRODUCTS)} if kind == INVOICES else {}
            kinds[kind] = {"schema": f"{kind}.py:Paper", "many": model.has_many(kind), "match": match}
        self.configure(kinds=kinds, source={"on_missing": model.on_missing})

    def write_master(self, name, entries):
        """`entries` are pairs of an id, and a name with a city."""
        self.write(f"{name}.csv", "id,name,city\n" + "".join(f"{id},{','.join(texts)}\n" for id, texts in entries))

    def export_rejects(self, *flags, **options):
        """Without the apostrophes that keep a spreadsheet from changing a cell."""
        lines = super().export_rejects(*flags, **options)
        return {id: {name: cell.removeprefix("'") for name, cell in line.items()} for id, line in lines.items()}

    def rows_of(self, kind):
        """A kind's table by id. An invoice has its products as `items`, and their matches as `product_match`."""
        with self.engine.connect() as connection:
            found = connection.exec_driver_sql(f"SELECT * FROM {kind}").mappings()
            rows = {row["_id"]: dict(row) for row in found}
            if kind == INVOICES:
                rows = {id: row | {"items": [], "product_match": []} for id, row in rows.items()}
                for item in connection.exec_driver_sql(f"SELECT * FROM {kind}__items ORDER BY _position").mappings():
                    rows[item["_id"]]["items"].append(item["product"])
                    rows[item["_id"]]["product_match"].append(item.get("product_match"))
        return rows

    def drop(self, kind):
        for table in [f"{kind}__items"] * (kind == INVOICES) + [kind]:
            self.sql(f"DROP TABLE {table}")

    def show(self, id):
        """What `extract show` says of a record."""
        told = self.cli("show", self.file, id).stdout
        listed = re.findall(r"^ +(\S.*#\d+) +(\w+) +([\d-]+) .* (a person|the model)$", told, re.MULTILINE)
        documents = [Listed(id, kind, pages, chooser == "a person") for id, kind, pages, chooser in listed]
        return Shown([] if "Documents of an earlier text" in told else documents, "`: divided" in told)


class Listed(NamedTuple):
    id: str
    kind: str
    pages: str
    is_a_persons: bool


class Shown(NamedTuple):
    # Those of today's text, if that has been divided.
    documents: list
    # Whether nothing about its kinds is still to be asked.
    is_divided: bool


def _match_with(name):
    return {"path": f"{name}.csv", "id": "id", "text": ["name", "city"]}
