"""Make the fixtures that hold later releases to this one's stored format. Run it once for a release.

python -m tests.store.make_release VERSION

EXTRACT_TEST_POSTGRES names an empty database, and EXTRACT_TEST_MYSQL a MariaDB server. It makes only the folders that
are missing, and removes what it has stored after each.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import Mock

import pytest
import sqlalchemy as sa

from extract.backends.learned import encoder
from tests.support.batch_api import BatchProvider
from tests.support.deliveries import deliveries
from tests.support.documents import mail, mailbox, pdf, saved, scan, word, workbook
from tests.support.long_orders import SCHEMA as LONG_ORDER
from tests.support.long_orders import order_text, read_order
from tests.support.project import ORDER, Project
from tests.support.provider import PROSE, Provider, order_in
from tests.support.sheets import Sheet, answering
from tests.support.teaching import Taught
from tests.support.tickets import fields_of
from tests.support.wire import Says, error

RELEASED = Path(__file__).parent / "released"
SCHEMA = """
class Place(BaseModel):
    city: str

class Line(BaseModel):
    sku: str
    price: Decimal

class Order(BaseModel):
    vendor: str
    qty: int = Field(gt=0)
    weight: float
    paid: bool
    due: date
    placed_at: datetime
    opens: time
    key: UUID
    tags: list[str]
    ship_to: Place
    lines: list[Line]
"""
ANSWER = {
    "vendor": "Café Müller",
    "qty": 2,
    "weight": 1.5,
    "paid": True,
    "due": "2026-03-04",
    "placed_at": "2026-03-01T01:00:00+05:30",
    "opens": "09:30:00",
    "key": "12345678-1234-5678-1234-567812345678",
    "tags": ["rush"],
    "ship_to": {"city": "Oslo"},
    "lines": [{"sku": "007", "price": "12345678901234567.89"}],
}
REJECTED = ("corrected", "dismissed", "retried", "in-csv", "in-xlsx")
LOOKUP = "\n@lookup\ndef vendor_of(qty: int) -> str:\n    return f'V{qty}'\n"
IN_BATCHES = {
    "ordinary": "1 from Acme",
    "looked-up": "2 from Acme",
    "stepped-down": "3 from Acme",
    "between": "4 from Acme",
    "long": "5 from Acme." + " And so on." * 400,
}
CHANGES_KEYS = {
    "evidence": True,
    "source": {"on_missing": "delete"},
    "model": {"split": 200},
    "run": {"concurrency": 1},
}
SHORT_ORDERS = {id: order_text([(f"SKU-{id}", 1), ("SKU-2", 2)], None) for id in ("one", "two", "gone")}
HALF_READ = order_text([(f"SKU-{number}", 1) for number in range(30)], None)
WITH_OCR = {"attachments": True, "ocr": "eng"}
_FROM_LINE = "\n\nFrom 9:30 on, we are in.\nNote: ring twice."
NO_CREDIT = error(429, "You exceeded your current quota", code="insufficient_quota")
AT_WORK_KEYS = {"model": {"split": 200, "records_per_request": 2}, "run": {"concurrency": 1}}
_BEFORE_THE_NEW_FIELD = ("filling", "unfilled", "retried", "retried-row")
_AFTER_IT = ("done", "failed", "settling", "between", "shared-1", "shared-2")
AT_WORK_LINES = {id: [(f"{id}-a", 1), (f"{id}-b", 2)] for id in (*_BEFORE_THE_NEW_FIELD, *_AFTER_IT)}
AT_WORK_LINES |= {id: [(f"{id}-{number}", 1) for number in range(20)] for id in ("online", "batched")}
AT_WORK = {id: order_text(lines, None) for id, lines in AT_WORK_LINES.items()}
AT_WORK["twin"], AT_WORK_LINES["twin"] = AT_WORK["shared-1"], AT_WORK_LINES["shared-1"]


def live_through_a_review(project, provider, target):
    """Leaves a record in each state, and two edited files that have not been imported."""
    project.schema(SCHEMA)
    answers = {"plain": ANSWER, "forgotten": ANSWER, "empty": {"no_match": True}}
    answering(project, provider, answers | dict.fromkeys(REJECTED, ANSWER | {"qty": 0}))
    project.cli("forget", project.file, "forgotten")
    first = Sheet(project, "first.csv").accept("corrected", qty="7", ship_to__city="Bodø")
    first["dismissed"]["_action"], first["retried"]["_action"] = "dismiss", "retry"
    first.back()
    Sheet(project, "rejects.csv").accept("in-csv", qty="8").save()
    Sheet(project, "rejects.xlsx").accept("in-xlsx", qty="9").save()
    for name in ("rejects.csv", "rejects.xlsx"):
        shutil.copy(project.folder / name, target)


def at_a_fixed_address(project, provider, monkeypatch):
    """A batch is tied to its endpoint's address, so the provider, whose port varies, acts as that address's proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", provider.url.removesuffix("/v1"))
    project.configure(model={"base_url": "http://127.0.0.1:1/v1", "price": {"input": 1.0, "output": 10.0}})


