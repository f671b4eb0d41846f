"""`extract try` and `extract eval`."""

import json

import pytest

from tests.support.project import orders
from tests.support.wire import error

GOLD = {
    "a": {"vendor": "Acme", "qty": 2, "note": "rush"},
    "b": {"vendor": "Birch", "qty": 5, "note": None},
    "c": {"vendor": "Cole", "qty": 7},
    "d": None,
}
OPTIONAL = """
class Order(BaseModel):
    vendor: str | None
    qty: int | None
    note: str | None = None
"""


@pytest.fixture
def score(project, provider):
    """Each gold text is its id, and the model gives `answers[id]`."""
    project.schema(OPTIONAL)

    def evaluate(answers, *flags, gold=GOLD, exit_code=0):
        lines = (json.dumps({"id": id, "text": id, "gold": values}) for id, values in gold.items())
        project.write("gold.jsonl", "\n".join(lines))
        provider.script = lambda seen: answers[seen.record] or {"no_match": True}
        result = project.cli("eval", project.file, "--gold", "gold.jsonl", *flags, exit_code=exit_code)
        return json.loads(result.stdout) if "--json" in flags and not exit_code else result.output

    return evaluate


def ratios(scores):
    return [scores[key] for key in ("precision", "recall", "f1")]


def test_always_right_is_1(score, project):
    scores = score(GOLD, "--json")
    assert ratios(scores) == ratios(scores["fields"]["qty"]) == [1, 1, 1]
    assert (scores["worst"], scores["reject_rate"]) == ([], 0)
    assert not (project.folder / "extract.db").exists()


def test_always_null_is_0(score):
    assert ratios(score({id: {"vendor": None, "qty": None} for id in GOLD}, "--json")) == [0, 0, 0]


def test_a_mixed_case_worked_out_by_hand(score):
    answers = {
        "a": {"vendor": " ACME", "qty": 3, "note": None},  # one right, one wrong, one missed
        "b": {"vendor": "Birch", "qty": 5, "note": "gift"},  # two right, one invented
        "c": {"vendor": "Cole", "qty": "seven"},  # rejected, so two missed
        "d": {"vendor": "Dunn", "qty": None},  # one invented
    }
    scores = score(answers, "--json")
    assert ratios(scores) == pytest.approx([3 / 6, 3 / 7, 6 / 13])
    assert ratios(scores["fields"]["vendor"]) == pytest.approx([2 / 3, 2 / 3, 2 / 3])
    assert ratios(scores["fields"]["qty"]) == pytest.approx([1 / 2, 1 / 3, 2 / 5])
    assert (scores["reject_rate"], [miss["id"] for miss in scores["worst"]]) == (0.25, ["a", "c", "b", "d"])
    printed = " ".join(score(answers).split())
    assert "(all) 0.50 0.43 0.46 7 6 3" in printed
    assert "c: rejected as invalid (qty: " in printed


def test_list_items_are_in_no_order_and_values_compare_by_meaning(score, project):
    project.schema("""
        class Item(BaseModel):
            sku: str
            price: Decimal

        class Order(BaseModel):
            at: datetime
            items: list[Item]
    """)
    pen, ink = {"sku": "007", "price": "1.50"}, {"sku": "ink", "price": 3}
    gold = {"a": {"at": "2026-03-01T10:00:00+01:00", "items": [pen, ink]}}
    answer = {"at": "2026-03-01T09:00:00Z", "items": [ink, {"sku": "7", "price": 1.5}]}
    fields = score({"a": answer}, "--json", gold=gold)["fields"]
    assert {name: each["f1"] for name, each in fields.items()} == {"at": 1, "items.sku": 0.5, "items.price": 1}


def test_another_model_is_named_by_a_flag_and_priced(score, project, provider):
    project.configure(model={"price": {"input": 0, "output": 100}})
    assert score(GOLD, "--json", "--model", "rival")["cost_usd"] == 4 * 20 * 100 / 1e6
    assert {seen.body["model"] for seen in provider.requests} == {"rival"}


def test_a_part_of_the_labels_gets_no_score(score):
    spent = error(429, "No credit", code="insufficient_quota")
    assert "No score, since 1 of 4 records got no answer" in score(GOLD | {"d": spent}, exit_code=1)


def test_faults_in_the_labels_are_named(score, project):
    assert "line 1: `vendr` is not a field of Order. Did you mean" in score({}, gold={"a": {"vendr": 1}}, exit_code=2)
    assert "No valid answer can match 1 gold label" in score(GOLD, gold={"a": {"vendor": "Acme", "qty": "two"}})
    project.configure(examples="gold.jsonl")
    assert "the worked examples give away the answer to 4 gold texts" in score(GOLD)


def test_try_takes_the_same_sample_however_the_source_is_ordered(project, provider):
    project.records(orders(50))
    project.cli("try", project.file, "-n", 3)
    first = set(provider.sent())
    project.records(dict(reversed(orders(50).items())))
    project.cli("try", project.file, "-n", 4)
    assert len(first) == 3
    assert first < set(provider.sent())
    assert not (project.folder / "extract.db").exists()


def test_try_prints_each_text_with_its_values_problems_and_cost(project, provider):
    project.configure(model={"price": {"input": 0, "output": 100}})
    project.records({"a": "2 from Acme", "b": "some from \x1b[2JBirch", "blank": " "})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 2 if "Acme" in seen.record else "some"}
    printed = project.cli("try", project.file).stdout
    assert "  | 2 from Acme\n  vendor  Acme\n  qty     2\n" in printed
    assert "b: rejected as invalid, 3 requests" in printed
    assert "Problem: qty: " in printed
    assert "cost $0.0080 ($4.00 for 1,000 records)" in printed
    assert "\x1b" not in printed


def test_try_changes_no_table_and_never_sends_a_forgotten_record(project, provider):
    project.records(orders(2))
    project.run()
    project.cli("forget", project.file, "r0001")
    before, _ = project.dump(), provider.sent()
    project.cli("try", project.file)
    assert (provider.sent(), project.dump()) == (["2 from Acme"], before)
