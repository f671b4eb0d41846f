"""A run with [match]: what is free, what is asked, and that a row waits for its matches."""

import json
from contextlib import closing

import pytest
from pydantic import create_model

import extract
from extract.errors import ConfigError
from tests.support.batch_api import BatchProvider
from tests.support.exports import exported
from tests.support.inbox import CREDIT_NOTE, Inbox, credit, invoice, packet
from tests.support.matching import (
    INVOICE,
    VENDORS,
    as_written,
    chooser,
    invoices,
    master,
    question_in,
    questions_in,
    with_vendors,
)
from tests.support.project import IMPORTS, Project
from tests.support.wire import Says, error

THREE = {"equal": "ACME, GmbH", "near": "Globex Corp", "unknown": "Acme Travel and Tours"}
MATCHED = {"equal": "V1", "near": "V2", "unknown": None}
PRODUCTS = {"path": "products.csv", "id": "sku", "text": "name"}


def failing_on_matches(seen):
    return error(401, "Incorrect API key provided", code="invalid_api_key") if question_in(seen) else as_written(seen)


def test_an_equal_name_is_free_and_the_model_picks_among_the_others(db_project, provider):
    summary = with_vendors(db_project, provider, THREE | {"empty": None}).run()
    assert db_project.column("vendor_match") == MATCHED | {"empty": None}
    assert list(db_project.rows()["near"])[:3] == ["_id", "vendor", "vendor_match"]
    assert sorted(asked.value for asked in questions_in(provider.requests)) == ["Acme Travel and Tours", "Globex Corp"]
    assert not any("V2" in json.dumps(seen.body) for seen in provider.requests)
    assert (summary["accepted"], summary["unmatched"], summary["requests"], summary["stale"]) == (4, 1, 6, 0)
    assert summary["tables"] == {"orders": {"accepted": 4, "rejected": 0}}
    assert summary["models"]["scripted"]["accepted"] == 4
    assert not any(db_project.column("_stale").values())
    rows = db_project.rows()
    printed = db_project.cli("run", db_project.file).stdout
    assert "4 unchanged. The table has 1 row with no match.\nNo request was sent." in printed
    assert db_project.rows() == rows


@pytest.mark.exhaustive
def test_one_value_is_asked_about_once_across_rows_and_nights(project, provider):
    many = {f"r{n}": {"vendor": "Globex Corp", "number": f"INV-{n}"} for n in range(30)}
    with_vendors(project, provider, many).run()
    invoices(project, many | {"later": {"vendor": "GLOBEX CORP", "number": "7"}})
    project.run()
    assert len(questions_in(provider.requests)) == 1
    assert set(project.column("vendor_match").values()) == {"V2"}


@pytest.mark.exhaustive
def test_namesakes_are_told_apart_by_the_text_beside_them(project, provider):
    with_vendors(project, provider, {})
    cities = {"a": "Austin", "b": "Hamburg", "c": "Hamburg", "d": "Oslo"}
    project.records({id: f'{{"vendor": "Initech"}}\n{ord(id)} Main St\n{city}' for id, city in cities.items()})
    project.run()
    assert project.column("vendor_match") == {"a": "V3", "b": "V4", "c": "V4", "d": None}
    assert len(questions_in(provider.requests)) == 3


@pytest.mark.exhaustive
def test_a_list_items_match_is_in_its_child_table_and_in_nested_exports(db_project, provider):
    lines = [{"product": "Milk 15 L"}, {"product": None}, {"product": "milk 1.5L"}, {"product": "Mlk 1.5 L"}]
    with_vendors(db_project, provider, {"a": {"vendor": "Acme GmbH", "lines": lines}})
    db_project.configure(match={"lines.product": PRODUCTS})
    master(db_project, {"P1": "Milk 1.5 L", "P15": "Milk 15 L"}, "products.csv", "sku,name")
    db_project.run()
    assert [line["product_match"] for line in db_project.table("orders__lines")] == ["P15", None, "P1", "P1"]
    assert [asked.value for asked in questions_in(provider.requests)] == ["Mlk 1.5 L"]
    (row,) = exported(db_project, "rows.jsonl", "--nested")
    assert (row["vendor_match"], row["lines"][0]["product_match"]) == ("V1", "P15")


