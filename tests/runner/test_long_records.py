"""Records that are too much for a model at once, through the command."""

import json
import random
import re
import threading
import time

import pytest

from tests.support.batch_api import batch_provider
from tests.support.databases import on_databases
from tests.support.forked import forked_run
from tests.support.long_orders import SCHEMA, TOO_LONG, Reader, order_text, read_order, some_lines, stored_lines
from tests.support.project import Project, wait_until
from tests.support.sheets import Sheet
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)


def long_order(project, provider, count=60, width=100, most=None, **model):
    """Makes `a` a long order. Returns its lines, its text and the script."""
    chance = random.Random(count)
    lines = some_lines(chance, count)
    text = order_text(lines, chance, width)
    project.schema(SCHEMA)
    project.records({"a": text})
    project.configure(model=model)
    provider.script = Reader(most)
    return lines, text, provider.script


def is_a_choice(seen):
    return "gave different values" in seen.user_texts[0]


def problems(project, id="a"):
    return project.rejects()[id]["problems"]


def test_300_lines_in_150000_characters_come_out_in_order_for_little_more_than_the_text(db_project, provider):
    lines, text, reader = long_order(db_project, provider, 300, 497, most=16_000)
    summary = db_project.run()
    assert 150_000 <= len(text) < 151_000
    assert stored_lines(db_project) == lines
    assert sum(map(len, reader.answered)) < 1.1 * len(text)
    # With the prompt and the schema of every request, at the scripted four characters a token.
    assert 4 * summary["input_tokens"] < 1.3 * len(text)
    assert len(reader.refused) <= 5
    assert (db_project.run()["requests"], db_project.sql("SELECT * FROM extract_tasks")) == (0, [])


@pytest.mark.quick_cases(1)
def test_a_record_is_read_in_parts_on_every_protocol_and_in_every_mode(project, provider, api):
    lines, _, _ = long_order(project, provider, most=2500)
    for mode in ("tool", "json_schema", "text"):
        project.configure(table=mode, model={"mode": mode})
        assert project.run()["accepted"] == 1
        assert [(row["sku"], row["qty"]) for row in project.table(f"{mode}__lines")] == lines


@pytest.mark.exhaustive
def test_the_size_is_learned_once_and_a_record_that_fits_stays_whole(project, provider):
    _, _, reader = long_order(project, provider, most=4000)
    chance = random.Random(1)
    orders = {f"r{number}": some_lines(chance, 20 if number % 4 == 3 else 150 + number) for number in range(20)}
    texts = {id: order_text(lines, chance, 100) for id, lines in orders.items()}
    project.records(texts)
    assert project.run()["accepted"] == 20
    assert all(stored_lines(project, id) == lines for id, lines in orders.items())
    assert len(reader.refused) <= 5
    assert {text for text in texts.values() if len(text) < 3000} <= set(reader.answered)


def test_a_part_is_asked_with_every_field_optional_and_no_rule_of_the_whole(project, provider):
    long_order(project, provider, split=2000, mode="tool", api="messages")
    project.run()
    seen = provider.requests[0]
    assert "one part of a longer record" in seen.user_texts[0]
    assert not re.search("required|minItems", json.dumps(seen.schema))
    assert max(len(seen.record) for seen in provider.requests) <= 2000


def test_parts_have_the_schemas_aliases_look_ups_and_worked_examples(project, provider):
    lines, _, _ = long_order(project, provider, split=2000)
    aliased = SCHEMA.replace("vendor: Annotated[str, Verbatim]", "vendor: str = Field(alias='Seller')")
    project.schema(f"{aliased}\n@lookup\ndef legal_name(vendor: str) -> str:\n    return vendor + ' Ltd'")
    gold = {"vendor": "Oak Ltd", "total": 2, "lines": [{"sku": "a", "qty": 1}] * 2}
    project.configure(examples=project.write("examples.jsonl", json.dumps({"text": "a, a", "gold": gold})).name)

    def script(seen):
        answer = read_order(seen)
        if (vendor := answer.pop("vendor")) and not seen.results:
            return Says(calls=[("legal_name", {"vendor": vendor})])
        return answer | {"Seller": vendor and next(iter(seen.results.values()))["result"]}

    provider.script = script
    project.run()
    assert (project.column("vendor"), stored_lines(project)) == ({"a": "Acme Ltd"}, lines)
    assert all('"Seller": "Oak Ltd"' in seen.system for seen in provider.requests)