def leave_a_batch_open(project, provider, target):
    """Leaves three conversations in an open batch, one between two batches, and a `too_long` reject."""

    def script(seen):
        order = order_in(seen)
        if seen.record == IN_BATCHES["long"]:
            return error(400, "Too long", code="context_length_exceeded")
        if seen.record == IN_BATCHES["stepped-down"]:
            return Says(PROSE)
        if seen.record == IN_BATCHES["looked-up"] and not seen.results:
            return Says(calls=[("vendor_of", {"qty": 2})])
        return order if seen.record == IN_BATCHES["ordinary"] else order | {"qty": "many"}

    provider.script = script
    project.schema(ORDER + LOOKUP)
    project.configure(model={"split": "off"})
    project.records(IN_BATCHES)
    with pytest.MonkeyPatch.context() as monkeypatch:
        at_a_fixed_address(project, provider, monkeypatch)
        project.run("--batch")
        provider.finish()
        project.run("--batch")
        provider.finish()
        project.records(IN_BATCHES | {"new": "6 from Acme"})
        project.run("--batch", "--id", "looked-up", "--id", "stepped-down", "--id", "new")
    keep_what_the_provider_holds(provider, target)


def keep_what_the_provider_holds(provider, target):
    held = {"files": provider.files, "batches": provider.batches}
    (target / "provider.json").write_text(json.dumps(held, indent=1) + "\n", encoding="utf-8")


def read_documents(project, provider, target):
    """Leaves rows from mail, workbooks and notes that were reached with --input, and one correction."""
    html = "<center>2 from Acme</center><center>Mill Lane</center><table><tr><td>Bolt<td><td>40</table>"
    headers = {"From": "zoe@acme.example", "Date": "Sun, 01 Mar 2026 09:30:00 +0100", "Subject": "Order"}
    rows = [["id", "text", "rate"], [42, "3 from Acme", 0.075], [43, "4 from Acme", None], [44, 0.5, None]]
    formats = {"A2": "00000", "C2": "0.0%", "B4": "0%"}
    files = {
        "html.eml": bytes(mail(html, "html", {"a.txt": b"Net 30"}, headers)),
        "corrected.eml": bytes(mail(html, "html", headers=headers)),
        "ids.xlsx": workbook(rows, formats, ["C2:C3"]),
        "day1/invoice.txt": "5 from Acme",
        "day1/short.eml": bytes(mail(html, "html", headers=headers)),
        "day2/erased.txt": "6 from Acme",
    }
    for name, content in files.items():
        project.write(f"in/{name}", content)
    project.write("in/hashed.xlsx", workbook([row[1:] for row in rows], {"B2": "0.0%", "A4": "0%"}, ["B2:B3"]))
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    project.configure(source={"path": "in"})
    for path in ("in/*.eml", "in/*.xlsx", "in/day1", "in/day2"):
        project.run("--input", project.folder / path)
    project.cli("forget", project.file, "day2/erased.txt")
    Sheet(project, "first.csv", "--id", "corrected.eml").accept("corrected.eml", qty="7").back()
    shutil.copytree(project.folder / "in", target / "in")