@pytest.mark.exhaustive
def test_each_item_under_many_has_its_match(project, provider):
    with_vendors(project, provider, {}).configure(many=True)
    project.records({"a": "Acme GmbH\nGlobex Corp"})
    provider.script = chooser(lambda seen: {"items": [{"vendor": line} for line in seen.record.splitlines()]})
    summary = project.run()
    assert project.column("vendor_match") == {"a#1": "V1", "a#2": "V2"}
    assert (summary["accepted"], summary["tables"]["orders"]["accepted"]) == (1, 2)


@pytest.mark.exhaustive
def test_a_row_is_held_until_its_match_is_known_and_is_not_extracted_again(db_project, provider):
    with_vendors(db_project, provider, THREE)
    provider.script = failing_on_matches
    stopped = db_project.run(exit_code=None)
    assert (stopped["accepted"], stopped["pending"], list(db_project.rows())) == (1, 2, ["equal"])
    provider.script = chooser(as_written)
    provider.sent()
    assert db_project.run("--dry-run")["estimate"]["requests"] == 2
    done = db_project.run()
    assert (done["accepted"], done["unchanged"], done["requests"], len(questions_in(provider.requests))) == (2, 1, 2, 2)
    assert db_project.column("vendor_match") == MATCHED


@pytest.mark.exhaustive
def test_a_limit_and_an_id_choose_the_records_whose_matches_are_asked(project, provider):
    with_vendors(project, provider, {"a": "Globex Corp", "b": "Acme Gmbx", "c": "Acme Gbmh", "d": "Globex Corpn"})
    assert (project.run("--limit", "1")["accepted"], project.column("vendor_match")) == (1, {"a": "V2"})
    provider.script = failing_on_matches
    project.run("--limit", "2", exit_code=None)
    provider.script = chooser(as_written)
    assert project.run("--limit", "0")["requests"] == 0
    assert (project.run("--id", "c")["requests"], list(project.rows())) == (1, ["a", "c"])
    # The record that waits comes before a new one.
    assert (project.run("--limit", "1")["requests"], list(project.rows())) == (1, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("reply", "match"),
    [({"key": "A"}, "V2"), ({"key": None}, None), ({"no_match": True}, None), (Says(calls=[("choose", "null")]), None)],
)
@pytest.mark.quick_cases(1)
def test_a_key_that_was_not_offered_is_asked_again(project, provider, reply, match):
    with_vendors(project, provider, {"a": "Globex Corp"})
    replies = [{"key": "V2"}, {"key": "j"}, reply]
    provider.script = lambda seen: replies.pop(0) if question_in(seen) else as_written(seen)
    project.run()
    assert (project.column("vendor_match"), replies) == ({"a": match}, [])


@pytest.mark.exhaustive
def test_a_question_that_every_model_fails_on_makes_a_reject_which_a_retry_only_asks_again(project, provider):
    with_vendors(project, provider, {"a": "Globex Corp"})
    provider.script = chooser(as_written, lambda asked: "V2")
    assert (project.run()["rejected"], project.rows()) == (1, {})
    reject = project.rejects()["a"]
    assert reject["reason"] == "unmatched"
    assert "no model could say which entry" in reject["problems"]
    assert "give one of the keys a" in reject["problems"]
    provider.script = chooser(as_written)
    assert project.run()["requests"] == 0
    retried = project.run("--retry-rejected")
    assert (retried["requests"], retried["accepted"], project.column("vendor_match")) == (1, 1, {"a": "V2"})
    assert "a" not in project.rejects()


@pytest.mark.exhaustive
def test_a_fallback_answers_a_question_that_the_first_model_fails_on(project, provider):
    with_vendors(project, provider, {"a": "Globex Corp"})
    project.configure(fallback=[{"name": "better", "base_url": provider.url}])
    provider.script = lambda seen: chooser(as_written, lambda _: "a" if seen.body["model"] == "better" else "z")(seen)
    summary = project.run()
    assert project.column("vendor_match") == {"a": "V2"}
    assert (summary["models"]["better"]["requests"], summary["models"]["better"]["accepted"]) == (1, 0)