def test_a_json_schemas_rules_wait_for_the_whole(project, provider):
    lines, _, _ = long_order(project, provider, split=2000)
    line = {"properties": {"sku": {"type": "string"}, "qty": {"type": "integer"}}, "required": ["sku", "qty"]}
    fields = {"vendor": {"type": "string"}, "lines": {"type": "array", "items": line, "minItems": len(lines)}}
    schema = project.write("order.json", json.dumps({"properties": fields, "required": list(fields)}))
    project.configure(schema=schema.name)
    project.run()
    assert (stored_lines(project), any(seen.re_ask for seen in provider.requests)) == (lines, False)


def test_parts_run_side_by_side_within_the_concurrency(project, provider):
    long_order(project, provider, split=500)
    project.configure(run={"concurrency": 4})
    in_flight, counts, all_four = [], [], threading.Event()

    def script(seen):
        in_flight.append(seen)
        counts.append(len(in_flight))
        if len(in_flight) == 4:
            all_four.set()
        # The first request goes alone, to settle the mode.
        all_four.wait(10 if counts[1:] else 0)
        in_flight.remove(seen)
        return read_order(seen)

    provider.script = script
    assert (project.run()["accepted"], max(counts)) == (1, 4)


@pytest.mark.quick_cases(1)
def test_an_answer_with_too_many_items_is_split_and_not_asked_again(project, provider, api):
    lines, _, _ = long_order(project, provider, 80, 0)
    cut_off = []

    def script(seen):
        if len((answer := read_order(seen)).get("lines", ())) <= 25:
            return answer
        cut_off.append(seen.record)
        return Says(
            calls=[("Order", {} if api == "messages" else json.dumps(answer)[:700])],
            finish="length",
            output_tokens=4096,
        )

    provider.script = script
    project.run()
    assert stored_lines(project) == lines
    # Where the call's arguments are left out, nothing shows how far the answer came.
    assert (len(cut_off), any(seen.re_ask for seen in provider.requests)) == (2 if api == "messages" else 1, False)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("terms_before", [2250, 6000, 8000])
def test_a_part_that_is_halved_between_its_neighbours_is_sent_once(project, provider, terms_before):
    lines = [(f"SKU-{number}", 1) for number in range(60)]
    terms = "These terms apply to all that follows, and to all that came before.\n" * 200
    before, after = (terms[: terms.index("\n", length)] for length in (terms_before, 13_000 - terms_before))
    project.schema(SCHEMA.partition("    @model_validator")[0])
    project.records({"a": f"{before}\n{order_text(lines, None)}\n{after}"})
    cut_off = Says(calls=[("Order", '{"lines": [')], finish="length", output_tokens=4096)
    reader = Reader(4500, lambda seen: cut_off if seen.record.count("Item") > 45 else read_order(seen))
    provider.script = lambda seen: error(402, "No credit") if len(provider.requests) > 30 else reader(seen)
    project.run()
    assert stored_lines(project) == lines


def test_a_cut_off_answer_with_no_list_is_not_split(project, provider):
    project.schema("class Order(BaseModel):\n    summary: str")
    project.records({"a": "word " * 500})
    provider.replies(Says(calls=[("Order", '{"summary": "On and [on')], finish="length"))
    assert (project.run()["requests"], project.rejects()["a"]["reason"]) == (3, "truncated")


def test_a_model_that_never_stops_costs_few_requests_and_teaches_no_size(project, provider):
    lines, text, _ = long_order(project, provider)
    runaway = Says(calls=[("Order", '{"lines": [{"sku": "x"}, {"sku"')], finish="length", output_tokens=4096)
    provider.script = lambda seen: runaway if "loop" in seen.record else read_order(seen)
    project.records({"bad": "loop the loop\n" * 450, "a": text})
    project.configure(run={"concurrency": 1})
    assert project.run()["requests"] <= 10
    assert (project.rejects()["bad"]["reason"], provider.sent()[-1], stored_lines(project)) == (
        "truncated",
        text,
        lines,
    )


def test_after_a_cut_in_silence_every_part_is_read_in_full(project, provider):
    lines, _, _ = long_order(project, provider, 300, 100)

    def script(seen):
        tokens = len(json.dumps(seen.body)) // 4
        seen.record = seen.record[max(0, 4 * (tokens - 2048)) :]
        return Says(calls=[("Order", read_order(seen))], prompt_tokens=min(tokens, 2048))

    provider.script = script
    project.run()
    assert stored_lines(project) == lines


