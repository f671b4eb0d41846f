"""`learned:FILE` in a run: alone, before a fallback, checked against it, and set aside."""

import io
import json
import pickle
import threading
import time
import zipfile

import numpy as np
import pytest

from tests.support.deliveries import deliveries, with_the_other_service
from tests.support.needs import ROOT
from tests.support.sheets import Sheet
from tests.support.teaching import DELIVERY, LEARNED, Taught
from tests.support.wire import Says, error

UNUSUAL = {
    "id": "odd",
    "text": "kindly ferry whatever is lying about over yonder unto old mr wibble, cheers",
    "gold": {"recipient": "mr wibble", "city": None, "parcels": None, "deliver_by": None}
    | {"is_fragile": False, "service": "standard"},
}


def is_right(row, label):
    return all(str(row[name]) == str(value) for name, value in label["gold"].items())


def read_by_the_learned_model(project):
    """How many of its readings became a row, be it only for a while."""
    query = "SELECT count(*) AS n FROM extract_attempts WHERE model = :model AND error = ''"
    return project.sql(query, model=LEARNED)[0]["n"]


@pytest.mark.exhaustive
def test_a_model_takes_the_records_that_it_is_sure_of_and_one_in_fifty_is_spot_checked(cascade, provider):
    labels = [*deliveries(1000, seed=3), UNUSUAL]
    estimate = cascade.add(labels, "--dry-run")["estimate"]
    summary = cascade.run()
    sent, taken, rows = provider.sent(), cascade.taken(labels), cascade.rows()
    assert (len(taken) > 700, UNUSUAL["text"] in sent, summary["pending"]) == (True, True, 0)
    assert not {label["text"] for label in taken} & set(sent)
    assert sum(is_right(rows[label["id"]], label) for label in taken) >= 0.95 * len(taken)
    assert summary["requests"] == len(sent) == pytest.approx(estimate["requests"], abs=60)
    free = {"accepted": len(taken), "requests": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": 0}
    assert summary["models"][LEARNED] == free
    assert 10 <= len(cascade.sql("SELECT * FROM extract_checks")[0]["results"]) <= 32
    assert (summary["stderr"], cascade.sql("SELECT * FROM extract_tasks")) == ("", [])
    assert cascade.status()["models"][LEARNED]["rows"] == len(taken)
    shown = cascade.cli("show", cascade.file, "odd").stdout
    assert f"{LEARNED} read it, with a confidence of" in shown
    assert "Not taken: It takes a record only from a confidence of" in shown


@pytest.mark.exhaustive
def test_a_model_with_no_fallback_answers_everything_and_is_validated(cascade, provider):
    cascade.configure(fallback=None, evidence=True)
    cascade.schema(DELIVERY.replace('"How many there are"', '"How many there are", le=9'))
    labels = [*deliveries(60, seed=3), UNUSUAL, {"id": "long", "text": "word " * 30_000, "gold": None}]
    summary = cascade.add(labels)
    reasons = {id: reject["reason"] for id, reject in cascade.rejects().items()}
    assert (provider.sent(), summary["pending"], reasons.pop("long")) == ([], 0, "too_long")
    reasons.pop("odd", None)
    assert reasons == {
        label["id"]: "invalid" if label["gold"] else "no_match"
        for label in labels[:60]
        if not label["gold"] or (label["gold"]["parcels"] or 0) > 9
    }
    assert set(cascade.column("_model").values()) == {LEARNED}


@pytest.mark.exhaustive
def test_a_sure_answer_that_fails_validation_goes_to_the_fallback_and_never_to_a_reviewer(cascade, provider):
    cascade.schema(DELIVERY.replace('"How many there are"', '"How many there are", le=1'))
    provider.script = lambda seen: Says("I would rather not say.")
    cascade.configure(run={"max_attempts": 1}, fallback=[cascade.settings["fallback"][0] | {"mode": "text"}])
    labels = [label for label in deliveries(30, seed=3) if label["gold"] and label["gold"]["parcels"]]
    assert cascade.add(labels)["rejected"] == len(labels)
    assert {(reject["reason"], reject["model"], reject["answer"]) for reject in cascade.rejects().values()} == {
        ("invalid", "scripted", None)
    }


@pytest.mark.exhaustive
def test_when_the_texts_change_kind_spot_checks_set_a_model_aside_until_it_is_learned_again(cascade, monkeypatch):
    project = cascade
    usual, changed = deliveries(200, seed=3), with_the_other_service(deliveries(900, seed=4))
    summary = project.add(usual + changed, exit_code=3)
    told, rows = summary["stderr"], project.rows()
    assert (summary["stop_reason"], summary["pending"], summary["stale"]) == ("learned_model", 0, 0)
    assert [label["id"] for label in changed if label["gold"] and not is_right(rows[label["id"]], label)] == []
    assert summary["models"][LEARNED]["accepted"] == len(project.taken(usual + changed))
    assert told.count(f"{LEARNED} is set aside") == 1
    assert "learn again: extract learn" in told
    assert len(project.taken(usual)) > 70
    later = with_the_other_service(deliveries(30, seed=5))
    summary = project.add(later, exit_code=3)
    assert (summary["requests"], f"{LEARNED} is set aside" in summary["stderr"]) == (len(later), True)
    # The checks need many records, and learning does not.
    monkeypatch.setattr("extract.backends.learned.training.MOST_EXAMPLES", 200)
    monkeypatch.setattr("extract.commands.learn.MOST_EXAMPLES", 200)
    project.learn("--target", 0.8)
    newest = with_the_other_service(deliveries(50, seed=6))
    assert "set aside" not in project.add(newest)["stderr"]
    assert len(project.taken(newest)) > 30


@pytest.mark.exhaustive
def test_a_model_does_not_run_far_ahead_of_a_slow_fallback(cascade, provider):
    """The fallback holds its replies until no more rows are being stored."""
    answer, stored = provider.script, []

    def slow(seen):
        with one_at_a_time:
            while len(stored) < 3 or stored[-1] != stored[-3]:
                time.sleep(0.25)
                stored.append(cascade.sql("SELECT count(*) AS n FROM orders")[0]["n"])
        return answer(seen)

    provider.script, one_at_a_time = slow, threading.Lock()
    changed = with_the_other_service(deliveries(1000, seed=4))
    assert "is set aside" in cascade.add(changed, exit_code=3)["stderr"]
    assert read_by_the_learned_model(cascade) < 450


@pytest.mark.exhaustive
@pytest.mark.parametrize("case", ["shared requests", "a second learned model", "invalid answers"])
def test_no_other_setting_keeps_a_model_from_being_set_aside(cascade, provider, model_bytes, case):
    teacher, changed = cascade.settings["fallback"][0], with_the_other_service(deliveries(700, seed=4))
    if case == "shared requests":
        answer = provider.script
        cascade.configure(fallback=[teacher | {"records_per_request": 20}])
        provider.script = lambda seen: (
            {"records": [{"key": key, "answer": cascade.answers[text]} for key, text in seen.shared.items()]}
            if seen.shared
            else answer(seen)
        )
    elif case == "a second learned model":
        cascade.write("other.model", rewritten(model_bytes, "model.json", lambda content: content + b" "))
        cascade.configure(fallback=[{"name": "learned:other.model"}, teacher])
    else:
        cascade.configure(run={"max_attempts": 1})
        provider.script = lambda seen: {"recipient": "Nobody Known"}
    assert f"{LEARNED} is set aside" in cascade.add(changed, exit_code=3)["stderr"]
    assert read_by_the_learned_model(cascade) < 350
    assert cascade.taken(changed) == []


@pytest.mark.exhaustive
def test_spot_checks_add_up_over_small_nights_and_hold_until_the_file_changes(
    tmp_path, provider, new_database, model_bytes
):
    project = Taught(tmp_path, provider, database=new_database())
    project.model_file.write_bytes(model_bytes)
    project.put_it_first()
    changed = with_the_other_service(deliveries(400, seed=4))
    nights = (project.add(changed[start : start + 10], exit_code=None) for start in range(0, len(changed), 10))
    assert any("is set aside" in night["stderr"] for night in nights)
    assert project.taken(changed) == []
    summary = project.add(deliveries(10, seed=5), exit_code=3)
    assert (summary["requests"], f"{LEARNED} is set aside" in summary["stderr"]) == (10, True)
    project.model_file.write_bytes(rewritten(model_bytes, "model.json", lambda content: content + b" "))
    assert "set aside" not in project.add(newest := deliveries(20, seed=6))["stderr"]
    assert len(project.taken(newest)) > 10


@pytest.mark.exhaustive
def test_a_run_warns_when_a_model_is_sure_of_far_fewer_records(cascade):
    labels = [UNUSUAL | {"id": str(n), "text": f"{UNUSUAL['text']} {n}"} for n in range(120)]
    usual = deliveries(10, seed=3)
    assert cascade.add(labels + usual)["stderr"].count("is sure of far fewer records") == 1
    assert cascade.taken(usual) == []
    assert cascade.sql("SELECT * FROM extract_checks")[0]["results"].count("1") > 5


def test_before_the_file_is_there_the_fallback_answers(taught):
    taught.put_it_first()
    summary = taught.add(deliveries(5))
    assert "own.model is not there yet. Every record goes to the fallback." in summary["stderr"]
    assert f"To learn it: extract learn {taught.file} -o own.model" in summary["stderr"]
    assert (summary["requests"], summary["pending"]) == (5, 0)
    taught.configure(fallback=None)
    assert "add one after it under [[fallback]]" in taught.run(exit_code=2)["message"]


def test_a_damaged_file_with_no_fallback_stops_the_run_as_learned_model(taught):
    taught.put_it_first()
    taught.configure(fallback=None)
    taught.model_file.write_bytes(b"damaged")
    assert taught.run(exit_code=3)["stop_reason"] == "learned_model"


@pytest.mark.exhaustive
def test_a_model_that_release_2_0_set_aside_keeps_its_rows_and_the_run_says_how_to_redo_them(cascade, provider):
    cascade.add(labels := deliveries(20, seed=3))
    taken = cascade.taken(labels)
    cascade.sql("UPDATE extract_checks SET results = '11100000000', times = NULL")
    for _ in range(2):
        summary = cascade.run(exit_code=3)
        assert (summary["requests"], summary["stale"], cascade.taken(labels)) == (0, 0, taken)
        assert "--refresh --id ID" in summary["stderr"]
    cascade.run("--refresh", "--id", taken[0]["id"], exit_code=3)
    assert cascade.taken(labels) == taken[1:]


@pytest.mark.exhaustive
def test_the_file_is_relative_to_the_pipeline(cascade, monkeypatch):
    monkeypatch.chdir(cascade.write("elsewhere/note.txt", "").parent)
    assert cascade.add(deliveries(20, seed=3))["models"][LEARNED]["accepted"] > 10


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("    is_fragile", "    sender: str | None = None\n    is_fragile", "`sender` is new"),
        ('"express"]', '"express", "freight"]', "`service` has another type or other choices"),
        ("parcels: int", "parcels: float", "`parcels` has another type"),
        ("    is_fragile: bool\n", "", None),
        ("Where they go", "The town", "descriptions have changed"),
        ('"How many there are"', '"How many there are", le=99', None),
    ],
)
def test_a_model_serves_only_the_changes_of_the_schema_that_it_can(cascade, old, new, told):
    cascade.schema(DELIVERY.replace(old, new))
    summary = cascade.add(labels := deliveries(20, seed=3), exit_code=3 if told else 0)
    assert (bool(cascade.taken(labels)), summary["pending"]) == (not told, 0)
    assert told in summary["message"] if told else summary["stderr"] == ""


