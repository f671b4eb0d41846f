"""`rejects export --doubtful`, with the `learn` extra."""

import random

import pytest

from tests.support.deliveries import deliveries, with_the_other_service


def with_errors(labels):
    """Every tenth has one of three errors, each of which is valid and none of which leaves the text."""
    chance, wrong = random.Random(0), {}
    for label in labels[::10]:
        gold = label["gold"]
        name = chance.choice(["service", "recipient", *["city"] * bool(gold["city"])])
        other = {"service": "express" if gold["service"] == "standard" else "standard", "city": None}
        wrong[label["id"]] = name, gold[name]
        gold[name] = other.get(name, gold["recipient"].split()[1])
    return wrong


@pytest.mark.exhaustive
def test_the_wrong_rows_come_first_each_with_what_the_model_reads(taught, provider):
    labels = [label for label in deliveries(300) if label["gold"]]
    wrong = with_errors(labels)
    taught.add(labels)
    provider.sent()
    lines = taught.most_doubtful(len(wrong))
    assert (len(lines.keys() & wrong) >= 0.85 * len(wrong), provider.sent()) == (True, [])
    for id in lines.keys() & wrong:
        name, value = wrong[id]
        assert f'{name}: a model trained on the other rows reads "{value}" here' in lines[id]["_problem"]


@pytest.mark.exhaustive
def test_rows_that_a_learned_model_made_are_read_too(cascade):
    """The model is from before the teacher changed its mind about the service."""
    cascade.add(old := deliveries(10, seed=3))
    cascade.configure(model=cascade.settings["fallback"][0], fallback=None)
    cascade.add(with_the_other_service(deliveries(150, seed=4)))
    own = {label["id"] for label in cascade.taken(old)}
    assert len(own) > 5
    lines = cascade.most_doubtful(30)
    assert sum("service: a model trained" in lines[id]["_problem"] for id in own & lines.keys()) > 5


@pytest.mark.exhaustive
def test_without_the_extra_the_other_signs_still_work(taught, monkeypatch):
    monkeypatch.setattr("extract.backends.learned.find_spec", lambda name: None)
    labels = [label for label in deliveries(100) if label["gold"]]
    labels[5]["gold"]["parcels"] = 5000
    taught.add(labels)
    assert list(taught.most_doubtful(1)) == [labels[5]["id"]]
    told = taught.cli("rejects", "export", taught.file, "-o", "again.csv", "--doubtful", 1).stderr
    assert "needs the `learn` extra" in told
