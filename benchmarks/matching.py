"""What matching costs against a large master table, and how often the right entry is among the candidates.

    python -m benchmarks.matching [--entries 1000000] [--values 10000]

Each figure is the CPU and peak memory of one whole `extract run`, on SQLite. The scripted model knows the truth, so a
row has the right match if that was among its candidates.
"""

import argparse
import csv
import random
from collections import Counter
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.firms import VARIANTS, register
from benchmarks.harness import run_extract
from tests.support.matching import as_written, chooser, invoices
from tests.support.project import Project
from tests.support.provider import Provider


class Mention(NamedTuple):
    variant: str
    value: str
    name: str
    city: str

    @property
    def entry(self) -> str:
        return f"{self.name} | {self.city}"


def write_register(file: Path, entries: int, values: int) -> dict[str, Mention]:
    """Write the master table, and return a mention for some of its ids."""
    chance, variants, mentions = random.Random(0), cycle(VARIANTS), {}
    chosen = set(chance.sample(range(entries), values))
    with file.open("w", newline="", encoding="utf-8") as opened:
        writer = csv.writer(opened)
        writer.writerow(["id", "name", "city"])
        for number, (name, city) in enumerate(register(entries, chance)):
            writer.writerow([id := f"V{number:07}", name, city])
            if number in chosen:
                variant = next(variants)
                mentions[id] = Mention(variant, VARIANTS[variant](name.split(), city, chance), name, city)
    return mentions


def measure(folder: Path, entries: int, values: int) -> None:
    provider, file = Provider(), folder / "vendors.csv"
    project, mentions = Project(folder, provider.url), write_register(file, entries, values)
    truths = {(mention.value, mention.entry) for mention in mentions.values()}

    def choose(asked):
        right = [key for key, entry in asked.candidates.items() if (asked.value, entry) in truths]
        return max(right, key=lambda key: asked.candidates[key].split(" | ")[1] in asked.context, default=None)

    def run(night: str) -> None:
        measured = run_extract(project.file)
        assert measured.summary["pending"] == measured.summary["rejected"] == 0, measured.summary
        requests = measured.summary["requests"]
        print(f"{night:<18}{measured.cpu_seconds:6.1f} s {measured.peak_mb:5.0f} MB {requests:7,} requests", flush=True)
        # A child's peak memory starts at what its parent holds.
        provider.requests.clear()

    provider.script = chooser(as_written, choose)
    project.schema("class Invoice(BaseModel):\n    vendor: str\n    city: str\n")
    project.configure(match={"vendor": {"path": file.name, "id": "id", "text": ["name", "city"]}})
    invoices(project, {id: {"vendor": mention.value, "city": mention.city} for id, mention in mentions.items()})
    run("first run")
    run("nothing new")
    with file.open("a", encoding="utf-8") as opened:
        opened.write("W1,Quick Plumbing Ltd,Leeds\n")
    run("one more entry")

    matches = {row["_id"]: row["vendor_match"] for row in project.sql("SELECT _id, vendor_match FROM orders")}
    # The register has a few firms twice, in one city, and either id is right.
    with file.open(encoding="utf-8") as opened:
        matched = set(matches.values())
        shown = {id: f"{name} | {city}" for id, name, city in csv.reader(opened) if id in matched}
    right = Counter(mention.variant for id, mention in mentions.items() if shown.get(matches[id]) == mention.entry)
    for variant, count in Counter(mention.variant for mention in mentions.values()).items():
        print(f"{variant:<18}{right[variant] / count:6.1%} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--values", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        measure(Path(folder), options.entries, options.values)


if __name__ == "__main__":
    main()