@pytest.mark.exhaustive
@pytest.mark.parametrize("release", ["this one", "2.0"])
def test_after_an_edit_of_the_instructions_the_fallback_answers_until_it_is_learned_again(cascade, release):
    if release == "2.0":
        learned = ROOT / "tests/store/released/2.0/learned"
        cascade.write("order.py", (learned / "order.py.txt").read_bytes())
        cascade.model_file.write_bytes((learned / "own.model").read_bytes())
    assert cascade.add(deliveries(20, seed=3))["models"][LEARNED]["accepted"] > 5
    cascade.configure(instructions="Every delivery is by express.")
    summary = cascade.add(labels := deliveries(20, seed=4), exit_code=3)
    assert (summary["stop_reason"], summary["pending"], cascade.taken(labels)) == ("learned_model", 0, [])
    assert "learn it again: extract learn" in summary["message"]


@pytest.mark.exhaustive
def test_rows_that_wait_to_be_redone_are_stale_and_a_persons_check_stands(cascade, provider):
    changed = with_the_other_service(deliveries(500, seed=4))
    cascade.add(changed[:20])
    checked, *others = cascade.taken(changed[:20])
    sheet = Sheet(cascade, "checked.csv", "--id", checked["id"])
    sheet[checked["id"]]["_action"] = "accept"
    sheet.back()
    cascade.add(changed[20:], "--limit", 450, exit_code=3)
    assert cascade.taken(changed) == [checked, *others]
    assert {id for id, is_stale in cascade.column("_stale").items() if is_stale} == {label["id"] for label in others}
    cascade.run(exit_code=3)
    assert cascade.taken(changed) == [checked]


