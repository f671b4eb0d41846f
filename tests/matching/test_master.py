import csv
import sqlite3
from contextlib import closing

import openpyxl
import polars as pl
import pytest

from extract.config.pipeline import MatchSettings
from extract.errors import ExtractError
from extract.matching.master import Entry, Master
from tests.support.needs import public_data

CLEAN = "id,name,city\n007,Acme Ltd,Hamburg\n8,Müller GmbH,\n"


def load(path=None, text=("name", "city"), **keys):
    return Master.load("vendor", MatchSettings(path=path and str(path), id="id", text=text, **keys))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="vendors.csv", **keys):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / name, **keys)

    return save


@pytest.fixture
def master_of(saved):
    return lambda *rows: saved("id;name;city\n" + "".join(f"{at};{row}\n" for at, row in enumerate(rows)))


def names_near(master, value, context=""):
    return [entry.shown for entry in master.nearest([value], contexts=[context])[0]]


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("v.csv", "\ufeffVendors\r\n\r\nCity;ID;Name\r\n;8;Müller  GmbH \r\n;;\r\nHamburg; 007;Acme Ltd\r\n", {}),
        ("v.csv", CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        ("v.json", '[{"id": "007", "name": "Acme Ltd", "city": "Hamburg"}, {"id": 8, "name": "Müller GmbH"}]', {}),
    ],
)
def test_a_table_is_the_same_however_it_is_saved(saved, name, content, keys):
    master = saved(content, name, **keys)
    assert master.get("007") == Entry("007", ("Acme Ltd", "Hamburg"))
    assert master.signature == saved(CLEAN).signature


def test_a_query_and_a_parquet_file_give_whole_numbers_as_ids(saved, tmp_path):
    with closing(sqlite3.connect(tmp_path / "erp.db")) as database:
        database.execute("CREATE TABLE vendors AS SELECT 8.0 AS id, 'Acme' AS name, NULL AS city")
    pl.DataFrame({"id": [8.0], "name": ["Acme"], "city": [None]}).write_parquet(tmp_path / "v.parquet")
    queried = load(url=f"sqlite:///{tmp_path}/erp.db", query="SELECT * FROM vendors")
    assert queried.signature == load(tmp_path / "v.parquet").signature == saved("id,name,city\n8,Acme,").signature


@pytest.mark.exhaustive
def test_a_workbooks_ids_keep_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ID", "Name", "City"])
    for id, number_format in [(7, "000"), (1.0, "0.0"), (1234, "#,##0"), (9, '"V-"00'), ("008", "@")]:
        book.active.append([id, "Acme", "Bonn"])
        book.active.cell(book.active.max_row, 1).number_format = number_format
    book.save(tmp_path / "v.xlsx")
    assert [entry.id for entry in load(tmp_path / "v.xlsx").equal_to("acme")] == ["007", "008", "1", "1234", "V-09"]


@pytest.mark.parametrize("changed", [("007", "7"), ("Hamburg", "Bonn"), ("Ltd,Hamburg", "Ltd Hamburg,")])
def test_the_signature_changes_with_an_id_or_a_text(saved, changed):
    assert saved(CLEAN).signature != saved(CLEAN.replace(*changed)).signature


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("v.csv", "", r"It is empty: .*v\.csv gives no row with a `name`"),
        ("v.csv", "id,name,city\n1,,Bonn\n", "It is empty"),
        ("v.csv", "id,firm,city\n1,Acme,Bonn\n", r"v\.csv has no column `name`. It has: id, firm, city"),
        ("v.csv", CLEAN + "007,Other,\n", r"v\.csv line 4 has the id `007`, and so has v\.csv line 2"),
        ("v.csv", CLEAN + ",Other,\n", r"v\.csv line 4 has a text but no `id`.*`match\.vendor\.id`"),
        ("v.csv", CLEAN.encode("cp1252"), r"`match\.vendor\.encoding`"),
        ("v.parquet", CLEAN, "not a whole Parquet file"),
        ("v.txt", CLEAN, r"v\.txt is no table"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_the_cause(saved, name, content, told):
    with pytest.raises(ExtractError, match=rf"\[match\.vendor\].*{told}") as refused:
        saved(content, name)
    assert refused.value.stop_reason.exit_code == 2


def test_a_missing_table_names_its_own_key(tmp_path):
    with pytest.raises(ExtractError, match=r"gone\.csv\. Correct `match\.vendor\.path`\.$"):
        load(tmp_path / "gone.csv")
    with pytest.raises(ExtractError, match=r"Correct `match\.vendor\.url`"):
        load(url=f"sqlite:///{tmp_path}/gone.db", query="SELECT 1")


def test_an_entry_with_no_name_is_found_only_by_its_id(master_of):
    master = master_of(";Bonn", "Acme;Kiel")
    assert master.get("0").shown == "Bonn"
    assert master.equal_to(" ") == names_near(master, "Bonn") == names_near(master, "") == []


def test_two_vendors_of_one_name_are_both_equal_and_come_together(master_of):
    master = master_of("Acme Ltd;Bonn", *(f"Acme Ltd {letter};" for letter in "ABCDEFGHIJKL"), "ACME LTD.;Kiel")
    assert [entry.id for entry in master.equal_to("acme, ltd")] == ["0", "13"]
    assert names_near(master, "Acme Ldt", "Kiel")[:2] == ["ACME LTD. | Kiel", "Acme Ltd | Bonn"]


def test_a_chains_branch_is_found_by_the_context_or_the_value_and_leaves_room_for_other_names(master_of):
    master = master_of(*(f"Acme;Bad Town{at}" for at in range(50)), "Acme;Bad Homburg", "Acme Tools;Kiel")
    assert len(names_near(master, "Acme")) == 10
    assert names_near(master, "Acme", "sent from Bad Homburg")[0] == "Acme | Bad Homburg"
    near = names_near(master, "Acme Homburg")
    assert (near[0], near[-1]) == ("Acme | Bad Homburg", "Acme Tools | Kiel")


def test_the_candidates_do_not_depend_on_the_order_of_rows(saved):
    rows = [f"{at},Acme {at},\n" for at in range(100, 999)]
    one, other = (saved("id,name,city\n" + "".join(order)).nearest(["Acme"]) for order in (rows, rows[::-1]))
    assert one == other
    assert len(one[0]) == 10


@pytest.mark.exhaustive
def test_abt_buys_mentions_have_their_entry_among_the_ten_and_no_wrong_equal():
    folder = public_data("abt-buy")
    master = load(folder / "catalogue.csv", text="name")
    with (folder / "mentions.csv").open(encoding="utf-8") as file:
        texts, ids = zip(*((row["text"], row["catalogue_id"]) for row in csv.DictReader(file)), strict=True)
    found = [master.get(id) in near for id, near in zip(ids, master.nearest(texts), strict=True)]
    assert sum(found) >= 0.98 * len(found)
    assert all(entry.id == id for text, id in zip(texts, ids, strict=True) for entry in master.equal_to(text))