@pytest.mark.exhaustive
def test_a_required_match_rejects_its_row_until_the_master_table_has_the_entry(db_project, provider):
    summary = with_vendors(db_project, provider, THREE | {"empty": None}, required=True).run()
    assert (summary["accepted"], summary["rejected"], summary["unmatched"]) == (3, 1, 0)
    reject = db_project.rejects()["unknown"]
    assert (reject["reason"], json.loads(reject["answer"])) == ("unmatched", {"vendor": THREE["unknown"]})
    assert "Acme Travel and Tours" in reject["problems"]
    master(db_project, VENDORS | {"V8": "Zyx,Rome"})
    db_project.run()
    assert db_project.rejects() == {"unknown": reject}
    master(db_project, {"V1": VENDORS["V1"], "V9": "Acme Travel and Tours,Rome"})
    summary = db_project.run()
    assert (summary["accepted"], summary["rejected"], summary["requests"]) == (1, 1, 0)
    assert db_project.column("vendor_match") == {"empty": None, "equal": "V1", "unknown": "V9"}
    assert list(db_project.rejects()) == ["near"]
    db_project.configure(match={"vendor": db_project.settings["match"]["vendor"] | {"required": False}})
    assert (db_project.run()["unmatched"], db_project.rejects()) == (1, {})


@pytest.mark.parametrize(
    ("content", "said"),
    [(None, "vendors.csv"), ("id,name,city\n", "It is empty"), ("id,name,city\n1,A,\n1,B,\n", "has the id `1`")],
)
@pytest.mark.quick_cases(1)
def test_a_bad_master_table_stops_a_run_before_anything_changes(project, provider, content, said):
    with_vendors(project, provider, {"equal": "Acme GmbH"}).run()
    invoices(project, THREE)
    before, _ = project.dump(), provider.sent()
    (project.folder / "vendors.csv").unlink()
    if content:
        project.write("vendors.csv", content)
    for flags in ((), ("--dry-run",)):
        assert said in project.run(*flags, exit_code=2)["message"]
    assert (project.dump(), provider.sent()) == (before, [])


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ("vendr", "names no field of the schema. Did you mean `vendor`?"),
        ("lines", "Name another such as [match.lines.product]."),
        ("tags", "needs a field whose own column has one text or whole number"),
        ("Buyer", "Write [match.buyer]."),
        ("payer", "adds the column `payer_match`, and the table has one of that name"),
    ],
)
def test_a_field_that_cannot_be_matched_is_refused(project, provider, field, said):
    with_vendors(project, provider, THREE).configure(match={"vendor": None, field: PRODUCTS})
    project.schema(
        INVOICE + '    tags: list[str]\n    buyer: str = Field(alias="Buyer")\n    payer: str\n    payer_match: str'
    )
    assert said in project.run(exit_code=2)["message"]


@pytest.mark.exhaustive
def test_a_masked_value_stays_out_of_the_questions(project, provider):
    with_vendors(project, provider, {"a": {"vendor": "Globex Corp", "number": "Paris-4711"}})
    project.schema(INVOICE + '\n    @field_validator("number")\n    def mask(cls, value): return "***"')
    project.run()
    (asked,) = questions_in(provider.requests)
    assert "Paris" not in asked.context
    assert "4711" not in repr(project.sql("SELECT * FROM extract_matches")) + asked.context


@pytest.mark.exhaustive
def test_questions_go_in_batches(tmp_path):
    with closing(BatchProvider()) as provider:
        project = with_vendors(Project(tmp_path, provider.url), provider, THREE)
        project.configure(model={"mode": "tool"})
        assert project.run("--batch", exit_code=None)["pending"] == 3
        provider.finish()
        collected = project.run("--batch", exit_code=None)
        assert (collected["stop_reason"], collected["pending"], list(project.rows())) == ("batch_open", 2, ["equal"])
        invoices(project, THREE | {"twin": THREE["near"]})
        plain = project.run(exit_code=None)
        assert (plain["requests"], plain["message"][:21]) == (0, "Waiting for 3 records")
        provider.finish()
        done = project.run("--batch")
        assert (done["accepted"], done["requests"], project.column("vendor_match")) == (3, 2, MATCHED | {"twin": "V2"})


