"""`evidence = true`, through the commands."""

import json
import os
import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.grounding.folding import folded
from extract.schema.layout.table_layout import fitted_name
from extract.store.db.session import PAGE
from extract.text import ATTACHMENT_START, PAGE_BREAK
from tests.support.batch_api import batch_provider
from tests.support.documents import mail, pdf
from tests.support.kills import killer
from tests.support.project import Project, orders
from tests.support.tickets import correct, order_with, texts, with_rows

provider = pytest.fixture(batch_provider)
INVOICE = """
class Line(BaseModel):
    name: str
    qty: int

class Vendor(BaseModel):
    name: str
    country: str

    @field_validator("country")
    @classmethod
    def as_code(cls, country):
        return {"Germany": "DE"}[country]

class Order(BaseModel):
    vendor: Vendor
    due: date
    total: Decimal
    paid: bool
    tags: list[str]
    lines: list[Line]
"""
TEXT = PAGE_BREAK.join(
    [
        "ACME <b>, Germany, +49 2 555 1234\nDue the 2nd of May 2026. Paid: true",
        "2 chairs\ntwo tables\nIn all 1.250,50, urgent",
    ]
)
ANSWER = {
    "vendor": {"name": "Acme <b>", "country": "Germany"},
    "due": "2026-05-02",
    "total": "1250.50",
    "paid": True,
    "tags": ["unsaid", "urgent"],
    "lines": [{"name": "chairs", "qty": 2}, {"name": "tables", "qty": 2}],
}
QUOTES = {
    **{"vendor.name": "ACME <b>", "vendor.country": "Germany", "due": "2nd of May 2026", "total": "1.250,50"},
    **{
        "tags.1": "urgent",
        "lines.0.name": "chairs",
        "lines.0.qty": "2",
        "lines.1.name": "tables",
        "lines.1.qty": "two",
    },
}


def evidence(project, table="orders"):
    """Every row, after checking that its offsets cut its quote from the stored text."""
    stored = {row["record_id"]: row["text"] for row in project.sql("SELECT * FROM extract_records")}
    rows = project.sql(f'SELECT * FROM "{fitted_name(f"{table}_evidence")}" ORDER BY _id, starts_at, field')
    assert [row["quote"] for row in rows] == [stored[row["_id"]][row["starts_at"] : row["ends_at"]] for row in rows]
    return rows


def quotes(project, id="r0001"):
    return {row["field"]: row["quote"] for row in evidence(project) if row["_id"] == id}


def with_invoice(project, provider, **keys):
    project.schema(INVOICE)
    project.configure(**keys)
    project.records({"r0001": TEXT})
    provider.script = lambda seen: ANSWER
    project.run()
    return project


@pytest.fixture
def invoice(db_project, provider):
    return with_invoice(db_project, provider, evidence=True)


@pytest.fixture
def stored(db_project, provider):
    db_project.configure(evidence=True)
    return with_rows(db_project, provider)


def test_each_value_that_the_text_has_gets_its_place(invoice):
    assert quotes(invoice) == QUOTES
    assert [row["page"] for row in evidence(invoice)] == [1] * 3 + [2] * 6


def test_pages_start_again_in_each_attachment(project, provider):
    project.configure(evidence=True)
    pieces = ["w1", f"w2{PAGE_BREAK}{PAGE_BREAK}w3", "w4", f"w5{PAGE_BREAK}w6"]
    project.records({"a": f"\n\n{ATTACHMENT_START}a.pdf ---\n".join(pieces), "b": "w1"})
    provider.script = lambda seen: {"vendor": "x", "qty": 0, "tags": [f"w{n}" for n in range(1, 7)]}
    project.run()
    assert [row["page"] for row in evidence(project)] == [None, 1, 3, 1, 1, 2, None]


