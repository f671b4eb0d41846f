"""`extract learn`: what it learns from, what it can learn, and what it tells."""

import io
import json
import random
import zipfile

import numpy as np
import pytest

from extract.backends.learned import training
from tests.support.deliveries import CITIES, FIRST, as_lines, deliveries
from tests.support.sheets import Sheet
from tests.support.teaching import DELIVERY, LEARNED, Taught
from tests.support.tickets import order_with


def labelled(count, make, seed=0):
    """`make` takes a random generator, and gives a text and its answer."""
    chance = random.Random(seed)
    made = (make(chance) for _ in range(count))
    return [{"id": f"{seed}-{number}", "text": text, "gold": gold} for number, (text, gold) in enumerate(made)]


UP_OR_DOWN = order_with("is_up: bool")


def up_or_down(count, noise=0, seed=0):
    """Different texts that are quick to learn: all labels follow one word, but for the share that is `noise`."""
    chance = random.Random(seed)
    words = {f"{seed}-{number}": chance.choice(["up", "down"]) for number in range(count)}
    return [
        {"id": id, "text": f"Going {word} ({id})", "gold": {"is_up": (word == "up") != (chance.random() < noise)}}
        for id, word in words.items()
    ]


def learn(project, *flags, exit_code=0):
    return project.cli("learn", project.file, "-o", "own.model", *flags, exit_code=exit_code).output


@pytest.mark.exhaustive
def test_learn_uses_a_pipelines_rows_with_no_request_and_tells_what_that_is_worth(taught, provider):
    project = taught
    project.configure(model={"price": {"input": 1, "output": 10}})
    spent = project.add(deliveries(400))
    provider.sent()
    learned = project.learn("--target", 0.9)
    assert (learned["sources"], provider.sent()) == ({"rows": 400, "checked": 0, "gold": 0}, [])
    assert all(field["agreement"] > 0.9 for field in learned["fields"].values())
    assert learned["share"] > 0.8
    assert learned["agreement_when_sure"] > 0.9
    saved = learned["would_have_saved"]
    assert saved["requests"] == round(400 * learned["share"] * 0.98)
    assert saved["cost_usd"] == pytest.approx(spent["cost_usd"] * learned["share"] * 0.98)
    assert project.score(deliveries(100, seed=5))["f1"] > 0.97


def test_any_database_gives_the_teachers_rows_and_what_they_cost(tmp_path, provider, new_database):
    project = Taught(tmp_path, provider, UP_OR_DOWN, new_database())
    project.configure(model={"price": {"input": 1, "output": 10}})
    spent = project.add([*up_or_down(80), {"id": "none", "text": "Thank you", "gold": None}])
    provider.sent()
    learned = project.learn("--target", 0.8)
    assert (learned["sources"], provider.sent()) == ({"rows": 81, "checked": 0, "gold": 0}, [])
    saved, share = learned["would_have_saved"], learned["share"] * 0.98
    assert (saved["requests"], saved["cost_usd"]) == (round(81 * share), pytest.approx(spent["cost_usd"] * share))
    project.put_it_first()
    project.add(later := up_or_down(20, seed=1))
    assert len(own := project.taken(later)) > 10
    assert project.learn("--target", 0.8)["left_out"] == {"that a learned model made": len(own)}


@pytest.mark.exhaustive
def test_learn_says_how_to_use_the_file(taught):
    taught.schema(UP_OR_DOWN)
    taught.add(up_or_down(200, noise=0.04))
    told = learn(taught, "--target", 0.8)
    for words in ("kept out of training", "would have saved", "contains words from the records", f'name = "{LEARNED}"'):
        assert words in told
    assert "Learning without an encoder" in told
    taught.put_it_first()
    assert "The next run uses it." in learn(taught, "--target", 0.8)


@pytest.mark.exhaustive
def test_held_out_rows_show_when_there_is_nothing_to_learn(taught):
    taught.schema(order_with("side: Literal['heads', 'tails']"))
    tosses = [
        label | {"gold": {"side": random.Random(label["id"]).choice(["heads", "tails"])}} for label in deliveries(300)
    ]
    learned = taught.learn(gold=tosses)
    assert (learned["agreement"] < 0.62, learned["share"]) == (True, 0)
    # It does know the rows that it was trained on.
    assert taught.score(tosses)["f1"] > 0.8