def test_a_part_with_nothing_adds_nothing_and_only_all_such_parts_make_a_no_match(project, provider):
    lines, text, _ = long_order(project, provider, split=1000)
    terms = "\n".join(["These terms apply to all that follows."] * 100)
    project.records({"a": f"{terms}\n{text}\n{terms}", "terms": terms})
    project.run()
    assert (stored_lines(project), project.rejects()["terms"]["reason"]) == (lines, "no_match")


def with_two_totals(project, provider, choose):
    lines, text, _ = long_order(project, provider, split=1500)
    project.records({"a": text.replace("Order from Acme", "Order from Acme\nLast month's Total: 7")})
    provider.script = lambda seen: choose(seen) if is_a_choice(seen) else read_order(seen)
    return sum(qty for _, qty in lines)


def test_where_parts_differ_one_request_shows_the_candidates_in_their_text(project, provider):
    total = with_two_totals(project, provider, read_order)
    project.run()
    (choice,) = filter(is_a_choice, provider.requests)
    assert "Last month's Total: 7" in choice.record
    assert f"Total: {total}" in choice.record
    assert f"total: 7 or {total}" in choice.user_texts[0]
    assert list(choice.schema["properties"]) == ["no_match", "total"]
    assert project.column("total") == {"a": total}
    assert "to choose total" in project.cli("show", project.file, "a").stdout


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("reply", [{"no_match": True}, {"total": None}, Says("Hard to say.")])
def test_with_no_choice_no_value_is_taken_even_under_a_looser_schema(project, provider, reply):
    total = with_two_totals(project, provider, lambda seen: reply)
    project.run()
    assert json.loads(project.rejects()["a"]["answer"])["total"] == [7, total]
    assert "the parts of the text differ" in problems(project)
    project.schema("class Order(BaseModel):\n    total: int | None = None")
    assert project.run()["accepted"] == 0


@pytest.mark.exhaustive
def test_a_corrected_value_is_not_asked_about(project, provider):
    total = with_two_totals(project, provider, lambda seen: {"no_match": True})
    project.run()
    Sheet(project).accept("a", total=str(total)).back()
    provider.sent()
    assert project.run("--refresh", "--id", "a")["accepted"] == 1
    assert not any(map(is_a_choice, provider.requests))


def spoil_one_line(project, provider, text, *, for_good):
    project.records({"a": text.replace("\nTotal", "\nItem ODD-1 x 0\nTotal")})

    def script(seen):
        answer = read_order(seen)
        mended = [line for line in answer["lines"] if line["qty"]]
        return answer | {"lines": mended} if seen.re_ask and not for_good else answer

    provider.script = script


def test_a_value_that_fails_the_whole_goes_back_to_its_part_alone(project, provider):
    lines, text, _ = long_order(project, provider, split=1500)
    spoil_one_line(project, provider, text, for_good=False)
    project.run()
    again, *later = (seen for seen in provider.requests if seen.re_ask)
    # The line that the part then left out is asked about once more, alone.
    assert [seen.record.count("Item") for seen in later] == [1]
    position = len(read_order(again)["lines"])
    assert f"lines (item {position}).qty: should be greater than 0" in again.re_ask
    assert stored_lines(project) == lines


def test_a_reject_has_the_merged_answer_and_its_reviewer_sees_the_passage(project, provider):
    _, text, _ = long_order(project, provider, 200, 400, split=10_000)
    middle = text.index("\n", 60_000)
    project.records({"a": f"{text[:middle]}\nItem ODD-1 x 0{text[middle:]}"})
    project.run()
    assert len([seen for seen in provider.requests if "ODD-1" in seen.record and seen.re_ask]) == 2
    assert len(json.loads(project.rejects()["a"]["answer"])["lines"]) == 201
    shown = Sheet(project)["a"]["_text"]
    assert all(words in shown for words in ("Order from Acme", "Item ODD-1 x 0", "Total:", "[…]"))
    assert len(shown) <= 15_000
    project.cli("report", project.file, "-o", "report.html")
    assert "ODD-1</mark>" in (project.folder / "report.html").read_text()


