"""A team's life, played at random against a plain model. docs/architecture.md says how to play for longer."""

import os
import secrets
import time
from functools import partial

import pytest
from hypothesis import seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.life.inbox import machine as inbox
from tests.life.machine import EFFECTS
from tests.life.many import machine as many
from tests.life.many.team import LAYOUTS

# For the three kinds of database and the three kinds of pipeline together.
MINUTES = float(os.environ.get("EXTRACT_TEST_MINUTES", "0"))


def play(new_life, its_seed, lives, rules):
    """Hypothesis starts with the simplest life, and derives later ones from earlier ones, so a few are best."""
    machines = seed(its_seed)(partial(new_life))
    run_state_machine_as_test(machines, settings=settings(max_examples=lives, stateful_step_count=rules))


@pytest.fixture
def is_on_a_server(request):
    """A server costs more, and the lives that are written out have every rule on it, so it gets fewer fixed seeds."""
    return request.node.callspec.params["new_database"] != "sqlite"


def test_random_lives_go_as_the_model_says(new_life, is_on_a_server, effects, request, capsys):
    play(new_life, 1, lives=2 if is_on_a_server else 4, rules=10 if is_on_a_server else 15)
    assert effects["steps"] > 10
    play_on([new_life], EFFECTS, effects, request, capsys)


def test_random_lives_go_as_the_model_says_with_many(new_life_with_many, effects, request, capsys):
    play(new_life_with_many, 1, lives=2, rules=10)
    assert effects["steps"] > 10
    play_on([partial(new_life_with_many, layout) for layout in LAYOUTS], many.EFFECTS, effects, request, capsys)


def test_random_lives_go_as_the_model_says_for_an_inbox(new_life_of_an_inbox, is_on_a_server, effects, request, capsys):
    play(new_life_of_an_inbox, 1, lives=1 if is_on_a_server else 2, rules=1 if is_on_a_server else 8)
    assert effects["lives"]
    play_on([new_life_of_an_inbox], inbox.EFFECTS, effects, request, capsys)


def play_on(kinds_of_life, names, effects, request, capsys):
    """Play lives with new seeds, if there is time for that, and print how often each of these effects came about."""
    if not MINUTES:
        return
    end = time.monotonic() + MINUTES * 60 / 9
    while time.monotonic() < end:
        play(secrets.choice(kinds_of_life), secrets.randbits(64), lives=3, rules=40)
    with capsys.disabled():
        print(f"\n{request.node.name}: {effects['lives']:,} lives and {effects['steps']:,} steps")
        print(", ".join(f"{name}: {effects[name]:,}" for name in names))