@pytest.mark.exhaustive
def test_twins_are_one_example(taught):
    labels = deliveries(40)
    twins = [label | {"id": f"{label['id']}b", "text": label["text"].replace(". ", ".  ") + " "} for label in labels]
    taught.add(labels + twins)
    assert taught.learn()["examples"] == 40


SHOP = """
class Shop(BaseModel):
    name: str
    city: str

class Order(BaseModel):
    shop: Shop | None = Field(alias="Shop")
    address: str | None
    total: Decimal
    day: date
    codes: list[str] = []
    sizes: list[int]
    extras: list[Literal["gift", "insured"]]
    paid: bool | None
"""


def an_order(chance):
    shop = {"name": chance.choice(FIRST.split()), "city": chance.choice(CITIES.split(","))}
    address = f"{chance.randrange(1, 99)} Mill Lane,\n{shop['city']}"
    cents, day, month = chance.randrange(-99_999, 999_999), chance.randrange(1, 29), chance.randrange(1, 13)
    codes = [f"{chance.choice('ABCD')}X-{chance.randrange(100, 999)}" for _ in range(chance.randrange(3))]
    sizes = [chance.randrange(30, 33) for _ in range(chance.randrange(1, 4))]
    extras, paid = chance.sample(["gift", "insured"], chance.randrange(3)), chance.choice([True, False, None])
    has_shop = chance.random() < 0.7
    lines = [
        *[f"Shop {shop['name']}\n{address}"] * has_shop,
        f"Date {month}/{day}/2027",
        "Total " + f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,")),
        *(f"Item {code}" for code in codes),
        f"Sizes {' and '.join(map(str, sizes))}",
        *({"gift": "Wrap it nicely", "insured": "Cover against loss"}[extra] for extra in extras),
        {True: "Settled by card", False: "Still owing", None: "Goodbye"}[paid],
    ]
    gold = {"shop": shop if has_shop else None, "address": address.replace("\n", " ") if has_shop else None}
    gold |= {"total": f"{cents / 100:.2f}", "day": f"2027-{month:02d}-{day:02d}", "codes": codes, "sizes": sizes}
    return "\n".join(lines), gold | {"extras": extras, "paid": paid}


@pytest.mark.exhaustive
def test_every_kind_of_field_is_read_as_its_labels_were_written(taught):
    """A decimal comma, a minus, the month first, a city inside an address, and a list that repeats a value."""
    taught.schema(SHOP)
    taught.learn(gold=labelled(200, an_order))
    scores = taught.score(labelled(60, an_order, seed=1))
    assert (scores["f1"], scores["worst"]) == (1, [])


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("names", "form"),
    [
        ("田中 佐藤 鈴木 高橋 山本 中村", "注文{n}を{name}様へ送ってください。"),
        ("अनीता राहुल प्रिया विक्रम सुनीता", "कृपया ऑर्डर {n} {name} को भेजें।"),
        ("سارة خالد ليلى عمر", "أرسل الطلب {n} إلى {name} غدا"),
    ],
)
def test_a_model_is_learned_in_any_script(taught, names, form):
    def make(chance):
        name, n = chance.choice(names.split()), chance.randrange(100, 9999)
        return form.format(name=name, n=n), {"name": name, "n": n}

    taught.schema(order_with("name: Annotated[str, Verbatim]", "n: int"))
    taught.learn(gold=labelled(40, make))
    assert taught.score(labelled(20, make, seed=1))["f1"] == 1


USUAL = """
class Order(BaseModel):
    boxes: int = 1
    currency: str = "USD"
    note: str
    extras: dict[str, int]
    ways: list[Literal["air", "sea"]] = ["sea"]
    at: time
    sent: datetime
    made: UUID = Field(default_factory=uuid4)
"""


