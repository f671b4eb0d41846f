"""Kill commands at random moments, and check that no row and no correction is lost.

python -m benchmarks.kills --kills 1000 --postgres URL --mysql URL

Each URL is that of a server on which it may make and drop schemas or databases named kills_*. SQLite is always used.
Every other pipeline has `many = true`, and two orders in each record.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, groupby, product
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa

from tests.support.kills import killer
from tests.support.project import Project
from tests.support.provider import Provider
from tests.support.sheets import Sheet
from tests.support.tickets import fields_of

RECORDS, LONG_EVERY, CORRECTED_EVERY, CONCURRENCY = 30, 6, 4, 3
MOST_KILLS_IN_A_STEP = 4
SCHEMA = """
class Line(BaseModel):
    sku: str

class Order(BaseModel):
    {vendor}: str
    {lines}: list[Line]
"""


def skus_of(number: int) -> list[str]:
    return [f"S{number}x{line}" for line in range(2 if number % LONG_EVERY else 30)]


def text_of(number: int) -> str:
    return "\n".join([f"vendor=V{number} city=C{number}", *(f"One crate of sku={each}." for each in skus_of(number))])


def answer(seen) -> dict:
    """It gives the fields that it is asked for, from just the text that it is sent."""

    def read(text: str) -> dict:
        stated = dict(re.findall(r"(vendor|city)=(\w+)", text))
        lines = [{"sku": each} for each in re.findall(r"sku=(\w+)", text)]
        known = stated | {"seller": stated.get("vendor"), "lines": lines, "items": lines}
        return {name: known.get(name) for name in fields_of(seen)}

    if seen.shared:
        return {"records": [{"key": key, "answer": read(text)} for key, text in seen.shared.items()]}
    return read(seen.record)


def answer_with_many(seen) -> dict:
    """Give each order that the text that is sent has any of. Its number is in all of its values."""
    asked = json.dumps(seen.schema)

    def order(number: int, text: str) -> dict:
        lines = [{"sku": sku} for sku in re.findall(rf"sku=(S{number}x\d+)", text)]
        vendor, city = (f"{letter}{number}" if re.search(rf"={letter}{number}\b", text) else None for letter in "VC")
        known = {"vendor": vendor, "seller": vendor, "city": city, "lines": lines, "items": lines}
        return {name: value for name, value in known.items() if f'"{name}": {{' in asked}

    def read(text: str) -> dict:
        numbers = dict.fromkeys(map(int, re.findall(r"=[VS](\d+)", text)))
        return {"items": [order(number, text) for number in numbers]}

    if seen.known:
        numbers = {item["_item"]: int(re.search(r"S(\d+)x", str(item))[1]) for item in seen.known[0]["items"]}
        return {"items": [{"_item": at, "city": order(number, seen.record)["city"]} for at, number in numbers.items()]}
    if seen.shared:
        return {"records": [{"key": key, "answer": read(text)} for key, text in seen.shared.items()]}
    return read(seen.record)


class Life:
    """One pipeline, from its first run through a review, a fill, two renames, a rebuild and records that leave."""

    def __init__(self, project: Project, provider: Provider, kill_at, chance: random.Random, many: bool) -> None:
        self.many, provider.script = many, answer_with_many if many else answer
        self.project, self.provider, self.kill_at, self.chance = project, provider, kill_at, chance
        self.names, self.has_city, self.corrected = {"vendor": "vendor", "lines": "lines"}, False, set()
        self.kills, self.requests = Counter(), Counter()

    def live(self, most_kills: int) -> None:
        project, self.most_kills = self.project, most_kills
        project.configure(evidence=True, source={"on_missing": "delete"}, run={"concurrency": CONCURRENCY})
        project.configure(many=self.many, model={"split": 250, "records_per_request": 4})
        self.edit_schema()
        self.set_source(range(RECORDS))
        self.step("parts and shared requests", 250, "run", project.file)

        ids = [self.id_of(number) for number in range(0, RECORDS, CORRECTED_EVERY)]
        sheet = Sheet(project, "review.csv", *(word for id in ids for word in ("--id", id)))
        for id in ids:
            sheet.accept(id, vendor=f"Mine {id}")
        self.corrected = set(ids)
        self.step("import", 60, "rejects", "import", project.file, sheet.save().path)

        self.has_city = True
        self.edit_schema()
        self.step("fill", 200, "run", project.file, "--fill")
        for old, new in (("vendor", "seller"), ("lines", "items")):
            self.names[old] = new
            self.edit_schema()
            if self.chance.random() < 0.5:
                # A run adds the new column or table, which the rename then has to merge with the old one.
                self.kill_at(0, "run", project.file)
            self.step("rename", 130, "schema", "rename", project.file, old, new)

        project.sql(f"DROP TABLE {self.chance.choice(['orders', 'orders__items'])}")
        self.step("rebuild", 70, "run", project.file)
        for numbers in (range(RECORDS // 3, RECORDS), range(RECORDS)):
            self.set_source(numbers)
            self.step("leaving and coming back", 80, "run", project.file)

    def edit_schema(self) -> None:
        self.project.schema(SCHEMA.format(**self.names) + "    city: str\n" * self.has_city)

    def set_source(self, numbers: range) -> None:
        self.numbers = numbers
        records = groupby(numbers, lambda number: self.id_of(number).partition("#")[0])
        self.project.records({id: "\n".join(map(text_of, its_orders)) for id, its_orders in records})

    def id_of(self, number: int) -> str:
        return f"r{number // 2}#{number % 2 + 1}" if self.many else f"r{number}"

    def step(self, name: str, statements: int, *words: object) -> None:
        """`statements` is about how many the command gives when it is left alone."""
        for _ in range(self.most_kills):
            delay = self.chance.choice([0, self.chance.uniform(0, 0.005)])
            if not self.kill_at(self.chance.randint(1, statements), *words, delay=delay):
                break
            self.kills[name] += 1
        else:
            self.kill_at(0, *words)
        self.requests[name] += len(self.provider.sent())
        self.check()

    def check(self) -> None:
        project, rows, lines = self.project, {}, []
        for number in self.numbers:
            is_corrected = (id := self.id_of(number)) in self.corrected
            rows[id] = {self.names["vendor"]: f"Mine {id}" if is_corrected else f"V{number}"}
            rows[id] |= {"city": f"C{number}"} if self.has_city else {}
            rows[id] |= {"_corrected": is_corrected, "_stale": False}
            lines += [(id, position, sku) for position, sku in enumerate(skus_of(number))]
        unchecked = ("_id", "_run_id", "_updated_at", "_model", "_record")
        stored = {id: {key: row[key] for key in row if key not in unchecked} for id, row in project.rows().items()}
        assert stored == rows
        assert sorted(tuple(row.values()) for row in project.table(f"orders__{self.names['lines']}")) == sorted(lines)
        quoted = [row["quote"] for row in project.table("orders_evidence") if row["field"].endswith(".sku")]
        assert sorted(quoted) == sorted(sku for _, _, sku in lines)
        corrections = project.sql("SELECT row_id FROM extract_corrections")
        assert sorted(row["row_id"] for row in corrections) == sorted(self.corrected)
        assert not project.rejects()


@contextmanager
def new_database(server: str | None) -> Iterator[str | None]:
    if server is None:
        yield None
        return
    name, engine = f"kills_{uuid4().hex}", sa.create_engine(server, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    is_postgres = engine.name == "postgresql"
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {name}")
        yield f"{server}?options=-csearch_path%3D{name}" if is_postgres else f"{server}/{name}"
        connection.exec_driver_sql(f"DROP SCHEMA {name}{' CASCADE' * is_postgres}")


def live_once(server: str | None, many: bool, kill_at, chance: random.Random, most_kills: int) -> Life:
    with tempfile.TemporaryDirectory() as folder, closing(Provider()) as provider, new_database(server) as database:
        life = Life(Project(Path(folder), provider.url, database), provider, kill_at, chance, many)
        life.live(most_kills)
        return life


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--postgres", metavar="postgresql+psycopg://...")
    parser.add_argument("--mysql", metavar="mysql+pymysql://...")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", default="kills.log", help="for what the commands print")
    options = parser.parse_args()
    servers = {"sqlite": None} | {name: url for name in ("postgres", "mysql") if (url := getattr(options, name))}
    chance, by_database, by_step, repeated = random.Random(options.seed), Counter(), Counter(), 0
    with open(options.log, "w") as log, killer(stderr=log) as kill_at:
        undisturbed = {many: live_once(None, many, kill_at, chance, 0).requests for many in (False, True)}
        for name, many in cycle(product(servers, (False, True))):
            if by_step.total() >= options.kills:
                break
            life = live_once(servers[name], many, kill_at, chance, MOST_KILLS_IN_A_STEP)
            for step, needed in undisturbed[many].items():
                more = life.requests[step] - needed
                assert more <= (CONCURRENCY * life.kills[step] if needed else 0), f"{more} more requests in: {step}"
                repeated += more
            by_database[name + ", with many" * many] += life.kills.total()
            by_step += life.kills
    print(f"{by_step.total():,} kills lost no row and no correction, and cost {repeated:,} more requests.")
    for name, kills in (by_database | by_step).items():
        print(f"{kills:6,}  {name}")


if __name__ == "__main__":
    main()
