"""Long packets of documents, through the command, with a model that takes eight pages at once."""

import json
import random
import re
from collections import Counter
from itertools import count

import pypdfium2
import pytest

from tests.support.batch_api import batch_provider
from tests.support.dividing import divider, packet, pages_shown
from tests.support.documents import saved
from tests.support.kills import killer
from tests.support.needs import public_data
from tests.support.pdfs import read
from tests.support.seeing import no_worker_process, seeing
from tests.support.wire import error

provider = pytest.fixture(batch_provider)
MOST_PAGES = 8


def with_kinds(project, *kinds):
    project.schema("class Document(BaseModel):\n    number: Annotated[str, Verbatim]")
    project.configure(schema=None, source={"path": "inbox"}, kinds={kind: {"schema": "order.py"} for kind in kinds})


def rows_of(project, *kinds):
    selected = ((kind, project.sql(f'SELECT "_record", "_pages", "number" FROM {kind}')) for kind in kinds)
    return sorted((kind, *row.values()) for kind, rows in selected for row in rows)


def made_up_packets(project, provider, seeds):
    """Put packets of text in the inbox, and return the rows that they should give."""
    with_kinds(project, "invoices", "orders")
    provider.script = divider(lambda seen: {"number": re.search(r"[\d.]+", seen.record)[0]}, most_pages=MOST_PAGES)
    rows = []
    for seed in seeds:
        input, truth = packet(seed)
        project.write(f"inbox/{seed}.txt", input.text)
        rows += [(one.kind, f"{seed}.txt", one.pages, f"{seed}.{one.first_page - 1}") for one in truth]
    return sorted(row for row in rows if row[0] != "other")


def answered_twice(provider):
    times = Counter(seen.record for seen in provider.requests if len(pages_shown(seen)) <= MOST_PAGES)
    return times.total() - len(times)


@pytest.mark.exhaustive
def test_joined_invoices_give_one_row_each_with_its_pages(project, provider):
    folder = public_data("invoices")
    labels = json.loads((folder / "invoice-numbers.json").read_text())
    numbers = {name: number.lstrip("#") for name, number in labels.items()}
    files = {file.name: pypdfium2.PdfDocument(file) for file in sorted(folder.glob("*.pdf"))}
    with_kinds(project, "invoices")
    project.configure(source={"ocr": False})
    expected = []
    for seed, most in enumerate([5, 60]):
        joined, rng = pypdfium2.PdfDocument.new(), random.Random(seed)
        while len(joined) + len(files[name := rng.choice([*files])]) <= most:
            first = len(joined) + 1
            joined.import_pages(files[name])
            pages = f"{first}-{len(joined)}" if len(joined) > first else str(first)
            expected.append(("invoices", f"{seed}.pdf", pages, numbers[name]))
        project.write(f"inbox/{seed}.pdf", saved(joined.save))
    longer = (read((folder / name).read_bytes(), ocr=False) for name, file in files.items() if len(file) > 1)
    continuations = [page.text.split() for document in longer for page in document.body.pages[1:]]
    provider.script = seeing(
        divider(
            lambda seen: {"number": next((number for number in numbers.values() if number in seen.record), "")},
            lambda page: None if page.split() in continuations else "invoices",
            MOST_PAGES,
        )
    )
    with no_worker_process():
        summary = project.run()
    assert (rows_of(project, "invoices"), summary["accepted"], project.rejects()) == (sorted(expected), 2, {})
    assert project.run()["requests"] == 0


def test_a_packet_gives_one_row_for_each_document_and_a_second_night_sends_nothing(project, provider):
    expected = made_up_packets(project, provider, [1])
    project.run()
    assert rows_of(project, "invoices", "orders") == expected
    assert project.run()["requests"] == 0


@pytest.mark.exhaustive
def test_a_changed_size_repays_no_answered_window(project, provider):
    expected = made_up_packets(project, provider, [2])
    project.configure(model={"split": 6000}, run={"concurrency": 1})
    script = provider.script
    provider.script = lambda seen: error(401, "No such key") if provider.requests[4:] else script(seen)
    assert project.run(exit_code=None)["stop_reason"] == "auth"
    judged = {number for seen in provider.requests[:4] for number in pages_shown(seen)}
    provider.script, provider.requests = script, []
    project.configure(model={"split": 9000})
    project.run()
    assert rows_of(project, "invoices", "orders") == expected
    assert judged & {number for seen in provider.requests for number in pages_shown(seen)} == {max(judged)}


@pytest.mark.exhaustive
def test_in_batches_all_of_a_packets_windows_go_at_once(project, provider):
    expected = made_up_packets(project, provider, range(2))
    project.configure(model={"mode": "tool"})
    for _ in range(6):
        stop_reason = project.run("--batch")["stop_reason"]
        provider.finish()
    assert (stop_reason, rows_of(project, "invoices", "orders")) == ("finished", expected)
    assert (answered_twice(provider), provider.ordinary, project.run("--batch")["requests"]) == (0, [], 0)


@pytest.mark.exhaustive
def test_a_record_with_many_documents_in_batches_is_waited_for_as_one(project, provider):
    made_up_packets(project, provider, [0])
    project.configure(model={"mode": "tool"})
    for _ in range(6):
        summary = project.run("--batch")
        assert summary["stop_reason"] == "finished" or summary["message"].startswith("Waiting for 1 record in")
        provider.finish()


@pytest.mark.kills
def test_kills_lose_at_most_the_request_in_flight(project, provider):
    expected = made_up_packets(project, provider, [0])
    project.configure(run={"concurrency": 1})
    project.run("--limit", "0")
    with killer() as kill_at:
        kills = next(number for number in count() if not kill_at(70 + 30 * number, "run", project.file))
    assert rows_of(project, "invoices", "orders") == expected
    assert answered_twice(provider) <= kills > 3
    assert project.run()["requests"] == 0