def rewritten(content, name, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return result.getvalue()


def with_array(name, change):
    def changed(content):
        np.save(saved := io.BytesIO(), change(np.load(io.BytesIO(content))))
        return saved.getvalue()

    return lambda content: rewritten(content, name, changed)


def of_format_2(content):
    return rewritten(content, "model.json", lambda content: json.dumps(json.loads(content) | {"format": 2}))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda content: b"", "is damaged"),
        (lambda content: content[: len(content) // 2], "is damaged"),
        (lambda content: pickle.dumps({"format": 1}), "is damaged"),
        (with_array("0/labels.npy", lambda array: array + 10**6), "is damaged"),
        (with_array("0/extra.npy", lambda array: array * np.nan), "is damaged"),
        (with_array("0/extra.npy", lambda array: array.astype(object)), "is damaged"),
        (with_array("1/extra.npy", lambda array: array[:, :1]), "is damaged"),
        (of_format_2, "has format 2, and this release reads 1"),
    ],
)
def test_a_file_that_cannot_be_read_loses_no_record(cascade, model_bytes, damage, told):
    cascade.model_file.write_bytes(damage(model_bytes))
    summary = cascade.add(deliveries(3), exit_code=3)
    assert (summary["requests"], told in summary["stderr"]) == (3, True)