def read_an_inbox(project, provider, target, **source):
    """Leaves rows from attachments, scans and mailboxes, or their rejects, an open batch and a record never sent."""

    def letter(name, attached=(), **headers):
        """Each has a text of its own, and a header that a reader may or may not show."""
        headers = {"From": "zoe@acme.example", "Cc": "al@acme.example", "Subject": name} | headers
        return mail(f"The order {name}", attached=attached, headers=headers | {"Message-ID": f"<{name}@acme>"})

    def table(canvas):
        for top, cells in enumerate([("Item", "Count", "Price"), ("Bolt", "40", "1.50"), ("Washer", "7", "0.20")]):
            for left, cell in enumerate(cells):
                canvas.drawString(50 + 170 * left, 790 - 16 * top, cell)

    page, order = scan("3 from Birch").crop((0, 0, 600, 300)), {"order.pdf": pdf("4 from Cedar")}
    files = {
        "note.txt": "2 from Acme",
        "typed.pdf": pdf(table),
        "letter.docx": word("5 from Dogwood"),
        "scan.png": saved(page.save, "PNG"),
        "scan.pdf": pdf(scan("6 from Elm").convert("1")),
        "attached.eml": bytes(letter("attached", order)),
        "damaged.eml": bytes(letter("damaged", {"order.pdf": b"%PDF-1.7 and no more"})),
        "plain.eml": bytes(letter("plain")),
        "inbox.mbox": mailbox(letter("boxed", order), letter("copied"), letter("clashing", Subject="One")),
        # A line of each body starts with "From ", and the second mail has no Message-ID.
        "unescaped.mbox": mailbox(
            mail(f"The order cut{_FROM_LINE}", headers={"Message-ID": "<cut@acme>"}),
            mail(f"The order bare{_FROM_LINE}"),
        ),
        "old.mbox": mailbox(letter("copied", Status="RO"), letter("clashing", Subject="Two")),
    }
    for name, content in files.items():
        project.write(f"in/{name}", content)
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    project.configure(evidence=True, source={"path": "in", "keep": ["to"], **source})
    with pytest.MonkeyPatch.context() as monkeypatch:
        at_a_fixed_address(project, provider, monkeypatch)
        project.run()
        # The first record of a batch is asked at once, to learn what the endpoint takes.
        project.write("in/at-once.txt", "7 from Fir")
        project.write("in/batched.eml", bytes(letter("batched", order)))
        project.run("--batch")
        project.write("in/unsent.eml", bytes(letter("unsent", order)))
        project.run("--limit", "0", exit_code=None)
    keep_what_the_provider_holds(provider, target)
    shutil.copytree(project.folder / "in", target / "in")


def read_an_inbox_with_ocr(project, provider, target):
    read_an_inbox(project, provider, target, **WITH_OCR)


def change_and_leave_work_undone(project, provider, target):
    """Leaves evidence, a renamed field, a deleted record with a correction, a sample out, and a half-read text."""
    provider.script = read_order
    project.schema(LONG_ORDER)
    project.configure(**CHANGES_KEYS)
    project.records(SHORT_ORDERS)
    project.run()
    Sheet(project, "first.csv", "--id", "gone").accept("gone", note="by hand").back()
    project.schema(LONG_ORDER.replace("note:", "remark:"))
    project.cli("schema", "rename", project.file, "note", "remark")
    project.records({id: text for id, text in SHORT_ORDERS.items() if id != "gone"} | {"long": HALF_READ})
    provider.script = lambda seen: NO_CREDIT if "Total" in seen.record else read_order(seen)
    project.run(exit_code=1)
    sheet = Sheet(project, "rejects.csv", "--sample", "2")
    shutil.copy(sheet.accept("one").accept("two", remark="wrong").save().path, target)


def read_what_is_asked(seen):
    """Answer about one order, a part of one or several, with only the fields that are asked for."""

    def answer(text):
        found = read_order(Mock(record=text)) | {"note": "read"}
        return {name: found.get(name) for name in fields_of(seen)}

    if seen.shared:
        return {"records": [{"key": key, "answer": answer(text)} for key, text in seen.shared.items()]}
    return answer(seen.record)