@pytest.mark.exhaustive
def test_defaults_empty_values_and_times_keep_no_record_from_agreeing(taught):
    def make(chance):
        boxes, note, by_air = chance.choice([1, 1, 1, 7]), chance.choice(["", "ring twice"]), chance.random() < 0.5
        hour, day = chance.randrange(1, 12), chance.randrange(13, 29)
        text = f"Sent {day}/03/2027 09:{day}. Come at {hour} pm" + f" with {boxes} boxes" * (boxes > 1)
        gold = {"boxes": boxes, "currency": "USD", "note": note, "extras": {}, "ways": ["air"] * by_air}
        gold |= {"at": f"{hour + 12}:00", "sent": f"2027-03-{day}T09:{day}:00Z"}
        return text + ", and fly" * by_air + f". PS {note}" * bool(note), gold

    taught.schema(f"from uuid import uuid4\n{USUAL}")
    learned = taught.learn(gold=labelled(80, make))
    assert (learned["agreement"], learned["invalid"]) == (1, 0)


@pytest.mark.exhaustive
def test_a_few_key_words_in_a_long_text_decide_a_choice(taught):
    words, tags = [f"w{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(600)], ["refund", "login", "crash"]

    def make(chance):
        held, is_urgent = chance.sample(tags, chance.randrange(3)), chance.random() < 0.3
        text = chance.choices(words, k=60) + held + ["asap"] * is_urgent
        return " ".join(chance.sample(text, len(text))), {"tags": held, "is_urgent": is_urgent}

    taught.schema(order_with(f"tags: list[Literal{tags}]", "is_urgent: bool"))
    assert taught.learn(gold=labelled(150, make))["agreement"] > 0.95


@pytest.mark.exhaustive
def test_rows_from_before_the_instructions_changed_are_learned_from_only_once_refreshed(taught):
    taught.schema(UP_OR_DOWN)
    taught.add(up_or_down(60))
    taught.learn("--target", 0.5)
    taught.configure(instructions="Take up for down.")
    taught.put_it_first()
    assert "would answer by the old ones" in taught.add(up_or_down(1, seed=1), exit_code=3)["stderr"]
    assert "records from before the instructions, the examples or a validator changed" in learn(taught, exit_code=2)
    taught.run("--refresh", exit_code=3)
    assert taught.learn("--target", 0.5)["stale"] == 0
    taught.run()


@pytest.mark.exhaustive
def test_a_date_whose_order_no_label_has_shown_is_left_to_the_fallback(taught, provider):
    def make(chance):
        day, year = chance.randrange(1, 13), chance.randrange(1950, 2050)
        return f"Due {day}/{day}/{year}", {"due": f"{year}-{day:02d}-{day:02d}"}

    taught.schema(order_with("due: date"))
    assert taught.learn("--target", 0.8, gold=labelled(80, make))["share"] > 0.9
    taught.put_it_first()
    taught.add([{"id": "a", "text": "Due 3/4/2001", "gold": {"due": "2001-04-03"}}])
    assert provider.sent() == ["Due 3/4/2001"]


@pytest.mark.exhaustive
def test_a_label_that_is_not_in_its_text_is_left_out_and_counted(taught):
    labels = [label for label in deliveries(120) if label["gold"]]
    for label in labels[:7]:
        label["gold"]["recipient"] = "Nobody Known"
    learned = taught.learn(gold=labels)
    assert (learned["fields"]["recipient"]["not_in_text"], learned["examples"]) == (7, len(labels))
    assert taught.score([label for label in deliveries(60, seed=5) if label["gold"]])["fields"]["recipient"]["f1"] > 0.9


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("field", "value", "why"),
    [("str", "Wants a courier", "are not in their text"), ("list[dict[str, int]]", [{"a": 1}], "is no string, number")],
)
def test_a_field_that_cannot_be_learned_is_named_and_the_model_takes_no_record(taught, provider, field, value, why):
    taught.schema(f"{UP_OR_DOWN}    more: {field}\n")
    labels = [label | {"gold": label["gold"] | {"more": value}} for label in up_or_down(150)]
    labels[0]["gold"]["is_up"] ^= True
    taught.add(labels[:-5])
    told = learn(taught, "--target", 0.5)
    assert "It cannot learn `more`" in told
    assert why in told
    assert "could not learn `more`" in taught.run("--model", LEARNED, exit_code=3)["message"]
    assert "a model trained on the other rows" in taught.most_doubtful(3)[labels[0]["id"]]["_problem"]
    taught.put_it_first()
    summary = taught.add(labels[-5:], exit_code=3)
    assert (summary["requests"], "could not learn `more`" in summary["stderr"]) == (5, True)


