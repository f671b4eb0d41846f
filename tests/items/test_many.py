"""`many = true`, through the command: each item is a row, and keeps its id and its correction."""

import json

import pytest

from tests.support.project import ORDER
from tests.support.sheets import Sheet
from tests.support.statements import LINE, WITH_A_KIND, Teller, amount_of, amounts, items_in, statement, transactions
from tests.support.wire import error

WRONG = {"payee": "Nobody Ltd"}


def in_order(lines):
    return {f"jan#{number}": amount_of(line) for number, line in enumerate(lines, 1)}


def counts(summary):
    return {key: summary[key] for key in ("accepted", "rejected", "requests")} | {"rows": summary["tables"]["orders"]}


def test_one_bad_line_in_300_costs_only_itself_and_its_correction_survives_a_reordered_refresh(db_project, provider):
    project, lines = db_project, transactions(300)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[116])] = WRONG
    summary = project.run()
    assert counts(summary) == {"accepted": 0, "rejected": 1, "requests": 3, "rows": {"accepted": 299, "rejected": 1}}
    assert amounts(project) == {id: amount for id, amount in in_order(lines).items() if id != "jan#117"}
    assert set(project.column("_record").values()) == {"jan"}
    assert [items_in(text) for text in provider.sent()[1:]] == [items_in(lines[116])] * 2

    Sheet(project).accept("jan#117", payee="The right payee").back()
    assert (project.run()["unchanged"], provider.sent()) == (1, [])
    teller.shuffles = True
    project.configure(instructions="Read with care.")
    summary = project.run("--refresh")
    assert counts(summary) == {"accepted": 1, "rejected": 0, "requests": 1, "rows": {"accepted": 300, "rejected": 0}}
    assert amounts(project) == in_order(lines)
    assert [(id, row["payee"]) for id, row in project.rows().items() if row["_corrected"]] == [
        ("jan#117", "The right payee")
    ]
    assert summary["stale"] == 0


def test_an_item_that_is_right_when_asked_alone_becomes_its_row(project, provider):
    lines = transactions(5)
    teller = Teller(project, provider, lines)

    def wrong_in_the_list(seen):
        teller.misreads = {amount_of(lines[2]): WRONG} if len(items_in(seen.record)) > 1 else {}
        return teller(seen)

    provider.script = wrong_in_the_list
    assert counts(project.run()) == {
        "accepted": 1,
        "rejected": 0,
        "requests": 2,
        "rows": {"accepted": 5, "rejected": 0},
    }
    assert "Nobody Ltd" in json.dumps(provider.requests[1].body)
    assert amounts(project) == in_order(lines)


@pytest.mark.parametrize("given", [[1], [], [0, 1, 3, 4]], ids=["a neighbour", "nothing", "all the others"])
def test_another_item_never_takes_the_place_of_the_one_that_was_asked_for(project, provider, given):
    lines = transactions(5)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[2])] = WRONG
    others = {"items": [items_in(lines[at])[0] for at in given]}
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else others
    project.run()
    assert len(project.rows()) == 4
    (reject,) = project.rejects().values()
    assert (reject["row_id"], reject["reason"], json.loads(reject["answer"])["payee"]) == (
        "jan#3",
        "invalid",
        "Nobody Ltd",
    )


def test_a_model_that_gives_the_whole_list_again_mends_the_one_item(project, provider):
    lines = transactions(5)
    Teller(project, provider, lines)
    right = items_in("\n".join(lines))
    replies = iter([[*right[:2], right[2] | WRONG, *right[3:]], right[::-1]])
    provider.script = lambda seen: {"items": next(replies)}
    project.run()
    assert amounts(project) == in_order(lines)


def test_a_fault_in_every_item_is_asked_about_once_for_the_list_and_not_for_each(project, provider):
    lines = transactions(40)
    teller = Teller(project, provider, lines, WITH_A_KIND)
    teller.misreads = {amount_of(line): {"kind": "sideways"} for line in lines}
    assert project.run()["tables"] == {"orders": {"accepted": 0, "rejected": 40}}
    assert {len(items_in(text)) for text in provider.sent()} == {40}


@pytest.mark.parametrize("reply", [{"items": []}, {"no_match": True}, {"items": [{}, None]}])
def test_a_text_with_no_item_is_no_match(project, provider, reply):
    Teller(project, provider, [])
    provider.replies(reply)
    assert counts(project.run()) == {
        "accepted": 0,
        "rejected": 1,
        "requests": 1,
        "rows": {"accepted": 0, "rejected": 1},
    }
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"jan": "no_match"}