@pytest.mark.exhaustive
def test_the_only_page_of_a_pdf_is_page_1(project, provider):
    project.configure(evidence=True)
    project.records({"in a table.pdf": "w1"})
    provider.script = lambda seen: {"vendor": "x", "qty": 0, "tags": [f"w{n}" for n in range(1, 5)]}
    project.run()
    project.configure(source={"path": "in", "attachments": True})
    project.write("in/one.PDF", pdf("w1"))
    project.write("in/after a blank.pdf", pdf("", "w1"))
    project.write("in/mail.eml", bytes(mail("w1", attached={"w2.pdf": pdf("w3"), "notes.txt": b"w4"})))
    project.run()
    assert [(row["_id"], row["page"]) for row in evidence(project)] == [
        ("after a blank.pdf", 2),
        ("in a table.pdf", None),
        *(("mail.eml", page) for page in (None, None, 1, None)),
        ("one.PDF", 1),
    ]


def test_turning_it_on_fills_stored_rows_free_and_changes_none(db_project, provider):
    project = with_invoice(db_project, provider)
    assert "orders_evidence" not in project.dump()
    rows, before = project.rows(), project.dump()
    project.configure(evidence=True)
    assert "Would find the evidence for 1 stored row" in project.run("--dry-run")["stderr"]
    assert project.dump() == before
    summary = project.run()
    assert (summary["requests"], summary["stale"], project.rows()) == (0, 0, rows)
    assert quotes(project) == QUOTES
    assert "evidence" not in project.run()["stderr"]


