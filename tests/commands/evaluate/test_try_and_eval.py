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


def test_a_model_that_is_always_right_scores_1(score, project):
    scores = score(GOLD, "--json")
    assert ratios(scores) == ratios(scores["fields"]["qty"]) == [1, 1, 1]
    assert (scores["worst"], scores["reject_rate"]) == ([], 0)
    assert not (project.folder / "extract.db").exists()


def test_a_model_that_always_says_null_scores_0(score):
    assert ratios(score({id: {"vendor": None, "qty": None} for id in GOLD}, "--json")) == [0, 0, 0]


def test_a_mix_of_right_and_wrong_values_gets_the_scores_worked_out_for_it(score):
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


@pytest.mark.parametrize(("least", "exit_code"), [(0.5, 0), (0.51, 3)])
def test_min_f1_fails_a_score_below_it_and_still_prints_it(score, project, least, exit_code):
    told = score({"a": {"vendor": "Cole", "qty": 1}}, "--min-f1", least, gold={"a": GOLD["c"]}, exit_code=exit_code)
    assert ("(all)" in told, "F1 is 0.5, below --min-f1 0.51" in told) == (True, bool(exit_code))
    result = project.cli("eval", project.file, "--gold", "gold.jsonl", "--json", "--min-f1", least, exit_code=exit_code)
    assert json.loads(result.stdout)["f1"] == 0.5


def test_min_f1_is_a_share_and_passes_where_nothing_was_to_be_found(score):
    assert "not in the range" in score(GOLD, "--min-f1", 90, exit_code=2)
    assert score({"d": None}, "--json", "--min-f1", 1, gold={"d": None})["f1"] is None


def test_try_sends_only_the_records_named(db_project, provider):
    db_project.records(orders(20) | {"blank": " "})
    db_project.run("--limit", 2)
    db_project.cli("forget", db_project.file, "r0001")
    provider.sent()
    printed = db_project.cli("try", db_project.file, "--id", "r0017", "--id", "r0002", "--id", "r0017").stdout
    assert printed.index("r0017: accepted") < printed.index("r0002: accepted")
    assert sorted(provider.sent()) == ["17 from Acme", "2 from Acme"]
    for flags, told in {
        ("--id", "r0001"): "`extract forget` erased r0001",
        ("--id", "17"): "no record with the id 17. Ids are text, and look like: r0002, r0003, r0004.",
        ("--id", "blank"): "no text for blank",
        ("-n", 2): "-n and --id exclude each other",
    }.items():
        assert told in db_project.cli("try", db_project.file, "--id", "r0002", *flags, exit_code=2).output
    assert provider.sent() == []


def test_try_finds_a_document_by_its_name(project, provider):
    project.configure(source={"path": "in"})
    for name, text in orders(3).items():
        project.write(f"in/{name}.txt", text)
    project.cli("try", project.file, "--id", "r0002.txt")
    assert provider.sent() == ["2 from Acme"]
    assert "look like: r0001.txt" in project.cli("try", project.file, "--id", "r0002", exit_code=2).output


def test_try_prints_one_json_object_also_when_it_is_stopped(project, provider):
    project.schema("print('loading')\n" + OPTIONAL)
    project.records({"a": "a", "d": "d"})
    provider.script = lambda seen: GOLD[seen.record] or {"no_match": True}
    tried = json.loads(project.cli("try", project.file, "--json", "--id", "d", "--id", "a").stdout)
    assert [[each[key] for key in ("id", "text", "state", "values", "reason")] for each in tried["records"]] == [
        ["d", "d", "rejected", None, "no_match"],
        ["a", "a", "accepted", GOLD["a"], None],
    ]
    assert [tried[key] for key in ("accepted", "rejected", "pending", "model")] == [1, 1, 0, "scripted"]
    provider.replies(error(429, "No credit", code="insufficient_quota"))
    assert json.loads(project.cli("try", project.file, "--json", exit_code=1).stdout)["pending"] == 2


def test_a_label_with_only_an_id_takes_its_text_from_the_source(project):
    def evaluate(id, exit_code):
        project.write("gold.jsonl", json.dumps({"id": id, "gold": {"vendor": "Acme", "qty": 2}}))
        return project.cli("eval", project.file, "--gold", "gold.jsonl", "--json", exit_code=exit_code)

    assert json.loads(evaluate("a", 0).stdout)["f1"] == 1
    assert "The source has no record with the id b" in evaluate("b", 2).output
