"""The arithmetic: the tagger against brute force, the threshold's promise, and when checks set a model aside."""

import random
from itertools import pairwise, product

import numpy as np
import pytest

from extract.backends.learned.held_out import lowest_threshold, rows_needed
from extract.backends.learned.spot_checks import SpotChecks
from extract.backends.learned.tagger import Chains, best_tags, odds_of

TAGS = 5


def every_way(odds, transitions):
    """The weight of each way to tag in which a value's later words follow only its own."""
    ways = {}
    for tags in product(range(TAGS), repeat=len(odds)):
        if all(after == 0 or after % 2 or before in (after, after - 1) for before, after in pairwise(tags)):
            moves = sum(transitions[pair] for pair in pairwise(tags))
            ways[tags] = np.prod(odds[range(len(odds)), tags]) * np.exp(moves)
    return ways


@pytest.mark.parametrize("seed", range(3))
def test_sums_over_rows_of_words_are_those_of_brute_force(seed):
    chance, lengths, importance = np.random.default_rng(seed), [2, 4, 1, 4], [1.0, 3.0, 2.0, 1.0]
    transitions, allowed = chance.normal(size=(TAGS, TAGS)), chance.random((11, TAGS)) < 0.8
    allowed[:, 0] = True
    odds = odds_of(chance.normal(size=(11, TAGS)))
    total, tags, moves = 0, np.zeros((11, TAGS)), np.zeros((TAGS, TAGS))
    for start, length, weight in zip(np.cumsum(lengths) - lengths, lengths, importance, strict=True):
        rows = slice(start, start + length)
        ways = every_way(odds[rows] * allowed[rows], transitions)
        assert tuple(best_tags(odds[rows], transitions, allowed[rows])) == max(ways, key=ways.get)
        total += np.log(whole := sum(ways.values()))
        for way, odds_of_it in ways.items():
            tags[range(start, start + length), way] += weight * odds_of_it / whole
            for move in pairwise(way):
                moves[move] += weight * odds_of_it / whole
    order = (chains := Chains(lengths)).order
    sums = chains.sums((odds * allowed)[order], transitions, np.repeat(importance, lengths)[order])
    assert sums.log_weights.sum() == pytest.approx(total)
    assert sums.tags == pytest.approx(tags[order])
    assert sums.transitions == pytest.approx(moves)


def test_the_threshold_keeps_its_promise_however_many_were_tried():
    """Agreement is just under the target at every confidence, so any threshold that is given is a false promise."""
    chance = random.Random(0)
    draws = ([(chance.random(), chance.random() < 0.899) for _ in range(600)] for _ in range(300))
    assert sum(lowest_threshold(rows, 0.9) is not None for rows in draws) <= 0.05 * 300


def test_the_threshold_takes_as_many_rows_as_the_bound_allows():
    rows = [(1 - n / 1000, n < 700 or n % 2 == 0) for n in range(1000)]
    found = lowest_threshold(rows, 0.95)
    assert (found.taken, found.agreed, found.confidence) == (700, 700, pytest.approx(0.301))
    assert lowest_threshold([(0.9, True)] * rows_needed(0.95), 0.95).taken == 117
    assert lowest_threshold([(0.9, True)] * 116, 0.95) is None
    assert lowest_threshold([(0, True)] * 500, 0.95) is None


def checks_until_set_aside(agreement, seed, most):
    chance, checks = random.Random(seed), SpotChecks(0.95, 0.7)
    for count in range(1, most + 1):
        checks.add(agreed=chance.random() < agreement)
        if checks.is_set_aside:
            return count
    return None


def test_spot_checks_catch_a_sudden_and_a_slow_decline_and_spare_a_model_that_meets_its_target():
    assert checks_until_set_aside(0, 0, 10) == 4
    assert all(checks_until_set_aside(0.85, seed, 400) for seed in range(10))
    assert not any(checks_until_set_aside(0.965, seed, 300) for seed in range(10))


def test_spot_checks_come_sooner_only_while_something_looks_amiss():
    assert [SpotChecks(0.95, 0.7, "1" * 20 + last).interval for last in ("", "0", "011", "00111", "0" + "1" * 10)] == [
        *(50, 5, 50, 5, 50)
    ]


@pytest.mark.parametrize("records_a_run", [3, 10_000])
def test_one_in_fifty_is_picked_in_small_runs_as_in_large_ones(records_a_run):
    picked = 0
    for start in range(0, 10_000, records_a_run):
        picked += sum(map(SpotChecks(0.95, 0.7).picks, map(str, range(start, start + records_a_run))))
    assert picked == pytest.approx(200, abs=30)
