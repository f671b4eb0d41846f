"""`extract.apply` on Path objects."""

from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from extract.errors import InputError
from tests.support.documents import mail, pdf
from tests.support.frames import Order, reasons


@pytest.fixture
def apply(apply):
    return partial(apply, schema=Order)


def test_paths_are_read_as_documents(project, provider, apply):
    attached = bytes(mail("7 from Bolt", attached={"terms.pdf": pdf("Net 30")[:400]}))
    files = {"a.pdf": pdf("12 from Acme"), "b.txt": "3 from Cog", "c.pdf": b"not one", "d.eml": attached}
    paths = [project.write(name, content) for name, content in files.items()]
    result = apply([*paths, None], text="file")
    assert result.rows.rows() == [(str(paths[0]), "Acme", 12), (str(paths[1]), "Cog", 3)]
    assert reasons(result) == ["unreadable", "incomplete", "blank"]
    assert "It is not a PDF" in result.rejects["_problem"][0]
    assert (result.summary.accepted, result.summary.rejected) == (2, 2)
    assert not any(project.folder.name in text for text in provider.sent())


@pytest.mark.parametrize("make", [list, pd.DataFrame])
def test_a_column_of_paths_stands_beside_others(project, apply, make):
    path = project.write("a.txt", "3 from Cog")
    result = apply(make([{"n": 1, "file": path, "saved_in": path.parent}]), text="file", id="file")
    assert result.rows.rows() == [(1, str(path), str(path.parent), "Cog", 3)]


def test_in_a_database_a_document_is_known_by_its_bytes(project, provider, apply):
    first = project.write("scan.txt", "3 from Cog")
    apply([first], database=project.database)
    moved = first.rename(project.folder / "done.txt")
    second = project.write("scan.txt", "4 from Cog")
    assert apply([moved, second], database=project.database).rows["qty"].to_list() == [3, 4]
    assert provider.sent() == ["3 from Cog", "4 from Cog"]


def test_with_an_id_other_bytes_replace_the_row_and_kept_values_follow(project, provider, apply):
    def call(text, team):
        rows = [{"id": "a", "text": project.write("a.txt", text), "team": team}]
        return apply(rows, database=project.database, keep="team").rows["qty"].to_list()

    assert [call("3 from Cog", "red"), call("4 from Cog", "red"), call("4 from Cog", "blue")] == [[3], [4], [4]]
    assert project.sql('SELECT qty, team FROM "order"') == [{"qty": 4, "team": "blue"}]
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("data", "keywords", "told"),
    [
        (["a.txt", None, "b.txt"], {}, "give Path objects"),
        (pl.DataFrame({"file": ["a.txt", "b.txt"]}), {"text": "file"}, "give Path objects"),
        ([Path("a.txt"), "2 from Acme"], {}, "Give only paths"),
        ([{"file": Path("a.txt"), "note": "x"}], {"text": ["note", "file"]}, "Give only paths"),
        ([Path("a.txt"), Path("gone.pdf")], {}, "gone.pdf, and there is no such file"),
        ([Path("a.txt"), Path()], {}, "which is a folder"),
        ([Path("a.txt"), Path("input.csv")], {}, "input.csv, which is not one document"),
    ],
)
def test_no_name_is_sent_in_place_of_its_file(project, provider, apply, monkeypatch, data, keywords, told):
    project.write("a.txt", "1 from Acme")
    project.write("b.txt", "2 from Acme")
    monkeypatch.chdir(project.folder)
    with pytest.raises(InputError, match=told):
        apply(data, **keywords)
    assert not provider.requests


def test_one_text_that_happens_to_name_a_file_is_a_text(project, apply, monkeypatch):
    monkeypatch.chdir(project.folder)
    assert reasons(apply(["input.csv", "2 from Acme"])) == ["no_match"]