@pytest.mark.exhaustive
def test_with_too_few_rows_learn_says_how_many_it_needs(taught):
    assert "Or learn from labels alone, with --gold" in learn(taught, exit_code=2)
    labels = deliveries(60)
    taught.add(labels[:12])
    told = learn(taught, exit_code=2)
    assert "12 with different texts. It needs 20 to train at all, and at least 117" in told
    assert list(taught.folder.glob("*.model")) == []
    taught.add(labels[12:])
    assert "no record: showing that needs at least 117 rows" in learn(taught)
    taught.put_it_first()
    assert "never sure enough for its target of 0.95" in taught.run(exit_code=3)["stderr"]


@pytest.mark.exhaustive
def test_a_models_own_answers_are_not_learned_from_until_a_person_has_checked_them(cascade):
    labels = deliveries(200, seed=3)
    twins = [label | {"id": f"{label['id']}b"} for label in labels[:10]]
    cascade.add(labels + twins)
    own = cascade.taken(labels + twins)
    others = cascade.sql("SELECT DISTINCT row_id FROM extract_attempts WHERE kind = 'reply'")
    Sheet(cascade, "checked.csv", "--id", own[20]["id"]).accept(own[20]["id"]).back()
    learned = cascade.learn(gold=deliveries(30, seed=4))
    assert learned["sources"] == {"rows": len(others), "checked": 1, "gold": 30}
    assert learned["left_out"] == {"that a learned model made": len(own) - 1}


@pytest.mark.exhaustive
def test_peoples_values_outweigh_the_teachers(taught):
    """The teacher says `low` of twenty such texts, and people say `high` of ten."""
    taught.schema(order_with("level: Literal['low', 'high']"))
    labels = [{"id": f"r{n}", "text": f"The boiler hisses {'!' * n}", "gold": {"level": "low"}} for n in range(1, 31)]
    taught.add(labels)
    sheet = Sheet(taught, "checked.csv", *(word for label in labels[1::3] for word in ("--id", label["id"])))
    for label in labels[1::3]:
        sheet.accept(label["id"], level="high")
    sheet.back()
    assert taught.learn()["sources"] == {"rows": 20, "checked": 10, "gold": 0}
    assert taught.score([{"text": f"The boiler hisses {'!' * 15}.", "gold": {"level": "high"}}])["f1"] == 1


@pytest.mark.exhaustive
def test_rows_that_lack_a_new_field_or_fail_the_schema_are_not_learned_from(taught):
    labels = [label for label in deliveries(40) if label["gold"]]
    taught.add(labels)
    taught.schema(f"{DELIVERY}    sender: str | None\n")
    assert f"Left out: {len(labels)} records from before a field was added" in learn(taught, exit_code=2)
    taught.schema(DELIVERY)
    misfit = {"text": "Please send 2 boxes to Ana Berg.", "gold": {"recipient": "Ana Berg", "service": "by owl"}}
    assert taught.learn(gold=[misfit])["left_out"] == {"that today's schema refuses": 1}
    assert "such as gold.jsonl line 1: " in learn(taught, "--gold", "gold.jsonl")


@pytest.mark.exhaustive
def test_a_large_table_gives_its_newest_rows_and_a_sample_of_the_others(taught, monkeypatch):
    monkeypatch.setattr(training, "MOST_EXAMPLES", 40)
    monkeypatch.setattr("extract.commands.learn.MOST_EXAMPLES", 40)
    taught.schema(order_with("era: Literal['old', 'new']"))
    eras = ["old"] * 380 + ["new"] * 20
    taught.add([{"id": str(n), "text": f"{era} {n}", "gold": {"era": era}} for n, era in enumerate(eras)])
    learned = taught.learn()
    assert (learned["examples"], learned["is_sample"]) == (40, True)
    words = json.loads(zipfile.ZipFile(taught.model_file).read("model.json"))["text_features"]
    numbers = {int(feature[5:]) for feature in words if feature.startswith("word=") and feature[5:].isdigit()}
    assert numbers >= set(range(380, 400))
    assert min(numbers) < 100