def test_a_rule_of_the_whole_that_fails_rejects_with_the_merged_answer(project, provider):
    lines, text, _ = long_order(project, provider, split=1500)
    project.records({"a": re.sub(r"Total: \d+", "Total: 1", text)})
    project.run()
    assert "do not add up" in problems(project)
    assert len(json.loads(project.rejects()["a"]["answer"])["lines"]) == len(lines)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("reason", "reply"), [("refused", error(400, "No", code="content_filter")), ("invalid", {"rows": [], "who": "x"})]
)
def test_a_part_that_gives_no_answer_leaves_no_row_with_a_hole(project, provider, reason, reply):
    _, text, _ = long_order(project, provider, split=1500)
    project.schema(SCHEMA.partition("    @model_validator")[0])
    project.records({"a": text[:3000] + " BAD " + text[3000:]})
    provider.script = lambda seen: reply if "BAD" in seen.record else read_order(seen)
    project.run()
    assert (project.rejects()["a"]["reason"], project.rejects()["a"]["answer"]) == (reason, None)
    assert "In characters" in problems(project)


def test_a_part_with_a_misspelled_key_inside_an_item_makes_no_row(project, provider):
    long_order(project, provider, split=1500)
    project.schema(SCHEMA.partition("    @model_validator")[0].replace("int = Field(gt=0)", "int | None = None"))
    provider.script = lambda seen: (
        read_order(seen) | {"lines": [{"sku": line["sku"], "Qty": 1} for line in read_order(seen)["lines"]]}
    )
    assert (project.run()["accepted"], "the key is `qty`" in problems(project)) == (0, True)


def test_a_record_past_the_limit_of_parts_is_too_long_before_any_request(project, provider):
    project.configure(model={"split": 300})
    project.records({"a": "word " * 70_000})
    assert project.run()["requests"] == 0
    assert (project.rejects()["a"]["reason"], "1,000 parts" in problems(project)) == ("too_long", True)


@pytest.mark.exhaustive
def test_with_split_off_a_long_record_is_rejected_until_it_is_retried(project, provider):
    lines, _, _ = long_order(project, provider, most=2000, split="off")
    assert (project.run()["requests"], project.rejects()["a"]["reason"]) == (1, "too_long")
    project.configure(model={"split": "auto"})
    assert project.run()["requests"] == 0
    project.run("--retry-rejected")
    assert stored_lines(project) == lines


def test_an_endpoint_that_refuses_any_length_is_given_up_on(project, provider):
    long_order(project, provider)
    provider.replies(TOO_LONG)
    assert project.run()["requests"] <= 8
    assert "maximum context length" in problems(project)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("stop", ["quota", "budget", "provider"])
def test_no_part_is_sent_twice_after_a_stop(db_project, provider, stop):
    project = db_project
    lines, _, reader = long_order(
        project, provider, most=1000, price={"input": 0, "output": 1000}, max_output_tokens=21
    )
    failure = error(429, "No credit", code="insufficient_quota") if stop == "quota" else error(500, "Oops")
    provider.script = lambda seen: failure if stop != "budget" and len(reader.answered) >= 3 else reader(seen)
    project.configure(run={"concurrency": 1, "max_cost": 0.07 if stop == "budget" else None})
    assert project.run(exit_code=1)["stop_reason"] == stop
    assert "Part 3: characters" in project.cli("show", project.file, "a").stdout
    project.configure(run={"max_cost": None})
    provider.script, refused = reader, len(reader.refused)
    project.run()
    assert stored_lines(project) == lines
    assert (len(set(reader.answered)), len(reader.refused)) == (len(reader.answered), refused)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("change", ["text", "instructions", "forget"])
def test_stored_parts_do_not_outlive_what_they_were_made_from(project, provider, change):
    lines, text, reader = long_order(project, provider, split=1000)
    project.configure(run={"concurrency": 1})
    provider.script = lambda seen: error(402, "No credit") if len(reader.answered) >= 3 else reader(seen)
    project.run(exit_code=1)
    provider.script = reader
    if change == "forget":
        project.cli("forget", project.file, "a")
        assert "SKU" not in project.dump()
        return
    project.records({"a": text.replace("Acme", "Bolt") if change == "text" else text})
    project.configure(instructions="Be exact." if change == "instructions" else None)
    project.run()
    assert (reader.answered[3].startswith("Order from"), stored_lines(project)) == (True, lines)


