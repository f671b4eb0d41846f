"""What a learned model reaches on public labelled data, through the commands, with a scripted teacher.

    python -m benchmarks.learning FOLDER [size|scores|cascade|splits|change|doubts|embedded]...

FOLDER holds snips-restaurant/more.jsonl, and a dev.jsonl in each of snips-restaurant/, banking77/ and sroie-receipts/,
in the gold format. The teacher answers with those labels. docs/accuracy.md says which lines were tuned on.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.harness import measure
from extract.grounding.folding import folded
from tests.support.deliveries import as_lines
from tests.support.provider import Provider
from tests.support.teaching import Taught
from tests.support.tickets import order_with

BOOKING = Path(__file__).parent / "accuracy/booking.py"
# This copies each of 2,000 ledger entries 499 times, to make a million. Multiplying by a large odd number fakes a hash.
COPY = """
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 499),
    copies AS (
        SELECT *, printf('%08x', (seq + 2000 * n) * 2654435761 % 4294967296) AS hash FROM numbers, {table}
    )
    INSERT INTO {table} (table_name, record_id, seq, text_hash, {columns})
    SELECT table_name, record_id || '-' || n, seq + 2000 * n, hash, {values} FROM copies
"""
SAME = "state, fingerprint, model, run_id, answer"
COPIES = [
    COPY.format(table="extract_records", columns="text, keep", values="text || ' #' || n, keep"),
    COPY.format(table="extract_rows", columns=f"row_id, row_hash, {SAME}", values=f"row_id || '-' || n, hash, {SAME}"),
]


class Data:
    def __init__(self, folder: Path) -> None:
        def lines(name: str) -> list[dict]:
            return list(map(json.loads, (folder / name).read_text(encoding="utf-8").splitlines()))

        self.bookings, self.new_bookings = lines("snips-restaurant/more.jsonl"), lines("snips-restaurant/dev.jsonl")
        self.messages, self.receipts = lines("banking77/dev.jsonl"), lines("sroie-receipts/dev.jsonl")
        for each in self.bookings:
            each["gold"] = dict.fromkeys(self.new_bookings[0]["gold"]) | each["gold"]
        self.booking = BOOKING.read_text(encoding="utf-8")
        self.message = order_with(f"intent: Literal{sorted({each['gold']['intent'] for each in self.messages})}")
        self.receipt = order_with(*(f"{name}: str | None" for name in ("company", "date", "address", "total")))


def wrong_ids(project: Taught, labels: list[dict]) -> set[str]:
    rows = project.rows()
    return {
        each["id"]
        for each in labels
        if each["id"] in rows
        and any(folded(rows[each["id"]][name] or "") != folded(value or "") for name, value in each["gold"].items())
    }


@contextmanager
def taught(schema: str) -> Iterator[Taught]:
    with closing(Provider()) as provider, tempfile.TemporaryDirectory() as folder:
        yield Taught(Path(folder), provider, schema)


def size(data: Data) -> None:
    """Run it first, since a child's peak memory starts at its parent's. The million are numbered copies."""

    def timed(label: str, *words: object) -> None:
        took = measure(sys.executable, "-m", "extract", *words)
        print(f"{label}: {took.seconds:.0f} s, {took.cpu_seconds:.0f} s of CPU, {took.peak_mb:.0f} MB", flush=True)

    bookings = data.bookings + data.new_bookings
    bookings += [each | {"id": f"{each['id']}b", "text": f"Hello, {each['text']}"} for each in bookings[:59]]
    for name, schema, labels in (
        ("2,000 bookings", data.booking, bookings),
        ("2,000 banking messages", data.message, data.messages[:2000]),
        ("500 receipts", data.receipt, data.receipts),
    ):
        with taught(schema) as project:
            project.add(labels)
            timed(f"learn, {name}", "learn", project.file, "-o", project.model_file)
            if labels is bookings:
                for statement in COPIES:
                    project.sql(statement)
                timed("learn, a million", "learn", project.file, "-o", project.model_file)
                doubtful = "-o", project.folder / "doubtful.csv", "--doubtful", 60
                timed("--doubtful, a million", "rejects", "export", project.file, *doubtful)


def scores(data: Data) -> None:
    for name, schema, training, unseen in (
        ("bookings", data.booking, data.bookings[:300], data.new_bookings),
        ("bookings", data.booking, data.bookings, data.new_bookings),
        ("receipts", data.receipt, data.receipts[:400], data.receipts[400:]),
        ("banking", data.message, data.messages[:3000], data.messages[3000:]),
    ):
        with taught(schema) as project:
            learned = project.learn(gold=training)
            scored = project.score(unseen)
            print(f"{name}, from {len(training):,}: F1 {scored['f1']:.3f}, encoder {learned['encoder']}", flush=True)


def through_both(name: str, schema: str, training: list[dict], new: list[dict]) -> bool:
    """Returns whether the target was met."""
    with taught(schema) as project:
        project.add(training)
        expected = project.learn()["share"]
        project.put_it_first()
        summary = project.add(new)
        taken, wrong = len(project.taken(new)), len(wrong_ids(project, project.taken(new)))
        right = 1 - wrong / max(taken, 1)
        print(
            f"{name}: expected {expected:.0%}, took {taken / len(new):.1%} of {len(new):,}, right on {right:.1%} "
            f"({wrong} wrong), {summary['requests']:,} requests, {summary['seconds']:.1f} s"
            + ", set aside"
            * ("set aside" in summary["stderr"]),
            flush=True,
        )
        return right >= 0.95


def cascade(data: Data) -> None:
    through_both("bookings", data.booking, data.bookings, data.new_bookings)
    through_both("banking", data.message, data.messages[:3000], data.messages[3000:])
    through_both("receipts", data.receipt, data.receipts[:400], data.receipts[400:])


def splits(data: Data) -> None:
    shuffled = (random.Random(seed).sample(data.messages, len(data.messages)) for seed in range(20))
    met = [through_both(f"split {n}", data.message, each[:3000], each[3000:]) for n, each in enumerate(shuffled)]
    print(f"missed the target in {met.count(False)} of {len(met)}")


def change(data: Data) -> None:
    """After some texts of the usual kind come others, in which the teacher finds nothing, or which it labels anew."""
    intents = sorted({each["gold"]["intent"] for each in data.messages})
    following = dict(zip(intents, [*intents[1:], intents[0]], strict=True))
    relabelled = [each | {"gold": {"intent": following[each["gold"]["intent"]]}} for each in data.messages[2500:]]
    no_bookings, no_messages = ([each | {"gold": None} for each in some] for some in (data.messages, data.bookings))
    for name, schema, training, usual, changed in (
        ("bookings, then banking", data.booking, data.bookings, data.new_bookings, no_bookings[:1500]),
        ("banking, then bookings", data.message, data.messages[:2000], data.messages[2000:2500], no_messages),
        ("banking, then other labels", data.message, data.messages[:2000], data.messages[2000:2500], relabelled),
    ):
        with taught(schema) as project:
            project.add(training)
            project.learn()
            project.put_it_first()
            told = project.add([*usual, *changed])["stderr"]
            print(
                f"{name}: set aside {'set aside' in told}, told to learn again {'learn again' in told}, "
                f"stored {len(project.taken(changed))} of {len(changed):,}",
                flush=True,
            )


def with_an_error(label: dict, others: list[dict], chance: random.Random) -> dict:
    """A value is dropped, moved to an empty field, given a word more or less, or replaced by another row's."""
    gold, text = dict(label["gold"]), label["text"]
    name = chance.choice([each for each, value in gold.items() if value])
    value, empty = gold[name], [each for each, value in gold.items() if not value]
    kind = chance.choice(("dropped", "moved", "edge", "replaced")) if empty else "replaced"
    before = text.partition(value)[0].split()[-1:]
    if kind == "edge" and (" " in value or before):
        gold[name] = value.rpartition(" ")[0] or f"{before[0]} {value}"
    elif kind == "replaced":
        gold[name] = chance.choice([each["gold"][name] for each in others if each["gold"][name] not in (None, value)])
    else:
        gold |= {name: None} | ({chance.choice(empty): value} if kind == "moved" else {})
    return label | {"gold": gold}