def test_a_changed_text_keeps_the_ids_and_corrections_of_its_unchanged_lines(db_project, provider):
    project, (new, *lines) = db_project, transactions(7)
    Teller(project, provider, lines)
    project.run()
    Sheet(project, "rows.csv", "--id", "jan#4").accept("jan#4", payee="Corrected").back()
    project.records({"jan": statement([new, *lines[:1], *lines[2:]])})
    assert project.run()["accepted"] == 1
    assert amounts(project) == {id: amount for id, amount in in_order([*lines, new]).items() if id != "jan#2"}
    assert project.column("payee")["jan#4"] == "Corrected"
    assert not any(project.column("_stale").values())

    project.records({"jan": statement([*lines, new, transactions(1, seed=2)[0]])})
    project.run()
    assert amounts(project) == in_order([*lines, new, transactions(1, seed=2)[0]])


def test_a_corrected_item_whose_line_has_changed_keeps_its_id_and_goes_to_a_reviewer(project, provider):
    lines = transactions(6)
    Teller(project, provider, lines)
    project.run()
    Sheet(project, "rows.csv", "--id", "jan#4").accept("jan#4", payee="Corrected").back()
    lines[3] = lines[3].replace(amount_of(lines[3]), "-1.11")
    project.records({"jan": statement(lines)})
    assert project.run()["rejected"] == 1
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"jan#4": "text_changed"}
    Sheet(project).accept("jan#4").back()
    assert (amounts(project), project.column("payee")["jan#4"]) == (in_order(lines), "Corrected")


def test_a_corrected_item_that_is_not_found_again_goes_to_a_reviewer_and_lands_on_no_other_row(project, provider):
    lines = transactions(6)
    Teller(project, provider, lines)
    project.run()
    Sheet(project, "rows.csv", "--id", "jan#4").accept("jan#4", payee="Corrected").back()
    lines[3] = "2026-03-09  Yew Florist           -7.77"
    project.records({"jan": statement(lines)})
    assert project.run()["rejected"] == 1
    assert list(project.rejects()) == ["jan#4"]
    assert [id for id, payee in project.column("payee").items() if payee == "Corrected"] == ["jan#4"]
    assert (project.column("payee")["jan#7"], project.column("_stale")["jan#4"]) == ("Yew Florist", True)


def test_two_equal_lines_are_two_rows_and_a_correction_stays_with_its_own(project, provider):
    first, twice, last = transactions(3)
    teller = Teller(project, provider, [first, twice, last, twice])
    project.run()
    Sheet(project, "rows.csv", "--id", "jan#4").accept("jan#4", payee="Corrected").back()
    teller.shuffles = True
    project.run("--refresh", "--id", "jan")
    assert [id for id, payee in project.column("payee").items() if payee == "Corrected"] == ["jan#4"]
    project.records({"jan": statement([first, last, twice])})
    project.run()
    assert sorted(project.rows()) == ["jan#1", "jan#3", "jan#4"]
    assert not project.rejects()


def test_retrying_a_rejected_item_sends_only_its_line(project, provider):
    lines = transactions(8)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[5])] = WRONG
    project.run()
    provider.sent()
    teller.misreads.clear()
    assert counts(project.run("--retry-rejected")) == {
        "accepted": 1,
        "rejected": 0,
        "requests": 1,
        "rows": {"accepted": 1, "rejected": 0},
    }
    assert [items_in(text) for text in provider.sent()] == [items_in(lines[5])]
    assert amounts(project) == in_order(lines)


def test_only_the_bad_item_goes_to_the_fallback(project, provider):
    lines = transactions(8)
    teller = Teller(project, provider, lines)
    project.configure(fallback=[{"name": "better", "base_url": provider.url}])

    def script(seen):
        teller.misreads = {} if seen.body["model"] == "better" else {amount_of(lines[5]): WRONG}
        return teller(seen)

    provider.script = script
    project.run()
    assert [items_in(seen.record) for seen in provider.requests if seen.body["model"] == "better"] == [
        items_in(lines[5])
    ]
    assert [id for id, model in project.column("_model").items() if model == "better"] == ["jan#6"]
    assert amounts(project) == in_order(lines)


@pytest.mark.parametrize("weakness", ["stops early", "is read in parts"])
def test_a_long_list_is_whole_and_a_bad_item_in_it_is_still_asked_alone(project, provider, weakness):
    lines = transactions(120)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[70])] = WRONG
    teller.most = 50 if weakness == "stops early" else None
    project.configure(model={"split": 2500} if weakness == "is read in parts" else {})
    project.run()
    assert amounts(project) == {id: amount for id, amount in in_order(lines).items() if id != "jan#71"}
    texts = provider.sent()
    assert sum(len(items_in(text)) for text in texts) < 2.5 * len(lines)
    assert [items_in(text) for text in texts[-2:]] == [items_in(lines[70])] * 2


