import pytest

from extract.planning.part_size import PartSize
from extract.planning.parts import MAX_QUESTIONS, InParts
from extract.planning.planner import Planner
from extract.records import Accepted, Part, Problem, Reason, Rejected
from extract.schema.loaders.load import load_schema
from extract.tasks import WHOLE, Answer, Job, Scope
from tests.support.project import IMPORTS, ORDER

SCHEMA = load_schema("order.py", (IMPORTS + ORDER).encode())
SHORT, LONG = Job.of("a", "2 from Acme"), Job.of("a", "A line of the order.\n" * 100)
GOOD = Accepted({"qty": 2}, {"qty": 2})


def plan(job, *answers, split="auto"):
    planner = Planner(SCHEMA, {"cheap": PartSize(split), "strong": PartSize()})
    return planner.plan(job, [Answer(*answer, "") for answer in answers])


def failed(reason, path=()):
    return Rejected(reason, [Problem("is wrong", path)])


def asked(items):
    return [(item.model, item.scope) for item in items]


def test_the_usual_record_is_one_task_and_one_answer():
    assert asked(plan(SHORT)) == [("cheap", WHOLE)]
    assert plan(SHORT, ("cheap", WHOLE, GOOD)).verdict is GOOD


@pytest.mark.parametrize("reason", ["invalid", "truncated", "too_long", "refused", "provider_error"])
def test_a_failure_goes_to_the_next_model_and_the_last_ones_is_the_verdict(reason):
    first = ("cheap", WHOLE, failed(Reason(reason)))
    assert asked(plan(SHORT, first)) == [("strong", WHOLE)]
    conclusion = plan(SHORT, first, ("strong", WHOLE, failed(Reason.REFUSED)))
    assert (conclusion.model, conclusion.verdict.reason) == ("strong", "refused")


def test_a_persons_wrong_value_is_not_for_another_model():
    job = Job.of("a", "2 from Acme", corrections={("qty",): -1})
    conclusion = plan(job, ("cheap", WHOLE, failed(Reason.INVALID, ("qty",))))
    assert (conclusion.model, conclusion.verdict.answer) == ("cheap", {"qty": -1})


def test_a_model_that_has_left_keeps_its_answer_and_its_failure_is_forgotten():
    assert plan(SHORT, ("former", WHOLE, GOOD)).model == "former"
    assert asked(plan(SHORT, ("former", WHOLE, failed(Reason.INVALID)))) == [("cheap", WHOLE)]


def test_an_answer_that_passed_stands_though_a_model_was_put_in_front_of_its_own():
    assert plan(SHORT, ("strong", WHOLE, GOOD)).verdict is GOOD


def test_after_a_refusal_one_part_of_half_the_length_goes_ahead():
    (item,) = plan(LONG, ("cheap", WHOLE, failed(Reason.TOO_LONG)))
    assert (item.model, item.scope.part.start, 1000 < len(item.text) <= 1050) == ("cheap", 0, True)


def test_only_what_no_answer_covers_is_planned_whatever_the_size_is_by_now():
    first, second, *_ = plan(LONG, split=500)
    answers = [("cheap", second.scope, GOOD)]
    later = plan(LONG, *answers, split=300)
    covered = sorted([second.scope.part, *(item.scope.part for item in later)], key=lambda part: part.new_from)
    assert "".join(LONG.text[part.new_from : part.end] for part in covered) == LONG.text
    assert first.scope not in [item.scope for item in later]
    assert isinstance(plan(LONG, *answers, *(("cheap", item.scope, GOOD) for item in later)), InParts)


def test_a_part_whose_overlap_reaches_past_a_short_neighbour_leaves_no_gap():
    parts = [Part(0, 0, 1000), Part(950, 1000, 1010), Part(900, 1010, len(LONG.text))]
    step = plan(LONG, *(("cheap", Scope(part), GOOD) for part in parts))
    assert list(step.parts) == parts


def test_a_record_that_has_had_the_most_questions_is_asked_no_more():
    first, *_ = plan(LONG, split=500)
    step = plan(LONG, *[("cheap", first.scope, GOOD)] * MAX_QUESTIONS, split=500)
    assert asked(step) == [("strong", WHOLE)]