@pytest.mark.exhaustive
def test_with_the_key_off_the_search_is_not_even_imported(project):
    def imported():
        with project.start(env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as run:
            return set(re.findall(r"grounding\.(evidence|candidates)", run.communicate()[1]))

    assert (imported(), len(project.rows())) == (set(), 1)
    project.configure(evidence=True)
    assert imported() == {"evidence", "candidates"}


def test_off_and_on_again(stored):
    stored.configure(evidence=False)
    assert "<-" not in stored.cli("show", stored.file, "r0001").stdout
    assert "Would empty" in stored.run("--dry-run")["stderr"]
    assert len(evidence(stored)) == 6
    stored.records(texts(3) | {"r0001": "qty=7 vendor=Zed"})
    assert "Emptied `orders_evidence`" in stored.run()["stderr"]
    assert evidence(stored) == []
    stored.configure(evidence=True)
    assert stored.run()["requests"] == 0
    assert (quotes(stored), len(evidence(stored))) == ({"qty": "7", "vendor": "Zed"}, 6)


@pytest.mark.kills
def test_a_killed_fill_goes_on_where_it_was(db_project):
    db_project.records(orders(rows := PAGE + 20))
    db_project.run()
    db_project.configure(evidence=True)
    sizes = set()
    with killer() as kill_at:
        for statement in count(10, 3):
            assert kill_at(statement, "run", db_project.file)
            if db_project.sql("SELECT name FROM extract_tables WHERE name = 'orders_evidence'"):
                sizes.add(len(evidence(db_project)))
            if any(sizes):
                break
    assert sizes - {0} == {2 * PAGE}
    with killer() as kill_at:
        assert not kill_at(0, "run", db_project.file)
    assert len(evidence(db_project)) == 2 * rows


@pytest.mark.exhaustive
def test_a_row_of_an_earlier_text_has_none_until_it_is_redone_or_its_text_is_back(stored, provider):
    script, provider.script = provider.script, lambda seen: {"no_match": True}
    stored.records(texts(3) | {"r0001": "Moved: vendor=Acme1 qty=1"})
    stored.run()
    assert (quotes(stored), stored.column("qty")["r0001"]) == ({}, 1)
    stored.sql("DROP TABLE orders_evidence")
    stored.run()
    assert {row["_id"] for row in evidence(stored)} == {"r0002", "r0003"}
    stored.records(texts(3))
    assert stored.run()["requests"] == 0
    assert quotes(stored) == {"vendor": "Acme1", "qty": "1"}
    provider.script = script
    stored.records(texts(3) | {"r0001": "Moved: vendor=Zed qty=1"})
    stored.run()
    assert quotes(stored) == {"vendor": "Zed", "qty": "1"}


def test_it_follows_a_correction(stored):
    correct(stored, {"r0001": {"vendor": "Oslo1", "qty": "99"}})
    assert quotes(stored) == {"vendor": "Oslo1"}


def test_a_correction_while_the_key_is_off_leaves_nothing_outdated(stored):
    stored.configure(evidence=False)
    correct(stored, {"r0001": {"vendor": "Oslo1"}})
    assert evidence(stored) == []


@pytest.mark.exhaustive
def test_it_follows_a_fill_a_refresh_and_a_removed_field(stored, provider):
    stored.schema(order_with("vendor: str", "qty: int", "city: str | None"))
    stored.run("--fill")
    assert quotes(stored) == {"vendor": "Acme1", "qty": "1", "city": "Oslo1"}
    stored.schema(order_with("vendor: str", "qty: int"))
    stored.run()
    assert quotes(stored) == {"vendor": "Acme1", "qty": "1"}
    provider.script = lambda seen: {"vendor": "seller", "qty": 50}
    stored.run("--refresh")
    assert quotes(stored) == {"vendor": "seller"}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("runs_first", [False, True])
def test_it_follows_a_rename(invoice, runs_first):
    invoice.schema(INVOICE.replace("lines:", "items:"))
    if runs_first:
        invoice.run()
    invoice.cli("schema", "rename", invoice.file, "lines", "items")
    assert quotes(invoice) == {field.replace("lines", "items"): quote for field, quote in QUOTES.items()}


def test_a_rebuild_gives_the_evidence_of_the_new_rows(stored):
    stored.schema("""
        class Order(BaseModel):
            vendor: str
            qty: int = Field(lt=3)

            @field_validator("vendor")
            @classmethod
            def as_city(cls, vendor):
                return vendor.replace("Acme", "Oslo")
    """)
    stored.run()
    assert quotes(stored)["vendor"] == "Acme1"
    stored.sql("DROP TABLE orders")
    stored.run(exit_code=3)
    assert (quotes(stored)["vendor"], quotes(stored, "r0003")) == ("Oslo1", {})


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("flags", [(), ("--batch",)])
def test_reused_answers_and_batches(db_project, provider, flags):
    db_project.configure(evidence=True)
    db_project.records(orders(3) | {"twin": "3 from Acme"})
    reused = db_project.run(*flags)["reused"]
    provider.finish()
    assert reused + db_project.run(*flags)["reused"] == 1
    assert (len(evidence(db_project)), quotes(db_project, "twin")) == (8, {"qty": "3", "vendor": "Acme"})


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("is_on", [True, False])
def test_forget_erases_the_quotes(stored, is_on):
    stored.configure(evidence=is_on)
    stored.cli("forget", stored.file, "r0001")
    assert "Acme1" not in stored.dump()
    assert len(evidence(stored)) == 4


def test_a_users_table_of_that_name_is_left_alone(db_project):
    db_project.sql("CREATE TABLE orders_evidence (_id TEXT)")
    db_project.sql("INSERT INTO orders_evidence VALUES ('a')")
    db_project.run()
    db_project.configure(evidence=True)
    for flags in ((), ("--dry-run",)):
        told = db_project.cli("run", db_project.file, *flags, exit_code=2).stderr
        assert re.search("`orders_evidence` exists, and extract did not create it.*`evidence = true`", told)
    assert "Row" in db_project.cli("show", db_project.file, "a").stdout
    db_project.cli("forget", db_project.file, "a", exit_code=3)
    assert db_project.sql("SELECT * FROM orders_evidence") == [{"_id": "a"}]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("is_first", [True, False])
def test_another_pipeline_with_that_name(db_project, is_first):
    first, second = [{"table": "orders", "evidence": True}, {"table": "orders_evidence", "evidence": False}][
        :: 1 if is_first else -1
    ]
    db_project.configure(**first)
    db_project.run()
    db_project.configure(**second)
    assert f"belongs to the pipeline `{first['table']}`" in db_project.cli("run", db_project.file, exit_code=2).stderr
    db_project.configure(**first)
    assert "orders_evidence" in db_project.cli("export", db_project.file, "-o", "rows.csv").stdout


def test_long_names_and_a_list_called_evidence(db_project, provider):
    db_project.schema(
        order_with("vendor: str").replace("Order", "Line") + order_with("evidence: list[Line]", "d: dict")
    )
    provider.script = lambda seen: {"evidence": [{"vendor": "Acme"}], "d": {"a.b": 2, "a": {"b": 2}, "k" * 3000: 2}}
    for table in ("é" * 31 + "a", "é" * 31 + "b", "orders"):
        db_project.configure(table=table, evidence=True)
        db_project.run()
        assert [row["field"] for row in evidence(db_project, table)] == ["d.a.b", "evidence.0.vendor"]
        assert '<- "Acme"' in db_project.cli("show", db_project.file, "a").stdout


def test_export(invoice):
    invoice.cli("export", invoice.file, "--table", "orders_evidence", "-o", "evidence.jsonl")
    exported = list(map(json.loads, (invoice.folder / "evidence.jsonl").read_text().splitlines()))
    assert exported == sorted(evidence(invoice), key=lambda row: row["field"])


def test_show_prints_page_and_quote_beside_the_values(invoice):
    shown = re.sub(" +", " ", invoice.cli("show", invoice.file, "r0001").stdout)
    assert 'vendor__country DE <- page 1: "Germany"\n' in shown
    assert 'paid true\n tags ["unsaid", "urgent"]\n tags.1 <- page 2: "urgent"\n' in shown
    assert '1 tables 2\n <- page 2: "tables" <- page 2: "two"\n' in shown


def marks(project):
    project.cli("report", project.file, "-o", "report.html")
    return re.findall("<mark[^>]*>(.*?)</mark>", (project.folder / "report.html").read_text())


def test_the_report_marks_the_stored_places(invoice):
    expected = [row["quote"].replace("<b>", "&lt;b&gt;") for row in evidence(invoice)]
    assert marks(invoice) == expected
    invoice.configure(evidence=False)
    assert marks(invoice) == [each for each in expected if each != "Germany"]


WORDS = [
    "e\u0301te\u0301",
    "Straße",
    "İz",
    "\ufb01n",
    "😀",
    "𠮷野家",
    "椅子",
    "שלום",
    "مرحبا",
    "रामायण",
    "한국",
    "ไทย",
    "x",
]
GAPS = [
    " ",
    "\r\n",
    "\n",
    "\t",
    "\u200f ",
    "\u00a0",
    ", ",
    PAGE_BREAK,
    " 12 ",
    " \u0663 ",
    " 3 May 26 ",
    "\u0323 ",
    "\0",
]


@pytest.mark.exhaustive
def test_offsets_cut_the_quote_from_the_stored_text_in_any_script(tmp_path, provider, new_database):
    folders, found = count(), []
    words = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS) | st.text(max_size=3)), min_size=1)

    @settings(max_examples=8)
    @given(st.lists(words, min_size=20, max_size=20))
    def check(records):
        (folder := tmp_path / str(next(folders))).mkdir()
        project = Project(folder, provider.url, new_database())
        project.schema(order_with("tags: list[str]", "qty: int", "due: date"))
        project.configure(evidence=True, source={"path": "input.jsonl"})
        lines = [{"id": n, "text": f"#{n}# " + "".join(map("".join, each))} for n, each in enumerate(records)]
        project.write("input.jsonl", "\n".join(map(json.dumps, lines)))
        tags = [[word.upper() for word, _ in each] for each in records]
        provider.script = lambda seen: {"tags": tags[int(seen.record.split("#")[1])], "qty": 3, "due": "2026-05-03"}
        assert project.run()["accepted"] == len(records)
        for row in evidence(project):
            found.append(row["field"].partition(".")[0])
            if found[-1] == "tags":
                assert folded(row["quote"]) == folded(tags[int(row["_id"])][int(row["field"][5:])])

    check()
    assert set(found) == {"tags", "qty", "due"}
    assert len(found) > 300