@pytest.mark.exhaustive
def test_a_record_that_is_asked_again_or_filled_goes_to_the_fallback(cascade, provider):
    cascade.add(labels := deliveries(12, seed=3))
    first, second, *_ = cascade.taken(labels)
    sheet = Sheet(cascade, "again.csv", "--id", first["id"])
    sheet[first["id"]]["_action"] = "retry"
    sheet.back()
    provider.sent()
    cascade.run()
    cascade.run("--refresh", "--id", second["id"])
    assert provider.sent() == [first["text"], second["text"]]
    cascade.schema(DELIVERY.replace('"Where they go"', '"Where they go", max_length=99'))
    assert "cannot fill in fields" in cascade.run("--fill", "--model", LEARNED, exit_code=2)["message"]
    summary = cascade.run("--fill")
    assert (summary["requests"], summary["stale"]) == (len(cascade.rows()), 0)


@pytest.mark.exhaustive
def test_a_models_answer_is_not_reused_once_it_has_left_the_pipeline(cascade, provider):
    cascade.add(labels := deliveries(12, seed=3))
    twin = cascade.taken(labels)[0] | {"id": "twin"}
    cascade.configure(model=cascade.settings["fallback"][0], fallback=None)
    provider.sent()
    cascade.add([twin])
    assert provider.sent() == [twin["text"]]


@pytest.mark.exhaustive
def test_a_record_that_was_passed_on_survives_an_outage_and_the_loss_of_the_fallback(cascade, provider):
    provider.script = lambda seen: error(401, "Incorrect API key provided", code="invalid_api_key")
    assert cascade.add([UNUSUAL], exit_code=1)["pending"] == 1
    cascade.configure(fallback=None)
    assert cascade.run()["pending"] == 0
    assert "passed_on" not in cascade.dump()


@pytest.mark.exhaustive
def test_passed_on_records_and_spot_checks_go_into_a_batch(cascade, provider):
    changed = with_the_other_service(deliveries(400, seed=4))
    summary = cascade.add(changed, "--batch")
    assert (summary["stop_reason"], len(cascade.taken(changed)) > 250) == ("batch_open", True)
    provider.finish()
    assert "is set aside" in cascade.run("--batch", exit_code=3)["stderr"]
    provider.finish()
    assert (cascade.run("--batch", exit_code=3)["pending"], cascade.taken(changed)) == (0, [])


@pytest.mark.exhaustive
def test_an_address_that_was_left_under_the_learned_model_is_refused(cascade, provider):
    cascade.configure(model={"base_url": provider.url}, fallback=[{"name": "scripted"}])
    assert "Set `base_url` under the [[fallback]]" in cascade.run(exit_code=2)["message"]