@pytest.mark.exhaustive
def test_the_file_holds_only_data_and_the_same_rows_give_the_same_file(taught):
    labels = deliveries(40)
    taught.learn(gold=labels)
    first = taught.model_file.read_bytes()
    with zipfile.ZipFile(io.BytesIO(first)) as archive:
        described, *arrays = archive.namelist()
        assert json.loads(archive.read(described))["format"] == 1
        assert {np.load(archive.open(name), allow_pickle=False).dtype.kind for name in arrays} == {"f", "i"}
    taught.learn(gold=labels[::-1])
    assert taught.model_file.read_bytes() == first


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--target", "95"), "Give a share above 0 and below 1"),
        (("--target", "nan"), "Give a share above 0 and below 1"),
        (("--gold", "none.jsonl"), "Cannot read none.jsonl"),
        (("-o", "gold.jsonl"), "is no learned model, and was not overwritten"),
        (("-o", "order.py"), "this pipeline's schema"),
        (("-o", "no/folder.model"), "Cannot write no/folder.model"),
    ],
)
def test_bad_usage_is_refused_and_changes_no_file(taught, flags, words):
    taught.write("gold.jsonl", as_lines(deliveries(30)))
    before = {file: file.read_bytes() for file in taught.folder.iterdir() if file.is_file()}
    assert words in learn(taught, "--gold", "gold.jsonl", *flags, exit_code=2)
    assert {file: file.read_bytes() for file in taught.folder.iterdir() if file.is_file()} == before


@pytest.mark.exhaustive
def test_without_the_extra_learn_gives_the_line_that_installs_it(cascade, monkeypatch):
    monkeypatch.setattr("extract.backends.learned.find_spec", lambda name: None)
    assert "needs the `learn` extra" in learn(cascade, exit_code=2)
    assert "needs the `learn` extra" in cascade.run(exit_code=2)["message"]


ANIMALS = "dog cat horse rabbit sheep goat pig cow lion tiger wolf bear fox deer mouse monkey zebra camel otter donkey"
TOOLS = "hammer saw drill wrench chisel pliers screwdriver axe shovel spanner clamp mallet crowbar trowel rake scissors"


@pytest.mark.model
def test_the_encoder_is_kept_where_it_helps_and_a_run_goes_on_without_it(taught, provider, with_the_encoder):
    """No two texts share their noun, so only the encoder can tell what a held-out one is."""
    taught.schema(order_with("kind: Literal['animal', 'tool']", "noun: str"))
    labels = [
        {"id": noun, "text": f"I saw a {noun} today", "gold": {"kind": kind, "noun": noun}}
        for kind, nouns in {"animal": ANIMALS, "tool": TOOLS.replace(" saw", "")}.items()
        for noun in nouns.split()
    ]
    learned = taught.learn("--target", 0.5, gold=labels)
    assert (learned["encoder"], learned["agreement"] > 0.85) == (True, True)
    unseen = [{"id": "a", "text": "I saw a giraffe today", "gold": {"kind": "animal", "noun": "giraffe"}}]
    assert taught.score(unseen)["f1"] == 1
    with_the_encoder()
    taught.put_it_first()
    summary = taught.add(unseen, exit_code=3)
    assert (summary["requests"], "cannot be loaded from Hugging Face" in summary["stderr"]) == (1, True)


@pytest.mark.model
def test_the_encoder_is_dropped_where_it_does_not_help(taught, with_the_encoder):
    """A sixth of the labels are noise, and the others follow one word."""

    def make(chance):
        word, is_noise = chance.choice(["up", "down"]), chance.random() < 1 / 6
        return f"{word} {' '.join(chance.choices('.,;:!?', k=5))}", {"is_up": (word == "up") != is_noise}

    taught.schema(UP_OR_DOWN)
    taught.write("gold.jsonl", as_lines(labelled(300, make)))
    told = learn(taught, "--gold", "gold.jsonl")
    assert "Trying the encoder." in told
    assert "without the encoder" in told