@pytest.mark.kills
def test_a_kill_between_the_stages_leaves_no_row_without_its_match_and_loses_no_answer(project, provider):
    with_vendors(project, provider, THREE).configure(run={"concurrency": 1})

    def kill_at_the_second_question(seen):
        if len(questions_in(provider.requests)) == 2:
            run.kill()
        return chooser(as_written)(seen)

    provider.script = kill_at_the_second_question
    with project.start() as run:
        run.wait()
    assert project.column("vendor_match") == {"equal": "V1"}
    assert (project.run()["requests"], project.column("vendor_match")) == (1, MATCHED)


@pytest.mark.exhaustive
def test_two_kinds_ask_about_one_value_once(project, provider):
    inbox = Inbox(project, provider)
    project.write("credit_notes.py", IMPORTS + CREDIT_NOTE + '    vendor: str = "Globex Corp"')
    vendors = {"match": {"vendor": {"path": "vendors.csv", "id": "id", "text": "name"}}}
    project.configure(kinds={kind: keys | vendors for kind, keys in project.settings["kinds"].items()})
    master(project, VENDORS)
    project.records({"a": packet(invoice(1, vendor="Globex Corp"), credit(2)), "b": invoice(3, vendor="Zyx")})
    provider.script = chooser(provider.script)
    summary = project.run()
    assert (summary["accepted"], summary["unmatched"], len(questions_in(provider.requests))) == (2, 1, 1)
    assert inbox.column("vendor_match") == {"a#1": "V2", "b#1": None}
    assert inbox.column("vendor_match", "credit_notes") == {"a#2": "V2"}


@pytest.mark.exhaustive
def test_a_budget_goes_to_the_questions_that_wait_before_any_new_record(project, provider):
    with_vendors(project, provider, {f"r{n}": {"vendor": "Globex Corp", "number": str(n)} for n in range(30)})
    price = {"price": {"input": 1000, "output": 0}}
    project.configure(model=price, run={"max_cost": 2, "concurrency": 1})
    first = project.run(exit_code=None)
    assert (first["stop_reason"], first["pending"], project.rows()) == ("budget", 30, {})
    second = project.run(exit_code=None)
    assert second["accepted"] == first["requests"] + second["requests"] - 1
    assert set(project.column("vendor_match").values()) == {"V2"}


@pytest.mark.exhaustive
def test_the_master_table_may_be_a_query_of_the_same_database(db_project, provider):
    with_vendors(db_project, provider, THREE).sql("CREATE TABLE vendors (id INTEGER, name TEXT)")
    db_project.sql("INSERT INTO vendors VALUES (1, 'Acme GmbH'), (2, 'Globex Corporation')")
    section = {"url": db_project.database, "query": "SELECT * FROM vendors", "id": "id", "text": "name"}
    db_project.configure(match={"vendor": section})
    db_project.run()
    assert db_project.column("vendor_match") == {"equal": "1", "near": "2", "unknown": None}


@pytest.mark.exhaustive
def test_apply_refuses_matches_and_a_table_that_has_them(project, provider):
    with_vendors(project, provider, THREE).run()
    schema = create_model("Orders", vendor=str)
    with pytest.raises(TypeError, match="That is for a pipeline file"):
        extract.apply(["x"], schema, model="scripted", match={})
    with pytest.raises(ConfigError, match="A pipeline keeps matches in `orders`"):
        extract.apply(["x"], schema, model="scripted", base_url=provider.url, database=project.database)


@pytest.mark.exhaustive
def test_unmatched_rejects_count_towards_the_most_that_may_be_rejected(project, provider):
    with_vendors(project, provider, THREE, required=True).configure(run={"max_reject_rate": 0.3})
    assert project.run(exit_code=3)["message"].startswith("1 of 3 records were rejected")


def test_a_dry_run_says_that_it_cannot_count_the_matches_of_new_records(project, provider):
    with_vendors(project, provider, {"a": "Globex Corp"})
    assert "the matches of new records" in project.cli("run", project.file, "--dry-run").output