def test_a_list_that_stays_incomplete_keeps_its_other_items_as_rows_and_is_a_reject_itself(project, provider):
    lines = transactions(60)
    teller = Teller(project, provider, lines)
    teller.most = 30
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) == 60 else {"items": "none"}
    assert project.run()["rejected"] == 1
    assert amounts(project) == in_order(lines[:30])
    assert {id: (reject["reason"], reject["answer"]) for id, reject in project.rejects().items()} == {
        "jan": ("incomplete", None)
    }
    provider.script, teller.most = teller, None
    assert project.run("--retry-rejected")["accepted"] == 1
    assert (amounts(project), project.rejects()) == (in_order(lines), {})


def test_a_fill_asks_once_for_all_items_and_again_alone_for_a_bad_one(db_project, provider):
    project, lines = db_project, transactions(30)
    teller = Teller(project, provider, lines)
    project.run()
    project.schema(WITH_A_KIND)
    teller.misreads[amount_of(lines[9])] = {"kind": "sideways"}
    provider.sent()
    summary = project.run("--fill")
    assert (summary["accepted"], summary["unfilled"], summary["stale"]) == (1, 1, 1)
    assert [len(items_in(text)) for text in provider.sent()] == [30, 1, 1, 1]
    assert [id for id, kind in project.column("kind").items() if kind != "out"] == ["jan#10"]
    assert (project.run("--fill")["requests"], project.run()["requests"]) == (0, 0)
    teller.misreads.clear()
    assert project.run("--fill", "--retry-rejected")["stale"] == 0
    assert [len(items_in(text)) for text in provider.sent()] == [1]


def test_the_same_text_under_another_id_is_not_paid_for_again_nor_is_its_bad_item(project, provider):
    lines = transactions(5)
    teller = Teller(project, provider)
    teller.misreads[amount_of(lines[2])] = WRONG
    project.records(dict.fromkeys(("jan", "copy"), statement(lines)))
    assert project.run()["requests"] == 3
    project.records(dict.fromkeys(("jan", "copy", "later"), statement(lines)))
    assert project.run()["requests"] == 0
    assert (len(project.rows()), sorted(project.rejects())) == (12, ["copy#3", "jan#3", "later#3"])


def test_the_items_of_a_paid_list_are_stored_by_the_next_run_if_the_provider_fails_on_one(project, provider):
    lines = transactions(5)
    teller = Teller(project, provider, lines)
    teller.misreads[amount_of(lines[2])] = WRONG
    provider.script = lambda seen: teller(seen) if len(items_in(seen.record)) > 1 else error(401, "The key has expired")
    assert project.run(exit_code=1)["pending"] == 1
    provider.script, teller.misreads = teller, {}
    provider.sent()
    assert project.run()["accepted"] == 1
    assert ([len(items_in(text)) for text in provider.sent()], amounts(project)) == ([1], in_order(lines))


def test_a_record_whose_id_looks_like_an_items_stays_apart_from_it(db_project, provider):
    lines = transactions(4)
    Teller(db_project, provider)
    db_project.records({"a": statement(lines[:2]), "a#1": statement(lines[2:])})
    assert db_project.run()["accepted"] == 2
    assert amounts(db_project) == dict(zip(("a#1", "a#2", "a#1#1", "a#1#2"), map(amount_of, lines), strict=True))
    db_project.cli("forget", db_project.file, "a#1")
    assert sorted(db_project.rows()) == ["a#1", "a#2"]
    assert db_project.run()["unchanged"] == 1


def test_forget_erases_every_item_of_a_record(db_project, provider):
    lines = transactions(6)
    teller = Teller(db_project, provider)
    teller.misreads[amount_of(lines[1])] = WRONG
    db_project.configure(evidence=True)
    db_project.records({"jan": statement(lines[:3]), "feb": statement(lines[3:])})
    db_project.run()
    assert "Forget jan, which erases" in db_project.cli("forget", db_project.file, "jan#1", exit_code=2).output
    db_project.cli("forget", db_project.file, "jan")
    dump = db_project.dump()
    assert [word for word in ("jan#", *(amount_of(line)[1:] for line in lines[:3])) if word in dump] == []
    assert len(db_project.rows()) == 3


