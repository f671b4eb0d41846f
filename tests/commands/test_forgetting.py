"""`extract forget` leaves no trace in any file, or exits 3 and says where one remains."""

import json
import random
import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.databases import on_sqlite
from tests.support.deliveries import deliveries
from tests.support.project import Project
from tests.support.sheets import Sheet
from tests.support.teaching import Taught

SCHEMA = """
class Line(BaseModel):
    item: str
    price: Decimal

class Order(BaseModel):
    person: str
    lines: list[Line]
"""
PRIVATE = "2 from Zebediah Quill"


def in_the_files(project, pattern):
    """What the bytes of the database, its log and its locks hold of this pattern."""
    files = project.folder.glob("extract.db*")
    return {found.decode() for file in files for found in re.findall(pattern.encode(), file.read_bytes())}


def forget(project, *ids, exit_code=0):
    return project.cli("forget", project.file, *ids, exit_code=exit_code)


@pytest.mark.parametrize("count", [300, pytest.param(3000, marks=pytest.mark.exhaustive)])
def test_no_forgotten_id_stays_in_the_pages_that_sqlite_has_split(project, count):
    ids = [f"customer-{number:06}-{'x' * (number % 40)}" for number in random.Random(1).sample(range(10**6), count)]
    project.records({id: f"2 from Acme {number}" for number, id in enumerate(ids)})
    project.run("--limit", "0")
    forget(project, *ids[::2])
    assert in_the_files(project, r"customer-\d{6}") == {id[:15] for id in ids[1::2]}


def test_what_another_program_has_left_in_free_pages_is_erased_too(project):
    project.records({"a": PRIVATE, "b": "3 from Acme"})
    project.run()
    with closing(sqlite3.connect("extract.db")) as other:
        other.executescript("PRAGMA secure_delete = OFF; CREATE TABLE scratch AS SELECT * FROM orders; ANALYZE")
        other.execute("DROP TABLE scratch")
    forget(project, "a")
    assert in_the_files(project, "Zebediah|Acme") == {"Acme"}


@pytest.mark.exhaustive
def test_nothing_of_a_long_life_stays_in_any_file(project, provider):
    """A reject, a correction, a replaced row, a move, a row that left with a column of the user's, and --since."""

    def script(seen):
        person, price = seen.record.split()
        return {"person": person, "lines": [{"item": f"{person}s", "price": price}]}

    provider.script = script
    project.schema(SCHEMA)
    project.configure(source={"path": "in", "on_missing": "delete"}, evidence=True)
    for number in range(12):
        project.write(f"in/{number}.txt", f"Public{number} 1.10")
    file = project.write("in/secret-name.txt", "Secretfirst lots")
    project.run()
    Sheet(project).accept("secret-name.txt", lines='[{"item": "Secretitem", "price": "7771.10"}]').back()
    file.write_text("Secretsecond 7772.20")
    project.run()
    Sheet(project, "again.csv").accept("secret-name.txt").back()
    file.write_text("Secretthird 7773.30")
    project.run()
    project.sql("ALTER TABLE orders ADD COLUMN remark TEXT")
    project.sql("UPDATE orders SET remark = 'Secretremark' WHERE _id = 'secret-name.txt'")
    file = file.rename(file.with_name("secret-moved.txt"))
    project.run()
    file.unlink()
    project.run()
    pattern = r"(?i)secret[a-z-]+|777\d\.\d0"
    assert in_the_files(project, pattern) >= {"secret-name", "Secretitem", "Secretthird", "Secretremark"}
    forget(project, "secret-name.txt")
    assert in_the_files(project, pattern) == set()
    project.run()
    assert (in_the_files(project, pattern), len(project.rows())) == (set(), 12)


def beside(project, provider, table):
    (folder := project.folder / table).mkdir()
    other = Project(folder, provider.url, project.database)
    other.configure(table=table)
    return other


def test_the_same_text_under_another_pipeline_is_named_until_it_is_forgotten_there(db_project, provider):
    other = beside(db_project, provider, "claims")
    db_project.records({"a": PRIVATE, "b": "3 from Acme"})
    other.records({"claim 7": PRIVATE, "a": "4 from Acme"})
    db_project.run()
    other.run()
    for _ in range(2):
        assert f"extract forget {other.file} 'claim 7'\n" in forget(db_project, "a", exit_code=3).stderr
    assert (list(db_project.rows()), list(other.rows())) == (["b"], ["a", "claim 7"])
    forget(other, "claim 7")
    forget(db_project, "a")
    assert "Zebediah" not in db_project.dump()


def test_the_same_record_that_another_pipeline_reads_with_more_columns_is_named(project, provider):
    other = beside(project, provider, "claims")
    project.records({"a": PRIVATE})
    other.records([("a", PRIVATE, "Urgent")], header=("id", "text", "subject"))
    other.configure(source={"text": ["text", "subject"]})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    project.run()
    other.run()
    assert f"extract forget {other.file} a\n" in forget(project, "a", exit_code=3).stderr


def test_the_same_text_under_another_id_is_named_unless_both_are_forgotten(project):
    project.records({"a": PRIVATE, "b": PRIVATE, "c": PRIVATE})
    project.run()
    assert f"extract forget {project.file} b c\n" in forget(project, "a", exit_code=3).stderr
    forget(project, "b", "c")
    assert in_the_files(project, "Zebediah") == set()


def test_a_table_that_was_renamed_for_a_rebuild_is_named(db_project):
    db_project.run()
    db_project.sql("CREATE TABLE before_the_change AS SELECT * FROM orders")
    assert "`before_the_change`" in forget(db_project, "a", exit_code=3).stderr
    db_project.sql("DELETE FROM before_the_change")
    forget(db_project, "a")


@on_sqlite
def test_a_copy_of_another_pipelines_table_with_the_same_id_is_not_named(db_project, provider):
    other = beside(db_project, provider, "claims")
    other.records({"a": "4 from Bolt"})
    db_project.run()
    other.run()
    db_project.sql("CREATE TABLE old_claims AS SELECT * FROM claims")
    forget(db_project, "a")


def test_a_record_that_is_also_an_example_is_named(project):
    example = {"text": PRIVATE, "gold": {"vendor": "Zebediah Quill", "qty": 2}}
    project.write("examples.jsonl", json.dumps(example))
    project.configure(examples="examples.jsonl")
    project.records({"a": PRIVATE})
    project.run()
    assert "examples.jsonl" in forget(project, "a", exit_code=3).stderr
    project.write("examples.jsonl", json.dumps({"text": "1 from Acme", "gold": {"vendor": "Acme", "qty": 1}}))
    forget(project, "a")
    assert in_the_files(project, "Zebediah") == set()


@pytest.mark.exhaustive
def test_a_learned_model_that_has_a_records_words_is_named_until_it_has_learned_again(tmp_path, provider):
    project, labels = Taught(tmp_path, provider), deliveries(60)
    labels[0]["text"] += " Ask for Zebediah."
    labels[-1]["text"] += " Ask for Philomena."
    project.add(labels[:-1])
    project.learn()
    project.add(labels[-1:])
    project.put_it_first()
    forget(project, labels[-1]["id"])
    for _ in range(2):
        assert f"extract learn {project.file} -o own.model" in forget(project, labels[0]["id"], exit_code=3).stderr
    project.learn()
    forget(project, labels[0]["id"])