def planted(name: str, schema: str, labels: list[dict], seed: int) -> None:
    chance = random.Random(seed)
    wrong = {each["id"] for each in chance.sample(labels, len(labels) // 10)}
    # Without Verbatim, which would reject some of the errors.
    with taught(schema.replace("Annotated[str | None, Verbatim]", "str | None")) as project:
        project.add([with_an_error(each, labels, chance) if each["id"] in wrong else each for each in labels])
        found = project.most_doubtful(len(wrong)).keys() & wrong
        print(f"{name}: the {len(wrong)} most doubtful of {len(labels)} hold {len(found)} of the errors", flush=True)


def doubts(data: Data) -> None:
    planted("bookings", data.booking, data.bookings[-400:] + data.new_bookings, seed=0)
    planted("banking", data.message, data.messages[-600:], seed=0)


def embedded(data: Data) -> None:
    with taught(data.booking) as project:
        teacher, own = project.settings["model"], data.new_bookings[100:]
        project.write("examples.jsonl", as_lines(data.new_bookings[:100]))
        local = {"name": "local:HuggingFaceTB/SmolLM2-360M-Instruct", "base_url": None}
        project.configure(examples="examples.jsonl", model=local)
        project.add(own)
        project.configure(model=teacher)
        project.add(data.bookings[-500:])
        wrong = wrong_ids(project, own)
        for count in (60, len(wrong)):
            found = project.most_doubtful(count).keys() & wrong
            print(f"embedded: the {count} most doubtful of {len(project.rows())} hold {len(found)} of {len(wrong)}")


def main() -> None:
    parts = {each.__name__: each for each in (size, scores, cascade, splits, change, doubts, embedded)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    data = Data(options.folder)
    for name in options.parts:
        parts[name](data)


if __name__ == "__main__":
    main()