@pytest.mark.parametrize("on_missing", ["delete", "mark"])
def test_all_items_of_a_record_leave_and_come_back_with_it(project, provider, on_missing):
    lines = transactions(6)
    Teller(project, provider)
    project.configure(source={"on_missing": on_missing, "keep": ["branch"]})
    records = [(id, statement(lines[at : at + 2]), "north") for id, at in (("jan", 0), ("feb", 2), ("mar", 4))]
    project.records(records, ("id", "text", "branch"))
    project.run()
    project.records(records[1:], ("id", "text", "branch"))
    assert project.run()["missing"] == 1
    assert sorted(id for id, row in project.rows().items() if not row.get("_missing")) == [
        "feb#1",
        "feb#2",
        "mar#1",
        "mar#2",
    ]
    project.records([(id, text, "south") for id, text, _ in records], ("id", "text", "branch"))
    assert project.run()["requests"] == 0
    assert [(row["branch"], bool(row.get("_missing"))) for row in project.rows().values()] == [("south", False)] * 6


def test_an_item_has_its_own_child_rows(project, provider):
    project.configure(many=True)
    project.schema("""
        class Part(BaseModel):
            sku: str
        class Order(BaseModel):
            vendor: Annotated[str, Verbatim]
            items: list[Part]
    """)
    project.records({"a": "Acme sends A-1 and A-2. Birch sends B-1."})
    orders = [
        {"vendor": "Acme", "items": [{"sku": "A-1"}, {"sku": "A-2"}]},
        {"vendor": "Birch", "items": [{"sku": "B-1"}]},
    ]
    provider.replies({"items": orders}, {"items": orders[::-1]})
    for flags in ((), ("--refresh", "--id", "a")):
        project.run(*flags)
        assert [(row["_id"], row["sku"]) for row in project.table("orders__items")] == [
            ("a#1", "A-1"),
            ("a#1", "A-2"),
            ("a#2", "B-1"),
        ]


def test_a_renamed_field_keeps_its_values_and_a_twin_still_costs_nothing(project, provider):
    lines = transactions(4)
    Teller(project, provider, lines)
    project.run()
    project.schema(LINE.replace("payee", "shop"))
    project.cli("schema", "rename", project.file, "payee", "shop")
    project.records(dict.fromkeys(("jan", "copy"), statement(lines)))
    assert (project.run()["requests"], project.status()["stale"]) == (0, 0)
    assert list(project.column("shop").values()) == [item["payee"] for item in items_in("\n".join(lines))] * 2


def test_an_example_is_shown_as_a_list(project, provider):
    shown, lines = transactions(2, seed=5), transactions(3)
    Teller(project, provider, lines)
    example = {"text": statement(shown), "gold": {"items": items_in("\n".join(shown))}}
    project.write("examples.jsonl", json.dumps(example) + "\n" + json.dumps({"text": "No lines.", "gold": None}))
    project.configure(examples="examples.jsonl")
    project.run()
    told = provider.requests[0].body["messages"][0]["content"]
    assert (told.count('Its answer: {"items": [{"day"'), told.count('{"no_match": true}')) == (1, 1)
    assert amounts(project) == in_order(lines)


def test_turning_it_on_is_refused_until_the_table_is_dropped_and_then_costs_no_request(db_project, provider):
    project = db_project
    project.schema(ORDER + "    parts: list[Part] = []\n".replace("Part", "str"))
    project.records({"a": "2 from Acme", "a#1": "3 from Birch", "b": "Hello", "c": "4 from Cedar", "d": "5 from Elm"})
    usual = provider.script
    provider.script = lambda seen: {"vendor": "Elm", "qty": "five"} if "Elm" in seen.record else usual(seen)
    project.run()
    Sheet(project, "rows.csv", "--id", "c").accept("c", qty="40").back()
    project.configure(many=True)
    assert "Rename or drop that table" in project.run(exit_code=2)["message"]
    project.sql("DROP TABLE orders")
    provider.sent()
    assert (project.run()["stale"], provider.sent()) == (0, [])
    assert project.column("qty") == {"a#1": 2, "a#1#1": 3, "c#1": 40}
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"b": "no_match", "d#1": "invalid"}

    provider.script = lambda seen: {"items": [{"vendor": "Ash", "qty": 1}, usual(seen)]}
    project.run("--refresh", "--id", "c")
    assert project.column("qty") == {"a#1": 2, "a#1#1": 3, "c#1": 40, "c#2": 1}
    project.configure(many=None)
    assert "Turn that on again" in project.run(exit_code=2)["message"]


def test_a_learned_model_is_refused(project):
    project.configure(many=True, model={"name": "learned:orders.model", "base_url": None})
    assert "one row for each text" in project.cli("run", project.file, exit_code=2).output