def stop_with_every_kind_of_work_open(project, provider, target):
    """Leaves the records of AT_WORK as their ids say.

    In the open batch are a fill, a shared request with a twin that waits for it, and the last part of `batched`.
    An online run has read all parts of `online` but the last.
    """

    def run(ids, *flags, reply=None, to=""):
        """`reply` goes to each request that holds the text `to`."""

        def script(seen):
            return reply if reply and to in seen.record else read_what_is_asked(seen)

        provider.script = script
        project.run(*flags, *(word for id in ids for word in ("--id", id)), exit_code=None)

    with pytest.MonkeyPatch.context() as monkeypatch:
        at_a_fixed_address(project, provider, monkeypatch)
        project.schema(LONG_ORDER.replace("    note: str | None\n", ""))
        project.configure(model={"split": 200}, run=AT_WORK_KEYS["run"])
        project.records({id: AT_WORK[id] for id in _BEFORE_THE_NEW_FIELD})
        run(["filling", "unfilled"])
        project.schema(LONG_ORDER)
        project.records(AT_WORK)
        run(["unfilled"], "--fill", reply={"note": ["no text"]})
        run(["retried", "retried-row"], reply={"no_match": True}, to="retried-a")
        sheet = Sheet(project, "first.csv", "--id", "retried", "--id", "retried-row")
        for row in sheet.rows:
            row["_action"] = "retry"
        sheet.back()
        run(["done", "failed"], reply=error(500, "Something broke"), to="failed")
        run(["online"], reply=NO_CREDIT, to="Total")
        run(["settling", "between", "batched"], "--batch")
        provider.script = lambda seen: read_what_is_asked(seen) | ({"total": 99} if "between" in seen.record else {})
        provider.fate = lambda seen: "expired" if "batched" in seen.record and "Total" in seen.record else None
        provider.finish()
        project.configure(**AT_WORK_KEYS)
        run(["filling", "batched", "shared-1", "shared-2", "twin"], "--batch", "--fill")
    keep_what_the_provider_holds(provider, target)


def learn_a_model(target):
    """Leaves a model's file that needs no download, and the rows that it gives for texts that it has not seen."""
    target.mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Provider()) as provider,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(encoder, "hf_hub_download", Mock(side_effect=OSError))
        project = Taught(Path(folder), provider)
        project.learn(gold=deliveries(300, seed=10))
        project.put_it_first()
        project.add(deliveries(20, seed=3))
        project.cli("export", project.file, "-o", target / "rows.jsonl")
        for name in ("own.model", "input.csv"):
            shutil.copy(project.folder / name, target)
        shutil.copy(project.folder / "order.py", target / "order.py.txt")


def as_sql(project):
    """Without settings and the schema's name, so that it loads into any schema."""
    url = sa.make_url(project.database)
    if url.get_backend_name() == "sqlite":
        return "\n".join(sqlite3.connect(url.database).iterdump()) + "\n"
    if url.get_backend_name() == "mysql":
        command = ["mariadb-dump", "--no-defaults", "--compact", "--default-character-set=utf8mb4"]
        command += ["-h", url.host, "-P", str(url.port), "-u", url.username, url.database]
    else:
        command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", project.database.replace("+psycopg", "")]
    dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    settings = r"(?m)^(--.*|\\.*|/\*.*|SET .*|SELECT pg_catalog.set_config.*)\n+"
    return re.sub(settings, "", dump).replace("public.", "")


@contextmanager
def empty_database(kind):
    if kind == "sqlite":
        yield None
        return
    server = os.environ[f"EXTRACT_TEST_{kind.upper()}"]
    with sa.create_engine(server, isolation_level="AUTOCOMMIT").connect() as connection:
        if kind == "mysql":
            connection.exec_driver_sql("CREATE DATABASE released")
            yield f"{server}/released"
            connection.exec_driver_sql("DROP DATABASE released")
        else:
            yield server
            connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")


def make(target, story, database):
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, closing(BatchProvider()) as provider:
        project = Project(Path(folder), provider.url, database)
        story(project, provider, target)
        (target / "database.sql").write_text(as_sql(project), encoding="utf-8")
        shutil.copy(project.folder / "input.csv", target.parent)
        shutil.copy(project.folder / "order.py", target.parent / "order.py.txt")


def main(version):
    stories = {"": live_through_a_review, "open-batch": leave_a_batch_open, "documents": read_documents}
    stories |= {"changes": change_and_leave_work_undone, "at-work": stop_with_every_kind_of_work_open}
    stories |= {"inbox": read_an_inbox, "inbox-with-ocr": read_an_inbox_with_ocr}
    for folder, story in stories.items():
        for kind in ("sqlite", "postgres", "mysql"):
            if not (target := RELEASED / version / folder / kind).exists():
                with empty_database(kind) as database:
                    make(target, story, database)
    if not (target := RELEASED / version / "learned").exists():
        learn_a_model(target)


if __name__ == "__main__":
    main(sys.argv[1])