@pytest.mark.kills
@on_databases(["seed"], [(0, "sqlite"), (1, "postgres"), (2, "mysql")])
def test_any_part_size_gives_the_lines_through_kills_that_repeat_only_what_was_in_flight(
    tmp_path, provider, new_database, seed
):
    chance, concurrency, kills = random.Random(seed), 3, 2
    project, size = Project(tmp_path, provider.url, new_database()), chance.randint(400, 4000)
    lines, _, reader = long_order(project, provider, 300, 150, most=size, split=size if seed % 2 else "auto")
    project.configure(run={"concurrency": concurrency})
    provider.script = lambda seen: time.sleep(chance.uniform(0, 0.03)) or reader(seen)
    for _ in range(kills):
        goal, process = len(reader.answered) + chance.randint(1, 5), forked_run(project)
        wait_until(lambda goal=goal: len(reader.answered) >= goal)
        process.kill()
        process.join()
    project.run()
    assert stored_lines(project) == lines
    stored = project.sql("SELECT scope FROM extract_attempts WHERE kind = 'reply'")
    # A request with hardly any room for an answer only tests whether the server cuts prompts.
    asked = len(reader.answered) - sum(seen.cap <= 16 for seen in provider.requests)
    assert len(stored) == len({answer["scope"] for answer in stored}) >= asked - concurrency * kills


@pytest.mark.exhaustive
def test_a_dry_run_counts_parts_where_the_size_is_known(project, provider):
    long_order(project, provider)
    assert project.run("--dry-run")["estimate"]["parts"] == 0
    project.configure(model={"split": 1000})
    expected = project.run("--dry-run")["estimate"]
    assert f"in {expected['parts']} parts" in project.cli("run", project.file, "--dry-run").stdout
    assert (expected["records"], expected["parts"]) == (1, project.run()["requests"])


def test_show_lists_the_parts_and_try_counts_them(project, provider):
    _, text, _ = long_order(project, provider, split=2500)
    assert "read in 3 parts" in project.cli("try", project.file).stdout
    project.run()
    shown = project.cli("show", project.file, "a").stdout
    assert "Part 1: characters 1 to" in shown
    assert re.search(rf"Part 3: characters [\d,]+ to {len(text):,}, from", shown)
    assert all(words in shown for words in (", for part 2", "Prompt of the last reply"))


def in_batches(project, provider):
    for _ in range(8):
        if project.run("--batch")["stop_reason"] == "finished":
            return
        provider.finish()
    pytest.fail("the batches never came to an end")


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("split", ["auto", 1500])
def test_in_batches_each_part_is_answered_once_though_some_expire(db_project, provider, split):
    lines, text, reader = long_order(db_project, provider, most=2000, split=split)
    text = text.replace("Order from Acme", "Order from Acme\nLast month's Total: 7")
    db_project.records({"short": order_text(lines[:2], None), "a": text})
    fates = iter([None, None, "expired", None, error(500, "Oops")])
    provider.fate = lambda seen: next(fates, None) if len(seen.record) <= 2000 else None
    in_batches(db_project, provider)
    assert stored_lines(db_project) == lines
    assert (len(set(reader.answered)), len(provider.ordinary)) == (len(reader.answered), 1)
    assert db_project.sql("SELECT * FROM extract_tasks") == []


@pytest.mark.exhaustive
def test_a_later_batch_knows_the_size_and_a_call_that_only_collects_makes_the_row(project, provider):
    lines, text, reader = long_order(project, provider, most=2000)
    in_batches(project, provider)
    project.records({"a": text, "b": text.replace("Acme", "Bolt")})
    refused = len(reader.refused)
    assert project.run("--batch", "--dry-run")["estimate"]["parts"] > 1
    project.run("--batch")
    provider.finish()
    assert project.run("--batch", "--limit", "0")["accepted"] == 1
    assert (stored_lines(project, "b"), len(reader.refused)) == (lines, refused)


@pytest.mark.exhaustive
def test_a_plain_run_finishes_what_a_batch_left_without_repeating_a_part(project, provider):
    lines, _, reader = long_order(project, provider, split=1000)
    project.run("--batch")
    provider.fate = lambda seen: "expired" if "Total" in seen.record else None
    provider.finish()
    project.run("--batch", "--limit", "0")
    assert project.run()["requests"] == 1
    assert (stored_lines(project), len(set(reader.answered))) == (lines, len(reader.answered))
